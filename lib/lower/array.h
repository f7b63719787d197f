// Arrays after lowering: a flat, row-major buffer and the lengths of its axes. A complex element
// takes two places in the buffer, and a bool a byte.
#ifndef DSP_LOWER_ARRAY_H
#define DSP_LOWER_ARRAY_H

#include "dialect/dsp/arrays.h"
#include "dialect/ir/control.h"
#include "lib/lower/number.h"

typedef struct {
  MlirValue buffer;
  DspElement element;
  Extents extents;
  bool is_owned; // no other array has this buffer, and it may be written
} Array;

// An array of up to this many vectors may live in registers, so loops over it are unrolled.
enum { SMALL_ARRAY_VECTORS = 8 };

MlirType storage_type(MlirContext context, DspElement element);
Array array_alloc(Builder *b, DspElement element, const Extents *extents);
// The place of the element at these indices, counted in elements.
MlirValue array_position(Builder *b, const Array *array, const MlirValue *indices);

// Lane k is the element at position + k * stride. A null stride is 1.
Number array_load(Builder *b, const Array *array, MlirValue position, MlirValue stride, int lanes);
void array_store(Builder *b, const Array *array, MlirValue position, MlirValue stride,
                 Number value);
// The same with a vector of positions.
Number array_gather(Builder *b, const Array *array, MlirValue positions);
void array_scatter(Builder *b, const Array *array, MlirValue positions, Number value);

// Copies `count` elements, `vector_bytes` at a time if that is not 0. A NULL source is all zeros.
void array_copy(Builder *b, const Array *to, MlirValue to_position, const Array *from,
                MlirValue from_position, MlirValue count, int vector_bytes);
// The same within one array, where the two runs may overlap.
void array_move(Builder *b, const Array *array, MlirValue to_position, MlirValue from_position,
                MlirValue count, int vector_bytes);

// The iterations from..to, as a loop of whole vectors and then a scalar loop for the rest:
//
//   for (Strip strip = {.from = zero, .to = n, .width = 8}; strip_next(b, &strip);)
//     ... strip.loop.index, strip.lanes ...
typedef struct {
  MlirValue from, to;
  int width;
  Loop loop;
  int lanes;
} Strip;

bool strip_next(Builder *b, Strip *strip);
// Where the whole steps from `from` towards `to` end.
MlirValue end_of_whole_steps(Builder *b, MlirValue from, MlirValue to, int64_t step);

#endif
