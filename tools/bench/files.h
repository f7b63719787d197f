// The files that the benchmark makes for itself, and the libraries that it loads from them.
// On failure each function says why, and returns NULL or false.
#ifndef DSP_BENCH_FILES_H
#define DSP_BENCH_FILES_H

#include "tools/bench/scope.h"

#include <stdbool.h>

// Stands for any function, and is cast to its real type for a call.
typedef void Function(void);

// A new directory, which goes with its files when the scope closes.
const char *make_directory(Scope *scope);

// The path of a new file of that name, in a directory of its own.
const char *make_file(Scope *scope, const char *name, const char *text);

void *load_library(Scope *scope, const char *path);

bool find_function(void *library, const char *name, Function **function);

#endif
