// Branch and bound. Placing one more actor lowers no load and shortens no cycle, so a part of a
// placement that is no better than the best whole one can be dropped.
#include "lib/placement/search.h"

#include "dialect/support/containers.h"

#include <math.h>

// Work is counted in options tried. A critical cycle costs as much as many.
enum { CYCLE_STEPS = 200, CYCLE_WORK = 1000 * 1000 };

typedef struct {
  Tally tally;
  const int *order;
  double floor; // below which no period lies
  Placement *best;
  int64_t work;
} Walk;

static bool could_improve(const Walk *w, double period) {
  return w->best->score.excess > 0 || is_less(fmax(period, w->floor), w->best->score.period);
}

static bool cycles_could_improve(Walk *w) {
  const Problem *p = w->tally.problem;
  if (!p->has_cycles)
    return true;
  Arena arena = {0};
  double period = critical_cycle(&arena, p, w->tally.chosen, CYCLE_WORK).period;
  arena_free(&arena);
  w->work -= CYCLE_STEPS;
  return could_improve(w, period);
}

// Cores with shared memory are alike, and pinned actors come first: one empty core stands for all.
static bool is_redundant(const Walk *w, int actor, const Option *option) {
  const Tally *t = &w->tally;
  return t->problem->platform->is_shared_memory && arrlen(t->problem->actors[actor].options) > 1 &&
         option->core > 0 && t->uses[option->core].actors == 0 &&
         t->uses[option->core - 1].actors == 0;
}

static void place_from(Walk *w, int depth, int unplaced) {
  Tally *tally = &w->tally;
  if (unplaced == 0) {
    Placement placement = judge(tally->problem->arena, tally);
    if (is_better(placement.score, w->best->score))
      *w->best = placement;
    return;
  }
  while (tally->chosen[w->order[depth]])
    depth++;
  const Option **options = tally->problem->actors[w->order[depth]].options;
  const Totals before = tally->totals;
  for (ptrdiff_t i = 0; i < arrlen(options) && could_improve(w, before.peak) && w->work-- > 0;
       i++) {
    if (!is_open(tally, options[i]) || is_redundant(w, w->order[depth], options[i]))
      continue;
    take_option(tally, options[i]);
    int left = unplaced - options[i]->count;
    if (!is_less(left, tally->totals.excess) && could_improve(w, tally->totals.peak) &&
        cycles_could_improve(w))
      place_from(w, depth, left);
    drop_option(tally, options[i]);
    tally->totals = before;
  }
}

bool search_exhaustively(const Problem *problem, Placement *best, int64_t work) {
  Arena arena = {0};
  Walk walk = {empty_tally(&arena, problem, (Loops){0}), heaviest_first(&arena, problem), 0, best,
               work};
  for (int a = 0; a < problem->graph->actor_count; a++)
    walk.floor = fmax(walk.floor, least_cycles(problem, a));
  place_from(&walk, 0, problem->graph->actor_count);
  arena_free(&arena);
  return walk.work >= 0;
}
