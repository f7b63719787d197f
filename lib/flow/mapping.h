// Decides which actors are fused, and where each runs.
#ifndef DSP_FLOW_MAPPING_H
#define DSP_FLOW_MAPPING_H

#include "dialect/dsp/settings.h"
#include "lib/flow/cluster.h"
#include "lib/placement/search.h"

#include <stdio.h>

// It lives in the arena of the clusters.
typedef struct {
  Problem problem; // without its options
  Placement placement;
  Tally tally;
  const int *cores; // for each actor
} Mapping;

static inline bool asks_for_mapping(const Settings *settings) {
  return settings->cores > 0 || settings->platform.text;
}

// Places a graph as the settings ask, and fuses the actors of each chain. `cycle_work` is what the
// last look at the critical cycle may take. NULL after reporting why the graph does not fit.
const Mapping *place_graph(const Settings *settings, FlowClusters *clusters, int64_t cycle_work);

// Fills `clusters`, and `cores` for each actor. Returns false after reporting why the graph does
// not fit.
bool map_graph(const Settings *settings, FlowClusters *clusters, int *cores);

// mapping_report.c

void explain_mapping(const Mapping *mapping);
void print_mapping(const Mapping *mapping, FILE *out);
struct json_t *mapping_json(const Mapping *mapping);

#endif
