// Arrays as tensors: their lengths and their elements.
#ifndef DSP_DSP_ARRAYS_H
#define DSP_DSP_ARRAYS_H

#include "dialect/ir/arith.h"
#include "dialect/ir/linear.h"

// The length of each axis, as index values.
typedef struct {
  int rank;
  MlirValue lengths[DSP_MAX_RANK];
} Extents;

// Follows an axis back to the index value that gives its length, or else to the earliest array
// that has the same length.
LinearTerm trace_extent(MlirValue array, int axis);
// The length of an axis, taken from whatever determines it rather than from the array.
MlirValue extent_of(Builder *b, MlirValue array, int axis);
Extents extents_of(Builder *b, MlirValue array);
// The same without building anything.
Linear linear_extent(MlirValue array, int axis);
// DYNAMIC unless it is a constant, which it may be even where the type does not say so.
int64_t known_extent(MlirValue array, int axis);
// Those of every axis. A scalar has none.
Shape known_shape(MlirValue value);
// The value in a type that states them.
MlirValue with_known_shape(Builder *b, MlirValue value);

static inline Extents one_axis(MlirValue length) {
  return (Extents){1, {length}};
}
// The lengths that are constants.
Shape shape_from(const Extents *extents);
// The lengths of a shape that has them all; if `count` is not null, after an axis of that length.
Extents extents_of_shape(Builder *b, Shape shape, MlirValue count);
MlirValue extents_product(Builder *b, const Extents *extents);

MlirValue ir_extract(Builder *b, MlirValue array, const MlirValue *indices);
// The element that broadcasting puts at `indices` of an array of `rank` axes.
MlirValue extract_broadcast(Builder *b, MlirValue array, const MlirValue *indices, int rank);
// Reads nothing unless the element exists.
MlirValue extract_or_zero(Builder *b, MlirValue exists, MlirValue array, const MlirValue *indices);
MlirValue ir_insert(Builder *b, MlirValue element, MlirValue array, const MlirValue *indices);
// A constant if all the elements are.
MlirValue ir_from_elements(Builder *b, const Shape *shape, Values elements);
// The same array with other lengths in its type.
MlirValue ir_retype(Builder *b, MlirValue array, MlirType type);

#endif
