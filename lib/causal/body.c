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

//===----------------------------------------------------------------------===//
// Dependences and trends
//===----------------------------------------------------------------------===//

Use *outer_uses(MlirOperation op) {
  Use *uses = NULL;
  MlirOperation *ops = ops_within(op);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (!is_defined_inside(operand(ops[i], k), op))
        arrput(uses, ((Use){ops[i], k}));
  arrfree(ops);
  return uses;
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

//===----------------------------------------------------------------------===//
// Lengths of arrays
//===----------------------------------------------------------------------===//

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
  MlirOperation op =
      is_result ? defining_op(array) : mlirBlockGetParentOperation(defining_block(array));
  intptr_t index = is_result ? mlirOpResultGetResultNumber(array)
                             : mlirBlockArgumentGetArgNumber(array) - FOR_COUNTERS;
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

//===----------------------------------------------------------------------===//
// Formulas
//===----------------------------------------------------------------------===//

// The first step is the length. A constant is a step of the kind OP_CONSTANT, as that one is.
typedef struct FormulaStep {
  ScalarOp op;
  intptr_t operands[MAX_SCALAR_OPERANDS];
} FormulaStep;

static intptr_t add_step(Formulas *formulas, MlirValue value, FormulaStep step, Scalar initial) {
  index_map_put(&formulas->places, value.ptr, arrlen(formulas->steps));
  arrput(formulas->steps, step);
  arrput(formulas->values, initial);
  return arrlen(formulas->steps) - 1;
}

intptr_t formulas_add(Formulas *formulas, Body *body, MlirValue value) {
  FormulaStep step = {.op.kind = OP_CONSTANT};
  Scalar known = {0};
  if (!formulas->steps)
    add_step(formulas, body->length, step, known);
  if (index_map_get(formulas->places, value.ptr) != ABSENT)
    return index_map_get(formulas->places, value.ptr);
  if (constant_scalar(value, &known) ||
      (value_dependence(body, value) == SET_UP && !is_floating(element_of(value)) &&
       trend_settles(trend_of(body, value), &known.integer)))
    return add_step(formulas, value, step, known);
  MlirOperation op = defining_op(value);
  if (!op_kind_has(op_kind(op), TRAIT_SCALAR))
    return ABSENT;
  step.op = scalar_op_of(op);
  for (intptr_t i = 0; i < operand_count(op); i++) {
    step.operands[i] = formulas_add(formulas, body, operand(op, i));
    if (step.operands[i] == ABSENT)
      return ABSENT;
  }
  return add_step(formulas, value, step, known);
}

void formulas_run(Formulas *formulas, int64_t length) {
  Scalar *values = formulas->values;
  values[0].integer = length;
  for (ptrdiff_t i = 1; i < arrlen(values); i++) {
    const FormulaStep *step = &formulas->steps[i];
    const intptr_t *at = step->operands;
    if (step->op.kind != OP_CONSTANT)
      values[i] = scalar_apply(step->op, (Scalar[]){values[at[0]], values[at[1]], values[at[2]]});
  }
}

void formulas_free(Formulas *formulas) {
  arrfree(formulas->steps);
  arrfree(formulas->values);
  index_map_free(&formulas->places);
}
