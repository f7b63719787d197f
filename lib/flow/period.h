// The long-run time of one iteration when every firing starts as early as it can, on unlimited
// processors, and buffer sizes that keep it.
#ifndef DSP_FLOW_PERIOD_H
#define DSP_FLOW_PERIOD_H

#include "lib/flow/analysis.h"
#include "lib/flow/net.h"
#include "lib/flow/ratio.h"

// Work is counted in arcs followed, so that results do not depend on the machine. These are the
// budgets of `dsp-opt analyze`, in which sizing also gets what the period has left.
enum { PERIOD_WORK = 450 * 1000 * 1000, SIZING_WORK = 50 * 1000 * 1000 };

typedef struct {
  bool overflows;     // an iteration is too long to count, and nothing else here is valid
  bool is_exact;      // the bounds are equal
  Ratio lower, upper; // both proven
  FlowCycle critical; // in the wired graph: what sets the lower bound; empty if that is 0
  const int64_t *k;   // for each actor, how far it had to be unfolded
  int64_t work_left;
} FlowPeriod;

// Of a sound graph, with its parameters fixed at `values`.
FlowPeriod find_period(Arena *arena, const FlowAnalysis *analysis, const int64_t *values,
                       int64_t work);

typedef struct {
  // For each channel, in tokens; 0 for self-loops and for channels of ports and parameters, which
  // stay unbounded. NULL if no sizes will do, as for a period of 0, or if they overflow.
  const int64_t *sizes;
  Ratio period; // which they keep: the exact one, or the upper bound
  enum {
    SIZES_COARSE,  // whole iterations, for want of work
    SIZES_SMALL,   // fitted to a schedule
    SIZES_MINIMAL, // none can be made smaller by itself
  } quality;
} FlowSizes;

// At the largest values, for which `period` was found. A writer claims its room when it starts, and
// a reader frees it when it ends.
FlowSizes size_buffers(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                       const FlowPeriod *period, int64_t work);

#endif
