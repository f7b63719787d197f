// Estimates how long code on whole arrays takes, for balancing a graph.
#ifndef DSP_FLOW_COST_H
#define DSP_FLOW_COST_H

#include "dialect/dsp/settings.h"
#include "dialect/flow/ops.h"

// In cycles.
typedef struct {
  double arithmetic, multiply, costly, move;
  double lanes; // of a nest without loops or branches in it
  double tap, butterfly;
  double feedback;                           // for which a sample of a recursive filter waits
  double dearray, rearray, splitter, joiner; // for each row, in the graph of a pattern
} Costs;

// Those for the graph of a pattern, as the file changes them if there is one. Returns false after
// an error.
bool read_costs(Arena *arena, MlirContext context, GivenFile given, Costs *costs);

double cycles_of(const Costs *costs, MlirBlock block);
// For one row of a dsp.each or a dsp.fold.
double turn_cycles(const Costs *costs, MlirOperation pattern);
// At least 1, and so few that the sums of an analysis cannot overflow.
int64_t whole_cycles(double cycles, int64_t phase_count);

// Of one firing of a flow.actor: in an average phase, and with these values of the parameters. It
// is at least 1.
int64_t firing_cycles(MlirOperation actor, const ActorInfo *info, const int64_t *values);

#endif
