// Turns a mapped graph into plain functions, and a description of it for the runtime.
#ifndef DSP_FLOW_OUTLINE_H
#define DSP_FLOW_OUTLINE_H

#include "lib/flow/fusion.h"
#include "lib/runtime/graph.h"

// It lives in an arena. The actors and the first channels of `runtime` are those of `graph`, and
// its further units are the clusters.
typedef struct {
  FlowGraph graph;
  FlowAnalysis analysis;
  const FlowCluster *clusters;
  DspGraph runtime;
  DspUnit *units;         // the runtime's, which lack their code
  const char **functions; // the name of each unit's code; NULL if it has none
} CompiledGraph;

// The graph's own function becomes the one that returns the initial values. NULL after an error.
CompiledGraph *outline_graph(Arena *arena, MlirOperation function);

// description.c: all of `runtime` but the initial values that are constants. Appends the others to
// an stb_ds array.
void describe_graph(const Model *model, const FlowClusters *clusters, CompiledGraph *compiled,
                    MlirValue **initial);

#endif
