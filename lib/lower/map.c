// Maps and scatters: loops that store.
#include "dialect/ir/liveness.h"
#include "lib/lower/plan.h"

static void store_point(Lowering *l, const NestPlan *plan, const Array *out, MlirValue *indices,
                        const Strip *strip) {
  Builder *b = &l->b;
  l->lanes = strip->lanes;
  MlirOperation yield = lower_point(l, plan, strip->loop.index, strip->lanes);
  indices[plan->extents.rank - 1] = strip->loop.index;
  if (op_kind(plan->op) == OP_MAP) {
    Lowered position = {.number.re = array_position(b, out, indices), .stride = ir_index(b, 1)};
    store_at(l, out, position, lowered_of(l, operand(yield, 0)));
  } else {
    for (intptr_t i = 0; i < operand_count(yield); i += 1 + out->extents.rank)
      store_at(l, out, lowered_position(l, out, yield, i + 1), lowered_of(l, operand(yield, i)));
  }
  l->lanes = 1;
}

static void store_all(Lowering *l, const NestPlan *plan, const Array *out) {
  Builder *b = &l->b;
  int last = plan->extents.rank - 1;
  Loop loops[DSP_MAX_RANK] = {0};
  MlirValue indices[DSP_MAX_RANK];
  for (int axis = 0; axis < last; axis++) {
    if (!is_integer_constant(plan->extents.lengths[axis], 1))
      loops[axis] = loop_over(b, plan->extents.lengths[axis]);
    indices[axis] = loops[axis].op.ptr ? loops[axis].index : ir_index(b, 0);
    bind_number(l, argument(body_of(plan->op, 0), axis), (Number){.re = indices[axis]});
  }
  Strip strip = {.from = ir_index(b, 0), .to = plan->extents.lengths[last], .width = plan->lanes};
  while (strip_next(b, &strip))
    store_point(l, plan, out, indices, &strip);
  for (int axis = last - 1; axis >= 0; axis--)
    if (loops[axis].op.ptr)
      loop_end(b, &loops[axis], NO_VALUES);
}

// Whether the map can overwrite `old`: it reads each element only to compute that same one.
static bool can_overwrite(Lowering *l, MlirOperation map, MlirValue old, const Extents *extents) {
  if (is_defined_inside(old, map))
    return false;
  const Array *array = array_of(l, old);
  if (!array->is_owned || array->element != element_of(result(map, 0)) ||
      !same_extents(&array->extents, extents))
    return false;
  FOR_EACH_USE (use, old) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (ancestor_in(body_of(map, 0), user).ptr && !reads_own_point(user, map))
      return false;
  }
  return is_dead_after(old, map);
}

static Array map_destination(Lowering *l, MlirOperation map) {
  Extents old = nest_extents(map);
  Extents extents = lowered_extents(l, &old);
  if (l->settings.level >= 2)
    FOR_EACH_OP (op, body_of(map, 0))
      if (op_kind(op) == OP_EXTRACT && can_overwrite(l, map, operand(op, 0), &extents))
        return *array_of(l, operand(op, 0));
  return array_alloc(&l->b, element_of(result(map, 0)), &extents);
}

void lower_map(Lowering *l, MlirOperation op) {
  Array out = map_destination(l, op);
  if (!defined_by(yielded(body_of(op, 0), 0), OP_POISON).ptr) {
    NestPlan plan = plan_nest(l, op);
    store_all(l, &plan, &out);
  }
  bind_array(l, result(op, 0), out);
}

void lower_scatter(Lowering *l, MlirOperation op) {
  Array out = take_array(l, op, 0);
  NestPlan plan = plan_nest(l, op);
  store_all(l, &plan, &out);
  bind_array(l, result(op, 0), out);
}
