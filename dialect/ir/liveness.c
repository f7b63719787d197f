// Last uses, found from the structure of the control flow.
#include "dialect/ir/liveness.h"

// Whether `other` may run after `op` has, given that no loop repeats `op`.
static bool may_follow(MlirOperation op, MlirOperation other) {
  for (MlirOperation level = op;; level = mlirOperationGetParentOperation(level)) {
    MlirOperation rival = ancestor_in(mlirOperationGetBlock(level), other);
    if (rival.ptr) // the same ancestor is `op` itself, or an `if` with one of them in each arm
      return !mlirOperationEqual(rival, level) && mlirOperationIsBeforeInBlock(level, rival);
  }
}

bool is_dead_after(MlirValue array, MlirOperation op) {
  MlirBlock home = defining_block(array);
  for (MlirOperation level = op; !mlirBlockEqual(mlirOperationGetBlock(level), home);) {
    MlirBlock block = mlirOperationGetBlock(level);
    level = mlirOperationGetParentOperation(level);
    bool is_last_resort = op_kind(level) == OP_ATTEMPT && mlirBlockEqual(block, body_of(level, 1));
    if (op_kind(level) != OP_IF && !is_last_resort)
      return false;
  }
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (op_kind(user) != OP_DIM && may_follow(op, user))
      return false;
  }
  return true;
}

bool is_last_use(MlirOperation op, intptr_t operand_index) {
  MlirValue array = operand(op, operand_index);
  int reads = 0;
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    reads += op_kind(user) != OP_DIM &&
             mlirOperationEqual(ancestor_in(mlirOperationGetBlock(op), user), op);
  }
  return reads == 1 && is_dead_after(array, op);
}
