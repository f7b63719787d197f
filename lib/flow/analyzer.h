// The steps of analyze_graph, in order, and what they share. Each returns false after a fault.
#ifndef DSP_FLOW_ANALYZER_H
#define DSP_FLOW_ANALYZER_H

#include "lib/flow/analysis.h"
#include "lib/flow/net.h"
#include "lib/flow/product.h"

typedef struct {
  Arena *arena; // for the result
  Arena *scratch;
  const FlowGraph *graph;
  bool reports;
  FlowAnalysis result;
  FlowGraph *wired;      // the result's, which grows
  FlowChannel *channels; // its channels
  Net net;               // of the wired graph, at the largest values
} Analyzer;

// Always false.
PRINTF_LIKE(4)
bool find_fault(Analyzer *analyzer, FlowVerdict verdict, MlirLocation location, const char *format,
                ...);
PRINTF_LIKE(3) void add_note(Analyzer *analyzer, MlirLocation location, const char *format, ...);
// A note for each channel of the wired graph in a list, or for the first few.
void note_channels(Analyzer *analyzer, const int *channels, int count);
const char *text_of(Analyzer *analyzer, DspProduct product);

// Adds a channel that carries a parameter: `made` and `taken` are rates for every firing.
void wire_parameter(Analyzer *analyzer, int parameter, int from, DspProduct made, int to,
                    DspProduct taken);

bool solve_balance(Analyzer *analyzer);
bool check_safety(Analyzer *analyzer);
bool check_liveness(Analyzer *analyzer);
void find_bounds(Analyzer *analyzer);

#endif
