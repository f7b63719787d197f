// Longest paths by policy iteration, after Howard. Each node follows one arc, its cause. A sweep
// gives nodes better causes; then the starts are worked out along the causes, which carries a gain
// down a whole chain at once. Causes change only for the strictly better, so a cycle of them has a
// positive delay, and is too slow for the period.
#include "lib/flow/starts.h"

#include "dialect/support/containers.h"

#include <math.h>
#include <string.h>

enum { UNSEEN, OPEN, DONE };

// A root, a path from it and a sweep each stay below this, so their sum fits.
#define MAX_START 0x1p124

// Writers before their readers, as far as they are in one iteration: then a sweep plays it through.
static void order_nodes(Starts *starts) {
  const Events *events = starts->events;
  int *next = starts->cause, count = 0;
  memcpy(next, events->first, sizeof *next * (size_t)events->node_count);
  for (int root = 0; root < events->node_count; root++) {
    int depth = 0;
    if (starts->state[root] == UNSEEN)
      starts->stack[depth++] = root;
    while (depth > 0) {
      int node = starts->stack[depth - 1];
      starts->state[node] = OPEN;
      if (next[node] == events->first[node + 1]) {
        starts->order[count++] = starts->stack[--depth];
        continue;
      }
      const Arc *arc = &events->arcs[next[node]++];
      if (arc->height <= 0 && starts->state[arc->from] == UNSEEN)
        starts->stack[depth++] = arc->from;
    }
  }
}

Starts starts_of(Events *events) {
  int count = events->node_count;
  Starts starts = {.events = events,
                   .start = ARENA_NEW(&events->arena, Wide, count),
                   .cause = ARENA_NEW(&events->arena, int, count),
                   .order = ARENA_NEW(&events->arena, int, count),
                   .stack = ARENA_NEW(&events->arena, int, count),
                   .state = ARENA_NEW(&events->arena, char, count),
                   .channel_limit = INT32_MAX};
  order_nodes(&starts);
  for (int node = 0; node < count; node++)
    starts.cause[node] = DSP_NONE;
  for (const Arc *arc = events->arcs; arc < events->arcs + events->first[count]; arc++) {
    starts.total_length += (double)arc->length;
    starts.total_height += fabs((double)arc->height);
  }
  return starts;
}

void list_arcs(const Starts *starts, const SlowCycle *cycle, const Arc ***arcs) {
  int node = cycle->node;
  do {
    arrput(*arcs, &starts->events->arcs[starts->cause[node]]);
    node = arrlast(*arcs)->from;
  } while (node != cycle->node);
}

static void add_cycle(Starts *starts, int first) {
  SlowCycle cycle = {.node = first};
  int node = first;
  do {
    const Arc *arc = &starts->events->arcs[starts->cause[node]];
    cycle.length += arc->length;
    cycle.height += arc->height;
    node = arc->from;
  } while (node != first);
  arrput(starts->cycles, cycle);
}

static void follow_causes(Starts *starts) {
  const Events *events = starts->events;
  memset(starts->state, UNSEEN, (size_t)events->node_count);
  for (int leaf = 0; leaf < events->node_count; leaf++) {
    int depth = 0, node = leaf;
    while (starts->state[node] == UNSEEN && starts->cause[node] != DSP_NONE) {
      starts->state[node] = OPEN;
      starts->stack[depth++] = node;
      node = events->arcs[starts->cause[node]].from;
    }
    int closing = starts->state[node] == OPEN ? node : DSP_NONE;
    if (closing != DSP_NONE)
      add_cycle(starts, closing);
    while (depth > 0) {
      node = starts->stack[--depth];
      const Arc *arc = &events->arcs[starts->cause[node]];
      starts->state[node] = DONE;
      if (closing == DSP_NONE)
        starts->start[node] = starts->start[arc->from] + arc_delay(starts, arc);
    }
  }
}

static bool is_ignored(const Starts *starts, const Arc *arc, int head) {
  return arc->channel >= starts->channel_limit && head < starts->events->firing_count;
}

// Every third sweep runs backwards, as a wait for room does. Returns whether anything changed.
static bool sweep(Starts *starts) {
  const Events *events = starts->events;
  bool is_backward = ++starts->sweeps % 3 == 0, changes = false;
  for (int i = 0; i < events->node_count; i++) {
    int node = starts->order[is_backward ? events->node_count - 1 - i : i], cause = DSP_NONE;
    Wide latest = starts->start[node];
    for (int k = events->first[node]; k < events->first[node + 1]; k++) {
      const Arc *arc = &events->arcs[k];
      Wide start = starts->start[arc->from] + arc_delay(starts, arc);
      if (start > latest && !is_ignored(starts, arc, node)) {
        latest = start;
        cause = k;
      }
    }
    if (cause != DSP_NONE) {
      starts->start[node] = latest;
      starts->cause[node] = cause;
      changes = true;
    }
  }
  return changes;
}

// Cuts the cycles and the ignored arcs out of the causes.
static void make_forest(Starts *starts, bool is_rescaled) {
  for (ptrdiff_t i = 0; i < arrlen(starts->cycles); i++)
    starts->cause[starts->cycles[i].node] = DSP_NONE;
  arrfree(starts->cycles);
  for (int node = 0; node < starts->events->node_count; node++) {
    int *cause = &starts->cause[node];
    if (starts->channel_limit < INT32_MAX && *cause != DSP_NONE &&
        is_ignored(starts, &starts->events->arcs[*cause], node))
      *cause = DSP_NONE;
    if (is_rescaled || starts->start[node] > (Wide)MAX_START ||
        starts->start[node] < -(Wide)MAX_START)
      starts->start[node] = 0;
  }
}

StartsOutcome find_starts(Starts *starts, Ratio period, int64_t *work) {
  const Events *events = starts->events;
  Ratio pace = period;
  if (!ratio_multiply(&pace, (Ratio){1, events->unit}) ||
      starts->total_length * (double)pace.below + starts->total_height * (double)pace.above >
          MAX_START)
    return STARTS_UNKNOWN;
  make_forest(starts, pace.above != starts->pace.above || pace.below != starts->pace.below);
  starts->pace = pace;
  follow_causes(starts);
  *work -= events->node_count;
  while (arrlen(starts->cycles) == 0) {
    *work -= events->first[events->node_count] + events->node_count;
    if (*work < 0)
      return STARTS_UNKNOWN;
    if (!sweep(starts))
      return STARTS_FOUND;
    follow_causes(starts);
  }
  return STARTS_TOO_SLOW;
}
