// Looks for start times that satisfy an event graph at a given period, or else for cycles that
// need a longer one. All of it is in integers.
#ifndef DSP_FLOW_STARTS_H
#define DSP_FLOW_STARTS_H

#include "lib/flow/events.h"
#include "lib/flow/ratio.h"

typedef struct {
  int node; // `cause` leads from it, backwards round the cycle
  Wide length, height;
} SlowCycle;

typedef struct {
  Events *events;
  Ratio pace;  // the period over the unit
  Wide *start; // for each node, times the denominator of the pace
  int *cause;  // for each node, the arc that sets its start, or DSP_NONE
  int *order, *stack;
  char *state;
  int sweeps;
  double total_length, total_height;
  int channel_limit; // no firing waits for the channels from this number on
  SlowCycle *cycles; // stb_ds array; they share no node
} Starts;

// Its memory is in the arena of the events, except for `cycles`.
Starts starts_of(Events *events);

typedef enum { STARTS_FOUND, STARTS_TOO_SLOW, STARTS_UNKNOWN } StartsOutcome;

// Goes on from what earlier calls found, also if heights have grown since. The outcome is unknown
// if `work` runs out, or if 128 bits might not do.
StartsOutcome find_starts(Starts *starts, Ratio period, int64_t *work);

// How much later than its tail an arc wants its head, in the scale of `start`.
static inline Wide arc_delay(const Starts *starts, const Arc *arc) {
  return arc->length * starts->pace.below - arc->height * starts->pace.above;
}

// Appends a cycle's arcs to an stb_ds array, backwards.
void list_arcs(const Starts *starts, const SlowCycle *cycle, const Arc ***arcs);

#endif
