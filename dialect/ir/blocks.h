// Unstructured control flow, as convert-scf-to-cf leaves it.
#ifndef DSP_IR_BLOCKS_H
#define DSP_IR_BLOCKS_H

#include "dialect/ir/builder.h"

// These end the current block.
void ir_branch(Builder *b, MlirBlock target, Values arguments);
void ir_cond_branch(Builder *b, MlirValue condition, MlirBlock if_true, MlirBlock if_false);

// Moves all that follows `op` into a new block, which comes next in the function.
MlirBlock split_after(MlirOperation op);
// An stb_ds array.
NEVER_NULL MlirBlock *blocks_of(MlirOperation function);
void erase_unreachable_blocks(MlirOperation function);

#endif
