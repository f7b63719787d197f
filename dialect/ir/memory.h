// Buffers, vectors and raw pointers: what lowered code works on. Every buffer is one-dimensional.
#ifndef DSP_IR_MEMORY_H
#define DSP_IR_MEMORY_H

#include "dialect/ir/arith.h"

// Of every buffer that the compiler places itself: a cache line, and the widest vector.
enum { BUFFER_ALIGNMENT = 64, MAX_LANES = 64 };

// The type has the length if that is a constant.
MlirValue ir_alloc(Builder *b, MlirType scalar, MlirValue length);
MlirValue ir_alloca(Builder *b, MlirType type);
// The length of the buffer that a memref.alloc makes.
MlirValue ir_alloc_length(Builder *b, MlirOperation alloc);
// The same buffer, with no length in its type.
MlirValue ir_forget_length(Builder *b, MlirValue buffer);
// A read-only buffer that holds a one-dimensional dense attribute, defined at the end of `module`.
// With a null module, it has been defined already.
MlirValue ir_constant_buffer(Builder *b, MlirOperation module, const char *name,
                             MlirAttribute dense);
// What such a buffer holds; null for any other.
MlirAttribute constant_contents(MlirValue buffer);

// Loads `lanes` consecutive elements; one lane is a scalar. Affine where the index allows it.
MlirValue ir_load(Builder *b, MlirValue buffer, MlirValue index, int lanes);
void ir_store(Builder *b, MlirValue value, MlirValue buffer, MlirValue index);
// Asks for the cache line of an element, which need not exist, to be brought to the second level.
void ir_prefetch(Builder *b, MlirValue buffer, MlirValue index);

// `x` in every lane; `x` itself if it has that many already.
MlirValue ir_splat(Builder *b, MlirValue x, int lanes);
// The constant vector (0, step, 2 * step, ...).
MlirValue ir_ramp(Builder *b, MlirType scalar, int lanes, int64_t step);
MlirValue ir_lane(Builder *b, MlirValue vector, MlirValue lane);
MlirValue ir_set_lane(Builder *b, MlirValue vector, MlirValue lane, MlirValue x);
// Picks lanes of x followed by y.
MlirValue ir_shuffle(Builder *b, MlirValue x, MlirValue y, int lanes, const int64_t *picks);
// Lanes first, first + step, ... of x.
MlirValue ir_every(Builder *b, MlirValue x, int lanes, int64_t first, int64_t step);
// (x0, y0, x1, y1, ...)
MlirValue ir_interleave(Builder *b, MlirValue x, MlirValue y);
// Repeats a vector of integers that fits a word, by broadcasting that word.
MlirValue ir_tile(Builder *b, MlirValue x, int lanes);
MlirValue ir_all_lanes(Builder *b, MlirValue flags);
// Between integer lanes and an i64 that has them side by side, the first in its lowest bits.
MlirValue ir_lanes_to_word(Builder *b, MlirValue x);
MlirValue ir_word_to_lanes(Builder *b, MlirValue word, MlirType scalar, int lanes);

// The same index, which LLVM cannot look into.
MlirValue ir_opaque(Builder *b, MlirValue index);
// The same floats, whose making LLVM does not merge with their use.
MlirValue ir_fence(Builder *b, MlirValue x);

MlirType pointer_type(MlirContext context);
MlirValue ir_pointer_offset(Builder *b, MlirValue pointer, MlirValue bytes);
MlirValue ir_pointer_load(Builder *b, MlirType type, MlirValue pointer, size_t offset);
void ir_pointer_store(Builder *b, MlirValue value, MlirValue pointer, size_t offset);
// The same two, for an index as well.
MlirValue ir_load_value(Builder *b, MlirType type, MlirValue pointer, size_t offset);
void ir_store_value(Builder *b, MlirValue value, MlirValue pointer, size_t offset);
// To and from an i64.
MlirValue ir_address_of(Builder *b, MlirValue pointer);
MlirValue ir_pointer_at(Builder *b, MlirValue address);
MlirValue ir_is_null(Builder *b, MlirValue pointer);
// Both leave a cast that cancels when buffers are converted to the LLVM dialect.
MlirValue ir_pointer_to_buffer(Builder *b, MlirValue pointer, MlirType type);
MlirValue ir_buffer_to_pointer(Builder *b, MlirValue buffer);
// Records on the cast behind either result that the address passes through nothing but one place in
// memory, so that the buffers of all casts with that place are known to be the same.
void record_parking(MlirValue converted, int64_t place);
// That place, or null.
MlirAttribute parking_of(MlirOperation cast);

#endif
