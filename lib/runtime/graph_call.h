// A graph, run between arrays in memory.
#ifndef DSP_RUNTIME_GRAPH_CALL_H
#define DSP_RUNTIME_GRAPH_CALL_H

#include "lib/files/report.h"
#include "lib/runtime/job.h"

// As a DspEntry, but it reports its failure. The rows of the arrays are the tokens, except that for
// a function that has become a graph each array is one token.
bool dsp_call_graph(const DspSubject *subject, DspBackEnd back_end, const DspProgram *program,
                    DspCall *call, const DspArray *arguments, DspArray *results);

#endif
