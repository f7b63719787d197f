// Greedy starts, annealing, and for a small graph as much of an exhaustive search as is cheap.
//
// The critical cycle is too dear to find after each move. So a search that ends below its period
// learns it as one more load, and is made again.
#include "lib/placement/search.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"

#include <math.h>

enum {
  WORK_PER_ACTOR = 150 * 1000, // of one annealing
  MOST_WORK = 16 * 1000 * 1000,
  CYCLE_WORK = 10 * 1000 * 1000,
  MOST_STARTS = 20,
  START_WORK = 4 * 1000 * 1000, // in options tried
  SMALL_GRAPH = 24,             // actors and ports
  SMALL_GRAPH_STEPS = 400 * 1000,
};

Placement judge(Arena *arena, Tally *tally) {
  const Problem *p = tally->problem;
  recount(tally);
  Placement placement = {arena_copy(arena, (const void *)tally->chosen,
                                    (size_t)p->graph->actor_count * sizeof *tally->chosen),
                         .critical = critical_cycle(arena, p, tally->chosen, CYCLE_WORK)};
  double period = placement.critical.period;
  for (int i = 0; i < tally->load_count - tally->loops.count; i++)
    period = fmax(period, tally->loads[i]);
  placement.score = (Score){tally->totals.excess, period, latency_of(tally), tally->totals.traffic};
  return placement;
}

// The heaviest actors first balances best. Filling one core after another along the flow sends
// least, but needs to know how full: it aims below the best period so far, by a gap that halves
// after each failure.
static void start_greedily(Arena *arena, Tally *tally) {
  const Problem *p = tally->problem;
  int count = p->graph->actor_count;
  int64_t tries = lesser(MOST_STARTS, 2 + (START_WORK / count / p->platform->core_count));
  const Option **best = NULL;
  Score least = {.excess = INFINITY};
  double gap = 0.5;
  for (int i = 0; i < tries; i++) {
    set_placement(tally, NULL);
    place_greedily(tally, best ? p->order : heaviest_first(arena, p), least.period * (1 - gap));
    Score score = {tally->totals.excess, tally->totals.peak, 0, tally->totals.traffic};
    if (is_better(score, least)) {
      least = score;
      best = arena_copy(arena, (const void *)tally->chosen, (size_t)count * sizeof *best);
    } else {
      gap /= 2;
    }
  }
  set_placement(tally, best);
}

static Placement search_with(const Problem *p, Loops loops, int64_t work, uint64_t *seed) {
  // One actor is about 1/n of the whole. The cooler rounds keep what is good in a large graph.
  static const double heats[] = {2, 0.3, 0.03, 0.003};
  Arena arena = {0};
  Tally tally = empty_tally(&arena, p, loops);
  start_greedily(&arena, &tally);
  for (int i = 0; i < COUNT_OF(heats); i++)
    anneal(&tally, heats[i] / p->graph->actor_count, work, seed);
  Placement placement = judge(p->arena, &tally);
  arena_free(&arena);
  return placement;
}

// With the critical cycle as a loop, so that moves which lengthen it are seen.
static void break_ties(const Problem *p, Loops loops, Placement *best, int64_t work,
                       uint64_t *seed) {
  Arena arena = {0};
  if (p->has_cycles)
    loops.weights[loops.count++] = loop_weights(&arena, p, best->chosen, &best->critical);
  Tally tally = empty_tally(&arena, p, loops);
  set_placement(&tally, best->chosen);
  polish(&tally, best->score.period, work, seed);
  Placement polished = judge(p->arena, &tally);
  *best = is_better(polished.score, best->score) ? polished : *best;
  arena_free(&arena);
}

Placement search_placement(const Problem *p, double effort) {
  int count = p->graph->actor_count;
  int64_t work = (int64_t)(effort * fmin((double)count * WORK_PER_ACTOR, MOST_WORK));
  uint64_t seed = 0;
  Loops loops = {0};
  Placement latest = search_with(p, loops, work, &seed), best = latest;
  double known = 0; // the period of the latest loop
  while (loops.count + 1 < MAX_LOOPS && latest.score.excess == 0 &&
         !is_less(latest.critical.period, latest.score.period) &&
         fabs(latest.critical.period - known) > 0) {
    known = latest.critical.period;
    loops.weights[loops.count++] = loop_weights(p->arena, p, latest.chosen, &latest.critical);
    latest = search_with(p, loops, work / 2, &seed);
    best = is_better(latest.score, best.score) ? latest : best;
  }
  if (count <= SMALL_GRAPH)
    search_exhaustively(p, &best, (int64_t)(effort * SMALL_GRAPH_STEPS));
  break_ties(p, loops, &best, work, &seed);
  return best;
}
