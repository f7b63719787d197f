// A compiled graph as the runtime sees it. The program's entry computes the initial values: the
// states, the initial tokens, and the constants that firings need.
#ifndef DSP_RUNTIME_GRAPH_H
#define DSP_RUNTIME_GRAPH_H

#include "dialect/support/rates.h"
#include "lib/runtime/program.h"

typedef enum { DSP_ACTOR, DSP_GRAPH_INPUT, DSP_GRAPH_OUTPUT } DspActorKind;

typedef struct {
  const char *name;
  const char *position; // FILE:LINE:COL
  const DspBeat *beats; // the first is the iteration
  int32_t beat_count;
  DspActorKind kind;
  int32_t boundary;                 // its place among the inputs of the graph, or among the outputs
  int32_t first_state, state_count; // among the initial values
  int64_t phase_count;
  int32_t cluster;    // the unit that it is fused into, or DSP_NONE
  DspProduct firings; // in one firing of that
  bool is_driven;     // an input of the graph leads to it
} DspActor;

// The first argument of a unit's code is an array of these i64.
enum { DSP_CONTROL_COUNT, DSP_CONTROL_PHASE, DSP_CONTROL_VALUES };

// What fires: unit i is actor i by itself, and the clusters follow. The code makes a number of
// firings. It takes the control, the constants, the states, the tokens that stay on channels within
// a cluster, and those that it consumes. It gives the same from the states on, with those that it
// produces. States are in the order of the actors, and tokens in that of the channels.
typedef struct {
  const char *name;
  DspEntry *fire; // NULL at the boundary, and for a member that could never fire by itself
  int32_t first_constant, constant_count; // among the initial values
  int32_t core;
  int64_t most;  // firings in a call
  double cycles; // of an iteration, by estimate
} DspUnit;

typedef struct {
  int32_t actor;
  DspPhases rate;
  DspProduct scale;
} DspChannelEnd;

#define DSP_UNBOUNDED (INT64_C(1) << 48)

typedef struct {
  const char *name;
  DspChannelEnd from, to;
  DspArray token;    // its type
  int64_t capacity;  // in tokens; the graph cannot deadlock with that
  int32_t initial;   // its tokens among the initial values, or DSP_NONE
  int32_t parameter; // DSP_NONE, or the one whose values it brings to a user. It then has no rates
} DspChannel;

typedef struct {
  const char *name;
  const int64_t *values; // NULL for all from `least` to `most`
  int32_t value_count;
  int32_t modifier;
  int32_t state; // among the initial values
  DspProduct period;
  int64_t least, most;
  bool sets_own_rate;
} DspParameter;

typedef struct DspGraph {
  const DspActor *actors;
  const DspUnit *units;
  const DspChannel *channels;
  const DspParameter *parameters;
  const DspArray *initial_types;
  int32_t actor_count, unit_count, channel_count, parameter_count, initial_count;
  int32_t input_count, output_count;
  int32_t core_count;
} DspGraph;

static inline int32_t dsp_core_of(const DspGraph *graph, int32_t actor) {
  int32_t cluster = graph->actors[actor].cluster;
  return graph->units[cluster == DSP_NONE ? actor : cluster].core;
}

#endif
