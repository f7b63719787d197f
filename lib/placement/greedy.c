#include "lib/placement/search.h"

#include "dialect/support/containers.h"

#include <math.h>

// An option that takes more actors along is compared by the cycles of each.
static Score try_option(Tally *tally, const Option *option, double level) {
  Totals before = tally->totals;
  tally->totals.peak = level;
  take_option(tally, option);
  Score score = {tally->totals.excess + option->count, tally->totals.peak,
                 option->cycles / option->count, tally->totals.traffic};
  drop_option(tally, option);
  tally->totals = before;
  return score;
}

void place_greedily(Tally *tally, const int *order, double level) {
  for (const int *actor = order; actor < order + tally->problem->graph->actor_count; actor++) {
    const Option **options = tally->problem->actors[*actor].options, *best = NULL;
    Score least = {.excess = INFINITY};
    for (ptrdiff_t i = 0; !tally->chosen[*actor] && i < arrlen(options); i++) {
      Score score = is_open(tally, options[i]) ? try_option(tally, options[i], level) : least;
      if (is_better(score, least)) {
        best = options[i];
        least = score;
      }
    }
    if (best)
      take_option(tally, best);
  }
  recount(tally);
}
