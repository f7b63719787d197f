// dsp-lower-effects. It runs once control flow is unstructured, where a check can simply return.
#include "lib/interface/effects.h"

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"
#include "lib/passes.h"

// A list of each check's location and then its message.
static const char table_name[] = "dsp.checks";

static void lower_check(MlirOperation check, int64_t code) {
  Builder b = builder_before(check);
  MlirBlock block = b.block;
  MlirRegion region = mlirBlockGetParentRegion(block);
  MlirBlock rest = block_like(&b, NO_VALUES);
  MlirBlock failure = block_like(&b, NO_VALUES);
  mlirRegionInsertOwnedBlockAfter(region, block, rest);
  mlirRegionAppendOwnedBlock(region, failure);
  for (MlirOperation moved; (moved = mlirOperationGetNextInBlock(check)).ptr;) {
    mlirOperationRemoveFromParent(moved);
    mlirBlockAppendOwnedOperation(rest, moved);
  }
  ir_cond_branch(&b, operand(check, 0), rest, failure);
  mlirOperationDestroy(check);
  builder_enter(&b, failure);
  ir_return(&b, VALUES(ir_integer(&b, element_type(b.context, DSP_I32), code)));
}

static void lower_call(MlirOperation call) {
  Builder b = builder_before(call);
  MlirValue *arguments = operands_of(call);
  for (ptrdiff_t i = 0; i < arrlen(arguments); i++)
    if (is_buffer(arguments[i]))
      arguments[i] = ir_buffer_to_pointer(&b, arguments[i]);
  MlirType type = result_count(call) ? type_of(result(call, 0)) : (MlirType){0};
  MlirValue value = ir_call_external(&b, callee_of(call), type, values_of(arguments));
  replace_op(call, type.ptr ? VALUES(value) : NO_VALUES);
  arrfree(arguments);
}

bool pass_lower_effects(MlirOperation module) {
  MlirContext context = mlirOperationGetContext(module);
  MlirOperation *ops = ops_within(module);
  MlirOperation *checks = NULL;
  MlirAttribute *table = NULL;
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(ops); i++) {
    if (op_kind(ops[i]) == OP_CALL) {
      lower_call(ops[i]);
    } else if (op_kind(ops[i]) == OP_CHECK) {
      done = op_kind(mlirOperationGetParentOperation(ops[i])) == OP_FUNC;
      if (!done)
        error_at(ops[i], "a check can be lowered only after convert-scf-to-cf");
      arrput(checks, ops[i]);
      arrput(table, mlirLocationGetAttribute(mlirOperationGetLocation(ops[i])));
      arrput(table, string_attribute(context, check_message(ops[i])));
    }
  }
  // From the last, so that no operation moves twice.
  for (ptrdiff_t i = arrlen(checks) - 1; done && i >= 0; i--)
    lower_check(checks[i], -(i + 1));
  set_attribute(module, table_name, mlirArrayAttrGet(context, arrlen(table), table));
  arrfree(ops);
  arrfree(checks);
  arrfree(table);
  return done;
}

LoweredCheck *lowered_checks(MlirOperation module) {
  MlirAttribute table = attribute_of(module, table_name);
  LoweredCheck *checks = NULL;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(table); i += 2)
    arrput(checks, ((LoweredCheck){mlirLocationFromAttribute(mlirArrayAttrGetElement(table, i)),
                                   string_or(mlirArrayAttrGetElement(table, i + 1), "")}));
  return checks;
}
