// How a number moves with time and with the length of the input: a line, and how far it may stray.
#ifndef DSP_CAUSAL_TREND_H
#define DSP_CAUSAL_TREND_H

#include "dialect/ir/scalar.h"

#include <math.h>

// (step * i + growth * N + r) / divisor for some r from `low` to `high`, at each time i >= 0 of an
// input of N >= `from` items. A float has only its bounds, and may also be a NaN.
typedef struct {
  int64_t step, growth, divisor;
  double low, high;
  int64_t from;
  int64_t period; // in N, after which r repeats; 0 if it is not known to
} Trend;

#define ANY_TREND ((Trend){.divisor = 1, .low = -INFINITY, .high = INFINITY})
#define TIME_TREND ((Trend){.step = 1, .divisor = 1, .period = 1})
#define LENGTH_TREND ((Trend){.growth = 1, .divisor = 1, .period = 1})

// No input is as long.
#define NEVER (INT64_C(1) << 40)

Trend trend_between(double low, double high);
Trend trend_of_constant(DspElement element, Scalar value);
bool is_bounded(Trend trend);
// Whether it is one integer in the end, and which.
bool trend_settles(Trend trend, int64_t *limit);

Trend trend_sum(Trend a, Trend b, int64_t factor_of_b);
// Of a number that is one of the two; or that counts from `a` up to `b`.
Trend trend_either(Trend a, Trend b);
// Of the result of a scalar operation.
Trend trend_apply(ScalarOp op, const Trend *operands);

// 0 if either is, or if it would be NEVER or more.
int64_t common_period(int64_t a, int64_t b);

#endif
