// From a program to the dsp dialect.
#ifndef DSP_DSL_GENERATE_H
#define DSP_DSL_GENERATE_H

#include "dsl/program.h"

#include <mlir-c/IR.h>

typedef struct FixedParameter {
  const char *name;
  MlirAttribute value; // dense, of one element for a scalar
} FixedParameter;

// Such an entry point is generated anew for each set of values of its parameters.
bool starts_at_graph(const Program *program, const char *entry);

// How much of a graph is generated.
typedef enum { WHOLE, PARAMETERS_ONLY } Extent;

// Checks the program, and returns a module whose one function is `entry` with every call inlined.
// `fixed` is an stb_ds array, which only a graph needs. Returns a null module after reporting
// errors.
MlirModule generate_module(MlirContext context, const Program *program, const char *entry,
                           const FixedParameter *fixed, Extent extent);

#endif
