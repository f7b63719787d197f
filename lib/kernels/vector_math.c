// Each function reduces its argument exactly to a short interval, and sums a series there.
#include "lib/kernels/vector_math.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// ln 2, split so that the first part times any exponent is exact in either precision.
#define LN2_HIGH 0x1.62e4p-1
#define LN2_LOW 0x1.7f7d1cf79abcap-20

typedef struct {
  Builder *b;
  MlirValue x;
  bool has_fma;
  bool is_single;
  bool is_short; // the series need only single precision
  int fraction_bits;
  int bias;
  MlirType integers; // a vector type of the same width
} Math;

static Math math_of(Builder *b, bool has_fma, MlirValue x, DspElement precision) {
  bool is_single = element_of(x) == DSP_F32;
  return (Math){
      .b = b,
      .x = x,
      .has_fma = has_fma,
      .is_single = is_single,
      .is_short = precision == DSP_F32,
      .fraction_bits = (is_single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1,
      .bias = (is_single ? FLT_MAX_EXP : DBL_MAX_EXP) - 1,
      .integers = lanes_type(element_type(b->context, is_single ? DSP_I32 : DSP_I64), lanes_of(x))};
}

// The stock conversions compute some functions, such as log1p, by formulas that lose accuracy.
MlirValue scalar_math(Builder *b, OpKind kind, Values operands) {
  MlirType type = type_of(operands.at[0]);
  if (!op_kind_has(kind, TRAIT_LIBM))
    return ir_apply(b, (ScalarOp){.kind = kind}, type, operands);
  char name[sizeof "atan2f" + 8];
  (void)snprintf(name, sizeof name, "%s%s", strchr(op_kind_name(kind), '.') + 1,
                 element_of_type(type) == DSP_F32 ? "f" : "");
  return dsp_call(b, name, type, operands);
}

// For the rare vector that holds an argument which a series does not cover.
static MlirValue lane_by_lane(Builder *b, OpKind kind, Values operands) {
  MlirValue x = operands.at[0];
  Loop lanes = loop_begin(b, ir_index(b, 0), ir_index(b, lanes_of(x)), 1, VALUES(x));
  loop_keep_rolled(&lanes);
  MlirValue scalars[MAX_SCALAR_OPERANDS] = {0};
  for (intptr_t i = 0; i < operands.count; i++)
    scalars[i] = ir_lane(b, operands.at[i], lanes.index);
  MlirValue one = scalar_math(b, kind, (Values){scalars, operands.count});
  MlirValue all = ir_set_lane(b, loop_carried(&lanes, 0), lanes.index, one);
  return result(loop_end(b, &lanes, VALUES(all)), 0);
}

// Ends a branch on whether the series covers all lanes, in which it gave `y`.
static MlirValue or_lane_by_lane(Builder *b, Branch *covered, MlirValue y, OpKind kind,
                                 Values operands) {
  branch_else(b, covered, VALUES(y));
  return result(branch_end(b, covered, VALUES(lane_by_lane(b, kind, operands))), 0);
}

static MlirValue real(const Math *m, double value) {
  return ir_like(m->b, m->x, value);
}

static MlirValue integer(const Math *m, int64_t value) {
  return ir_integer(m->b, m->integers, value);
}

static MlirValue to_bits(const Math *m, MlirValue x) {
  return ir_cast(m->b, OP_BITCAST, x, scalar_type_of(m->integers));
}

static MlirValue from_bits(const Math *m, MlirValue bits) {
  return ir_cast(m->b, OP_BITCAST, bits, scalar_type_of(type_of(m->x)));
}

// Adding this rounds a number to a whole one, and leaves that in the low bits of the sum.
static MlirValue rounder(const Math *m) {
  return real(m, ldexp(1.5, m->fraction_bits));
}

enum { MAX_TERMS = 24 };

typedef struct {
  double coefficients[MAX_TERMS]; // from the constant term up
  int count;
} Polynomial;

static MlirValue horner(const Math *m, const Polynomial *p, MlirValue z) {
  MlirValue sum = real(m, p->coefficients[p->count - 1]);
  for (int k = p->count - 2; k >= 0; k--)
    sum = ir_mul_add(m->b, sum, z, real(m, p->coefficients[k]));
  return sum;
}

static Polynomial taylor(double (*coefficient)(int), int count) {
  Polynomial p = {.count = count};
  for (int k = 0; k < count; k++)
    p.coefficients[k] = coefficient(k);
  return p;
}

// Chebyshev's economisation: cancels the highest term with the polynomial of that degree which
// stays smallest between 0 and `reach`, until `count` terms are left.
static Polynomial economized(Polynomial p, int count, double reach) {
  for (; p.count > count; p.count--) {
    int n = p.count - 1;
    double term = p.coefficients[n];
    for (int k = n; k > 0; k--) {
      term *= -reach * k * (2 * k - 1) / (2.0 * (n - k + 1) * (n + k - 1));
      p.coefficients[k - 1] -= term;
    }
  }
  return p;
}

static double exp_coefficient(int k) {
  return k == 0 ? 1 : exp_coefficient(k - 1) / k;
}

// sin r = r + r^3 * (these, in r^2)
static double sin_coefficient(int k) {
  return (k % 2 ? 1 : -1) * exp_coefficient(2 * k + 3);
}

// 2 atanh s = 2 s + s^3 * (these, in s^2)
static double atanh_coefficient(int k) {
  return 2.0 / (2 * k + 3);
}

// atan t = t + t^3 * (these, in t^2)
static double atan_coefficient(int k) {
  return (k % 2 ? 1.0 : -1.0) / (2 * k + 3);
}

// exp r - 1 = r + r^2 * (these, in r)
static double expm1_coefficient(int k) {
  return exp_coefficient(k + 2);
}

// The bits of pi from the `first` on, `count` of them, at their own weight.
static double piece_of_pi(int first, int count) {
  static const uint64_t words[] = {0xC90FDAA22168C234, 0xC4C6628B80DC1CD1, 0x29024E088A67CC74};
  double piece = 0;
  for (int bit = first; bit < first + count; bit++)
    if (words[bit / 64] >> (63 - bit % 64) & 1)
      piece += ldexp(2, -bit);
  return piece;
}

// sin x = (-1)^n sin r for x = n pi + r, and cos x is the same for x = (n - 1 / 2) pi + r. The
// products with each piece of pi must not round: a fused multiply-add sees to that, and without
// one the pieces are short.
static MlirValue sine_in_range(const Math *m, bool is_cosine) {
  Builder *b = m->b;
  MlirValue rounded = ir_mul_add(b, m->x, real(m, M_1_PI), is_cosine ? real(m, 0.5) : rounder(m));
  rounded = is_cosine ? ir_add(b, rounded, rounder(m)) : rounded;
  MlirValue turns = ir_sub(b, rounded, rounder(m));
  turns = is_cosine ? ir_sub(b, turns, real(m, 0.5)) : turns;
  int width = (m->fraction_bits + 1) / (m->has_fma ? 1 : 2);
  MlirValue r = m->x;
  for (int piece = 0; piece < (m->has_fma ? 3 : 5); piece++)
    r = ir_mul_add(b, turns, real(m, -piece_of_pi(piece * width, width)), r);

  MlirValue size = ir_unary(b, OP_ABSF, r);
  MlirValue z = ir_mul(b, r, r);
  // For a large x, rounding in `turns` can leave r a little beyond pi / 2.
  double reach = M_PI_2 * (m->is_single ? 1.1 : 1.01);
  Polynomial tail = economized(taylor(sin_coefficient, 12), m->is_short ? 5 : 8, reach * reach);
  MlirValue y = ir_mul_add(b, ir_mul(b, size, z), horner(m, &tail, z), size);
  // Rounding may miss the peak by a place either way, but cos 0 has to be 1 and nothing more.
  y = ir_select(b, ir_compare(b, LESS, y, real(m, 1 - ldexp(0.5, -m->fraction_bits))), y,
                real(m, 1));
  MlirValue odd = ir_binary(b, OP_SHLI, to_bits(m, rounded), integer(m, m->is_single ? 31 : 63));
  MlirValue sign =
      ir_binary(b, OP_XORI, ir_binary(b, OP_XORI, to_bits(m, r), to_bits(m, size)), odd);
  return from_bits(m, ir_or(b, to_bits(m, y), sign));
}

// Beyond the range of that reduction, and for NaN, the C library takes over.
static Branch if_reducible(const Math *m) {
  Builder *b = m->b;
  double limit = ldexp(1, m->has_fma ? m->fraction_bits * 7 / 8 : m->fraction_bits / 2);
  MlirValue in_range = ir_compare(b, LESS, ir_unary(b, OP_ABSF, m->x), real(m, limit));
  return branch_begin(b, ir_all_lanes(b, in_range));
}

static MlirValue sine(const Math *m, OpKind kind) {
  Branch covered = if_reducible(m);
  return or_lane_by_lane(m->b, &covered, sine_in_range(m, kind == OP_COS), kind, VALUES(m->x));
}

Number vector_phasor(const Builder *b, const Target *target, MlirValue x, DspElement precision) {
  Builder exact = exactly(b);
  Math m = math_of(&exact, target->has_fma, x, precision);
  Branch covered = if_reducible(&m);
  MlirValue cosine = sine_in_range(&m, true);
  branch_else(&exact, &covered, VALUES(cosine, sine_in_range(&m, false)));
  cosine = lane_by_lane(&exact, OP_COS, VALUES(x));
  MlirValue parts[] = {cosine, lane_by_lane(&exact, OP_SIN, VALUES(x))};
  return number_from_results(branch_end(&exact, &covered, (Values){parts, 2}), 0, 2);
}

// 2^k, from k plus the rounder.
static MlirValue power_of_two(const Math *m, MlirValue rounded) {
  MlirValue exponent = ir_add(m->b, to_bits(m, rounded), integer(m, m->bias));
  return from_bits(m, ir_binary(m->b, OP_SHLI, exponent, integer(m, m->fraction_bits)));
}

// x = k ln 2 + r. Returns r, and k plus the rounder.
static MlirValue split_octaves(const Math *m, MlirValue x, MlirValue *rounded) {
  Builder *b = m->b;
  *rounded = ir_mul_add(b, x, real(m, M_LOG2E), rounder(m));
  MlirValue k = ir_sub(b, *rounded, rounder(m));
  return ir_mul_add(b, k, real(m, -LN2_LOW), ir_mul_add(b, k, real(m, -LN2_HIGH), x));
}

// Applying 2^k in two halves lets the result overflow and underflow as it should.
static MlirValue exponential(const Math *m) {
  Builder *b = m->b;
  MlirValue high = real(m, M_LN2 * (m->bias + m->fraction_bits + 3));
  MlirValue low = real(m, -M_LN2 * (m->bias + m->fraction_bits + 3));
  MlirValue x = ir_select(b, ir_compare(b, GREATER, m->x, high), high, m->x);
  x = ir_select(b, ir_compare(b, LESS, x, low), low, x);

  MlirValue rounded;
  MlirValue r = split_octaves(m, x, &rounded);
  MlirValue k = ir_sub(b, rounded, rounder(m));
  MlirValue half = ir_mul_add(b, k, real(m, 0.5), rounder(m));
  MlirValue other_half = ir_sub(b, rounded, ir_sub(b, half, rounder(m)));
  Polynomial series = taylor(exp_coefficient, m->is_short ? 8 : 14);
  MlirValue y = ir_mul(b, horner(m, &series, r), power_of_two(m, half));
  return ir_mul(b, y, power_of_two(m, other_half));
}

// x = 2^exponent * (1 + f), with 1 + f between sqrt(1 / 2) and sqrt(2). Returns f.
static MlirValue split_exponent(const Math *m, MlirValue *exponent) {
  Builder *b = m->b;
  MlirValue is_subnormal = ir_compare(b, LESS, m->x, real(m, m->is_single ? FLT_MIN : DBL_MIN));
  MlirValue x =
      ir_select(b, is_subnormal, ir_mul(b, m->x, real(m, ldexp(1, m->fraction_bits))), m->x);
  MlirValue floor_bits = to_bits(m, real(m, M_SQRT1_2));
  MlirValue bits = ir_add(b, to_bits(m, x), ir_sub(b, to_bits(m, real(m, 1)), floor_bits));

  MlirValue biased = ir_binary(b, OP_SHRUI, bits, integer(m, m->fraction_bits));
  biased = ir_sub(b, from_bits(m, ir_or(b, biased, to_bits(m, rounder(m)))), rounder(m));
  *exponent = ir_sub(
      b, biased, ir_select(b, is_subnormal, real(m, m->bias + m->fraction_bits), real(m, m->bias)));
  MlirValue fraction = ir_and(b, bits, integer(m, (INT64_C(1) << m->fraction_bits) - 1));
  return ir_sub(b, from_bits(m, ir_add(b, fraction, floor_bits)), real(m, 1));
}

// ln(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - s f keeps the leading term exact.
static MlirValue logarithm(const Math *m, OpKind kind) {
  Builder *b = m->b;
  MlirValue exponent;
  MlirValue f = split_exponent(m, &exponent);
  MlirValue s = ir_div(b, f, ir_add(b, f, real(m, 2)));
  MlirValue z = ir_mul(b, s, s);
  Polynomial series = taylor(atanh_coefficient, m->is_short ? 4 : 10);
  MlirValue tail = ir_mul_add(b, z, horner(m, &series, z), ir_neg(b, f));
  MlirValue y = ir_mul_add(b, s, tail, f);
  if (kind == OP_LOG)
    y = ir_mul_add(b, exponent, real(m, LN2_HIGH), ir_mul_add(b, exponent, real(m, LN2_LOW), y));
  else if (kind == OP_LOG2)
    y = ir_mul_add(b, y, real(m, M_LOG2E), exponent);
  else
    y = ir_mul_add(b, exponent, real(m, M_LN2 * M_LOG10E), ir_mul(b, y, real(m, M_LOG10E)));

  y = ir_select(b, ir_compare(b, LESS, m->x, real(m, INFINITY)), y, m->x);
  y = ir_select(b, ir_compare(b, LESS, m->x, real(m, 0)), real(m, NAN), y);
  return ir_select(b, ir_compare(b, EQUAL, m->x, real(m, 0)), real(m, -INFINITY), y);
}

// tanh x = e / (e + 2) for e = exp(2 x) - 1, which is summed without its 1. From 20 on it is 1.
static MlirValue hyperbolic_tangent(const Math *m) {
  Builder *b = m->b;
  MlirValue size = ir_unary(b, OP_ABSF, m->x);
  size = ir_select(b, ir_compare(b, GREATER, size, real(m, 20)), real(m, 20), size);
  MlirValue rounded;
  MlirValue r = split_octaves(m, ir_add(b, size, size), &rounded);
  Polynomial tail = taylor(expm1_coefficient, m->is_short ? 6 : 12);
  MlirValue scale = power_of_two(m, rounded);
  MlirValue e = ir_mul_add(b, ir_mul(b, r, r), horner(m, &tail, r), r);
  e = ir_mul_add(b, e, scale, ir_sub(b, scale, real(m, 1)));
  return ir_binary(b, OP_COPYSIGN, ir_div(b, e, ir_add(b, e, real(m, 2))), m->x);
}

// Subnormal numbers are scaled by this before a product with them is compared.
#define HEADROOM 0x1p10

// The angle of (high, low), for 0 <= low <= high. Above pi / 8 it is measured from the diagonal.
static MlirValue angle_in_octant(const Math *m, MlirValue low, MlirValue high) {
  Builder *b = m->b;
  double reach = M_SQRT2 - 1;
  MlirValue raised = ir_mul(b, low, real(m, HEADROOM));
  MlirValue is_steep = ir_compare(b, GREATER, raised, ir_mul(b, high, real(m, HEADROOM * reach)));
  MlirValue rise = ir_sub(b, low, ir_select(b, is_steep, high, real(m, 0)));
  MlirValue run = ir_add(b, high, ir_select(b, is_steep, low, real(m, 0)));
  run = ir_select(b, ir_compare(b, EQUAL, high, real(m, 0)), real(m, 1), run);
  MlirValue t = ir_div(b, rise, run);
  MlirValue z = ir_mul(b, t, t);
  Polynomial tail =
      economized(taylor(atan_coefficient, MAX_TERMS), m->is_short ? 5 : 11, reach * reach);
  MlirValue angle = ir_mul_add(b, ir_mul(b, t, z), horner(m, &tail, z), t);
  return ir_add(b, angle, ir_select(b, is_steep, real(m, M_PI_4), real(m, 0)));
}

// atan2(m->x, x)
static MlirValue arctangent(const Math *m, MlirValue x) {
  Builder *b = m->b;
  MlirValue across = ir_unary(b, OP_ABSF, x);
  MlirValue up = ir_unary(b, OP_ABSF, m->x);
  double limit = (m->is_single ? FLT_MAX : DBL_MAX) / HEADROOM;
  MlirValue in_range = ir_compare(b, LESS, ir_add(b, across, up), real(m, limit));
  Branch covered = branch_begin(b, ir_all_lanes(b, in_range));
  MlirValue is_tall = ir_compare(b, GREATER, up, across);
  MlirValue low = ir_select(b, is_tall, across, up);
  MlirValue angle = angle_in_octant(m, low, ir_select(b, is_tall, up, across));
  angle = ir_select(b, is_tall, ir_sub(b, real(m, M_PI_2), angle), angle);
  MlirValue is_left = ir_compare(b, LESS, to_bits(m, x), integer(m, 0));
  angle = ir_select(b, is_left, ir_sub(b, real(m, M_PI), angle), angle);
  angle = ir_binary(b, OP_COPYSIGN, angle, m->x);
  return or_lane_by_lane(b, &covered, angle, OP_ATAN2, VALUES(m->x, x));
}

// x^y = exp(y ln x), where exp magnifies the error of the product: f64 has the bits to spare. That
// product is NaN in all the cases that have rules of their own, but for x = -0.
static MlirValue single_power(const Math *m, MlirValue y) {
  Builder *b = m->b;
  MlirType f64 = element_type(b->context, DSP_F64);
  Math wide = math_of(b, m->has_fma, ir_cast(b, OP_EXTF, m->x, f64), DSP_F64);
  wide.x = ir_mul(b, ir_cast(b, OP_EXTF, y, f64), logarithm(&wide, OP_LOG));
  wide.is_short = true;
  MlirValue power = number_convert(b, (Number){.re = exponential(&wide)}, DSP_F32).re;
  MlirValue has_no_sign = ir_compare(b, GREATER_EQUAL, to_bits(m, m->x), integer(m, 0));
  MlirValue is_plain = ir_and(b, has_no_sign, ir_compare(b, EQUAL, power, power));
  Branch covered = branch_begin(b, ir_all_lanes(b, is_plain));
  return or_lane_by_lane(b, &covered, power, OP_POWF, VALUES(m->x, y));
}

// ln x as a sum of two parts, some six bits better than one f64. Returns the greater part.
static MlirValue long_logarithm(const Math *m, MlirValue *rest) {
  Builder *b = m->b;
  MlirValue exponent;
  MlirValue f = split_exponent(m, &exponent);
  MlirValue s = ir_div(b, f, ir_add(b, f, real(m, 2)));
  MlirValue twice = ir_add(b, s, s);
  // What s lacks of f / (2 + f) adds (f - s (2 + f)) / (1 + s) to the logarithm.
  MlirValue residue = ir_mul_add(b, ir_neg(b, s), f, ir_sub(b, f, twice));
  MlirValue z = ir_mul(b, s, s);
  Polynomial series = taylor(atanh_coefficient, 11);
  MlirValue tail = ir_mul_add(b, residue, ir_add(b, ir_sub(b, real(m, 1), s), z),
                              ir_mul(b, exponent, real(m, LN2_LOW)));
  tail = ir_mul_add(b, ir_mul(b, s, z), horner(m, &series, z), tail);
  MlirValue octaves = ir_mul(b, exponent, real(m, LN2_HIGH));
  MlirValue head = ir_add(b, octaves, twice);
  *rest = ir_add(b, ir_add(b, ir_sub(b, octaves, head), twice), tail);
  return head;
}

// Those six bits cover a product y ln x up to 64. Its own rounding is found by a fused
// multiply-add.
static MlirValue double_power(const Math *m, MlirValue y) {
  Builder *b = m->b;
  if (!m->has_fma)
    return lane_by_lane(b, OP_POWF, VALUES(m->x, y));
  MlirValue rest;
  MlirValue head = long_logarithm(m, &rest);
  Math product = *m;
  product.x = ir_mul(b, y, ir_add(b, head, rest));
  MlirValue is_plain = ir_and(b, ir_compare(b, GREATER, m->x, real(m, 0)), ir_is_finite(b, m->x));
  MlirValue size = ir_unary(b, OP_ABSF, product.x);
  is_plain = ir_and(b, is_plain, ir_compare(b, LESS, size, real(m, 64)));
  Branch covered = branch_begin(b, ir_all_lanes(b, is_plain));
  MlirValue lost = ir_mul_add(b, y, rest, ir_mul_add(b, y, head, ir_neg(b, product.x)));
  MlirValue power = exponential(&product);
  return or_lane_by_lane(b, &covered, ir_mul_add(b, power, lost, power), OP_POWF, VALUES(m->x, y));
}

bool has_vector_form(OpKind kind) {
  return kind == OP_SIN || kind == OP_COS || kind == OP_EXP || kind == OP_LOG || kind == OP_LOG2 ||
         kind == OP_LOG10 || kind == OP_TANH || kind == OP_ATAN || kind == OP_ATAN2 ||
         kind == OP_POWF;
}

MlirValue vector_math(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                      DspElement precision) {
  Builder exact = exactly(b);
  Math m = math_of(&exact, target->has_fma, x, precision);
  switch (kind) {
  case OP_SIN:
  case OP_COS: return sine(&m, kind);
  case OP_EXP: return exponential(&m);
  case OP_TANH: return hyperbolic_tangent(&m);
  case OP_ATAN: return arctangent(&m, real(&m, 1));
  default: return logarithm(&m, kind);
  }
}

MlirValue vector_math_of_two(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                             MlirValue y) {
  Builder exact = exactly(b);
  Math m = math_of(&exact, target->has_fma, x, element_of(x));
  if (kind == OP_ATAN2)
    return arctangent(&m, y);
  return m.is_single ? single_power(&m, y) : double_power(&m, y);
}
