// The inner kernel of a convolution: a block of consecutive outputs, held in vector registers while
// all the taps pass over it.
#ifndef DSP_KERNELS_FIR_BLOCK_H
#define DSP_KERNELS_FIR_BLOCK_H

#include "lib/lower/lower.h"

typedef struct {
  int lanes;       // real numbers per vector
  int vectors;     // of outputs per block
  int shared_taps; // that one load of samples serves
  Symmetry fold;   // unless ASYMMETRIC, mirrored taps share a multiplication
  int tap_parts;   // 1 if the taps are real, whatever their type
  double cycles;   // per tap and output
  double unfolded_cycles;
} FirBlocking;

FirBlocking choose_blocking(const Target *target, DspElement element, bool has_real_taps,
                            Symmetry symmetry);
int64_t block_length(const FirBlocking *blocking, DspElement element);
// Resizes the blocks so that a few of them just cover this many outputs.
void fit_blocking(FirBlocking *blocking, const Target *target, DspElement element, int outputs);

// out[at + i] = the sum over j in from..to of taps[len(taps) - 1 - j] * window[base + i + j].
// Folding takes all the taps.
typedef struct {
  const Array *taps, *window, *out;
  MlirValue base, at;
  MlirValue from, to;
} FirBlock;

void fir_block(Builder *b, const FirBlocking *blocking, const FirBlock *block);

#endif
