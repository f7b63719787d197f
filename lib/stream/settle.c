// stream-settle: makes the rounds of repeats regular. Their arrays get fixed types where the
// lengths never change, which the front end cannot know of a length that follows from a parameter
// of the entry point; and the cycles of their counters are unrolled.
#include "dialect/dsp/ports.h"
#include "dialect/dsp/settings.h"
#include "dialect/ir/control.h"
#include "dialect/stream/ops.h"
#include "lib/passes.h"
#include "lib/ranges/ranges.h"
#include "lib/stream/cycle.h"

static bool has_open_length(MlirValue value) {
  Shape shape = shape_of(value);
  return dynamic_count(&shape) == 1 && shape.lengths[0] == DYNAMIC;
}

static void retype_operand(MlirOperation op, intptr_t index, MlirType type) {
  Builder b = builder_before(op);
  mlirOperationSetOperand(op, index, ir_retype(&b, operand(op, index), type));
}

static void settle(MlirValue state, int64_t length) {
  MlirBlock round = defining_block(state);
  intptr_t index = mlirBlockArgumentGetArgNumber(state);
  MlirType open = type_of(state);
  MlirType fixed = items_type(item_type(open), length);

  Builder b = builder_before(mlirBlockGetFirstOperation(round));
  mlirValueSetType(state, fixed);
  MlirValue as_before = ir_retype(&b, state, open);
  mlirValueReplaceAllUsesOfWith(state, as_before);
  mlirOperationSetOperand(defining_op(as_before), 0, state);
  retype_operand(mlirBlockGetParentOperation(round), index, fixed);
  retype_operand(mlirBlockGetTerminator(round), index, fixed);
}

static void settle_function(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  Question *questions = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_REPEAT || body_of(ops[i], 1).ptr)
      continue;
    MlirBlock round = body_of(ops[i], 0);
    for (intptr_t k = 0; k < argument_count(round); k++)
      if (has_open_length(argument(round, k)))
        arrput(questions, ((Question){mlirBlockGetFirstOperation(round), argument(round, k)}));
  }
  Ranges *ranges = questions ? ranges_create(function, questions) : NULL;
  for (ptrdiff_t i = 0; i < arrlen(questions); i++) {
    Interval length = interval_of(ranges, questions[i].value);
    if (length.low == length.high && length.low >= 0)
      settle(questions[i].value, (int64_t)length.low);
  }
  if (ranges)
    ranges_destroy(ranges);
  arrfree(questions);
  arrfree(ops);
}

bool pass_settle(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    settle_function(functions[i]);
  arrfree(functions);
  Settings settings = settings_of(module);
  if (is_enabled(&settings, PARTIAL_EVAL))
    unroll_cycles(module);
  return true;
}
