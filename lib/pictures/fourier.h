// The transform behind the spectral views. It is not FFTW's, because that is under the GPL, and
// every executable can draw but few need FFTW otherwise.
#ifndef DSP_PICTURES_FOURIER_H
#define DSP_PICTURES_FOURIER_H

#include <complex.h>
#include <stdint.h>

// Sets the size / 2 factors that transforms of this size, a power of two, share.
void dsp_fourier_prepare(double complex *twiddles, int64_t size);

// Forward, unscaled and in place.
void dsp_fourier_transform(double complex *values, const double complex *twiddles, int64_t size);

#endif
