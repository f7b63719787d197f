// Decides whether a net runs for ever.
#ifndef DSP_FLOW_DEADLOCK_H
#define DSP_FLOW_DEADLOCK_H

#include "lib/flow/net.h"

typedef struct {
  enum { NET_LIVE, NET_DEADLOCKED, NET_UNDECIDED } outcome;
  FlowCycle cycle; // on which all wait; or one channel, whose start-up tokens never come
} Liveness;

// Whether its reader would stop even if its writer had no other input.
bool starves_alone(const NetChannel *channel);
// Whether a channel can hold up a cycle with other actors, given that it does not starve alone.
bool can_block(const NetChannel *channel);

// Of a net in which no channel starves alone. Takes the steps that it uses from `work`.
Liveness find_deadlock(Arena *arena, const Net *net, int64_t *work);

#endif
