// Fusing actors, as far as the graph is concerned: which may be fused, how often each then fires,
// and the graph that results.
#ifndef DSP_FLOW_CLUSTER_H
#define DSP_FLOW_CLUSTER_H

#include "lib/flow/analysis.h"

// Actors that fire as one. It lives in an arena.
typedef struct {
  const int *members;        // in the order in which they fire
  const DspProduct *firings; // of each: their local solution
  int count;
  DspProduct repetitions; // of the whole, in an iteration
} FlowCluster;

// The clusters of a sound graph. It starts with the first three fields set; free `all` afterwards.
typedef struct {
  Arena *arena;
  const FlowGraph *graph;
  const FlowAnalysis *analysis;
  FlowCluster *all; // stb_ds array
  bool keeps_grain; // only actors that then fire once each may be fused
} FlowClusters;

// The place of an actor among the members, or DSP_NONE.
int place_in(const FlowCluster *cluster, int actor);
const char *cluster_name(Arena *arena, const FlowGraph *graph, const FlowCluster *cluster);
// What one of a member's rates, or its time, adds up to in a firing of the cluster.
DspProduct cluster_total(const FlowGraph *graph, const FlowCluster *cluster, int actor,
                         const FlowSequence *sequence);
// The parameters that its code needs.
uint32_t cluster_reads(const FlowGraph *graph, const FlowCluster *cluster);
// The cluster of these members, which it keeps, whether or not they can be fused.
FlowCluster solve_cluster(const FlowClusters *clusters, const int *members, int count);

// The place of the actor's cluster, or DSP_NONE.
int cluster_of(const FlowClusters *clusters, int actor);
// Fuses two actors that a channel joins, with all that they are fused with already. Returns NULL,
// or else changes nothing and returns why it cannot.
const char *fuse_actors(FlowClusters *clusters, int first, int second);
// Fuses the neighbours that share a core, as far as it can, with a remark on each attempt that
// fails. It leaves alone the actors whose core is DSP_NONE.
void fuse_on_cores(FlowClusters *clusters, const int *cores);

// The graph with one actor for each cluster. `*places` receives where each actor has gone.
FlowGraph clustered_graph(const FlowClusters *clusters, const int **places);

#endif
