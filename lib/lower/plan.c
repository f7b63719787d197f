// Which loops of a nest merge, and how wide its vectors are.
#include "lib/lower/plan.h"

#include "lib/kernels/vector_math.h"
#include "lib/lower/mixed_lanes.h"
#include "lib/lower/unrolling.h"

enum { MAX_LIGHT_OPS = 12, MIN_LANES = 2, MIN_PACKED = 8 };

// A reduction down columns takes this many vectors of each row: whole cache lines, and enough sums
// to hide the latency of an addition.
enum { VECTORS_PER_ROW = 4 };

bool reads_own_point(MlirOperation read, MlirOperation nest) {
  if (op_kind(read) != OP_EXTRACT || operand_count(read) != 1 + nest_rank(nest))
    return false;
  for (intptr_t axis = 0; axis + 1 < operand_count(read); axis++)
    if (!mlirValueEqual(operand(read, 1 + axis), argument(body_of(nest, 0), axis)))
      return false;
  return true;
}

bool same_extents(const Extents *a, const Extents *b) {
  bool same = a->rank == b->rank;
  for (int axis = 0; same && axis < a->rank; axis++)
    same = linear_equal(linear_of(a->lengths[axis]), linear_of(b->lengths[axis]));
  return same;
}

// If the indices serve only to read arrays of the nest's own shape, one flat loop will do.
static bool is_flat(Lowering *l, const NestPlan *plan) {
  for (int axis = 0; axis < plan->extents.rank; axis++) {
    FOR_EACH_USE (use, argument(body_of(plan->op, 0), axis)) {
      MlirOperation user = mlirOpOperandGetOwner(use);
      if (!reads_own_point(user, plan->op) || is_defined_inside(operand(user, 0), plan->op) ||
          !same_extents(&array_of(l, operand(user, 0))->extents, &plan->extents))
        return false;
    }
  }
  return true;
}

// With a reduction inside, only one of the two can take the lanes: this nest, unless the reduction
// is long and nothing in it walks along this nest's last axis.
static bool leaves_lanes_to(MlirOperation reduce, MlirOperation nest, int lanes) {
  Extents extents = nest_extents(reduce);
  Shape shape = shape_from(&extents);
  for (int axis = 0; axis < extents.rank; axis++)
    if (shape.lengths[axis] == DYNAMIC && is_defined_inside(extents.lengths[axis], nest))
      return true;
  int64_t length = shape.lengths[shape.rank - 1];
  if (length >= MIN_PACKED && flag_shift(reduce).ptr)
    return true;
  if (length != DYNAMIC && length < lanes)
    return false;

  MlirValue own = argument(body_of(nest, 0), nest_rank(nest) - 1);
  MlirOperation *ops = ops_within(reduce);
  bool reads = false;
  bool walks = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_EXTRACT)
      continue;
    reads = true;
    Linear index = linear_of(operand(ops[i], operand_count(ops[i]) - 1));
    for (int term = 0; term < index.count; term++)
      walks |= mlirValueEqual(index.terms[term].value, own);
  }
  arrfree(ops);
  return reads && !walks;
}

// A vector holds as many lanes as fit of the widest number in the body, indices aside.
static void choose_lanes(Lowering *l, NestPlan *plan) {
  MlirOperation *ops = ops_within(plan->op);
  size_t widest = dsp_element_size(component_of(element_of(result(plan->op, 0))));
  plan->is_light = arrlen(ops) <= MAX_LIGHT_OPS;
  bool has_series = false;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    has_series |= has_vector_form(op_kind(ops[i]));
    plan->is_light &=
        !op_kind_has(op_kind(ops[i]), TRAIT_COSTLY) && !mlirOperationGetNumRegions(ops[i]);
    DspElement element =
        result_count(ops[i]) ? component_of(element_of(result(ops[i], 0))) : DSP_BOOL;
    if ((element != DSP_I64 || op_kind(ops[i]) == OP_EXTRACT) && dsp_element_size(element) > widest)
      widest = dsp_element_size(element);
  }
  // A series is one long chain of dependent steps, so two vectors go through it side by side.
  plan->lanes = vector_bytes(l) / (int)widest * (has_series ? 2 : 1);
  int64_t length = shape_from(&plan->extents).lengths[plan->extents.rank - 1];
  while (length != DYNAMIC && plan->lanes > length)
    plan->lanes /= 2;
  for (ptrdiff_t i = 0; plan->lanes > 1 && i < arrlen(ops) - 1; i++) {
    OpKind kind = op_kind(ops[i]);
    if (kind == OP_FOR || kind == OP_WHILE || kind == OP_PACK || kind == OP_UNPACK ||
        (kind == OP_REDUCE && leaves_lanes_to(ops[i], plan->op, plan->lanes)))
      plan->lanes = 1;
  }
  arrfree(ops);
}

// Whether the body has a reduction that reads rows of a matrix along this nest's last axis.
static bool reduces_columns(MlirOperation nest) {
  MlirValue own = argument(body_of(nest, 0), nest_rank(nest) - 1);
  bool walks = false;
  FOR_EACH_USE (use, own) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (op_kind(user) != OP_EXTRACT ||
        mlirOpOperandGetOperandNumber(use) != operand_count(user) - 1)
      return false;
    walks |= operand_count(user) > 2 && op_kind(mlirOperationGetParentOperation(user)) == OP_REDUCE;
  }
  return walks;
}

static void weigh_body(NestPlan *plan) {
  MlirOperation *ops = ops_within(plan->op);
  bool has_function = false;
  bool has_loop = false;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    OpKind kind = op_kind(ops[i]);
    has_function |= has_vector_form(kind) || op_kind_has(kind, TRAIT_LIBM);
    has_loop |= kind == OP_REDUCE || kind == OP_FOR || kind == OP_WHILE;
  }
  arrfree(ops);
  plan->is_costly = has_function || has_loop;
  if (plan->lanes > 1 && !has_function && reduces_columns(plan->op))
    plan->wide_lanes =
        plan->lanes * VECTORS_PER_ROW < MAX_LANES ? plan->lanes * VECTORS_PER_ROW : MAX_LANES;
}

NestPlan plan_nest(Lowering *l, MlirOperation op) {
  Extents old = nest_extents(op);
  NestPlan plan = {.op = op, .extents = lowered_extents(l, &old)};
  if (old.rank > 1 && op_kind(op) != OP_SCATTER && is_flat(l, &plan)) {
    plan.extents.lengths[old.rank - 1] = extents_product(&l->b, &plan.extents);
    for (int axis = 0; axis < old.rank - 1; axis++)
      plan.extents.lengths[axis] = ir_index(&l->b, 1);
  }
  choose_lanes(l, &plan);
  bool keeps_order =
      l->settings.strict_fp && op_kind(op) == OP_REDUCE && is_floating(element_of(result(op, 0)));
  if (plan.lanes < MIN_LANES || l->lanes > 1 || l->lane.ptr || keeps_order)
    plan.lanes = 1;
  weigh_body(&plan);
  if (l->lanes == 1 && !l->lane.ptr && !keeps_order && is_enabled(&l->settings, SMALL_ARRAYS))
    plan_unrolling(l, &plan);
  plan.mixes_lanes = plan.lanes > 1 && can_mix_lanes(op);
  if (plan.lanes > 1)
    remark(op, VECTORIZE, "this loop computes %d elements at a time", plan.lanes);
  if (plan.lanes > 1 && plan.piece_count > 0)
    remark(op, SMALL_ARRAYS, "this loop is written out as %d vector%s", plan.piece_count,
           plan.piece_count == 1 ? "" : "s");
  return plan;
}

MlirOperation lower_point(Lowering *l, const NestPlan *plan, MlirValue index, int lanes) {
  MlirBlock body = body_of(plan->op, 0);
  bind(l, argument(body, plan->extents.rank - 1),
       (Lowered){.number.re = index, .stride = lanes > 1 ? ir_index(&l->b, 1) : NO_VALUE});
  l->mixes_lanes = plan->mixes_lanes;
  lower_block(l, body);
  l->mixes_lanes = false;
  return mlirBlockGetTerminator(body);
}
