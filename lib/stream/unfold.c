// stream-unfold: each repeat becomes an endless scf.while, which all later passes understand.
#include "dialect/ir/control.h"
#include "dialect/stream/ops.h"
#include "lib/passes.h"

// The edge of a fused round, unlike its body, is right whatever input there is.
static void unfold(MlirOperation repeat) {
  MlirBlock round = body_of(repeat, 1).ptr ? body_of(repeat, 1) : body_of(repeat, 0);
  MlirOperation end = mlirBlockGetTerminator(round);
  MlirValue *next = operands_of(end);
  Builder b = builder_before(end);
  build_effect(&b, OP_SCF_YIELD, values_of(next), NO_ATTRIBUTES);
  mlirOperationDestroy(end);
  mlirBlockDetach(round);

  MlirValue *state = operands_of(repeat);
  b = builder_before(repeat);
  Builder test = builder_at_end(block_like(&b, values_of(state)), b.location);
  MlirValue *passed = arguments_of(test.block);
  ir_condition(&test, ir_bool(&test, true), values_of(passed));
  set_table_wish(ir_while(&b, values_of(state), test.block, round), table_wish(repeat));
  mlirOperationDestroy(repeat);
  arrfree(next);
  arrfree(state);
  arrfree(passed);
}

bool pass_unfold(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_REPEAT)
      unfold(ops[i]);
  arrfree(ops);
  return true;
}
