// The period that the graph's own cycles allow, once its actors run at the speeds of their cores.
#include "lib/placement/objective.h"

#include "dialect/support/containers.h"
#include "lib/flow/period.h"
#include "lib/flow/times.h"

#include <math.h>

// The analysis counts in whole numbers, so it gets fractions of a cycle where they fit.
static const double finest = 0x1p16, most_units = 0x1p50;

static DspPhases scaled_phases(Arena *arena, DspPhases phases, double factor) {
  DspRun *runs = ARENA_NEW(arena, DspRun, phases.run_count);
  for (int i = 0; i < phases.run_count; i++)
    runs[i] = (DspRun){phases.runs[i].count,
                       (int64_t)fmin((double)phases.runs[i].value * factor, most_units)};
  return (DspPhases){runs, phases.run_count};
}

// The option that bounds its time from below; NULL if only no time at all is sure to.
static const Option *fastest_option(const Problem *p, int actor) {
  const Option **options = p->actors[actor].options, *fastest = NULL;
  for (ptrdiff_t i = 0; i < arrlen(options); i++) {
    if (options[i]->chain)
      return NULL;
    fastest = !fastest || options[i]->cycles < fastest->cycles ? options[i] : fastest;
  }
  return fastest;
}

static FlowSequence time_on(Arena *arena, const Problem *p, const Option *option, int actor,
                            double units) {
  FlowSequence time = p->graph->actors[actor].time;
  if (!option || option->chain)
    return even_time(
        arena, &time,
        option ? (int64_t)(actor_cycles(p, option, actor) / p->actors[actor].firings * units) : 0);
  double factor = units / p->platform->cores[option->core].speed;
  return (FlowSequence){scaled_phases(arena, time.start, factor),
                        scaled_phases(arena, time.cycle, factor), time.scale};
}

CriticalCycle critical_cycle(Arena *arena, const Problem *p, const Option *const *placement,
                             int64_t work) {
  if (!p->has_cycles)
    return (CriticalCycle){.is_exact = true};
  int count = p->graph->actor_count;
  const Option **options = ARENA_NEW(arena, const Option *, count);
  double total = 1;
  for (int a = 0; a < count; a++) {
    options[a] = placement[a] ? placement[a] : fastest_option(p, a);
    total += options[a] ? actor_cycles(p, options[a], a) : 0;
  }
  double units = fmin(finest, exp2(floor(log2(most_units / total)))); // in a cycle
  FlowGraph wired = *p->analysis->wired;
  FlowActor *actors = arena_copy(arena, wired.actors, (size_t)wired.actor_count * sizeof *actors);
  for (int a = 0; a < count; a++)
    actors[a].time = time_on(arena, p, options[a], a, units);
  wired.actors = actors;
  FlowAnalysis analysis = *p->analysis;
  analysis.wired = &wired;
  FlowPeriod period = find_period(arena, &analysis, p->values, work);
  return period.overflows
             ? (CriticalCycle){0}
             : (CriticalCycle){ratio_value(period.lower) / units, period.is_exact, period.critical};
}

const double *loop_weights(Arena *arena, const Problem *p, const Option *const *placement,
                           const CriticalCycle *critical) {
  int count = p->graph->actor_count;
  double *weights = ARENA_NEW(arena, double, p->net.actor_count);
  for (int i = 0; i < critical->cycle.length; i++)
    weights[p->net.channels[critical->cycle.channels[i]].from] = 1;
  double cycles = 0;
  for (int a = 0; a < count; a++)
    cycles += placement[a] ? weights[a] * actor_cycles(p, placement[a], a) : 0;
  for (int a = 0; cycles > 0 && a < count; a++)
    weights[a] *= critical->period / cycles;
  return weights;
}
