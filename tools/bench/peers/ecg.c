// The ECG example in C. It is in f64, for which neither VOLK nor liquid-dsp has filters.
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/peers.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

// The example's defaults. If one changes there, the results stop agreeing.
enum { RATE_HZ = 360, WIDTH = RATE_HZ / 10, DISTANCE = RATE_HZ / 4, BAND_SECTIONS = 2 };
static const double MAINS_HZ = 60;
static const double NOTCH_QUALITY = 30;
static const double BAND_HZ[] = {5, 20};

// The most that a signal is extended by at each end: three times the taps.
enum { MAX_EDGE = 3 * (2 * BAND_SECTIONS + 1) };

typedef struct {
  double notch[1][SECTION_WIDTH];
  double band[BAND_SECTIONS][SECTION_WIDTH];
  double *burst; // has zeros before and after it
  double *strength;
  int64_t *peaks;
} Monitor;

// Direct form I, in which one multiply-add is all that an output waits for.
typedef struct {
  double b0, b1, b2, a1, a2;
  double x1, x2, y1, y2;
} Biquad;

static inline double advance(Biquad *cascade, size_t count, double x) {
  for (Biquad *s = cascade; s < cascade + count; s++) {
    double early = fma(-s->a2, s->y2, fma(s->b0, x, fma(s->b1, s->x1, s->b2 * s->x2)));
    s->x2 = s->x1;
    s->x1 = x;
    s->y2 = s->y1;
    x = s->y1 = fma(-s->a1, s->y1, early);
  }
  return x;
}

// The state after a long input of x.
static inline void settle(Biquad *cascade, double (*sections)[SECTION_WIDTH], size_t count,
                          double x) {
  for (size_t i = 0; i < count; i++) {
    const double *c = sections[i];
    double y = x * (c[0] + c[1] + c[2]) / (1 + c[4] + c[5]);
    cascade[i] = (Biquad){c[0], c[1], c[2], c[4], c[5], x, x, y, y};
    x = y;
  }
}

// scipy's filtfilt. It is inlined so that the cascade stays in registers.
__attribute__((always_inline)) static inline void
filter_both_ways(double (*sections)[SECTION_WIDTH], size_t count, const double *x, double *y,
                 size_t length) {
  size_t edge = 3 * (2 * count + 1);
  const double *last = x + length - 1;
  Biquad cascade[BAND_SECTIONS];
  double tail[MAX_EDGE];
  settle(cascade, sections, count, 2 * x[0] - x[edge]);
  for (size_t i = edge; i > 0; i--)
    advance(cascade, count, 2 * x[0] - x[i]);
  for (size_t i = 0; i < length; i++)
    y[i] = advance(cascade, count, x[i]);
  for (size_t i = 0; i < edge; i++)
    tail[i] = advance(cascade, count, 2 * *last - *(last - 1 - i));

  settle(cascade, sections, count, tail[edge - 1]);
  for (size_t i = edge; i-- > 0;)
    advance(cascade, count, tail[i]);
  for (size_t i = length; i-- > 0;)
    y[i] = advance(cascade, count, y[i]);
}

// The moving mean of the magnitude, as a running sum. Returns the mean of the result.
static double smooth(const double *x, double *restrict y, size_t length) {
  const double *entering = x + (WIDTH - 1) / 2;
  const double *leaving = entering - WIDTH;
  double sum = 0;
  for (const double *sample = x; sample < entering; sample++)
    sum += fabs(*sample) / WIDTH;
  double total = 0;
  for (size_t i = 0; i < length; i++) {
    y[i] = sum = fma(fabs(entering[i]) - fabs(leaving[i]), 1.0 / WIDTH, sum);
    total += sum;
  }
  return total / (double)length;
}

// Without a branch, since noise makes the peaks unpredictable.
static size_t find_peaks(const double *x, size_t length, double height, int64_t *peaks) {
  size_t count = 0;
  for (size_t i = 1; i + 1 < length; i++) {
    peaks[count] = (int64_t)i;
    count += (x[i] >= height) & (x[i] > x[i - 1]) & (x[i] > x[i + 1]);
  }
  return count;
}

// Keeps the highest peak, and then does the same on each side beyond its reach. Returns the end of
// what it has written.
static int64_t *keep_highest(const double *x, const int64_t *peaks, size_t count, int64_t *kept) {
  if (count == 0)
    return kept;
  size_t highest = 0;
  for (size_t i = 1; i < count; i++)
    if (x[peaks[i]] > x[peaks[highest]])
      highest = i;
  size_t before = highest;
  while (before > 0 && peaks[highest] - peaks[before - 1] < DISTANCE)
    before--;
  size_t after = highest;
  while (after < count && peaks[after] - peaks[highest] < DISTANCE)
    after++;
  kept = keep_highest(x, peaks, before, kept);
  *kept++ = peaks[highest];
  return keep_highest(x, peaks + after, count - after, kept);
}

// Peaks on either side of a wide gap do not compete, so nothing needs sorting.
static size_t keep_apart(const double *x, const int64_t *peaks, size_t count, int64_t *beats) {
  int64_t *end = beats;
  for (size_t first = 0, next = 1; first < count; next++) {
    if (next == count || peaks[next] - peaks[next - 1] >= DISTANCE) {
      end = keep_highest(x, peaks + first, next - first, end);
      first = next;
    }
  }
  return (size_t)(end - beats);
}

static int ascending(const void *a, const void *b) {
  int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
  return (difference > 0) - (difference < 0);
}

static double median_interval(const int64_t *beats, size_t count, int64_t *intervals) {
  for (size_t i = 0; i + 1 < count; i++)
    intervals[i] = beats[i + 1] - beats[i];
  qsort(intervals, count - 1, sizeof *intervals, ascending);
  size_t lower = (count - 2) / 2;
  size_t upper = (count - 1) / 2;
  return (double)(intervals[lower] + intervals[upper]) / 2;
}

static int run_monitor(Contender *self) {
  Monitor *monitor = self->state;
  size_t length = self->input.length;
  double *clean = self->outputs[0].data;
  filter_both_ways(monitor->notch, 1, self->input.data, clean, length);
  filter_both_ways(monitor->band, BAND_SECTIONS, clean, monitor->burst, length);
  double mean = smooth(monitor->burst, monitor->strength, length);
  size_t peaks = find_peaks(monitor->strength, length, mean, monitor->peaks);
  Signal *beats = &self->outputs[1];
  beats->length = keep_apart(monitor->strength, monitor->peaks, peaks, beats->data);
  if (beats->length < 2)
    return -1;
  double *per_minute = self->outputs[2].data;
  *per_minute = 60 * RATE_HZ / median_interval(beats->data, beats->length, monitor->peaks);
  return 0;
}

Contender glued_ecg(Scope *scope, Signal input) {
  Monitor *monitor = scope_allocate(scope, 1, sizeof *monitor);
  design_notch(monitor->notch[0], MAINS_HZ / RATE_HZ, NOTCH_QUALITY);
  design_band(monitor->band, BAND_HZ[0] / RATE_HZ, BAND_HZ[1] / RATE_HZ);
  monitor->burst = (double *)make_zeros(scope, WIDTH + input.length + WIDTH, F64).data + WIDTH;
  monitor->strength = make_zeros(scope, input.length, F64).data;
  monitor->peaks = make_zeros(scope, input.length, I64).data;
  Contender contender =
      make_contender(GLUED_C, run_monitor, monitor, input, make_zeros(scope, input.length, F64));
  contender.outputs[1] = make_zeros(scope, input.length, I64);
  contender.outputs[2] = make_zeros(scope, 1, F64);
  return contender;
}
