// The arithmetic of trends. Whatever might wrap round has none.
#include "lib/causal/trend.h"

#include "lib/kernels/band.h"

#include <stdlib.h>

// Below these, products of slopes fit an integer, and bounds are exact as doubles.
#define MAX_SLOPE (INT64_C(1) << 30)
#define MAX_BOUND 0x1p52
// Covers the rounding of a float of either precision.
#define ROUNDING 0x1p-22

Trend trend_between(double low, double high) {
  return (Trend){.divisor = 1, .low = low, .high = high, .period = 1};
}

Trend trend_of_constant(DspElement element, Scalar value) {
  double number = is_floating(element) ? value.re : (double)value.integer;
  bool is_plain = is_floating(element) ? category_of(element) == DSP_REAL && !isnan(number)
                                       : fabs(number) < MAX_BOUND;
  return is_plain ? trend_between(number, number) : ANY_TREND;
}

bool is_bounded(Trend trend) {
  return trend.low > -MAX_BOUND && trend.high < MAX_BOUND;
}

static bool is_level(Trend trend) {
  return trend.step == 0 && trend.growth == 0;
}

bool trend_settles(Trend trend, int64_t *limit) {
  bool settles = is_level(trend) && is_bounded(trend) && trend.low == trend.high;
  *limit = settles ? (int64_t)trend.low : 0;
  return settles;
}

int64_t common_period(int64_t a, int64_t b) {
  int64_t factor = a && b ? a / common_divisor(a, b) : 0;
  return (double)factor * (double)b < (double)NEVER ? factor * b : 0;
}

static Trend valid_from(Trend trend, int64_t from) {
  trend.from = from > trend.from ? from : trend.from;
  return trend;
}

// `trend`, which was derived from `source`.
static Trend given(Trend trend, Trend source) {
  trend.period = common_period(trend.period, source.period);
  return valid_from(trend, source.from);
}

// In lowest terms, which also tightens the bounds: the value is an integer.
static Trend reduced(Trend t) {
  int64_t common = common_divisor(t.divisor, common_divisor(llabs(t.step), llabs(t.growth)));
  if (common > 1) {
    t.low = ceil(t.low / (double)common);
    t.high = floor(t.high / (double)common);
    t.step /= common;
    t.growth /= common;
    t.divisor /= common;
  }
  bool fits = llabs(t.step) < MAX_SLOPE && llabs(t.growth) < MAX_SLOPE && t.divisor < MAX_SLOPE;
  return fits ? t : ANY_TREND;
}

// Leaves the divisor alone.
static Trend times(Trend t, int64_t factor) {
  if (factor == 0)
    return trend_between(0, 0);
  if (!is_level(t) && llabs(factor) >= MAX_SLOPE)
    return ANY_TREND;
  double ends[] = {t.low * (double)factor, t.high * (double)factor};
  t.step *= factor;
  t.growth *= factor;
  t.low = ends[factor < 0];
  t.high = ends[factor > 0];
  return t;
}

static void share_divisor(Trend *a, Trend *b) {
  int64_t common = common_divisor(a->divisor, b->divisor);
  int64_t divisor = a->divisor / common * b->divisor;
  *a = times(*a, divisor / a->divisor);
  *b = times(*b, divisor / b->divisor);
  a->divisor = b->divisor = divisor;
}

Trend trend_sum(Trend a, Trend b, int64_t factor_of_b) {
  b = reduced(times(b, factor_of_b));
  share_divisor(&a, &b);
  a.step += b.step;
  a.growth += b.growth;
  a.low += b.low;
  a.high += b.high;
  return reduced(given(a, b));
}

Trend trend_either(Trend a, Trend b) {
  share_divisor(&a, &b);
  if (a.step != b.step || a.growth != b.growth)
    return ANY_TREND;
  a.low = fmin(a.low, b.low);
  a.high = fmax(a.high, b.high);
  return reduced(given(a, b));
}

// The length from which a + gap <= b is certain; NEVER if there is none.
static int64_t ordered_from(Trend a, Trend b, int gap) {
  Trend excess = trend_sum(trend_sum(b, a, -1), trend_between(1, 1), 1 - gap);
  if (excess.step < 0 || excess.growth < 0 || (excess.low <= 0 && excess.growth == 0))
    return NEVER;
  double from = excess.low > 0 ? 0 : floor(-excess.low / (double)excess.growth) + 1;
  return from < (double)NEVER ? valid_from(excess, (int64_t)from).from : NEVER;
}

static int64_t natural_from(Trend x) {
  return ordered_from(trend_between(0, 0), x, 0);
}

static int64_t later(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static Trend truth(bool value, int64_t from) {
  return valid_from(trend_between(value, value), from);
}

static Trend compared(ScalarOp op, Trend a, Trend b) {
  int64_t sign = op.predicate >= CMPI_ULT ? later(natural_from(a), natural_from(b)) : 0;
  bool when[3]; // a is less, equal, greater
  for (int i = 0; i < 3; i++)
    when[i] = scalar_apply(op, (Scalar[]){{.integer = i}, {.integer = 1}}).integer;
  int64_t froms[] = {ordered_from(a, b, when[0] != when[1]),
                     later(ordered_from(a, b, 0), ordered_from(b, a, 0)),
                     ordered_from(b, a, when[2] != when[1])};
  for (int i = 0; i < 3; i++)
    if (later(froms[i], sign) < NEVER)
      return truth(when[i], later(froms[i], sign));
  bool repeats = a.growth * b.divisor == b.growth * a.divisor;
  return repeats ? given(given(trend_between(0, 1), a), b) : given(trend_between(0, 1), ANY_TREND);
}

// A float may be a NaN, so only that an ordered comparison fails can be known.
static Trend reals_compared(int predicate, Trend a, Trend b) {
  bool fails = ((predicate == CMPF_OLT || predicate == CMPF_OLE) && a.low > b.high) ||
               ((predicate == CMPF_OGT || predicate == CMPF_OGE) && a.high < b.low);
  return fails ? truth(false, 0) : ANY_TREND;
}

static Trend least(Trend a, Trend b) {
  int64_t from[] = {ordered_from(a, b, 0), ordered_from(b, a, 0)};
  if (from[0] < NEVER || from[1] < NEVER)
    return from[0] <= from[1] ? valid_from(a, from[0]) : valid_from(b, from[1]);
  share_divisor(&a, &b);
  if (a.growth != b.growth)
    return ANY_TREND;
  Trend slower = a.step < b.step ? a : b;
  slower.low = fmin(a.low, b.low);
  slower.high = a.step == b.step ? fmin(a.high, b.high) : slower.high;
  return reduced(given(given(slower, a), b));
}

static Trend product(Trend a, Trend b) {
  int64_t factor = 0;
  if (trend_settles(b, &factor))
    return reduced(given(times(a, factor), b));
  if (trend_settles(a, &factor))
    return reduced(given(times(b, factor), a));
  return ANY_TREND;
}

static Trend level_product(Trend a, Trend b) {
  double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
  Trend result = trend_between(fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                               fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])));
  return given(given(result, a), b);
}

// The period of x modulo a constant.
static int64_t period_modulo(Trend x, int64_t modulus) {
  int64_t whole = x.divisor * modulus;
  return common_period(x.period, whole / common_divisor(whole, llabs(x.growth)));
}

static Trend quotient(Trend x, Trend y, bool rounds_down) {
  int64_t divisor = 0;
  int64_t natural = natural_from(x);
  if (!trend_settles(y, &divisor) || divisor <= 0 || divisor >= MAX_SLOPE) {
    int64_t from = later(natural, ordered_from(x, y, 1));
    return from < NEVER ? truth(false, from) : ANY_TREND;
  }
  double slack = (double)((divisor - 1) * x.divisor);
  x.period = period_modulo(x, divisor);
  x.low -= slack;
  if (!rounds_down && natural == NEVER)
    x.high += slack;
  else if (!rounds_down)
    x = valid_from(x, natural);
  x.divisor *= divisor;
  return reduced(given(x, y));
}

static Trend remainder_of(Trend x, Trend y) {
  int64_t natural = natural_from(x);
  int64_t below = later(natural, ordered_from(x, y, 1));
  if (below < NEVER)
    return valid_from(x, below);
  if (!is_level(y) || y.low < 1 || y.high >= (double)MAX_SLOPE)
    return ANY_TREND;
  Trend rest = trend_between(natural < NEVER ? 0 : 1 - y.high, y.high - 1);
  rest.period = y.low == y.high ? period_modulo(x, (int64_t)y.high) : 0;
  int64_t from = natural < NEVER ? natural : natural_from(times(x, -1));
  return given(valid_from(rest, from < NEVER ? from : x.from), y);
}

static Trend logical(OpKind kind, Trend a, Trend b) {
  Trend both[] = {a, b};
  for (int i = 0; i < 2; i++) {
    int64_t known = 0;
    if (kind != OP_XORI && trend_settles(both[i], &known) && known == (kind == OP_ORI))
      return both[i];
  }
  return given(given(trend_between(0, 1), a), b);
}

static Trend chosen(Trend condition, Trend a, Trend b) {
  int64_t holds = 0;
  return given(trend_settles(condition, &holds) ? (holds ? a : b) : trend_either(a, b), condition);
}

static Trend range_of_type(DspElement element) {
  double half = ldexp(1, bits_of(element) - 1);
  Trend range = element == DSP_BOOL ? trend_between(0, 1) : trend_between(-half, half - 1);
  return element == DSP_I64 ? ANY_TREND : given(range, ANY_TREND);
}

static Trend widened_unsigned(Trend x, DspElement from) {
  return x.low >= 0 ? x : given(trend_between(0, ldexp(1, bits_of(from)) - 1), ANY_TREND);
}

static Trend shifted(OpKind kind, Trend x, Trend y) {
  int64_t bits = 0;
  if (!trend_settles(y, &bits) || bits < 0 || bits >= 30)
    return ANY_TREND;
  Trend power = given(trend_between(ldexp(1, (int)bits), ldexp(1, (int)bits)), y);
  return kind == OP_SHLI ? product(x, power) : quotient(x, power, true);
}

// The same operation for signed numbers, where that makes no difference.
static Trend apply_unsigned(ScalarOp op, OpKind kind, const Trend *x) {
  int64_t from = later(natural_from(x[0]), natural_from(x[1]));
  op.kind = kind;
  return from < NEVER ? valid_from(trend_apply(op, x), from) : ANY_TREND;
}

static Trend masked(Trend mask) {
  return is_level(mask) && mask.low >= 0 ? given(trend_between(0, mask.high), ANY_TREND)
                                         : ANY_TREND;
}

// Arithmetic on a number without bounds may wrap.
static Trend apply_to_bounded(OpKind kind, Trend a, Trend b) {
  if (!is_bounded(a) || !is_bounded(b))
    return ANY_TREND;
  Trend result;
  if (kind == OP_MULI || kind == OP_MULF)
    result = is_level(a) && is_level(b) ? level_product(a, b) : product(a, b);
  else if (kind == OP_SHLI || kind == OP_SHRSI)
    result = shifted(kind, a, b);
  else
    result = trend_sum(a, b, kind == OP_ADDI || kind == OP_ADDF ? 1 : -1);
  return is_bounded(result) ? result : ANY_TREND;
}

static Trend apply_to_integers(ScalarOp op, const Trend *x) {
  switch (op.kind) {
  case OP_ADDI:
  case OP_SUBI:
  case OP_MULI:
  case OP_SHLI:
  case OP_SHRSI: return apply_to_bounded(op.kind, x[0], x[1]);
  case OP_DIVSI: return quotient(x[0], x[1], false);
  case OP_REMSI: return remainder_of(x[0], x[1]);
  case OP_MINSI: return least(x[0], x[1]);
  case OP_MAXSI: return times(least(times(x[0], -1), times(x[1], -1)), -1);
  case OP_DIVUI: return apply_unsigned(op, OP_DIVSI, x);
  case OP_REMUI: return apply_unsigned(op, OP_REMSI, x);
  case OP_MINUI: return apply_unsigned(op, OP_MINSI, x);
  case OP_SHRUI: return apply_unsigned(op, OP_SHRSI, x);
  case OP_CMPI:
    return op.from == DSP_BOOL ? logical(OP_XORI, x[0], x[1]) : compared(op, x[0], x[1]);
  case OP_CMPF: return reals_compared(op.predicate, x[0], x[1]);
  case OP_ANDI: return op.to == DSP_BOOL ? logical(op.kind, x[0], x[1]) : masked(x[1]);
  case OP_ORI:
  case OP_XORI: return op.to == DSP_BOOL ? logical(op.kind, x[0], x[1]) : ANY_TREND;
  case OP_SELECT: return chosen(x[0], x[1], x[2]);
  case OP_EXTUI: return widened_unsigned(x[0], op.from);
  case OP_EXTSI: return op.from == DSP_BOOL ? times(x[0], -1) : x[0];
  case OP_TRUNCI:
  case OP_INDEX_CAST: return x[0];
  case OP_FPTOSI: return given(trend_between(trunc(x[0].low), trunc(x[0].high)), ANY_TREND);
  default: return ANY_TREND;
  }
}

static Trend rounded(Trend x) {
  return trend_between(x.low - fabs(x.low) * ROUNDING, x.high + fabs(x.high) * ROUNDING);
}

// Enough to bound a delay that a sine modulates.
static Trend apply_to_reals(OpKind kind, const Trend *x) {
  switch (kind) {
  case OP_ADDF:
  case OP_SUBF:
  case OP_MULF: return rounded(apply_to_bounded(kind, x[0], x[1]));
  case OP_SIN:
  case OP_COS:
  case OP_TANH: return rounded(trend_between(-1, 1));
  case OP_MINIMUMF: return trend_between(fmin(x[0].low, x[1].low), fmin(x[0].high, x[1].high));
  case OP_MAXIMUMF: return trend_between(fmax(x[0].low, x[1].low), fmax(x[0].high, x[1].high));
  case OP_ABSF: return trend_between(0, fmax(-x[0].low, x[0].high));
  case OP_NEGF: return times(x[0], -1);
  case OP_SELECT: return x[0].from == 0 ? chosen(x[0], x[1], x[2]) : trend_either(x[1], x[2]);
  case OP_FLOOR: return trend_between(floor(x[0].low), floor(x[0].high));
  case OP_CEIL: return trend_between(ceil(x[0].low), ceil(x[0].high));
  case OP_ROUNDEVEN: return trend_between(nearbyint(x[0].low), nearbyint(x[0].high));
  case OP_TRUNC: return trend_between(trunc(x[0].low), trunc(x[0].high));
  case OP_SITOFP: return is_level(x[0]) && x[0].from == 0 ? rounded(x[0]) : ANY_TREND;
  case OP_EXTF:
  case OP_TRUNCF: return is_bounded(x[0]) ? rounded(x[0]) : ANY_TREND;
  default: return ANY_TREND;
  }
}

// Operands beyond those of the operation are zeros.
static bool folds(ScalarOp op, const Trend *x, Trend *result) {
  Scalar values[MAX_SCALAR_OPERANDS];
  int64_t from = 0;
  for (int i = 0; i < MAX_SCALAR_OPERANDS; i++) {
    if (is_floating(op.from) || !trend_settles(x[i], &values[i].integer))
      return false;
    from = later(from, x[i].from);
  }
  *result = valid_from(trend_of_constant(op.to, scalar_apply(op, values)), from);
  return true;
}

Trend trend_apply(ScalarOp op, const Trend *operands) {
  if (is_floating(op.to))
    return category_of(op.to) == DSP_REAL ? apply_to_reals(op.kind, operands) : ANY_TREND;
  Trend result;
  if (folds(op, operands, &result))
    return result;
  result = apply_to_integers(op, operands);
  Trend range = range_of_type(op.to);
  bool fits = is_level(result) && result.low >= range.low && result.high <= range.high;
  return op.to == DSP_I64 || fits ? result : range;
}
