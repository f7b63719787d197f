// dsp-lower-effects. It runs once control flow is unstructured, where a check can simply return.
#include "lib/interface/effects.h"

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/blocks.h"
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"
#include "lib/interface/forks.h"
#include "lib/passes.h"

// A list of each check's location and then its message.
static const char table_name[] = "dsp.checks";

// Replaces `op` by a branch, and returns a builder for the block that runs unless `condition`
// holds.
static Builder leave_unless(MlirOperation op, MlirValue condition) {
  Builder b = builder_before(op);
  MlirBlock rest = split_after(op);
  MlirBlock failure = block_like(&b, NO_VALUES);
  mlirRegionAppendOwnedBlock(mlirBlockGetParentRegion(rest), failure);
  ir_cond_branch(&b, condition, rest, failure);
  mlirOperationDestroy(op);
  builder_enter(&b, failure);
  return b;
}

static void lower_check(MlirOperation check, int64_t code) {
  Builder b = leave_unless(check, operand(check, 0));
  ir_return(&b, VALUES(ir_integer(&b, element_type(b.context, DSP_I32), code)));
}

static MlirValue call_in_c(MlirOperation call, MlirType type) {
  Builder b = builder_before(call);
  MlirValue *arguments = operands_of(call);
  for (ptrdiff_t i = 0; i < arrlen(arguments); i++)
    if (is_buffer(arguments[i]))
      arguments[i] = ir_buffer_to_pointer(&b, arguments[i]);
  MlirValue value = ir_call_external(&b, callee_of(call), type, values_of(arguments));
  arrfree(arguments);
  return value;
}

static void lower_call(MlirOperation call) {
  MlirType type = result_count(call) ? type_of(result(call, 0)) : (MlirType){0};
  MlirValue value = call_in_c(call, type);
  replace_op(call, type.ptr ? VALUES(value) : NO_VALUES);
}

// The code of a check that failed in a worker is passed on.
static void lower_fork(MlirOperation call) {
  Builder b = builder_before(call);
  MlirValue status = call_in_c(call, element_type(b.context, DSP_I32));
  b = leave_unless(call, ir_compare(&b, EQUAL, status, ir_like(&b, status, 0)));
  ir_return(&b, VALUES(status));
}

static bool is_fork(MlirOperation op) {
  return op_kind(op) == OP_CALL && part_of_fork(callee_of(op)) && result_count(op) == 0 &&
         op_kind(mlirOperationGetParentOperation(op)) == OP_FUNC;
}

bool pass_lower_effects(MlirOperation module) {
  MlirContext context = mlirOperationGetContext(module);
  MlirOperation *ops = ops_within(module);
  MlirOperation *checks = NULL;
  MlirAttribute *table = NULL;
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(ops); i++) {
    if (is_fork(ops[i])) {
      lower_fork(ops[i]);
    } else if (op_kind(ops[i]) == OP_CALL) {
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

int64_t add_error_code(MlirOperation module, MlirLocation location, const char *message) {
  MlirContext context = mlirOperationGetContext(module);
  MlirAttribute old = attribute_of(module, table_name);
  MlirAttribute *table = NULL;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(old); i++)
    arrput(table, mlirArrayAttrGetElement(old, i));
  arrput(table, mlirLocationGetAttribute(location));
  arrput(table, string_attribute(context, message));
  int64_t code = -arrlen(table) / 2;
  set_attribute(module, table_name, mlirArrayAttrGet(context, arrlen(table), table));
  arrfree(table);
  return code;
}
