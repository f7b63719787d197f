// Filter designs for the peers. Frequencies are fractions of the sample rate.
#ifndef DSP_BENCH_DESIGNS_H
#define DSP_BENCH_DESIGNS_H

#include "tools/bench/signals.h"

// b0, b1, b2, 1, a1, a2.
enum { SECTION_WIDTH = 6 };

// A Hamming-windowed ideal low-pass, for an odd count.
void design_lowpass(double *taps, int count, double cutoff);

// The same in f32, scaled to have `gain` at frequency 0, as by scipy's firwin.
Signal design_scaled_lowpass(Scope *scope, int count, double cutoff, double gain);

// The sections of a Butterworth low-pass of even order, in f32 or f64.
Signal design_butterworth(Scope *scope, size_t order, double cutoff, Element element);

// Two sections: the band-pass that comes from Butterworth's low-pass of the second order.
void design_band(double sections[2][SECTION_WIDTH], double low, double high);

void design_notch(double section[SECTION_WIDTH], double frequency, double quality);

#endif
