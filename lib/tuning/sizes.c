// The parameters that size an array which lasts through a pause. A length that is read anew must
// not differ from that of an array which exists already.
#include "lib/tuning/tuning.h"

#include "dialect/ir/control.h"

bool may_pause_between(MlirOperation first, MlirOperation second) {
  MlirOperation last = ancestor_in(mlirOperationGetBlock(first), second);
  for (MlirOperation op = first; !mlirOperationEqual(op, last);) {
    op = mlirOperationGetNextInBlock(op);
    if (!mlirOperationEqual(op, second) && holds_stream_op(op))
      return true;
  }
  return false;
}

static bool outlasts_a_pause(MlirValue array) {
  MlirOperation source = defining_op(array);
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool is_yielded = !mlirOperationGetNextInBlock(user).ptr;
    if (may_pause_between(source, user) ||
        (!is_emit(user) &&
         holds_stream_op(is_yielded ? mlirOperationGetParentOperation(user) : user)))
      return true;
  }
  return op_kind(source) == OP_TAKES && !takes_ready(source);
}

static bool has_open_length(MlirValue value) {
  Shape shape = known_shape(value);
  return shape_size(&shape) == DYNAMIC;
}

// Those behind an integer, or behind the lengths of an array.
static ParameterSet behind_size(const Tuning *tuning, IndexMap *sizes, MlirValue value) {
  if (is_array(value) ? !has_open_length(value) : is_floating(element_of(value)))
    return 0;
  intptr_t known = index_map_get(sizes, value.ptr);
  return known == ABSENT ? sources_of(tuning, value) : known;
}

// Whether an operand decides how many turns a loop makes that may pause.
static bool counts_turns(MlirOperation op, intptr_t index) {
  if (op_kind(op) == OP_CONDITION)
    return index == 0 && holds_stream_op(mlirOperationGetParentOperation(op));
  return op_kind(op) == OP_FOR && index < FOR_BOUNDS && holds_stream_op(op);
}

ParameterSet sizing_parameters(const Tuning *tuning, MlirOperation first_untuned) {
  IndexMap *sizes = NULL;
  ParameterSet sizing = 0;
  ParameterSet counting = 0;
  ParameterSet shaping = 0;
  for (MlirOperation top = first_untuned; top.ptr; top = mlirOperationGetNextInBlock(top)) {
    MlirOperation *ops = ops_within(top);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
      ParameterSet behind = 0;
      for (intptr_t k = 0; k < operand_count(ops[i]); k++) {
        MlirValue value = operand(ops[i], k);
        behind |= behind_size(tuning, sizes, value);
        counting |= counts_turns(ops[i], k) ? behind_size(tuning, sizes, value) : 0;
        shaping |= is_array(value) ? behind_size(tuning, sizes, value) : 0;
        bool is_kept = op_kind(ops[i]) == OP_KEEP ||
                       (mlirOperationGetNumRegions(ops[i]) > 0 && holds_stream_op(ops[i]));
        sizing |= is_kept && is_array(value) ? behind_size(tuning, sizes, value) : 0;
      }
      for (intptr_t k = 0; behind && k < result_count(ops[i]); k++) {
        MlirValue value = result(ops[i], k);
        index_map_put(&sizes, value.ptr, behind);
        sizing |= has_open_length(value) && outlasts_a_pause(value) ? behind : 0;
      }
    }
    arrfree(ops);
  }
  index_map_free(&sizes);
  // A loop that is under way must not find an array shorter than its count.
  return sizing | (counting & shaping);
}
