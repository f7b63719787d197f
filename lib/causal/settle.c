// Numbers such as minimum(256, len(x)), which differ from their limit only for short inputs.
#include "lib/causal/formulas.h"
#include "lib/causal/straighten.h"

// One more than the greatest length at which an integer differs from its limit while that is
// relevant, or `least` if that is more. NEVER if it has no limit.
static int64_t settled_from(Body *body, MlirValue integer, MlirValue relevance, int64_t least) {
  Trend trend = trend_of(body, integer);
  int64_t limit = 0;
  if (is_floating(element_of(integer)) || !trend_settles(trend, &limit) || trend.from > MAX_HELD)
    return NEVER;
  Formulas formulas = {0};
  intptr_t place = formulas_add(&formulas, body, integer);
  intptr_t matters = relevance.ptr ? formulas_add(&formulas, body, relevance) : ABSENT;
  int64_t from = trend.from;
  for (; place != ABSENT && from > least; from--) {
    formulas_run(&formulas, from - 1);
    if (formulas.values[place].integer != limit &&
        (matters == ABSENT || formulas.values[matters].integer > 0))
      break;
  }
  formulas_free(&formulas);
  return from > least ? from : least;
}

static MlirValue limit_of(Body *body, Builder *b, MlirValue integer) {
  int64_t limit = 0;
  trend_settles(trend_of(body, integer), &limit);
  return ir_integer(b, type_of(integer), limit);
}

// `copies` holds what has been settled so far. Null if the scalar goes on changing.
static MlirValue settle(Body *body, Builder *b, MlirValue scalar, MlirValue relevance,
                        ValueMap *copies) {
  MlirValue copy = value_map_get(copies, scalar);
  if (value_dependence(body, copy) == SET_UP)
    return copy;
  int64_t from = settled_from(body, scalar, relevance, body->shortest);
  if (from < NEVER) {
    body->shortest = from;
    return limit_of(body, b, scalar);
  }
  MlirOperation op = defining_op(scalar);
  if (!op.ptr)
    return NO_VALUE;
  MlirValue operands[MAX_SCALAR_OPERANDS];
  for (intptr_t i = 0; i < operand_count(op); i++) {
    operands[i] = settle(body, b, operand(op, i), relevance, copies);
    if (!operands[i].ptr)
      return NO_VALUE;
  }
  copy = ir_apply(b, scalar_op_of(op), type_of(scalar), (Values){operands, operand_count(op)});
  value_map_put(copies, scalar, copy);
  return copy;
}

MlirValue settled(Body *body, Builder *b, MlirValue scalar, MlirValue relevance) {
  Dependence dependence = value_dependence(body, scalar);
  bool is_count = !is_array(scalar) && mlirTypeIsAIndex(type_of(scalar));
  if (dependence == SET_UP && is_count && !defined_by(scalar, OP_CONSTANT).ptr &&
      trend_settles(trend_of(body, scalar), &(int64_t){0}))
    return limit_of(body, b, scalar);
  if (dependence != ON_LENGTH)
    return scalar;
  int64_t shortest = body->shortest;
  ValueMap copies = {0};
  MlirValue limit = settle(body, b, scalar, relevance, &copies);
  value_map_free(&copies);
  if (!limit.ptr)
    body->shortest = shortest;
  return limit.ptr ? limit : scalar;
}

void settle_the_rest(Body *body) {
  FOR_EACH_OP (op, body->block) {
    MlirValue value = result_count(op) == 1 ? result(op, 0) : NO_VALUE;
    if (!value.ptr || value_dependence(body, value) != ON_LENGTH ||
        settled_from(body, value, NO_VALUE, body->shortest) > body->shortest)
      continue;
    Builder b = builder_before(op);
    mlirValueReplaceAllUsesOfWith(value, limit_of(body, &b, value));
  }
}

// A use of arithmetic on the length, and its greatest value.
typedef struct {
  Use use;
  intptr_t formula;
  int64_t most;
} Ceiling;

static Ceiling *find_ceilings(Body *body, Formulas *formulas) {
  Ceiling *ceilings = NULL;
  FOR_EACH_OP (op, body->block) {
    for (intptr_t i = 0; result_count(op) > 0 && is_array(result(op, 0)) && i < operand_count(op);
         i++) {
      MlirValue value = operand(op, i);
      bool is_length =
          mlirTypeIsAIndex(type_of(value)) && value_dependence(body, value) == ON_LENGTH;
      intptr_t formula = is_length ? formulas_add(formulas, body, value) : ABSENT;
      if (formula != ABSENT)
        arrput(ceilings, ((Ceiling){{op, i}, formula, INT64_MIN}));
    }
  }
  return ceilings;
}

void bound_lengths(Body *body, int64_t limit) {
  Formulas formulas = {0};
  Ceiling *ceilings = find_ceilings(body, &formulas);
  for (int64_t length = 0; ceilings && length < limit; length++) {
    formulas_run(&formulas, length);
    for (ptrdiff_t i = 0; i < arrlen(ceilings); i++)
      if (formulas.values[ceilings[i].formula].integer > ceilings[i].most)
        ceilings[i].most = formulas.values[ceilings[i].formula].integer;
  }
  for (ptrdiff_t i = 0; i < arrlen(ceilings); i++) {
    Use use = ceilings[i].use;
    Builder b = builder_before(use.user);
    mlirOperationSetOperand(use.user, use.index,
                            ir_min(&b, used_value(use), ir_index(&b, ceilings[i].most)));
  }
  arrfree(ceilings);
  formulas_free(&formulas);
}
