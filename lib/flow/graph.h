// A dataflow graph as analysis and mapping see it: rates, tokens and times, without any code. It
// comes from the flow dialect or from SDF3 XML, lives in an arena, and is never changed.
#ifndef DSP_FLOW_GRAPH_H
#define DSP_FLOW_GRAPH_H

#include "dialect/support/arena.h"
#include "dialect/support/rates.h"

#include <mlir-c/IR.h>

// A rate or a time, for each firing of an actor. The phases of `start` happen once, and those of
// `cycle` for ever after. All the sequences of one actor have equally many of each.
typedef struct {
  DspPhases start, cycle;
  DspProduct scale; // multiplies every value; its factor is 1
} FlowSequence;

// The ports of the whole graph are actors that move one token in no time. They use no parameters,
// are not sequential, and are left out of reports.
typedef enum { FLOW_ACTOR, FLOW_INPUT, FLOW_OUTPUT } FlowActorKind;

typedef struct {
  const char *name;
  MlirLocation location;
  FlowActorKind kind;
  FlowSequence time; // in cycles
  // The rest is for mapping, and a graph from XML has only the operation, which is its type.
  const char *operation; // what an accelerator must be able to do; of a cluster, NULL
  uint32_t reads;        // a bit for each parameter whose value its code needs
  int64_t state_bytes;
  const char *pin;  // the name or the number of the core that it must run on; may be NULL
  bool has_effects; // it prints, or calls C
} FlowActor;

typedef struct {
  int actor;
  const char *port;
  FlowSequence rate;
} FlowEnd;

// Several channels may start at one port, and each then gets all its tokens.
typedef struct {
  const char *name;
  MlirLocation location;
  FlowEnd from, to;
  int64_t tokens;     // initial ones
  int64_t token_size; // in bytes, or whatever an XML file counts in
  // The self-loop with one token that makes an actor sequential. These come after all others.
  bool is_implicit;
} FlowChannel;

// It takes a new value after each `period` firings of its modifier, whose own output rates may
// mention it.
typedef struct {
  const char *name;
  MlirLocation location;
  int modifier;
  DspProduct period;
  int64_t least, most;
  const int64_t *values; // in rising order; NULL if it can be anything from `least` to `most`
  int value_count;
} FlowParameter;

typedef struct {
  const char *name;
  MlirLocation location;
  const FlowActor *actors;
  const FlowChannel *channels;
  const FlowParameter *parameters;
  int actor_count, channel_count, parameter_count;
} FlowGraph;

// Neither of its ends is a port of the graph.
static inline bool is_inner_channel(const FlowGraph *graph, int channel) {
  return graph->actors[graph->channels[channel].from.actor].kind == FLOW_ACTOR &&
         graph->actors[graph->channels[channel].to.actor].kind == FLOW_ACTOR;
}

#endif
