// stream-check-idle: refuses a repeat whose rounds move no item, now that counts are constants. It
// would spin for ever, or be removed as dead code, depending on the level.
#include "dialect/dsp/arrays.h"
#include "dialect/dsp/remarks.h"
#include "lib/passes.h"
#include "lib/stream/rates.h"

static bool may_move_items(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_TAKES)
    return !is_integer_constant(operand(op, 0), 0);
  if (kind == OP_EMITS)
    return known_extent(operand(op, 0), 0) != 0;
  if (kind == OP_TAKE || kind == OP_EMIT || kind == OP_CAUSAL)
    return true;
  if (kind == OP_FOR && turns_of(op) == 0)
    return false;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++) {
    if (!body_of(op, i).ptr)
      continue;
    FOR_EACH_OP (inner, body_of(op, i))
      if (may_move_items(inner))
        return true;
  }
  return false;
}

bool pass_check_idle(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  bool ok = true;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) == OP_REPEAT && !may_move_items(ops[i])) {
      error_at(ops[i], "this 'repeat' takes and emits no items, so it would run for ever");
      ok = false;
    }
  }
  arrfree(ops);
  return ok;
}
