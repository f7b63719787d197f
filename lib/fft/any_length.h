// The forward transform of any positive length, known or not. One with a large prime factor is a
// cyclic convolution with a chirp (Bluestein), or if it is short and not known, the plain sum.
#ifndef DSP_FFT_ANY_LENGTH_H
#define DSP_FFT_ANY_LENGTH_H

#include "lib/fft/passes.h"

typedef struct {
  DspElement part;
  MlirValue length;
  MlirValue wanted;               // bins, from the first
  MlirValue is_chirped, is_short; // neither, if the passes take the length as it is
  MlirValue size;                 // that the passes take
  MlirValue capacity;             // a bound on that and on the length, from plain arithmetic
  MlirValue most_summed;          // a bound on a short length
  Passes passes;
  Roots chirp, roots;
  Planes response; // the spectrum of the chirp's conjugate, over the size
} Fft;

// Builds the tables. The interleaving is that of the passes, if they turn out to be all.
Fft fft_prepare(Lowering *l, DspElement part, MlirValue length, MlirValue wanted,
                Interleaving interleaving);
// The same for the plain sum alone, which takes quadratic time and little code.
Fft fft_prepare_sum(Lowering *l, DspElement part, MlirValue length, MlirValue wanted);
// Whether passes_run alone does it.
bool fft_is_direct(const Fft *fft);
// `x` has the transform's capacity.
void fft_in_place(Lowering *l, const Fft *fft, const Planes *x);

// The least power of two from `x` on.
MlirValue power_of_two_from(Builder *b, MlirValue x);

#endif
