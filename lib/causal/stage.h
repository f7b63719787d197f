// The stream that does what a timed graph describes.
#ifndef DSP_CAUSAL_STAGE_H
#define DSP_CAUSAL_STAGE_H

#include "lib/causal/graph.h"

// Builds the set-up and then a stream.guard, before the body's operation. If the graph has a hold,
// `whole` is the block of a Body as it was written, which serves for shorter inputs.
MlirOperation build_stage(const Graph *graph, MlirBlock whole);

#endif
