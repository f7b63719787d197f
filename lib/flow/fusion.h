// Clusters as operations of the flow dialect.
#ifndef DSP_FLOW_FUSION_H
#define DSP_FLOW_FUSION_H

#include "lib/flow/cluster.h"
#include "lib/flow/model.h"

// Adds the flow.cluster whose body fires these members, at the end of the graph.
MlirOperation build_cluster(Arena *arena, const Model *model, const FlowCluster *cluster);
// Fills `clusters` from the operations that the graph has, and returns those as an stb_ds array.
MlirOperation *recover_clusters(const Model *model, FlowClusters *clusters);

#endif
