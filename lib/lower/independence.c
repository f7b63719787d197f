// Each carried array is followed back, update by update, from what a turn yields to what it got.
#include "lib/lower/independence.h"

#include "dialect/dsp/arrays.h"
#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "dialect/ir/liveness.h"
#include "dialect/stream/ops.h"

// The elements that belong to one turn.
typedef struct {
  Linear counter;
  int axis; // NO_AXIS: whichever it touches
} Slice;

// Whether the operands of `op` from `first` on are a position in the slice.
static bool is_within(const Slice *slice, MlirOperation op, intptr_t first) {
  return slice->axis == NO_AXIS ||
         linear_equal(linear_of(operand(op, first + slice->axis)), slice->counter);
}

// Besides the one use that updates or yields it.
static bool is_read_only_within(const Slice *slice, MlirValue array) {
  int others = 0;
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool is_own_read = op_kind(user) == OP_EXTRACT && is_within(slice, user, 1);
    others += op_kind(user) != OP_DIM && !is_own_read;
  }
  return others == 1;
}

static bool scatters_within(const Slice *slice, MlirOperation scatter) {
  MlirOperation yield = mlirBlockGetTerminator(body_of(scatter, 0));
  for (intptr_t i = 0; i < operand_count(yield); i += 1 + rank_of(result(scatter, 0)))
    if (!is_within(slice, yield, i + 1))
      return false;
  return true;
}

static bool stays_within(const Slice *slice, Carried carried);

// The operand that `array` is an update of, within the slice; ABSENT if there is none.
static intptr_t updated_operand(const Slice *slice, MlirValue array) {
  MlirOperation op = defining_op(array);
  switch (op_kind(op)) {
  case OP_CAST:
  case OP_TENSOR_CAST: return 0;
  case OP_SCATTER: return scatters_within(slice, op) ? 0 : ABSENT;
  case OP_INSERT: return is_within(slice, op, 2) ? 1 : ABSENT;
  case OP_FOR: {
    intptr_t index = mlirOpResultGetResultNumber(array);
    return stays_within(slice, carried_at(op, index)) ? FOR_BOUNDS + index : ABSENT;
  }
  default: return ABSENT;
  }
}

static bool stays_within(const Slice *slice, Carried carried) {
  MlirValue array = carried.next;
  while (!mlirValueEqual(array, carried.argument)) {
    intptr_t index = updated_operand(slice, array);
    if (index == ABSENT || !is_read_only_within(slice, array) ||
        !is_last_use(defining_op(array), index))
      return false;
    array = operand(defining_op(array), index);
  }
  return is_read_only_within(slice, array);
}

static bool is_filled_by_slices(MlirOperation loop, Carried carried) {
  Slice slice = {linear_of(argument(body_of(loop, 0), 0)), NO_AXIS};
  if (parallel_mark(loop).ptr)
    return stays_within(&slice, carried);
  for (slice.axis = 0; slice.axis < rank_of(carried.argument); slice.axis++)
    if (stays_within(&slice, carried))
      return true;
  return false;
}

static bool is_observed(MlirOperation loop) {
  MlirOperation *ops = ops_within(loop);
  bool found = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    found |= is_observable(ops[i]) || is_stream_op(ops[i]);
  arrfree(ops);
  return found;
}

bool has_independent_turns(MlirOperation loop) {
  for (intptr_t i = 0; i < result_count(loop); i++)
    if (!is_array(result(loop, i)) || !is_filled_by_slices(loop, carried_at(loop, i)))
      return false;
  return result_count(loop) > 0 && !is_observed(loop);
}
