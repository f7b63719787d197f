// Convolution by transforms. Each block of samples is transformed, multiplied by the spectrum of
// the taps and transformed back, and the outputs that did not wrap round are kept. A real filter
// takes two blocks at once, as the parts of one complex signal.
#ifndef DSP_KERNELS_OVERLAP_SAVE_H
#define DSP_KERNELS_OVERLAP_SAVE_H

#include "lib/fft/passes.h"

typedef struct {
  Array x, taps, out;
  const Array *history;
  MlirValue offset;
  MlirAttribute known_taps; // may be null
} Convolution;

typedef struct {
  MlirValue size; // of the transforms
  MlirValue hop;  // the outputs that a block gives
  MlirValue tile_length;
  MlirValue least_count; // of outputs, for a tile to be cheaper by transforms than by the sum
  int64_t cycles;        // of a tile, if that is known
  Passes passes;
  Planes response;
} OverlapSave;

// `direct_cycles` is what a tap costs for one output of the plain sum. Returns false, having built
// nothing that matters, if transforms would never be cheaper.
bool overlap_save_prepare(Lowering *l, const Convolution *conv, double direct_cycles,
                          OverlapSave *plan);

// Computes `count` outputs from `first` on, and returns true. A NaN or an infinity spreads over a
// whole block, so if there is one it returns false, and the sum must be used.
MlirValue overlap_save_tile(Lowering *l, const Convolution *conv, const OverlapSave *plan,
                            MlirValue first, MlirValue count);

#endif
