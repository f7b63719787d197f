// Our side of a race: a program that dsp-opt built, called through its generated C interface.
#ifndef DSP_BENCH_COMPILED_H
#define DSP_BENCH_COMPILED_H

#include "tools/bench/workloads.h"

// The name of a compiled contender, until it is renamed.
#define OURS "dsp-opt"

// `arguments` are for dsp-opt, with spaces between them: "-O1", or "order=8 --disable=widen".
Contender compile(Scope *scope, const Workload *workload, const char *arguments, Signal input);

// The program built with --stream. A run starts it, feeds it `block` items a call, and flushes it.
Contender compile_stream(Scope *scope, const Workload *workload, const char *arguments,
                         Signal input, size_t block);

// The same build of a stream on another input. The two share their state.
Contender with_input(Scope *scope, Contender stream, Signal input);

// Gives a program of two signals another second one than `make_desired` does.
void set_desired(Contender *compiled, Signal desired);

// Whether --explain reported the optimisation as made.
bool has_fired(const Contender *compiled, const char *optimisation);

// How long dsp-opt takes to build an object file, or NaN after saying why it cannot.
double seconds_to_compile(Scope *scope, const Workload *workload);

#endif
