// Running dsp-opt as a child process.
#ifndef DSP_BENCH_PROCESS_H
#define DSP_BENCH_PROCESS_H

#include "tools/bench/scope.h"

#include <stdbool.h>

typedef struct {
  double seconds;
  double peak_bytes;    // of resident memory
  const char *messages; // what it wrote to standard error; lives as long as the scope
} Invocation;

// `arguments` ends with NULL; relative paths start at the root of the source tree. If dsp-opt
// fails, this shows its messages and returns false.
bool run_compiler(Scope *scope, const char *const *arguments, Invocation *invocation);

#endif
