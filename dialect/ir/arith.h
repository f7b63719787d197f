// Arithmetic on scalars and vectors. Each function picks the operation that suits its operands'
// type, and folds constants and integer identities instead of building them.
#ifndef DSP_IR_ARITH_H
#define DSP_IR_ARITH_H

#include "dialect/ir/builder.h"

MlirValue ir_constant(Builder *b, MlirType type, Scalar value);
MlirValue ir_dense_constant(Builder *b, MlirAttribute dense);
// A number of `type`, which for an integer type must be whole.
MlirValue ir_number(Builder *b, MlirType type, double value);
MlirValue ir_like(Builder *b, MlirValue example, double value);
MlirValue ir_integer(Builder *b, MlirType type, int64_t value);
MlirValue ir_index(Builder *b, int64_t value);
MlirValue ir_bool(Builder *b, bool value);

// Any scalar operation. `op.from` and `op.to` are ignored.
MlirValue ir_apply(Builder *b, ScalarOp op, MlirType type, Values operands);
MlirValue ir_unary(Builder *b, OpKind kind, MlirValue x);
MlirValue ir_binary(Builder *b, OpKind kind, MlirValue x, MlirValue y);
// A conversion to `scalar`, in as many lanes as `x` has.
MlirValue ir_cast(Builder *b, OpKind kind, MlirValue x, MlirType scalar);

MlirValue ir_add(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_sub(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_mul(Builder *b, MlirValue x, MlirValue y);
// Integer division truncates, and these three take integers as signed.
MlirValue ir_div(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_min(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_max(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_neg(Builder *b, MlirValue x);
// x * y + z, fused where the target can.
MlirValue ir_mul_add(Builder *b, MlirValue x, MlirValue y, MlirValue z);

MlirValue ir_plus(Builder *b, MlirValue x, int64_t constant);
MlirValue ir_times(Builder *b, MlirValue x, int64_t constant);
MlirValue ir_over(Builder *b, MlirValue x, int64_t constant);
// The greatest multiple of `step` that is at most `x`, which is not negative.
MlirValue ir_round_down(Builder *b, MlirValue x, int64_t step);
MlirValue ir_clamp(Builder *b, MlirValue x, MlirValue low, MlirValue high);

typedef enum { EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL } Relation;

// Only NOT_EQUAL holds of a NaN.
MlirValue ir_compare(Builder *b, Relation relation, MlirValue x, MlirValue y);
MlirValue ir_compare_unsigned(Builder *b, Relation relation, MlirValue x, MlirValue y);
MlirValue ir_is_finite(Builder *b, MlirValue x);
MlirValue ir_and(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_or(Builder *b, MlirValue x, MlirValue y);
MlirValue ir_not(Builder *b, MlirValue x);
MlirValue ir_select(Builder *b, MlirValue condition, MlirValue if_true, MlirValue if_false);

MlirValue ir_complex(Builder *b, MlirValue re, MlirValue im);
// complex.re, complex.im or complex.abs.
MlirValue ir_part(Builder *b, OpKind kind, MlirValue z);
// Multiplies or divides each part by a real factor: as a complex one, it would turn an infinity
// into a NaN.
MlirValue ir_scale(Builder *b, OpKind kind, MlirValue x, MlirValue factor);
MlirValue ir_squared_magnitude(Builder *b, MlirValue x);

// Between index and i64.
MlirValue ir_to_index(Builder *b, MlirValue x);
MlirValue ir_to_i64(Builder *b, MlirValue x);
// A signed integer or an index as a float of `element`.
MlirValue ir_to_real(Builder *b, MlirValue x, DspElement element);

// The language's conversion: integers wrap; floats round to nearest even and saturate, NaN giving
// 0. A complex number converts only to a complex type or to bool.
MlirValue ir_convert(Builder *b, MlirValue x, DspElement from, DspElement to);

#endif
