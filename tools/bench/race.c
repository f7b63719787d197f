// Contenders take turns, so that a change in clock speed or load reaches them all. Each keeps its
// best turn, because interference only ever adds time.
#include "tools/bench/race.h"

#include "tools/bench/report.h"

#include <assert.h>
#include <math.h>
#include <time.h>

typedef struct {
  int rounds;
  double turn_seconds;
} Pace;

// A full turn is long enough for the caches left by the last contender not to matter.
static const Pace FULL = {12, 0.01};
static const Pace QUICK = {5, 0.001};

double wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Contender *enter(Race *race, Contender contender) {
  assert(race->count < MAX_CONTENDERS);
  race->contenders[race->count] = contender;
  return &race->contenders[race->count++];
}

// Runs come in batches that double, so that reading the clock adds nothing to a short one.
static double seconds_per_run(Contender *contender, double duration) {
  if (contender->seconds_per_run)
    return contender->seconds_per_run(contender, duration);
  double start = wall_clock();
  double elapsed = 0;
  size_t runs = 0;
  for (size_t goal = 1; elapsed < duration; goal *= 2) {
    for (; runs < goal; runs++)
      contender->run(contender);
    elapsed = wall_clock() - start;
  }
  return elapsed / (double)runs;
}

static void take_turns(Contender *contenders, size_t count, Pace pace) {
  for (size_t i = 0; i < count; i++)
    contenders[i].seconds = INFINITY;
  for (int round = 0; round < pace.rounds; round++)
    for (Contender *next = contenders; next < contenders + count; next++)
      next->seconds = fmin(next->seconds, seconds_per_run(next, pace.turn_seconds));
}

static bool are_set_up(const Contender *contenders, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!contenders[i].run)
      return false;
  return true;
}

Contender fastest_of(Contender *variants, size_t count) {
  if (!are_set_up(variants, count))
    return (Contender){0};
  take_turns(variants, count, QUICK);
  size_t best = 0;
  for (size_t i = 1; i < count; i++)
    if (variants[i].seconds < variants[best].seconds)
      best = i;
  return variants[best];
}

static bool agrees(const Contender *contender, const Contender *reference, Agreement agreement) {
  for (size_t i = 0; i < MAX_OUTPUTS; i++) {
    Signal actual = contender->outputs[i];
    Signal expected = reference->outputs[i];
    if (actual.length != expected.length)
      return fail("%s gives %zu values, but %s gives %zu", contender->name, actual.length,
                  reference->name, expected.length);
    double distance = agreement.distance(actual, expected);
    if (isnan(distance) || distance > agreement.tolerance)
      return fail("%s differs from %s by %g, where %g is allowed", contender->name, reference->name,
                  distance, agreement.tolerance);
  }
  return true;
}

bool run_race(Race *race) {
  Contender *contenders = race->contenders;
  if (race->count == 0 || !are_set_up(contenders, race->count))
    return false;
  for (Contender *next = contenders; next < contenders + race->count; next++) {
    int status = next->run(next);
    if (status != 0)
      return fail("%s returned the error code %d", next->name, status);
    if (!next->is_unchecked && !agrees(next, &contenders[0], race->agreement))
      return false;
  }
  take_turns(contenders, race->count, race->is_quick ? QUICK : FULL);
  return true;
}
