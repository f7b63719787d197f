// A graph of the flow dialect as the analyses see it, with the way back to its operations.
#ifndef DSP_FLOW_MODEL_H
#define DSP_FLOW_MODEL_H

#include "dialect/flow/ops.h"
#include "lib/flow/analysis.h"

// It lives in an arena. Clusters are left out.
typedef struct {
  MlirOperation function;
  ParameterNames names;
  FlowGraph graph;
  MlirOperation *nodes; // for each actor
  ActorInfo *infos;
  ChannelLink *links; // for each channel but the implicit ones
  int link_count;
  IndexMap *places; // from a node's operation to its actor
} Model;

// Returns false after reporting a fault in the wiring. Free the model in either case.
bool build_model(Arena *arena, MlirOperation function, Model *model);
void model_free(Model *model);

int actor_of(const Model *model, MlirValue handle);
// For each actor, whether an input of the graph leads to it.
const bool *driven_actors(Arena *arena, const FlowGraph *graph);

// The functions of a module that are graphs, as an stb_ds array.
MlirOperation *graphs_of(MlirOperation module);

#endif
