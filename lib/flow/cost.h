// Estimates how long code on whole arrays takes, for balancing a graph.
#ifndef DSP_FLOW_COST_H
#define DSP_FLOW_COST_H

#include "dialect/flow/ops.h"

// Of one firing of a flow.actor: in an average phase, and with these values of the parameters. It
// is at least 1.
int64_t firing_cycles(MlirOperation actor, const ActorInfo *info, const int64_t *values);

#endif
