// When an array may be overwritten. Arrays are values, so an update stands for a copy; the lowering
// and the evaluator both skip that copy when nothing reads the old value again.
#ifndef DSP_IR_LIVENESS_H
#define DSP_IR_LIVENESS_H

#include "dialect/ir/ops.h"

// Whether nothing that runs after `op` can read the elements of `array`.
bool is_dead_after(MlirValue array, MlirOperation op);

// Whether this operand is the only read of its array by `op`, and the last of all.
bool is_last_use(MlirOperation op, intptr_t operand_index);

#endif
