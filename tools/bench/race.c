// Contenders take turns, so that a change in clock speed or load reaches them all. Each keeps its
// best turn, because interference only ever adds time.
#include "tools/bench/race.h"

#include "tools/bench/report.h"

#include <math.h>
#include <time.h>

enum { ROUNDS = 7 };

// Long enough for the clock's resolution, and the caches left by the last contender, not to matter.
static const double TURN_SECONDS = 0.02;

double wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool agrees(const Contender *contender, const Contender *reference, Agreement agreement) {
  for (size_t i = 0; i < MAX_OUTPUTS; i++) {
    const Output *actual = &contender->outputs[i];
    const Output *expected = &reference->outputs[i];
    if (actual->length != expected->length)
      return fail("%s gives %zu values, but %s gives %zu", contender->name, actual->length,
                  reference->name, expected->length);
    double distance = agreement.distance(actual, expected);
    if (isnan(distance) || distance > agreement.tolerance)
      return fail("%s differs from %s by %g, where %g is allowed", contender->name, reference->name,
                  distance, agreement.tolerance);
  }
  return true;
}

// Runs come in batches that double, so that reading the clock adds nothing to a short one.
static double seconds_per_run(const Contender *contender) {
  double start = wall_clock();
  double elapsed = 0;
  size_t runs = 0;
  for (size_t goal = 1; elapsed < TURN_SECONDS; goal *= 2) {
    for (; runs < goal; runs++)
      contender->run(contender);
    elapsed = wall_clock() - start;
  }
  return elapsed / (double)runs;
}

bool race(Contender *contenders, size_t count, Agreement agreement) {
  for (size_t i = 0; i < count; i++) {
    int status = contenders[i].run(&contenders[i]);
    if (status != 0)
      return fail("%s returned the error code %d", contenders[i].name, status);
    if (!agrees(&contenders[i], &contenders[0], agreement))
      return false;
    contenders[i].seconds = INFINITY;
  }
  for (int round = 0; round < ROUNDS; round++)
    for (size_t i = 0; i < count; i++)
      contenders[i].seconds = fmin(contenders[i].seconds, seconds_per_run(&contenders[i]));
  return true;
}
