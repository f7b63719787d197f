// Slices have no operation of their own: they are nests that read an array at `start + i`.
#ifndef DSP_TRANSFORM_SLICES_H
#define DSP_TRANSFORM_SLICES_H

#include "dialect/dsp/ops.h"

typedef struct {
  MlirValue start, count;
} Slice;

// Whether a tensor.extract reads consecutive elements, one at each point of the nest that holds it.
bool reads_stretch(MlirOperation read);
// Which those are. The builder must be outside that nest, and not before it.
Slice stretch_read_by(Builder *b, MlirOperation read);
// The read of a map that does nothing but copy a stretch; null for any other operation.
MlirOperation slice_read(MlirOperation op);
MlirValue slice(Builder *b, MlirValue array, Slice stretch);

#define NO_BOUND INT64_MAX

// A constant that a sum never exceeds, seen through the minima and maxima that clamp a slice.
int64_t upper_bound(Linear sum);

#endif
