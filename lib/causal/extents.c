// The lengths of arrays in a body, seen through their updates.
#include "dialect/ir/control.h"
#include "lib/causal/body.h"

// The first version of an array that `op` makes by updates, or else the one that it starts from.
static MlirValue first_version_in(MlirOperation op, MlirValue array) {
  while (defining_op(array).ptr && is_defined_inside(array, op)) {
    MlirValue earlier = earlier_version(array);
    if (!earlier.ptr)
      break;
    array = earlier;
  }
  return array;
}

MlirValue earlier_version(MlirValue array) {
  bool is_result = mlirValueIsAOpResult(array);
  MlirOperation op = owner_of(array);
  intptr_t index = place_in_owner(array) - (is_result ? 0 : FOR_COUNTERS);
  switch (op_kind(op)) {
  case OP_INSERT: return operand(op, 1);
  case OP_SCATTER:
  case OP_CAST: return operand(op, 0);
  case OP_IF: {
    MlirValue first = first_version_in(op, yielded(body_of(op, 0), index));
    MlirValue second = first_version_in(op, yielded(body_of(op, 1), index));
    return mlirValueEqual(first, second) ? first : NO_VALUE;
  }
  case OP_FOR: {
    Carried carried = carried_at(op, index);
    bool is_updated = mlirValueEqual(first_version_in(op, carried.next), carried.argument);
    return is_updated ? carried.initial : NO_VALUE;
  }
  default: return NO_VALUE;
  }
}

MlirValue true_extent(Body *body, Builder *b, MlirValue array, int axis) {
  MlirValue extent = extent_of(b, array, axis);
  MlirOperation dim = defined_by(extent, OP_DIM);
  int64_t source_axis = 0;
  if (!dim.ptr || !constant_integer(operand(dim, 1), &source_axis))
    return extent;
  MlirValue source = operand(dim, 0);
  bool is_input = !defining_op(source).ptr && mlirBlockEqual(defining_block(source), body->block);
  MlirValue earlier = earlier_version(source);
  if (!is_input && !earlier.ptr)
    return extent;
  if (is_unused(extent))
    mlirOperationDestroy(dim);
  return is_input ? body->length : true_extent(body, b, earlier, (int)source_axis);
}

bool is_needed(MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (op_kind(user) != OP_DIM || !is_unused(result(user, 0)))
      return true;
  }
  return false;
}

void resolve_lengths(Body *body, MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    int64_t axis = 0;
    if (op_kind(ops[i]) != OP_DIM || !constant_integer(operand(ops[i], 1), &axis) || axis < 0 ||
        axis >= rank_of(operand(ops[i], 0)))
      continue;
    Builder b = builder_before(ops[i]);
    mlirValueReplaceAllUsesOfWith(result(ops[i], 0),
                                  true_extent(body, &b, operand(ops[i], 0), (int)axis));
  }
  arrfree(ops);
}

int time_axis(Body *body, MlirValue value) {
  Builder b = builder_before(mlirBlockGetTerminator(body->block));
  for (int axis = 0; axis < rank_of(value) && value_dependence(body, value) == ON_SIGNAL; axis++)
    if (length_of(value, axis) == DYNAMIC && grows(body, true_extent(body, &b, value, axis)))
      return axis;
  return NO_AXIS;
}
