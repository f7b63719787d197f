// Even times that are rounded to a quantum q have steps within q of their mean.
#include "lib/text/timing.h"

#include <float.h>
#include <math.h>

// Steps that differ by less than this fraction are alike, whatever their digits claim: times are
// often computed in less precision than they are printed with.
static const double likeness = 1e-3;

// A step is rare if no more than one in so many is like it.
enum { RARITY = 100 };

// `direction` is 1 for the longest step, and -1 for the shortest.
static void track(DspTimeStep *extreme, double step, double direction, int64_t line) {
  double excess = direction * (step - extreme->length);
  double margin = likeness * fabs(step);
  if (extreme->count == 0 || excess > margin)
    *extreme = (DspTimeStep){.length = step, .line = line, .count = 1};
  else
    extreme->count += excess >= -margin;
}

static void add_time(DspTiming *timing, long double time, int32_t exponent, int64_t line) {
  if (timing->count++ == 0) {
    timing->first = time;
    timing->finest_exponent = exponent;
  } else {
    track(&timing->shortest, (double)(time - timing->last), -1, line);
    track(&timing->longest, (double)(time - timing->last), 1, line);
  }
  timing->last = time;
  if (exponent < timing->finest_exponent)
    timing->finest_exponent = exponent;
}

void dsp_timing_add_number(DspTiming *timing, const DspNumber *time, int64_t line) {
  add_time(timing, dsp_number_extended(time), time->exponent, line);
  if (time->significand > timing->most_significand)
    timing->most_significand = time->significand;
}

void dsp_timing_add_stamp(DspTiming *timing, const DspStamp *time, int64_t line) {
  if (!time->has_date && timing->count > 0 &&
      timing->last - (time->seconds + timing->days) > DSP_SECONDS_PER_DAY / 2.0)
    timing->days += DSP_SECONDS_PER_DAY;
  add_time(timing, time->seconds + timing->days, time->exponent, line);
  timing->most_significand = UINT64_MAX;
}

// Times have a fixed number of decimals, or one of significant digits, and then the largest is the
// coarsest. Neither need show its trailing zeros.
static double quantum(const DspTiming *timing) {
  double largest = (double)fmaxl(fabsl(timing->first), fabsl(timing->last));
  double exponent = fmax(timing->finest_exponent,
                         floor(log10(largest)) - floor(log10((double)timing->most_significand)));
  return pow(10, exponent) + (2 * DBL_EPSILON * largest);
}

static double mean_step(const DspTiming *timing) {
  return (double)((timing->last - timing->first) / (long double)(timing->count - 1));
}

bool dsp_timing_advances(const DspTiming *timing) {
  return timing->last > timing->first && timing->shortest.length >= 0;
}

// Where the step is one quantum, a lost or repeated row is within rounding too, but it is rare.
static bool is_odd(const DspTiming *timing, const DspTimeStep *step) {
  double mean = mean_step(timing);
  double deviation = fabs(step->length - mean);
  bool is_rare = step->count <= 1 + (timing->count / RARITY) && mean > quantum(timing) / 2;
  return deviation > quantum(timing) + (likeness * mean) || (is_rare && deviation >= 0.49 * mean);
}

const DspTimeStep *dsp_timing_odd_step(const DspTiming *timing) {
  double mean = mean_step(timing);
  const DspTimeStep *worst = timing->longest.length - mean >= mean - timing->shortest.length
                                 ? &timing->longest
                                 : &timing->shortest;
  return is_odd(timing, worst) ? worst : NULL;
}

double dsp_timing_rate(const DspTiming *timing, long double unit, const DspSubject *subject) {
  if (timing->count < 2)
    return 0;
  if (!dsp_timing_advances(timing)) {
    DSP_REPORT_WARNING(subject,
                       "the time steps are uneven: time does not advance at line %jd, so the file "
                       "gives no sample rate; give fs=HZ",
                       (intmax_t)timing->shortest.line);
    return 0;
  }
  double rate =
      (double)((long double)(timing->count - 1) / ((timing->last - timing->first) * unit));
  const DspTimeStep *odd = dsp_timing_odd_step(timing);
  if (odd)
    DSP_REPORT_WARNING(subject,
                       "the time steps are uneven: the one to line %jd is %.6g s, and their mean "
                       "%.6g s; the samples are taken as even, at %.10g Hz",
                       (intmax_t)odd->line, odd->length * (double)unit, 1 / rate, rate);
  return rate;
}

double dsp_timing_uncertainty(const DspTiming *timing) {
  // Steps that are all alike show no rounding.
  bool is_rounded = timing->longest.count < timing->count - 1;
  double span = (double)(timing->last - timing->first);
  return is_rounded && span > 0 ? quantum(timing) / span : 0;
}
