// Graphs in the formats of other tools.
#ifndef DSP_FLOW_FORMATS_H
#define DSP_FLOW_FORMATS_H

#include "lib/flow/graph.h"

#include <stdio.h>

// NULL after an error. Nothing is read but the text.
const FlowGraph *read_sdf3(Arena *arena, MlirContext context, const char *file, const char *text,
                           size_t length);
// Without the graph's ports, and at the largest values of its parameters. False after an error.
bool write_sdf3(const FlowGraph *graph, FILE *out);

// For Graphviz.
void write_dot(const FlowGraph *graph, FILE *out);

#endif
