// Complex arithmetic as real arithmetic, in forms that work on vectors.
#include "lib/lower/number.h"

#include "dialect/ir/control.h"

#include <math.h>

Number number_from_results(MlirOperation op, intptr_t first, int parts) {
  return (Number){result(op, first), parts == 2 ? result(op, first + 1) : NO_VALUE};
}

Number number_from_arguments(MlirBlock block, intptr_t first, int parts) {
  return (Number){argument(block, first), parts == 2 ? argument(block, first + 1) : NO_VALUE};
}

Number number_constant(Builder *b, MlirType type, Scalar value) {
  if (!mlirTypeIsAComplex(type))
    return (Number){.re = ir_constant(b, type, value)};
  MlirType part = mlirComplexTypeGetElementType(type);
  return (Number){ir_number(b, part, value.re), ir_number(b, part, value.im)};
}

Number number_splat(Builder *b, Number x, int lanes) {
  return (Number){ir_splat(b, x.re, lanes), x.im.ptr ? ir_splat(b, x.im, lanes) : NO_VALUE};
}

Number number_lane(Builder *b, Number x, MlirValue lane) {
  return (Number){ir_lane(b, x.re, lane), x.im.ptr ? ir_lane(b, x.im, lane) : NO_VALUE};
}

Number number_set_lane(Builder *b, Number vector, MlirValue lane, Number x) {
  return (Number){ir_set_lane(b, vector.re, lane, x.re),
                  x.im.ptr ? ir_set_lane(b, vector.im, lane, x.im) : NO_VALUE};
}

Number number_add(Builder *b, Number x, Number y) {
  return (Number){ir_add(b, x.re, y.re), x.im.ptr ? ir_add(b, x.im, y.im) : NO_VALUE};
}

Number number_sub(Builder *b, Number x, Number y) {
  return (Number){ir_sub(b, x.re, y.re), x.im.ptr ? ir_sub(b, x.im, y.im) : NO_VALUE};
}

Number number_mul(Builder *b, Number x, Number y) {
  MlirValue straight = ir_mul(b, x.re, y.re);
  if (!x.im.ptr)
    return (Number){straight, y.im.ptr ? ir_mul(b, x.re, y.im) : NO_VALUE};
  MlirValue re = ir_sub(b, straight, ir_mul(b, x.im, y.im));
  MlirValue crossed = ir_mul(b, x.re, y.im);
  return (Number){re, ir_add(b, crossed, ir_mul(b, x.im, y.re))};
}

Number number_convert(Builder *b, Number x, DspElement component) {
  DspElement from = element_of(x.re);
  if (from == component)
    return x;
  OpKind kind = bits_of(from) < bits_of(component) ? OP_EXTF : OP_TRUNCF;
  MlirType type = element_type(b->context, component);
  return (Number){ir_cast(b, kind, x.re, type), x.im.ptr ? ir_cast(b, kind, x.im, type) : NO_VALUE};
}

Number number_conj(Builder *b, Number x) {
  return (Number){x.re, x.im.ptr ? ir_neg(b, x.im) : NO_VALUE};
}

// x where `turn` is false, and otherwise x turned by a quarter.
static Number turned(Builder *b, MlirValue turn, Number x) {
  MlirValue re = ir_select(b, turn, x.im, x.re);
  return (Number){re, ir_select(b, turn, ir_neg(b, x.re), x.im)};
}

// Smith's method, which does not square the divisor and so does not overflow.
static Number divide(Builder *b, Number x, Number y) {
  MlirValue re_size = ir_unary(b, OP_ABSF, y.re);
  MlirValue turn = ir_compare(b, LESS, re_size, ir_unary(b, OP_ABSF, y.im));
  x = turned(b, turn, x);
  y = turned(b, turn, y);
  MlirValue zero = ir_like(b, y.re, 0);
  MlirValue ratio = ir_select(b, ir_compare(b, EQUAL, y.re, zero), zero, ir_div(b, y.im, y.re));
  MlirValue norm = ir_add(b, y.re, ir_mul(b, y.im, ratio));
  MlirValue re = ir_div(b, ir_add(b, x.re, ir_mul(b, x.im, ratio)), norm);
  return (Number){re, ir_div(b, ir_sub(b, x.im, ir_mul(b, x.re, ratio)), norm)};
}

// Very large and very small numbers are first scaled by a power of two, so their squares survive.
static MlirValue scaled_magnitude(Builder *b, Number z) {
  bool is_single = element_of(z.re) == DSP_F32;
  double large = ldexp(1, is_single ? 40 : 400);
  double shift = ldexp(1, is_single ? 90 : 600);
  MlirValue re = ir_unary(b, OP_ABSF, z.re);
  MlirValue im = ir_unary(b, OP_ABSF, z.im);
  MlirValue size = ir_add(b, re, im);
  MlirValue is_large = ir_compare(b, GREATER, size, ir_like(b, re, large));
  MlirValue is_small = ir_compare(b, LESS, size, ir_like(b, re, 1 / large));
  MlirValue factors[2];
  for (int i = 0; i < 2; i++) {
    double up = i == 0 ? shift : 1 / shift;
    factors[i] = ir_select(b, is_small, ir_like(b, re, up), ir_like(b, re, 1));
    factors[i] = ir_select(b, is_large, ir_like(b, re, 1 / up), factors[i]);
  }
  MlirValue re_squared = ir_squared_magnitude(b, ir_mul(b, re, factors[0]));
  MlirValue sum = ir_add(b, re_squared, ir_squared_magnitude(b, ir_mul(b, im, factors[0])));
  MlirValue root = ir_mul(b, ir_unary(b, OP_SQRT, sum), factors[1]);

  // An infinite part wins over a NaN.
  MlirValue infinity = ir_like(b, re, INFINITY);
  MlirValue re_infinite = ir_compare(b, EQUAL, re, infinity);
  return ir_select(b, ir_or(b, re_infinite, ir_compare(b, EQUAL, im, infinity)), infinity, root);
}

MlirValue number_squared_magnitude(Builder *b, Number z) {
  MlirValue re_squared = ir_mul(b, z.re, z.re);
  return ir_add(b, re_squared, ir_mul(b, z.im, z.im));
}

// Nearly always no lane needs scaling: its square is well within range, or it is zero.
static MlirValue magnitude(Builder *b, Number z) {
  double large = ldexp(1, element_of(z.re) == DSP_F32 ? 100 : 900);
  MlirValue square = number_squared_magnitude(b, z);
  MlirValue re_size = ir_unary(b, OP_ABSF, z.re);
  MlirValue size = ir_add(b, re_size, ir_unary(b, OP_ABSF, z.im));
  MlirValue is_plain = ir_compare(b, GREATER, square, ir_like(b, square, 1 / large));
  is_plain = ir_or(b, is_plain, ir_compare(b, EQUAL, size, ir_like(b, size, 0)));
  is_plain = ir_and(b, is_plain, ir_compare(b, LESS, square, ir_like(b, square, large)));
  Branch plain = branch_begin(b, ir_all_lanes(b, is_plain));
  branch_else(b, &plain, VALUES(ir_unary(b, OP_SQRT, square)));
  return result(branch_end(b, &plain, VALUES(scaled_magnitude(b, z))), 0);
}

Number number_apply_complex(Builder *b, OpKind kind, Number x, Number y) {
  switch (kind) {
  case OP_COMPLEX_CREATE: return (Number){x.re, y.re};
  case OP_COMPLEX_RE: return (Number){.re = x.re};
  case OP_COMPLEX_IM: return (Number){.re = x.im};
  case OP_COMPLEX_ADD: return number_add(b, x, y);
  case OP_COMPLEX_SUB: return number_sub(b, x, y);
  case OP_COMPLEX_MUL: return number_mul(b, x, y);
  case OP_COMPLEX_CONJ: return number_conj(b, x);
  case OP_COMPLEX_NEG: return (Number){ir_neg(b, x.re), ir_neg(b, x.im)};
  default: break;
  }
  Builder exact = exactly(b);
  if (kind == OP_COMPLEX_DIV)
    return divide(&exact, x, y);
  return (Number){.re = lanes_of(x.re) > 1 ? magnitude(&exact, x) : scaled_magnitude(&exact, x)};
}

Number number_combine(Builder *b, OpKind kind, Number x, Number y) {
  return x.im.ptr ? number_apply_complex(b, kind, x, y)
                  : (Number){.re = ir_binary(b, kind, x.re, y.re)};
}

Number number_every(Builder *b, Number x, int lanes, int first, int step) {
  return (Number){ir_every(b, x.re, lanes, first, step),
                  x.im.ptr ? ir_every(b, x.im, lanes, first, step) : NO_VALUE};
}

Number number_halved(Builder *b, OpKind kind, Number vector, int lanes) {
  for (int half = lanes_of(vector.re) / 2; half >= lanes; half /= 2) {
    Number low = number_every(b, vector, half, 0, 1);
    vector = number_combine(b, kind, low, number_every(b, vector, half, half, 1));
  }
  return vector;
}

Number number_across_lanes(Builder *b, OpKind kind, Number vector) {
  return number_halved(b, kind, vector, 1);
}
