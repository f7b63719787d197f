// Child processes. Relative paths in their arguments start at the root of the source tree.
#ifndef DSP_BENCH_PROCESS_H
#define DSP_BENCH_PROCESS_H

#include "tools/bench/scope.h"

#include <stdbool.h>

// A command's words, as the functions below take them.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  double seconds;
  double cpu_seconds;
  double peak_bytes;    // of resident memory
  const char *messages; // what it wrote to standard error; lives as long as the scope
} Invocation;

// The words of `command`, and then those of `more`, which has spaces between them.
const char *const *with_words(Scope *scope, const char *const *command, const char *more);

// If the command fails, this shows its messages and returns false.
bool run_command(Scope *scope, const char *const *command, Invocation *invocation);

// Starts a command that answers on its standard input, which is a socket, until that closes with
// the scope. Returns our end, or -1 after saying why.
int start_server(Scope *scope, const char *const *command);

#endif
