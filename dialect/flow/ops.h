// Building and reading the operations of the flow dialect. Flow.td says what each one means.
#ifndef DSP_FLOW_OPS_H
#define DSP_FLOW_OPS_H

#include "dialect/dsp/ops.h"
#include "dialect/dsp/ports.h"
#include "dialect/support/arena.h"
#include "dialect/support/rates.h"

// The parameters of a graph, which products refer to by their places here.
typedef struct {
  const char *at[DSP_MAX_PARAMETERS];
  int count;
} ParameterNames;

bool is_graph(MlirOperation function);
ParameterNames parameter_names(MlirOperation function);
// This makes a function a graph; NULL makes it a plain one again.
void set_parameter_names(MlirOperation function, const ParameterNames *names);

// A rate or a time: the value of the phase, times `scale`, whose factor is 1.
typedef struct {
  DspPhases phases;
  DspProduct scale;
} Phased;

// The same in each of `count` phases.
Phased steady_phases(Arena *arena, int64_t count, DspProduct value);
// DYNAMIC unless it is always the same.
int64_t constant_rate(const Phased *rate);

typedef struct {
  Port token; // which has the port's name
  Phased rate;
} ActorPort;

typedef enum { INPUTS, OUTPUTS } PortDirection;

// A parameter, as the actor that sets it declares it.
typedef struct {
  int parameter;
  int state; // the part of the state that holds it
  DspProduct period;
  int64_t least, most;
  const int64_t *values; // in rising order; NULL for all from `least` to `most`
  int value_count;
} Setting;

// What an operation of the kind OP_ACTOR, OP_STAGE, OP_INPUT, OP_OUTPUT or OP_CLUSTER says.
typedef struct {
  OpKind kind;
  const char *name;
  ActorPort *ports[2]; // by PortDirection
  int port_count[2];
  int64_t phase_count;
  uint32_t reads; // a bit for each parameter that the body receives
  Setting *settings;
  int setting_count;
  Phased time;                 // it has no runs unless it is declared
  const char *operation, *pin; // each may be NULL
  int core;
} ActorInfo;

bool is_node(MlirOperation op);
// `operands` are an actor's state or a cluster's members. `body` may be null.
MlirValue flow_node(Builder *b, const ActorInfo *info, const ParameterNames *names, Values operands,
                    MlirBlock body);
// Of a node that has been verified.
ActorInfo actor_info(Arena *arena, MlirOperation node);
// The same of any node. Returns what is wrong with its attributes, or NULL.
const char *read_actor_info(Arena *arena, MlirOperation node, ActorInfo *info);
void set_core(MlirOperation node, int core);

// The arguments of a body: the phase, the parameters, the state, and the inputs.
static inline int first_state_argument(const ActorInfo *info) {
  return 1 + __builtin_popcount(info->reads);
}
int state_count(const ActorInfo *info, MlirBlock body);

typedef struct {
  MlirValue from, to;
  int output, input;
  MlirValue tokens; // may be null
} ChannelLink;

void flow_channel(Builder *b, ChannelLink link);
ChannelLink channel_link(MlirOperation channel);
void flow_yield(Builder *b, Values values);

// These compute an index. `values` has an i64 for each parameter that is needed.
MlirValue product_value(Builder *b, const DspProduct *product, const MlirValue *values);
MlirValue phased_value(Builder *b, const Phased *phased, MlirValue phase, const MlirValue *values);

// Of a port's token, and of the tokens of one firing.
MlirType token_type(MlirContext context, const ActorPort *port);
MlirType tokens_type(MlirContext context, const ActorPort *port);

#endif
