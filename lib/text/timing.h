// Turns a column of times into a sample rate, and tells whether they are evenly spaced.
#ifndef DSP_TEXT_TIMING_H
#define DSP_TEXT_TIMING_H

#include "lib/files/report.h"
#include "lib/text/numbers.h"
#include "lib/text/stamps.h"

// The shortest step, or the longest.
typedef struct {
  double length;
  int64_t line;  // where it first ends
  int64_t count; // of steps like it
} DspTimeStep;

// Starts as zeros. Times are in the column's own unit.
typedef struct {
  int64_t count;
  long double first, last;
  long double days; // in seconds: how often a clock without a date has passed midnight
  DspTimeStep shortest, longest;
  int32_t finest_exponent; // of the times as they are written
  uint64_t most_significand;
} DspTiming;

void dsp_timing_add_number(DspTiming *timing, const DspNumber *time, int64_t line);
void dsp_timing_add_stamp(DspTiming *timing, const DspStamp *time, int64_t line);

// Whether time never goes back, and ends later than it began.
bool dsp_timing_advances(const DspTiming *timing);

// The step that rounding does not explain, or NULL.
const DspTimeStep *dsp_timing_odd_step(const DspTiming *timing);

// (N - 1) / span, in Hz for a unit of so many seconds, or 0 if there is no such thing. Warns of
// times that are uneven or do not advance.
double dsp_timing_rate(const DspTiming *timing, long double unit, const DspSubject *subject);

// How far rounding of the first time and the last may have moved the rate, as a fraction of it.
double dsp_timing_uncertainty(const DspTiming *timing);

#endif
