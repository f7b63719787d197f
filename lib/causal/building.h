// What the files that build a graph share. Whatever does not suit is refused through the body.
#ifndef DSP_CAUSAL_BUILDING_H
#define DSP_CAUSAL_BUILDING_H

#include "lib/causal/graph.h"

// At the end of the body, for the constants that an analysis needs.
Builder builder_of(const Graph *graph);
// The node of a signal, as yet without accesses.
Node signal_of(Graph *graph, Role role, MlirOperation op, MlirValue value);
Access in_step_with(intptr_t source, MlirOperation op);
// Each output reads the sample of `x` at its own place, and `earlier` more before it.
void read_in_step(Graph *graph, Node *node, MlirValue x, int64_t earlier);
// What a node takes besides its signals must be known before its first output.
void await_operand(Graph *graph, Node *node, MlirValue value);
int64_t fixed_count(Graph *graph, MlirOperation op, MlirValue value, const char *name);
void add_kernel(Graph *graph, MlirOperation op);

#endif
