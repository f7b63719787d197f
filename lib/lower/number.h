// Numbers after lowering: scalars or vectors, with a complex one split into its parts, since there
// are no vectors of complex numbers.
#ifndef DSP_LOWER_NUMBER_H
#define DSP_LOWER_NUMBER_H

#include "dialect/ir/memory.h"

typedef struct {
  MlirValue re;
  MlirValue im; // null unless it is complex
} Number;

// A builder whose arithmetic is rounded step by step as written, for formulas that rely on that.
static inline Builder exactly(const Builder *b) {
  Builder exact = *b;
  exact.fast_math = NO_ATTRIBUTE;
  return exact;
}

static inline int part_count(DspElement element) {
  return category_of(element) == DSP_COMPLEX ? 2 : 1;
}

// Its parts, as they pass through loops and branches. Valid as long as `*number` is.
static inline Values number_parts(const Number *number) {
  return (Values){&number->re, number->im.ptr ? 2 : 1};
}
// The number of `parts` parts that starts at a result of an operation, or an argument of a block.
Number number_from_results(MlirOperation op, intptr_t first, int parts);
Number number_from_arguments(MlirBlock block, intptr_t first, int parts);

Number number_constant(Builder *b, MlirType type, Scalar value);
Number number_splat(Builder *b, Number x, int lanes);
Number number_lane(Builder *b, Number x, MlirValue lane);
Number number_set_lane(Builder *b, Number vector, MlirValue lane, Number x);
Number number_every(Builder *b, Number x, int lanes, int first, int step);

Number number_add(Builder *b, Number x, Number y);
Number number_sub(Builder *b, Number x, Number y);
// `x` may be real where `y` is complex.
Number number_mul(Builder *b, Number x, Number y);
// To another floating-point precision.
Number number_convert(Builder *b, Number x, DspElement component);
Number number_conj(Builder *b, Number x);
MlirValue number_squared_magnitude(Builder *b, Number z);
// Any operation of the complex dialect that the table of operations has.
Number number_apply_complex(Builder *b, OpKind kind, Number x, Number y);
// Any binary operation, complex or not.
Number number_combine(Builder *b, OpKind kind, Number x, Number y);
// Combines the halves of a vector until it has at most `lanes`.
Number number_halved(Builder *b, OpKind kind, Number vector, int lanes);
// The same down to one.
Number number_across_lanes(Builder *b, OpKind kind, Number vector);

#endif
