// One order for all the firings of an iteration, whatever values the parameters take. If each core
// keeps to its part of it, and each channel has the room that it needs there, nothing deadlocks.
#ifndef DSP_SOC_ORDER_H
#define DSP_SOC_ORDER_H

#include "lib/soc/design.h"
#include "lib/soc/steps.h"

typedef struct {
  Steps steps;         // each STEP_POP serves the steps that follow it in its list
  int64_t *room;       // for each channel, in tokens
  int queue_count;     // that the STEP_POPs have among them
  const char *problem; // NULL, or why there is no order
} Order;

Order find_order(const Design *design);

// For interleave.c

// Actors of the wired graph and the channels among them, within loops that run `rounds` times in an
// iteration. The parameters that are `known` have been read, and keep their values for a round.
typedef struct {
  int *actors, *channels;
  int actor_count, channel_count;
  DspProduct rounds;
  uint32_t known;
} Part;

DspProduct iteration_firings(const Design *design, int actor);
// Whether its round is worth ordering firing by firing.
bool is_short_and_static(const Design *design, const Part *part);
// Adds a round, in which the actors take turns. They are listed from upstream on.
void interleave(const Design *design, const Part *part, Order *order, Steps *steps);

static inline bool runs_on_core(const Design *design, int actor) {
  return actor < design->graph.actor_count && design->graph.actors[actor].kind == FLOW_ACTOR;
}

#endif
