// A stage that counts its rounds, and emits on every eighth say, has constant rates over the cycle
// of its counter.
#ifndef DSP_STREAM_CYCLE_H
#define DSP_STREAM_CYCLE_H

#include <mlir-c/IR.h>

// Replaces each repeat within `root` by one whose round is that cycle, if that gives it constant
// rates.
void unroll_cycles(MlirOperation root);

#endif
