// From a program to the dsp dialect.
#ifndef DSP_DSL_GENERATE_H
#define DSP_DSL_GENERATE_H

#include "dsl/program.h"

#include <mlir-c/IR.h>

// Checks the program, and returns a module whose one function is `entry` with every call inlined.
// Returns a null module after reporting errors.
MlirModule generate_module(MlirContext context, const Program *program, const char *entry);

#endif
