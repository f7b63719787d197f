// A consistent graph, or a part of one, in plain numbers: its parameters have values.
#ifndef DSP_FLOW_NET_H
#define DSP_FLOW_NET_H

#include "lib/flow/series.h"

// The most firings or tokens in an iteration. It leaves room to add a few such counts.
#define NET_LIMIT (INT64_C(1) << 60)

typedef struct {
  int origin;     // its number in the graph
  int64_t cycles; // of its phases, in an iteration of the net
  const Rate *time;
} NetActor;

typedef struct {
  int origin;
  int from, to;
  const Rate *made, *taken;
  int64_t tokens;
} NetChannel;

typedef struct {
  NetActor *actors;
  NetChannel *channels;
  int actor_count, channel_count;
  int64_t rounds; // its iterations in one of the graph
} Net;

// The whole graph. Its actors and channels keep their numbers.
Net net_of(Arena *arena, const FlowGraph *graph, const DspProduct *repetitions,
           const int64_t *values);
// The actors and channels of `shape` at other values.
Net net_at(Arena *arena, const Net *shape, const FlowGraph *graph, const DspProduct *repetitions,
           const int64_t *values);

typedef struct {
  Net *nets;
  int count;
} NetParts;

// The strongly connected components that have a channel, each with its own shortest iteration.
// Only the channels that are `kept` count.
NetParts cyclic_parts(Arena *arena, const Net *net, const bool *kept);

// The channels at actor a are those in `channels` from first[a] to before first[a + 1].
typedef struct {
  const int *first, *channels;
} Incidence;

typedef enum { INCOMING = 1, OUTGOING = 2, EITHER_WAY = INCOMING | OUTGOING } Direction;

// Leaves out self-loops. `kept` may be NULL, for all channels.
Incidence incidence_of(Arena *arena, const Net *net, Direction direction, const bool *kept);

// Channels, by their numbers in the graph, in the order in which a cycle first passes them.
typedef struct {
  const int *channels;
  int length;
} FlowCycle;

static inline int other_end(const NetChannel *channel, int actor) {
  return channel->from == actor ? channel->to : channel->from;
}

// After its start-up phases it moves nothing.
static inline bool is_idle(const NetChannel *channel) {
  return channel->taken->cycle.sum == 0;
}

// Each end moves the same number of tokens, not none, in all its firings.
static inline bool is_uniform(const NetChannel *channel) {
  const Rate *made = channel->made, *taken = channel->taken;
  return made->cycle.run_count == 1 && taken->cycle.run_count == 1 && !is_idle(channel) &&
         made->start.phases == 0 && taken->start.phases == 0;
}

static inline int64_t phases_of(const NetActor *actor) {
  return actor->time->cycle.phases;
}

static inline int64_t iteration_tokens(const Net *net, const NetChannel *channel) {
  return net->actors[channel->to].cycles * channel->taken->cycle.sum;
}

bool has_start_up(const Net *net);

#endif
