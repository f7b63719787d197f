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

#endif
