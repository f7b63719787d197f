#include "lib/flow/mapping.h"

bool map_graph(const Settings *settings, FlowClusters *clusters, int *cores) {
  for (int i = 0; i < clusters->graph->actor_count; i++)
    cores[i] = settings->cores > 0 ? i % settings->cores : 0;
  if (is_enabled(settings, ACTOR_FUSION))
    fuse_on_cores(clusters, cores);
  return true;
}
