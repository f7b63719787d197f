#include "dialect/ir/uses.h"

#include "dialect/support/containers.h"

MlirOperation owner_of(MlirValue value) {
  return mlirValueIsAOpResult(value) ? defining_op(value)
                                     : mlirBlockGetParentOperation(defining_block(value));
}

intptr_t place_in_owner(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetResultNumber(value)
                                     : mlirBlockArgumentGetArgNumber(value);
}

Use *outer_uses(MlirOperation op) {
  Use *uses = NULL;
  MlirOperation *ops = ops_within(op);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (!is_defined_inside(operand(ops[i], k), op))
        arrput(uses, ((Use){ops[i], k}));
  arrfree(ops);
  return uses;
}

bool dominates(MlirOperation first, MlirOperation second) {
  MlirOperation rival = ancestor_in(mlirOperationGetBlock(first), second);
  return rival.ptr && !mlirOperationEqual(first, rival) &&
         mlirOperationIsBeforeInBlock(first, rival);
}

bool is_in_loop(MlirOperation op) {
  OpKind kind = OP_UNKNOWN;
  while (kind != OP_FUNC && kind != OP_WHILE && kind != OP_FOR && kind != OP_REPEAT)
    kind = op_kind(op = mlirOperationGetParentOperation(op));
  return kind != OP_FUNC;
}
