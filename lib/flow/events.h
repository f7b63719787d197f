// The event graph of an unfolding. A node is the start of a firing, or a junction, and an arc
// demands start(to) >= start(from) + length - period * height / unit.
#ifndef DSP_FLOW_EVENTS_H
#define DSP_FLOW_EVENTS_H

#include "lib/flow/unfolding.h"

// An arc takes 48 bytes with its link, and a node about as many.
enum { MAX_EVENT_ARCS = 9 * 1000 * 1000 };

// Heights are cut off here. Like rounding them down, that only makes arcs stricter.
#define MAX_HEIGHT (INT64_C(1) << 62)

typedef struct {
  int64_t length, height;
  int from;
  int channel; // or ~actor, for the arcs that keep an actor's firings in order
} Arc;

typedef struct {
  Arena arena;
  int node_count;
  int firing_count; // the nodes after these are junctions
  int *first;       // the arcs into node n are those from first[n] to before first[n + 1]
  Arc *arcs;
  // Heights are exact at the actors whose repeats divide this, and rounded down at the others.
  int64_t unit;
} Events;

// No fewer than there will be. Saturates.
int64_t count_arcs(const Unfolding *unfolding);
// False if they are too many, or would take more than `work`. Free the arena in either case.
bool build_events(Events *events, Unfolding *unfolding, int64_t *work);

// The height of one step of a channel's links, rounded down.
int64_t step_height(const Events *events, const Unfolding *unfolding, int channel);

#endif
