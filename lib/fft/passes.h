// The forward transform of a length with small factors, radix * rest. The first pass takes vectors
// along the signal, and transposes its results so that each lane has one of its bins. What is left
// is a transform of `rest` elements in each lane. Where the lanes do not divide a count, the last
// vector overlaps the one before it.
#ifndef DSP_FFT_PASSES_H
#define DSP_FFT_PASSES_H

#include "lib/fft/columns.h"
#include "lib/fft/sequence.h"

// Which of the sequences will be interleaved parts in memory. It affects only speed.
typedef struct {
  bool in, out;
} Interleaving;

typedef struct {
  int radix;
  Interleaving interleaving;
  Columns columns;
  MlirValue capacity; // of a column
  // The first pass's twiddles. A long transform has only the first row, and turns it by `shifts`.
  Roots twiddles, shifts;
} Passes;

// These build the tables, which any number of runs can share.
Passes passes_fixed(Lowering *l, DspElement part, const Factors *factors,
                    Interleaving interleaving);
// For a run-time length that passes_take, or that is a power of two of at least MIN_OPEN_LENGTH.
Passes passes_open(Lowering *l, DspElement part, MlirValue length, MlirValue capacity,
                   bool is_power_of_two);
MlirValue passes_take(Lowering *l, DspElement part, MlirValue length);
// What every such length is a multiple of.
int open_radix(const Lowering *l, DspElement part);

enum { MIN_OPEN_LENGTH = 64 };

// All of `in` is read before any of `out` is written.
void passes_run(Lowering *l, const Passes *passes, const Sequence *in, const Sequence *out);

// A cyclic convolution, for a length that is a power of two. Its response is a spectrum that has
// been divided by the length, in an order of its own: made from the bins, if it is short enough
// to be a constant, or else from a signal.
MlirValue response_of_bins(Lowering *l, const Passes *passes, const Scalar *bins);
MlirValue response_alloc(Builder *b, const Passes *passes);
void response_compute(Lowering *l, const Passes *passes, const Sequence *in, MlirValue response);
// Returns whether the results are finite. Each depends on every input, so a few speak for all.
MlirValue passes_convolve(Lowering *l, const Passes *passes, const Sequence *in, MlirValue response,
                          const Sequence *out);

#endif
