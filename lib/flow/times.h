// The times of actors as `dsp-opt run --measure` has found them.
#ifndef DSP_FLOW_TIMES_H
#define DSP_FLOW_TIMES_H

#include "dialect/dsp/settings.h"
#include "lib/flow/graph.h"

// As many phases as `shape` has, of which each takes `cycles`.
FlowSequence even_time(Arena *arena, const FlowSequence *shape, int64_t cycles);

// Gives the graph actors with the times in the file, if there is one. Returns false after an error.
bool apply_times(Arena *arena, GivenFile times, FlowGraph *graph);

#endif
