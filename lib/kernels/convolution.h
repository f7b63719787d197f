// A convolution after lowering, and the forms that compute it with fewer multiplications.
#ifndef DSP_KERNELS_CONVOLUTION_H
#define DSP_KERNELS_CONVOLUTION_H

#include "lib/kernels/fir_block.h"

typedef struct {
  Array x, taps, out;
  const Array *history;
  MlirValue offset;
  MlirAttribute known_taps; // may be null
  FirBlocking blocking;     // of the sum
  int64_t usual_length;     // the outputs of a call, for which transforms are sized
} Convolution;

// What a stream is taken to be given at a time, and a function whose length is not known.
enum { USUAL_PIECE = 256, USUAL_WHOLE = INT32_MAX };

typedef struct Shortcut Shortcut;

// A shortcut mixes samples that the sum keeps apart. So it works tile by tile, and leaves to the
// sum a tile in which a NaN or an infinity would spread.
struct Shortcut {
  // Computes `count` outputs from `first` on, and returns whether they are right.
  MlirValue (*run_tile)(Lowering *l, const Convolution *conv, const Shortcut *self, MlirValue first,
                        MlirValue count);
  const void *plan;
  MlirValue tile_length;
  MlirValue least_count; // up to this many outputs, the sum is cheaper
  int64_t tile_cycles;   // ESTIMATED_CYCLES if that is not known
};

// Each `cycles` function gives the cost of an output, which is infinite if the form does not apply.
// Each `prepare` function builds the tables.

// Transforms of blocks. With a run-time number of taps they cost nothing, as they run only if that
// turns out to be large.
double overlap_save_cycles(const Lowering *l, const Convolution *conv);
// `rival` is what an output costs otherwise, in cycles per tap.
Shortcut overlap_save_prepare(Lowering *l, MlirOperation op, const Convolution *conv, double rival);
// How many outputs it gives at a time. Whoever cuts a signal in pieces should take a multiple.
int64_t overlap_save_period(const Target *target, DspElement element, int64_t taps);

// Three filters of half the taps at half the rate.
double fast_fir_cycles(const Convolution *conv);
Shortcut fast_fir_prepare(Lowering *l, MlirOperation op, const Convolution *conv);

#endif
