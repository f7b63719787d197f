// What `dsp-opt analyze` says about a graph.
#ifndef DSP_FLOW_REPORT_H
#define DSP_FLOW_REPORT_H

#include "lib/flow/mapping.h"
#include "lib/flow/period.h"

#include <stdio.h>

typedef struct {
  const int64_t *values;
  FlowPeriod period;
} PeriodCase;

// The part after `analysis` is filled in only for a sound graph.
typedef struct {
  const FlowGraph *graph;
  FlowAnalysis analysis;
  FlowPeriod period; // at the largest values
  FlowSizes sizes;
  const PeriodCase *cases; // for each combination of values, if there are parameters and few
  int case_count;
  const Mapping *mapping; // NULL unless one is asked for
} FlowReport;

// A fault is an error, and so is a period that overflows, whose verdict is FLOW_TOO_LARGE.
FlowReport make_report(Arena *arena, const FlowGraph *graph);

// The graph is sound, or deadlocks.
void print_report(const FlowReport *report, FILE *out);
void print_json_report(const FlowReport *report, FILE *out);

// An actor's quasi-static schedule for one iteration, such as "pop p; (B^p; push q)^2".
const char *schedule_text(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                          int actor);

// Reports leave out the ports of the graph, and the self-loops that the user did not write.
static inline bool is_reported_channel(const FlowGraph *graph, int channel) {
  return !graph->channels[channel].is_implicit && is_inner_channel(graph, channel);
}

// The actors of the wired graph on the critical cycle, each once. An stb_ds array.
int *critical_actors(const FlowReport *report);

#endif
