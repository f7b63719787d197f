// The four kinds of transform, unscaled, on each of some rows.
#ifndef DSP_FFT_TRANSFORM_H
#define DSP_FFT_TRANSFORM_H

#include "lib/fft/sequence.h"

// A matrix, which may be computed or consumed on the way.
typedef struct {
  Sequence (*row)(Lowering *l, const void *data, MlirValue index);
  const void *data;
  bool is_interleaved; // complex numbers come from memory, or go to it, as they are
} Rows;

typedef struct {
  DftKind kind;
  DspElement part;
  MlirValue points, rows; // both positive
  Rows in, out;
  bool is_rare; // so that short code matters more than speed
} Transform;

// One row at a time.
void transform_each(Lowering *l, const Transform *transform);

// A row in each lane, which suits many rows that are too short to fill vectors by themselves.
bool suits_batches(const Lowering *l, const Transform *transform);
void transform_in_batches(Lowering *l, const Transform *transform);

#endif
