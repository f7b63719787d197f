// Each function reduces its argument exactly to a short interval, and sums a series there.
#include "lib/kernels/vector_math.h"

#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"

#include <float.h>
#include <math.h>

// ln 2, split so that the first part times any exponent is exact in either precision.
#define LN2_HIGH 0x1.62e4p-1
#define LN2_LOW 0x1.7f7d1cf79abcap-20

typedef struct {
  Builder *b;
  MlirValue x;
  bool is_single;
  bool is_short; // the series need only single precision
  int fraction_bits;
  int bias;
  MlirType integers; // a vector type of the same width
} Math;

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

enum { MAX_TERMS = 16 };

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
static MlirValue sine_in_range(const Math *m, bool has_fma, bool is_cosine) {
  Builder *b = m->b;
  MlirValue rounded = ir_mul_add(b, m->x, real(m, M_1_PI), is_cosine ? real(m, 0.5) : rounder(m));
  rounded = is_cosine ? ir_add(b, rounded, rounder(m)) : rounded;
  MlirValue turns = ir_sub(b, rounded, rounder(m));
  turns = is_cosine ? ir_sub(b, turns, real(m, 0.5)) : turns;
  int width = (m->fraction_bits + 1) / (has_fma ? 1 : 2);
  MlirValue r = m->x;
  for (int piece = 0; piece < (has_fma ? 3 : 5); piece++)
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
static MlirValue sine(const Math *m, bool has_fma, OpKind kind) {
  Builder *b = m->b;
  double limit = ldexp(1, has_fma ? m->fraction_bits * 7 / 8 : m->fraction_bits / 2);
  MlirValue in_range = ir_compare(b, LESS, ir_unary(b, OP_ABSF, m->x), real(m, limit));
  Branch branch = branch_begin(b, ir_all_lanes(b, in_range));
  branch_else(b, &branch, VALUES(sine_in_range(m, has_fma, kind == OP_COS)));

  Loop lanes = loop_begin(b, ir_index(b, 0), ir_index(b, lanes_of(m->x)), 1, VALUES(m->x));
  loop_keep_rolled(&lanes);
  MlirValue one = ir_unary(b, kind, ir_lane(b, m->x, lanes.index));
  loop_end(b, &lanes, VALUES(ir_set_lane(b, loop_carried(&lanes, 0), lanes.index, one)));
  return result(branch_end(b, &branch, VALUES(result(lanes.op, 0))), 0);
}

// 2^k, from k plus the rounder.
static MlirValue power_of_two(const Math *m, MlirValue rounded) {
  MlirValue exponent = ir_add(m->b, to_bits(m, rounded), integer(m, m->bias));
  return from_bits(m, ir_binary(m->b, OP_SHLI, exponent, integer(m, m->fraction_bits)));
}

// x = k ln 2 + r. Applying 2^k in two halves lets the result overflow and underflow as it should.
static MlirValue exponential(const Math *m) {
  Builder *b = m->b;
  MlirValue high = real(m, M_LN2 * (m->bias + m->fraction_bits + 3));
  MlirValue low = real(m, -M_LN2 * (m->bias + m->fraction_bits + 3));
  MlirValue x = ir_select(b, ir_compare(b, GREATER, m->x, high), high, m->x);
  x = ir_select(b, ir_compare(b, LESS, x, low), low, x);

  MlirValue rounded = ir_mul_add(b, x, real(m, M_LOG2E), rounder(m));
  MlirValue k = ir_sub(b, rounded, rounder(m));
  MlirValue r = ir_mul_add(b, k, real(m, -LN2_LOW), ir_mul_add(b, k, real(m, -LN2_HIGH), x));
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

bool has_vector_form(OpKind kind) {
  return kind == OP_SIN || kind == OP_COS || kind == OP_EXP || kind == OP_LOG || kind == OP_LOG2 ||
         kind == OP_LOG10;
}

MlirValue vector_math(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                      DspElement precision) {
  Builder exact = *b; // reassociation would undo the reductions
  exact.fast_math = NO_ATTRIBUTE;
  bool is_single = element_of(x) == DSP_F32;
  Math m = {.b = &exact,
            .x = x,
            .is_single = is_single,
            .is_short = precision == DSP_F32,
            .fraction_bits = (is_single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1,
            .bias = (is_single ? FLT_MAX_EXP : DBL_MAX_EXP) - 1,
            .integers =
                lanes_type(element_type(b->context, is_single ? DSP_I32 : DSP_I64), lanes_of(x))};
  if (kind == OP_SIN || kind == OP_COS)
    return sine(&m, target->has_fma, kind);
  return kind == OP_EXP ? exponential(&m) : logarithm(&m, kind);
}
