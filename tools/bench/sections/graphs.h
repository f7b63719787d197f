// What the sections on graphs and on patterns share.
#ifndef DSP_BENCH_GRAPHS_H
#define DSP_BENCH_GRAPHS_H

#include "tools/bench/options.h"
#include "tools/bench/scope.h"

// The one after `label` in what `dsp-opt analyze` prints; NaN after a failure.
double reported_number(Scope *scope, const char *graph, const char *flags, const char *label);

// Builds a program with `flags`, without --cores and for two, and times whole runs with
// `arguments`.
bool compare_cores(Scope *scope, Options options, const char *label, const char *path,
                   const char *flags, const char *arguments);

#endif
