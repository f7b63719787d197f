#include "lib/causal/formulas.h"

#include "lib/eval/evaluator.h"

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
