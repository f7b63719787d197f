// Proves that a graph runs for ever in bounded memory, whatever values its parameters take.
#ifndef DSP_FLOW_ANALYSIS_H
#define DSP_FLOW_ANALYSIS_H

#include "lib/flow/graph.h"

// The quasi-static schedule of an actor. Its first beat is the iteration, and it has one for each
// parameter that it uses and does not set. It has ticks where two of those do not nest.
typedef struct {
  const DspBeat *beats;
  int beat_count;
} FlowSchedule;

typedef enum {
  FLOW_SOUND,
  FLOW_INCONSISTENT, // the rates round some cycle do not balance
  FLOW_UNSAFE,       // a parameter would change in mid-course for one of its users
  FLOW_DEADLOCKED,
  FLOW_TOO_LARGE, // a count overflows
} FlowVerdict;

// What lies behind a failed test is NULL: a graph that deadlocks still has its repetitions.
typedef struct {
  FlowVerdict verdict;
  const DspProduct *repetitions; // for each actor, its cycles of phases in an iteration
  const DspProduct *updates;     // for each parameter, how many values it takes in an iteration
  const FlowSchedule *schedules; // for each actor
  const int64_t *bounds; // for each channel, room in tokens with which no values deadlock the graph
  // The graph with one more actor for each parameter, which fires once for each value, and with
  // channels to that from the modifier and on to the users. `repetitions` and `bounds` cover these.
  const FlowGraph *wired;
} FlowAnalysis;

// With `reports`, a verdict other than FLOW_SOUND is an error that names what is at fault.
FlowAnalysis analyze_graph(Arena *arena, const FlowGraph *graph, bool reports);

#endif
