// The period of a graph is that of its slowest strongly connected component.
#include "lib/flow/period.h"

#include "lib/flow/k_iter.h"

#include <stdlib.h>

// A bound with a long denominator says no more than a whole number next to it.
enum { MAX_BOUND_DENOMINATOR = 1000 };

static int compare_sizes(const void *a, const void *b) {
  const Net *first = a, *second = b;
  int order = first->channel_count - second->channel_count;
  return order ? order : first->actors->origin - second->actors->origin;
}

static void add_part(Arena *arena, FlowPeriod *period, int64_t *k, const Net *part, int64_t *work) {
  int64_t total = total_time(part);
  period->overflows |= total == INT64_MAX;
  if (period->overflows)
    return;
  Arena scratch = {0};
  Unfolding unfolding = unfolding_of(&scratch, part, true);
  Ratio harmless = RATIO_OF(period->lower.above / period->lower.below / part->rounds);
  Bracket bracket = k_iter(&scratch, &unfolding, FIND_PERIOD, harmless, work);
  // One firing at a time is a schedule too.
  if (ratio_exceeds(bracket.upper, RATIO_OF(total)))
    bracket.upper = RATIO_OF(total);
  if (ratio_exceeds(bracket.upper, bracket.lower) && bracket.upper.below > MAX_BOUND_DENOMINATOR)
    bracket.upper = RATIO_OF(divide_up(bracket.upper.above, bracket.upper.below));
  period->overflows = !ratio_multiply(&bracket.lower, RATIO_OF(part->rounds)) ||
                      !ratio_multiply(&bracket.upper, RATIO_OF(part->rounds));
  if (ratio_exceeds(bracket.lower, period->lower)) {
    size_t bytes = sizeof(int) * (size_t)bracket.critical.length;
    period->lower = bracket.lower;
    period->critical =
        (FlowCycle){arena_copy(arena, bracket.critical.channels, bytes), bracket.critical.length};
  }
  period->upper = ratio_max(period->upper, bracket.upper);
  for (int a = 0; a < part->actor_count; a++)
    k[part->actors[a].origin] = unfolding.k[a];
  unfolding_free(&unfolding);
  arena_free(&scratch);
}

FlowPeriod find_period(Arena *arena, const FlowAnalysis *analysis, const int64_t *values,
                       int64_t work) {
  Arena scratch = {0};
  Net net = net_of(&scratch, analysis->wired, analysis->repetitions, values);
  bool *moves = ARENA_NEW(&scratch, bool, net.channel_count);
  for (int c = 0; c < net.channel_count; c++)
    moves[c] = !is_idle(&net.channels[c]);
  int64_t *k = ARENA_NEW(arena, int64_t, net.actor_count);
  for (int a = 0; a < net.actor_count; a++)
    k[a] = 1;
  // The small ones first: their bounds may spare the large ones an exact answer.
  NetParts parts = cyclic_parts(&scratch, &net, moves);
  qsort(parts.nets, (size_t)parts.count, sizeof *parts.nets, compare_sizes);
  FlowPeriod period = {.lower = RATIO_OF(0), .upper = RATIO_OF(0), .k = k};
  for (int i = 0; i < parts.count; i++) {
    int64_t share = i + 1 < parts.count ? work / 2 : work;
    work -= share;
    add_part(arena, &period, k, &parts.nets[i], &share);
    work += share;
  }
  period.work_left = work > 0 ? work : 0;
  period.is_exact = !ratio_exceeds(period.upper, period.lower);
  arena_free(&scratch);
  return period;
}
