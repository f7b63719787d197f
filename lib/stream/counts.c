// How many items an operation may move, and how often a loop may run.
#include "dialect/ir/control.h"
#include "lib/stream/bound.h"

#define ANY_COUNT ((Interval){0, INT64_MAX})

// What a turn of an scf.while adds to one of the values that it carries; 0 unless it is a constant.
static int64_t step_of(MlirOperation loop, intptr_t index) {
  Carried carried = carried_at(loop, index);
  if (is_array(carried.next) || is_floating(element_of(carried.next)))
    return 0;
  Linear next = linear_of(carried.next);
  if (next.count != 1 || next.terms[0].factor != 1 || next.terms[0].axis != NO_AXIS)
    return 0;
  MlirValue term = next.terms[0].value;
  if (mlirValueIsABlockArgument(term) && mlirBlockEqual(defining_block(term), body_of(loop, 1)))
    term = yielded(body_of(loop, 0), 1 + mlirBlockArgumentGetArgNumber(term));
  return mlirValueEqual(term, carried.argument) ? next.constant : 0;
}

static Question counter_of(MlirOperation loop, intptr_t index) {
  return (Question){mlirBlockGetTerminator(body_of(loop, 0)), carried_at(loop, index).argument};
}

static void ask_about(Question **questions, MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_TAKES || kind == OP_EMITS)
    arrput(*questions, ((Question){op, operand(op, 0)}));
  for (intptr_t i = 0; kind == OP_FOR && i < FOR_BOUNDS && holds_stream_op(op); i++)
    arrput(*questions, ((Question){op, operand(op, i)}));
  for (intptr_t i = 0; kind == OP_WHILE && i < operand_count(op); i++)
    if (step_of(op, i) && holds_stream_op(op))
      arrput(*questions, counter_of(op, i));
}

Ranges *count_ranges(MlirOperation function) {
  Question *questions = NULL;
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    ask_about(&questions, ops[i]);
  Ranges *ranges = ranges_create(function, questions);
  arrfree(ops);
  arrfree(questions);
  return ranges;
}

static Interval as_count(Interval x) {
  return is_empty(x) ? (Interval){0, 0}
                     : (Interval){x.low > 0 ? x.low : 0, x.high > 0 ? x.high : 0};
}

static Interval of_operand(const Ranges *ranges, MlirOperation op, intptr_t index) {
  return interval_at(ranges, (Question){op, operand(op, index)});
}

Interval count_items(const Ranges *ranges, MlirOperation op) {
  bool is_single = op_kind(op) == OP_TAKE || op_kind(op) == OP_EMIT;
  return is_single ? (Interval){1, 1} : as_count(of_operand(ranges, op, 0));
}

static Interval turns_of_for(const Ranges *ranges, MlirOperation loop) {
  Interval from = of_operand(ranges, loop, 0);
  Interval to = of_operand(ranges, loop, 1);
  Interval step = of_operand(ranges, loop, 2);
  if (is_empty(step))
    return as_count(step);
  step = (Interval){step.low > 1 ? step.low : 1, step.high > 1 ? step.high : 1};
  return as_count((Interval){(to.low - from.high + step.high - 1) / step.high,
                             (to.high - from.low + step.low - 1) / step.low});
}

// A counter that cannot wrap passes through its interval at most once.
static Interval turns_of_while(const Ranges *ranges, MlirOperation loop) {
  Interval turns = ANY_COUNT;
  for (intptr_t i = 0; i < operand_count(loop); i++) {
    Wide step = step_of(loop, i);
    if (step == 0)
      continue;
    step = step < 0 ? -step : step;
    Interval counter = interval_at(ranges, counter_of(loop, i));
    Interval type = any_integer(bits_of(element_of(operand(loop, i))));
    Wide span = counter.high - counter.low;
    if (span + step <= type.high - type.low && span / step < turns.high)
      turns.high = span / step;
  }
  return as_count(turns);
}

Interval count_rounds(const Ranges *ranges, MlirOperation loop) {
  if (op_kind(loop) == OP_REPEAT)
    return ANY_COUNT;
  return op_kind(loop) == OP_FOR ? turns_of_for(ranges, loop) : turns_of_while(ranges, loop);
}

bool is_endless_loop(MlirOperation op) {
  return op_kind(op) == OP_REPEAT ||
         (op_kind(op) == OP_WHILE && is_integer_constant(yielded(body_of(op, 0), 0), 1));
}

static MlirValue limited(Builder *b, MlirValue value, Interval limits) {
  if (!is_array(value))
    return is_floating(element_of(value)) ? value : ir_limit(b, value, limits);
  if (op_kind(defining_op(value)) != OP_RECALL || length_of(value, 0) != DYNAMIC ||
      limits.high > MAX_USEFUL_COUNT)
    return value;
  Extents extents = extents_of(b, value);
  extents.lengths[0] = ir_limit(b, extents.lengths[0], limits);
  return ir_retype(b, dsp_reshape(b, value, &extents), type_of(value));
}

static void state_limit(const Ranges *ranges, MlirValue value) {
  Builder b = builder_before(mlirOperationGetNextInBlock(defining_op(value)));
  MlirOpOperand *uses = NULL;
  FOR_EACH_USE (use, value)
    arrput(uses, use);
  MlirValue bounded = limited(&b, value, interval_of(ranges, value));
  for (ptrdiff_t i = 0; i < arrlen(uses); i++)
    mlirOperationSetOperand(mlirOpOperandGetOwner(uses[i]), mlirOpOperandGetOperandNumber(uses[i]),
                            bounded);
  arrfree(uses);
}

void state_limits(MlirOperation function) {
  Question *lengths = NULL;
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (result_count(ops[i]) > 0 && is_array(result(ops[i], 0)))
      arrput(lengths, ((Question){mlirOperationGetNextInBlock(ops[i]), result(ops[i], 0)}));
  Ranges *ranges = ranges_create(function, lengths);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    bool ends_phase =
        op_kind(ops[i]) == OP_RECALL || (mlirOperationGetNumRegions(ops[i]) > 0 &&
                                         op_kind(ops[i]) != OP_IF && holds_stream_op(ops[i]));
    for (intptr_t k = 0; ends_phase && k < result_count(ops[i]); k++)
      state_limit(ranges, result(ops[i], k));
  }
  ranges_destroy(ranges);
  arrfree(lengths);
  arrfree(ops);
}
