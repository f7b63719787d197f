// Which samples of its signals an operation reads for a stretch of its outputs. It applies to the
// operations that dsp-expand leaves.
#ifndef DSP_TRANSFORM_REACH_H
#define DSP_TRANSFORM_REACH_H

#include "dialect/dsp/ops.h"

// The places from `from` up to but excluding `to`. They may lie beyond the ends of a signal.
typedef struct {
  MlirValue from, to;
} Stretch;

// One read of a signal. If it slides, output i needs at most the samples n that exist and have
// 0 <= offset + i * down - n * up < len(taps).
typedef struct {
  MlirValue signal; // without its casts
  bool slides;
  int64_t up, down;
  Linear offset;
  MlirValue taps; // null stands for one tap
} Read;

// Whether `op` runs along one axis, and can do so a stretch at a time.
bool is_sweep(MlirOperation op);
// Whether it must see each sample once, in order. Its second result is then its final state.
bool has_state(MlirOperation sweep);
// The number of its outputs; of a reduction or a scatter, the number of its points.
MlirValue sweep_length(Builder *b, MlirOperation sweep);
// Convolution commutes: this is `conv_of`, but with taps that are not known to be the longer.
Conv conv_along_signal(MlirOperation conv);

// An stb_ds array. Taps, coefficients and states are not signals.
Read *reads_of(MlirOperation sweep);
// The samples that a sliding read needs for some outputs of `sweep`.
Stretch samples_read(Builder *b, MlirOperation sweep, const Read *read, Stretch outputs);

// As an index.
MlirValue build_sum(Builder *b, const Linear *sum);
// x / divisor, rounded down and up. The divisor is positive.
MlirValue floor_quotient(Builder *b, MlirValue x, MlirValue divisor);
MlirValue ceiling_quotient(Builder *b, MlirValue x, MlirValue divisor);

#endif
