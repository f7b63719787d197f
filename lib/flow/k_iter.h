// K-Iter, by Bodin, Munier-Kordon and Dupont de Dinechin: the exact period of a net, without
// unfolding more of it than its slow cycles need.
#ifndef DSP_FLOW_K_ITER_H
#define DSP_FLOW_K_ITER_H

#include "lib/flow/starts.h"

// Proven bounds on the time of one iteration of a net. A deadlock is an infinite lower bound.
typedef struct {
  Ratio lower, upper;
  FlowCycle critical; // sets the lower bound
} Bracket;

typedef enum {
  FIND_PERIOD,  // unless it is within the limit
  DECIDE_LIMIT, // only whether it is within the limit
} KIterGoal;

// The time of all firings of an iteration together. Saturates.
int64_t total_time(const Net *net);

// Raises K until the goal is reached, or `work` runs out. A timed net has a total time below
// INT64_MAX, and no deadlock among firings that take no time. An untimed one has no use for the
// limit, and its upper bound is finite if it is proved live after its start-up phases.
Bracket k_iter(Arena *arena, Unfolding *unfolding, KIterGoal goal, Ratio limit, int64_t *work);

// Changes the unfolding so that it is exact for the actors on a cycle. False if it already is, or
// cannot be.
bool refine_for(Unfolding *unfolding, const Starts *starts, const SlowCycle *cycle);

#endif
