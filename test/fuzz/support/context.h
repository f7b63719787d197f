// An MLIR context for the readers that report through one.
#ifndef DSP_TEST_FUZZ_CONTEXT_H
#define DSP_TEST_FUZZ_CONTEXT_H

#include <mlir-c/IR.h>

// The same for every input.
MlirContext shared_context(void);

// A reader must have reported an error since the last call if it has failed, and only then.
void require_error_unless(bool has_succeeded);

#endif
