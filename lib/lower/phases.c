// The analysis behind the theorem `oscillator`: forwards from the index to the phases, and from
// their sines to what becomes of them.
#include "lib/lower/phases.h"

// Expressions are graphs whose trees can be exponentially large.
enum { VISIT_BUDGET = 256 };

// Of the real part of a number, or with `part` 1 of the imaginary part.
static bool vanishes(MlirValue value, int part, int *budget) {
  Scalar constant;
  if (constant_scalar(value, &constant))
    return (part ? constant.im : constant.re) == 0;
  MlirOperation op = defining_op(value);
  if (!op.ptr || !op_kind_has(op_kind(op), TRAIT_SCALAR) || (*budget)-- <= 0)
    return false;
  MlirValue x = operand(op, 0);
  MlirValue y = operand(op, operand_count(op) - 1);
  switch (op_kind(op)) {
  case OP_COMPLEX_RE: return vanishes(x, 0, budget);
  case OP_COMPLEX_IM: return vanishes(x, 1, budget);
  case OP_COMPLEX_CREATE: return vanishes(part ? y : x, 0, budget);
  case OP_MULF: return vanishes(x, 0, budget) || vanishes(y, 0, budget);
  case OP_COMPLEX_MUL:
    return (vanishes(x, 0, budget) || vanishes(y, part, budget)) &&
           (vanishes(x, 1, budget) || vanishes(y, !part, budget));
  case OP_ADDF:
  case OP_SUBF:
  case OP_COMPLEX_ADD:
  case OP_COMPLEX_SUB: return vanishes(x, part, budget) && vanishes(y, part, budget);
  case OP_DIVF:
  case OP_NEGF:
  case OP_EXTF:
  case OP_TRUNCF:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_CONJ: return vanishes(x, part, budget);
  default: return false;
  }
}

bool is_zero_or_nan(MlirValue value) {
  return vanishes(value, 0, &(int){VISIT_BUDGET});
}

Dependence dependence_of(const Phases *found, MlirValue value) {
  intptr_t known = index_map_get(found->dependences, value.ptr);
  if (known != ABSENT)
    return (Dependence)known;
  return is_defined_inside(value, found->nest) ? IRREGULAR : INVARIANT;
}

// Whether it may be computed ahead of the body, which is only done if the body runs.
static bool can_run_early(MlirOperation op, MlirOperation nest) {
  OpKind kind = op_kind(op);
  if (kind == OP_CONSTANT || kind == OP_COMPLEX_CONSTANT)
    return !is_array(result(op, 0));
  if (kind == OP_EXTRACT || kind == OP_DIVSI || kind == OP_DIVUI || kind == OP_REMSI ||
      kind == OP_REMUI)
    return mlirOperationEqual(mlirOperationGetParentOperation(op), nest) && op_is_pure(nest);
  return op_kind_has(kind, TRAIT_SCALAR);
}

// where(i == k, c, linear) is linear but for one point, as `linspace` is.
static bool is_linear_but_once(const Phases *found, MlirOperation select) {
  MlirOperation test = defined_by(operand(select, 0), OP_CMPI);
  return test.ptr && scalar_op_of(test).predicate == CMPI_EQ &&
         is_floating(element_of(result(select, 0))) &&
         dependence_of(found, operand(test, 0)) == LINEAR &&
         dependence_of(found, operand(test, 1)) == INVARIANT &&
         dependence_of(found, operand(select, 1)) == INVARIANT &&
         dependence_of(found, operand(select, 2)) == LINEAR;
}

static Dependence derive_dependence(const Phases *found, MlirOperation op) {
  if (!can_run_early(op, found->nest))
    return IRREGULAR;
  int counts[IRREGULAR + 1] = {0};
  for (intptr_t i = 0; i < operand_count(op); i++)
    counts[dependence_of(found, operand(op, i))]++;
  if (counts[INVARIANT] == operand_count(op))
    return INVARIANT;
  DspElement part = component_of(element_of(result(op, 0)));
  if (part != DSP_I64 && part != DSP_F64)
    return IRREGULAR;
  if (op_kind(op) == OP_SELECT)
    return is_linear_but_once(found, op) ? LINEAR : IRREGULAR;
  if (counts[IRREGULAR])
    return IRREGULAR;
  switch (op_kind(op)) {
  case OP_MULI:
  case OP_MULF:
  case OP_COMPLEX_MUL: return counts[LINEAR] == 1 ? LINEAR : IRREGULAR;
  case OP_DIVF:
  case OP_COMPLEX_DIV: return dependence_of(found, operand(op, 1)) == LINEAR ? IRREGULAR : LINEAR;
  case OP_INDEX_CAST:
  case OP_SITOFP:
  case OP_ADDI:
  case OP_SUBI:
  case OP_ADDF:
  case OP_SUBF:
  case OP_NEGF:
  case OP_COMPLEX_CREATE:
  case OP_COMPLEX_RE:
  case OP_COMPLEX_IM:
  case OP_COMPLEX_ADD:
  case OP_COMPLEX_SUB:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_CONJ: return LINEAR;
  default: return IRREGULAR;
  }
}

// What `user` itself sees of its operand at `index`.
static Scrutiny scrutiny_by(const Phases *found, MlirOperation user, intptr_t index) {
  switch (op_kind(user)) {
  case OP_TRUNCF:
  case OP_SELECT:
  case OP_NEGF:
  case OP_COMPLEX_CREATE:
  case OP_COMPLEX_RE:
  case OP_COMPLEX_IM:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_CONJ: return SEEN_ROUNDED;
  case OP_MULF:
  case OP_COMPLEX_MUL: return SEEN_SCALED;
  case OP_DIVF:
  case OP_COMPLEX_DIV:
    if (index == 1)
      return SEEN_SHARPLY;
    return dependence_of(found, operand(user, 1)) == INVARIANT ? SEEN_SCALED : SEEN_WHOLE;
  case OP_SCF_YIELD:
    return op_kind(mlirOperationGetParentOperation(user)) == OP_IF ? SEEN_ROUNDED : SEEN_SHARPLY;
  case OP_YIELD:
  case OP_ADDF:
  case OP_SUBF:
  case OP_EXTF:
  case OP_ABSF:
  case OP_MINIMUMF:
  case OP_MAXIMUMF:
  case OP_SIN:
  case OP_COS:
  case OP_EXP:
  case OP_TANH:
  case OP_COMPLEX_ADD:
  case OP_COMPLEX_SUB:
  case OP_COMPLEX_ABS: return SEEN_WHOLE;
  default: return SEEN_SHARPLY;
  }
}

static Scrutiny follow_uses(const Phases *found, MlirValue value, int *budget) {
  Scrutiny most = SEEN_ROUNDED;
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    intptr_t index = mlirOpOperandGetOperandNumber(use);
    Scrutiny own = scrutiny_by(found, user, index);
    if (own == SEEN_SHARPLY || (*budget)-- <= 0)
      return SEEN_SHARPLY;
    Scrutiny later = SEEN_ROUNDED;
    if (op_kind(user) == OP_SCF_YIELD)
      later = follow_uses(found, result(mlirOperationGetParentOperation(user), index), budget);
    else if (op_kind(user) != OP_YIELD)
      later = follow_uses(found, result(user, 0), budget);
    if (later > own && (later == SEEN_SHARPLY || op_kind(user) != OP_TRUNCF))
      own = later;
    if (own > most)
      most = own;
  }
  return most;
}

Scrutiny scrutiny_of(const Phases *found, MlirValue value) {
  return follow_uses(found, value, &(int){VISIT_BUDGET});
}

// A reduction or a loop inside the body has an index of its own.
static bool runs_once_per_point(MlirOperation op, MlirOperation nest) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  return op_kind(parent) == OP_IF ? runs_once_per_point(parent, nest)
                                  : mlirOperationEqual(parent, nest);
}

static void add_phase(Phases *found, MlirOperation function, Phase phase) {
  ptrdiff_t i = 0;
  while (i < arrlen(found->phases) && (found->phases[i].is_idle != phase.is_idle ||
                                       !same_value(found->phases[i].value, phase.value)))
    i++;
  if (i == arrlen(found->phases))
    arrput(found->phases, phase);
  found->phases[i].is_narrow &= phase.is_narrow;
  index_map_put(&found->phase_of, result(function, 0).ptr, i);
}

static void consider_sine(Phases *found, MlirOperation op) {
  MlirValue phase = operand(op, 0);
  MlirOperation rounding = defined_by(phase, OP_TRUNCF);
  if (rounding.ptr && dependence_of(found, operand(rounding, 0)) == LINEAR)
    remark_missed(op, OSCILLATOR, "the phase is rounded to f32, so it is not linear");
  if (dependence_of(found, phase) != LINEAR)
    return;
  Scrutiny scrutiny = scrutiny_of(found, result(op, 0));
  if (scrutiny == SEEN_SHARPLY)
    remark_missed(op, OSCILLATOR, "what is done with the result could magnify its rounding");
  else
    add_phase(found, op, (Phase){.value = phase, .is_narrow = scrutiny <= SEEN_SCALED});
}

static void mark_sources(const Phases *found, MlirValue value, IndexMap **marked) {
  MlirOperation op = defining_op(value);
  if (!op.ptr || !is_defined_inside(value, found->nest) || index_map_get(*marked, op.ptr) != ABSENT)
    return;
  index_map_put(marked, op.ptr, 0);
  for (intptr_t i = 0; i < operand_count(op); i++)
    mark_sources(found, operand(op, i), marked);
}

static void take_slice(Phases *found, const MlirOperation *ops) {
  IndexMap *marked = NULL;
  for (ptrdiff_t i = 0; i < arrlen(found->phases); i++)
    mark_sources(found, found->phases[i].value, &marked);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (index_map_get(marked, ops[i].ptr) != ABSENT)
      arrput(found->slice, ops[i]);
  index_map_free(&marked);
}

Phases find_phases(MlirOperation nest) {
  Phases found = {.nest = nest};
  for (int axis = 0; axis < nest_rank(nest); axis++)
    index_map_put(&found.dependences, argument(body_of(nest, 0), axis).ptr,
                  axis == nest_rank(nest) - 1 ? LINEAR : INVARIANT);
  MlirOperation *ops = ops_within(nest);
  ptrdiff_t count = arrlen(ops) - 1;
  for (ptrdiff_t i = 0; i < count; i++)
    if (result_count(ops[i]) == 1)
      index_map_put(&found.dependences, result(ops[i], 0).ptr, derive_dependence(&found, ops[i]));
  for (ptrdiff_t i = 0; i < count; i++)
    if ((op_kind(ops[i]) == OP_SIN || op_kind(ops[i]) == OP_COS) &&
        runs_once_per_point(ops[i], nest))
      consider_sine(&found, ops[i]);
  for (ptrdiff_t i = 0; found.phases && i < count; i++)
    if (op_kind(ops[i]) == OP_EXP && dependence_of(&found, operand(ops[i], 0)) == LINEAR &&
        is_zero_or_nan(operand(ops[i], 0)))
      add_phase(&found, ops[i], (Phase){operand(ops[i], 0), .is_idle = true, .is_narrow = true});
  take_slice(&found, ops);
  arrfree(ops);
  return found;
}

void phases_free(Phases *found) {
  index_map_free(&found->dependences);
  index_map_free(&found->phase_of);
  arrfree(found->phases);
  arrfree(found->slice);
}
