// The checks that dsp-lower-effects has turned into error codes.
#ifndef DSP_INTERFACE_EFFECTS_H
#define DSP_INTERFACE_EFFECTS_H

#include <mlir-c/IR.h>

typedef struct {
  MlirLocation location;
  const char *message;
} LoweredCheck;

// As an stb_ds array. Check k returns -(k + 1).
LoweredCheck *lowered_checks(MlirOperation module);
// Adds an entry for a failure that no check reports, and returns its code.
int64_t add_error_code(MlirOperation module, MlirLocation location, const char *message);

#endif
