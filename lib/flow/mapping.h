// Decides which actors are fused, and where each runs.
#ifndef DSP_FLOW_MAPPING_H
#define DSP_FLOW_MAPPING_H

#include "dialect/dsp/settings.h"
#include "lib/flow/cluster.h"

// Fills `clusters`, and `cores` for each actor. Returns false after reporting why the graph does
// not fit.
bool map_graph(const Settings *settings, FlowClusters *clusters, int *cores);

#endif
