// Branches. In a vector loop, one whose condition differs between lanes is nearly always taken the
// same way by all of them, as at the edge of a delay; only where it is not do they go one by one.
#include "lib/lower/lower.h"

void append_array(Builder *b, MlirValue **values, const Array *array) {
  MlirValue buffer = ir_forget_length(b, array->buffer);
  arrput(*values, buffer);
  append_values(values, (Values){array->extents.lengths, array->extents.rank});
}

Array array_from(MlirValue old, const MlirValue **next) {
  Array array = {*(*next)++, element_of(old), {.rank = rank_of(old)}, true};
  for (int axis = 0; axis < array.extents.rank; axis++)
    array.extents.lengths[axis] = *(*next)++;
  return array;
}

Number number_from(MlirValue old, const MlirValue **next) {
  Number number = {.re = *(*next)++};
  if (part_count(element_of(old)) == 2)
    number.im = *(*next)++;
  return number;
}

// Takes `count` operands of `from`, starting at `first`, as the arm's results.
static void gather_results(Lowering *l, Arm *arm, MlirOperation from, intptr_t first,
                           intptr_t count) {
  for (intptr_t i = 0; i < count; i++) {
    MlirValue old = operand(from, first + i);
    if (is_array(old)) {
      arm->arrays[i] = take_array(l, from, first + i);
      append_array(&l->b, &arm->values, &arm->arrays[i]);
    } else {
      Number number = in_all_lanes(l, lowered_of(l, old));
      append_values(&arm->values, number_parts(&number));
    }
  }
}

static void lower_arm_here(Lowering *l, Arm *arm, MlirOperation op, int side) {
  if (op_kind(op) == OP_SELECT) {
    gather_results(l, arm, op, 1 + side, 1);
  } else if (body_of(op, side).ptr) {
    lower_block(l, body_of(op, side));
    gather_results(l, arm, mlirBlockGetTerminator(body_of(op, side)), 0, result_count(op));
  }
}

Arm lower_arm(Lowering *l, MlirOperation op, int side) {
  Arm arm = {.block = block_like(&l->b, NO_VALUES),
             .arrays = ARENA_NEW(&l->arena, Array, result_count(op))};
  Builder outside = builder_enter(&l->b, arm.block);
  lower_arm_here(l, &arm, op, side);
  ir_yield(&l->b, values_of(arm.values));
  l->b = outside;
  return arm;
}

// What both arms leave alone stays known: a buffer that is updated in place, and its lengths.
static Array join_arrays(Array joined, const Array *a, const Array *b) {
  if (mlirValueEqual(a->buffer, b->buffer))
    joined.buffer = a->buffer;
  for (int axis = 0; axis < joined.extents.rank; axis++)
    if (mlirValueEqual(a->extents.lengths[axis], b->extents.lengths[axis]))
      joined.extents.lengths[axis] = a->extents.lengths[axis];
  return joined;
}

static void bind_results(Lowering *l, MlirOperation op, MlirOperation lowered, const Arm *arms) {
  MlirValue *results = results_of(lowered);
  const MlirValue *next = results;
  for (intptr_t i = 0; i < result_count(op); i++) {
    MlirValue old = result(op, i);
    if (!is_array(old)) {
      bind_number(l, old, number_from(old, &next));
      continue;
    }
    bind_array(l, old, join_arrays(array_from(old, &next), &arms[0].arrays[i], &arms[1].arrays[i]));
  }
  arrfree(results);
}

// The results of the branch, computed a lane at a time. `like` are vectors of their types.
static MlirOperation lower_by_lane(Lowering *l, MlirOperation op, Values like) {
  Builder *b = &l->b;
  int lanes = l->lanes;
  MlirValue *vectors = NULL;
  for (intptr_t i = 0; i < like.count; i++)
    arrput(vectors, ir_like(b, like.at[i], 0));
  Loop loop = loop_begin(b, ir_index(b, 0), ir_index(b, lanes), 1, values_of(vectors));
  loop_keep_rolled(&loop);
  l->lanes = 1;
  l->lane = loop.index;
  lower_if(l, op);
  arrfree(vectors);
  for (intptr_t i = 0; i < result_count(op); i++) {
    Number x = lowered_of(l, result(op, i)).number;
    Number vector =
        number_from_arguments(body_of(loop.op, 0), 1 + arrlen(vectors), x.im.ptr ? 2 : 1);
    vector = number_set_lane(b, vector, loop.index, x);
    append_values(&vectors, number_parts(&vector));
  }
  l->lanes = lanes;
  l->lane = NO_VALUE;
  loop_end(b, &loop, values_of(vectors));
  arrfree(vectors);
  return loop.op;
}

static void yield_results(Builder *b, MlirOperation op) {
  MlirValue *results = results_of(op);
  ir_yield(b, values_of(results));
  arrfree(results);
}

static MlirOperation lower_divergent(Lowering *l, MlirOperation op, Lowered condition,
                                     const Arm *arms) {
  Builder *b = &l->b;
  const MlirValue *ends = condition.ends;
  MlirValue all = ends[0].ptr ? ir_and(b, ends[0], ends[1]) : ir_all_lanes(b, condition.number.re);
  Builder outside = builder_enter(b, block_like(b, NO_VALUES));
  MlirValue none = ends[0].ptr ? ir_not(b, ir_or(b, ends[0], ends[1]))
                               : ir_all_lanes(b, ir_not(b, condition.number.re));
  Builder not_all = builder_enter(b, block_like(b, NO_VALUES));
  yield_results(b, lower_by_lane(l, op, values_of(arms[0].values)));
  yield_results(&not_all, ir_if(&not_all, none, arms[1].block, b->block));
  *b = outside;
  return ir_if(b, all, arms[0].block, not_all.block);
}

static void finish_branch(Lowering *l, MlirOperation op, MlirOperation lowered, Arm *arms) {
  bind_results(l, op, lowered, arms);
  arrfree(arms[0].values);
  arrfree(arms[1].values);
}

void join_arms(Lowering *l, MlirOperation op, MlirValue condition, Arm *arms) {
  finish_branch(l, op, ir_if(&l->b, condition, arms[0].block, arms[1].block), arms);
}

// In a piece of an unrolled nest, the way that a branch goes may be known.
static void lower_taken_arm(Lowering *l, MlirOperation op, MlirBlock arm) {
  lower_block(l, arm);
  for (intptr_t i = 0; i < result_count(op); i++)
    bind(l, result(op, i), lowered_of(l, yielded(arm, i)));
}

void lower_if(Lowering *l, MlirOperation op) {
  Lowered condition = lowered_of(l, operand(op, 0));
  int64_t holds = 0;
  if (l->copies > 1 && result_count(op) > 0 && constant_integer(condition.number.re, &holds)) {
    lower_taken_arm(l, op, body_of(op, !holds));
    return;
  }
  Arm arms[] = {lower_arm(l, op, 0), {0}};
  arms[1] = lower_arm(l, op, 1);
  if (is_uniform_value(condition))
    join_arms(l, op, condition.number.re, arms);
  else
    finish_branch(l, op, lower_divergent(l, op, condition, arms), arms);
}
