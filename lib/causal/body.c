// Facts are worked out when they are first asked for, and then remembered.
#include "lib/causal/body.h"

#include "dialect/ir/control.h"
#include "lib/eval/evaluator.h"

Body body_open(MlirOperation causal) {
  Builder b = builder_before(causal);
  Body body = {.causal = causal, .block = body_of(causal, 0)};
  body.length = block_add(&b, body.block, mlirIndexTypeGet(b.context));
  return body;
}

void body_forget(Body *body) {
  index_map_free(&body->dependences);
  index_map_free(&body->trends);
}

void body_close(Body *body) {
  body_forget(body);
  index_map_free(&body->lanes);
  index_map_free(&body->shared);
  arena_free(&body->arena);
}

bool refuse_at(Body *body, MlirOperation op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *reason = arena_vformat(&body->arena, format, arguments);
  va_end(arguments);
  if (!body->is_refused) {
    body->refusal_location = mlirOperationGetLocation(op);
    body->refusal = reason;
  }
  body->is_refused = true;
  return false;
}

Dependence op_dependence(Body *body, MlirOperation op) {
  Dependence most = SET_UP;
  Use *uses = outer_uses(op);
  for (ptrdiff_t i = 0; most < ON_SIGNAL && i < arrlen(uses); i++) {
    Dependence own = value_dependence(body, used_value(uses[i]));
    most = own > most ? own : most;
  }
  arrfree(uses);
  bool is_scalar = op_kind_has(op_kind(op), TRAIT_SCALAR) && !is_array(result(op, 0));
  return most == ON_LENGTH && !is_scalar ? ON_SIGNAL : most;
}

Dependence value_dependence(Body *body, MlirValue value) {
  if (!mlirBlockEqual(defining_block(value), body->block))
    return SET_UP;
  MlirOperation op = defining_op(value);
  if (!op.ptr)
    return mlirValueEqual(value, body->length) ? ON_LENGTH : ON_SIGNAL;
  if (index_map_get(body->dependences, op.ptr) == ABSENT)
    index_map_put(&body->dependences, op.ptr, op_dependence(body, op));
  return (Dependence)index_map_get(body->dependences, op.ptr);
}

// A count may come out of a design, which only -O2 folds. Whether it streams must not depend on it.
static Trend evaluated_trend(MlirValue value) {
  MlirOperation op = defining_op(value);
  Builder b = builder_before(op);
  Budget budget = {MAX_STEPS_PER_OP, MAX_FOLDED_ELEMENTS};
  MlirValue *constants = NULL;
  Scalar known;
  bool is_known = evaluate_on_demand(op, &budget, &b, &constants) &&
                  constant_scalar(constants[mlirOpResultGetResultNumber(value)], &known);
  arrfree(constants);
  return is_known ? trend_of_constant(element_of(value), known) : ANY_TREND;
}

static Trend derive_trend(Body *body, MlirValue value) {
  Scalar constant;
  if (constant_scalar(value, &constant))
    return trend_of_constant(element_of(value), constant);
  if (mlirValueEqual(value, body->length))
    return LENGTH_TREND;
  if (index_map_get(body->lanes, value.ptr) != ABSENT)
    return trend_between(0, (double)index_map_get(body->lanes, value.ptr) - 1);
  MlirOperation op = defining_op(value);
  Trend trend = ANY_TREND;
  if (op_kind_has(op_kind(op), TRAIT_SCALAR)) {
    Trend operands[] = {trend_between(0, 0), trend_between(0, 0), trend_between(0, 0)};
    for (intptr_t i = 0; i < operand_count(op); i++)
      operands[i] = trend_of(body, operand(op, i));
    trend = trend_apply(scalar_op_of(op), operands);
  }
  bool is_count = op.ptr && element_of(value) == DSP_I64 && !is_bounded(trend) &&
                  value_dependence(body, value) == SET_UP && !holds_stream_op(op);
  Trend evaluated = is_count ? evaluated_trend(value) : ANY_TREND;
  return is_bounded(evaluated) ? evaluated : trend;
}

// Narrows the trend of `value` by a condition that is known to hold.
static void assume(Trend *trend, MlirValue value, MlirValue condition) {
  MlirOperation test = defining_op(condition);
  for (int side = 0; op_kind(test) == OP_ANDI && side < 2; side++)
    assume(trend, value, operand(test, side));
  if (op_kind(test) == OP_IF && result_count(test) == 1 &&
      is_integer_constant(yielded(body_of(test, 1), 0), 0)) { // the language's `and`
    assume(trend, value, operand(test, 0));
    assume(trend, value, yielded(body_of(test, 0), 0));
  }
  if (op_kind(test) != OP_CMPI && op_kind(test) != OP_CMPF)
    return;
  ScalarOp op = scalar_op_of(test);
  for (int side = 0; side < 2; side++) {
    Scalar x[2];
    if (!mlirValueEqual(operand(test, side), value) ||
        !constant_scalar(operand(test, !side), &x[!side]))
      continue;
    Trend bound = trend_of_constant(op.from, x[!side]);
    x[side] = is_floating(op.from) ? (Scalar){.re = -INFINITY} : (Scalar){.integer = INT64_MIN};
    bool allows_less = scalar_apply(op, x).integer;
    x[side] = is_floating(op.from) ? (Scalar){.re = INFINITY} : (Scalar){.integer = INT64_MAX};
    bool allows_more = scalar_apply(op, x).integer;
    if (op.kind == OP_CMPI && (op.from != DSP_I64 || op.predicate >= CMPI_ULT))
      return;
    trend->low = allows_less ? trend->low : fmax(trend->low, bound.low);
    trend->high = allows_more ? trend->high : fmin(trend->high, bound.high);
  }
}

// What is required of a parameter, before the body or in its set-up, bounds it.
static Trend required_trend(Body *body, MlirValue value, Trend trend) {
  if (is_bounded(trend) || value_dependence(body, value) != SET_UP)
    return trend;
  for (MlirOperation end = mlirBlockGetTerminator(body->block); op_kind(end) != OP_FUNC;
       end = mlirOperationGetParentOperation(end))
    FOR_EACH_OP (op, mlirOperationGetBlock(end))
      if (op_kind(op) == OP_CHECK && mlirOperationIsBeforeInBlock(op, end))
        assume(&trend, value, operand(op, 0));
  return trend;
}

Trend trend_of(Body *body, MlirValue scalar) {
  const Trend *known = pointer_map_get(body->trends, scalar.ptr);
  if (known)
    return *known;
  Trend trend =
      is_array(scalar) ? ANY_TREND : required_trend(body, scalar, derive_trend(body, scalar));
  pointer_map_put(&body->trends, scalar.ptr, arena_copy(&body->arena, &trend, sizeof trend));
  return trend;
}

bool grows(Body *body, MlirValue value) {
  return value_dependence(body, value) == ON_LENGTH && trend_of(body, value).growth > 0;
}
