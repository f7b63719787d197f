// Our side of a race: a program that dsp-opt built, called through its generated C interface.
#ifndef DSP_BENCH_COMPILED_H
#define DSP_BENCH_COMPILED_H

#include "tools/bench/workloads.h"

typedef struct Compiled Compiled;

// Builds and loads a program with one more argument for dsp-opt, such as -O1, --disable=NAME or
// NAME=VALUE. On failure it says why and returns NULL.
const Compiled *compile(Scope *scope, const Workload *workload, const char *argument);

// Whether --explain reported the optimisation as made.
bool has_fired(const Compiled *compiled, const char *optimisation);

Contender compiled_contender(Scope *scope, const Compiled *compiled, const char *name, Input input);

#endif
