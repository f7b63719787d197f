// Loops. An array that a loop carries with fixed lengths lives in one buffer from before the loop,
// and is copied back into it only if the body did not update it in place. One whose lengths change
// is carried as a buffer and those lengths.
#include "lib/lower/lower.h"

#include "dialect/dsp/lengths.h"
#include "lib/lower/independence.h"

typedef struct {
  MlirOperation op;
  intptr_t count;
  Array *homes;      // by carried value: for a fixed array, its one buffer
  Array *current;    // by carried value: an array as the body received it
  MlirValue *values; // stb_ds array: what is carried now
} LoopLowering;

static LoopLowering begin_carrying(Lowering *l, MlirOperation op) {
  intptr_t first = op_kind(op) == OP_FOR ? FOR_BOUNDS : 0;
  LoopLowering loop = {.op = op, .count = operand_count(op) - first};
  loop.homes = ARENA_NEW(&l->arena, Array, loop.count);
  loop.current = ARENA_NEW(&l->arena, Array, loop.count);
  for (intptr_t i = 0; i < loop.count; i++) {
    Carried carried = carried_at(op, i);
    if (!is_array(carried.initial)) {
      Number number = lowered_of(l, carried.initial).number;
      append_values(&loop.values, number_parts(&number));
      continue;
    }
    Array array = take_array(l, op, first + i);
    if (has_fixed_lengths(&l->fixed_loop, carried))
      loop.homes[i] = array;
    else
      append_array(&l->b, &loop.values, &array);
  }
  return loop;
}

// Binds `old` to its home if it has one, and otherwise to the next of the carried values.
static void bind_carried(Lowering *l, MlirValue old, const Array *home, const MlirValue **next) {
  if (!is_array(old))
    bind_number(l, old, number_from(old, next));
  else
    bind_array(l, old, home->buffer.ptr ? *home : array_from(old, next));
}

static void bind_arguments(Lowering *l, LoopLowering *loop, MlirBlock block, intptr_t first) {
  MlirValue *arguments = arguments_of(block);
  const MlirValue *next = arguments + first;
  for (intptr_t i = 0; i < loop->count; i++) {
    MlirValue old = carried_at(loop->op, i).argument;
    bind_carried(l, old, &loop->homes[i], &next);
    if (is_array(old))
      loop->current[i] = *array_of(l, old);
  }
  arrfree(arguments);
}

// Whether writing the loop's own buffers could change `array`.
static bool may_be_carried(const LoopLowering *loop, const Array *array) {
  for (intptr_t i = 0; i < loop->count; i++)
    if (mlirValueEqual(array->buffer, loop->current[i].buffer))
      return true;
  return array->is_owned && !defined_by(array->buffer, OP_ALLOC).ptr;
}

// Sets `values` for the next turn. All arrays are read before any is written, so swaps work.
static void carry_on(Lowering *l, LoopLowering *loop) {
  Builder *b = &l->b;
  Array *next = ARENA_NEW(&l->arena, Array, loop->count);
  for (intptr_t i = 0; i < loop->count; i++) {
    MlirValue old = carried_at(loop->op, i).next;
    if (!is_array(old))
      continue;
    next[i] = *array_of(l, old);
    if (!mlirValueEqual(next[i].buffer, loop->current[i].buffer) && may_be_carried(loop, &next[i]))
      next[i] = copy_of(l, &next[i]);
  }

  arrfree(loop->values);
  for (intptr_t i = 0; i < loop->count; i++) {
    MlirValue old = carried_at(loop->op, i).next;
    bool is_in_place = mlirValueEqual(next[i].buffer, loop->current[i].buffer);
    const Array *home = &loop->homes[i];
    if (!is_array(old)) {
      Number number = lowered_of(l, old).number;
      append_values(&loop->values, number_parts(&number));
    } else if (!home->buffer.ptr) {
      // An allocation of its own, since the body's are used again on the next turn.
      next[i] = is_in_place ? next[i] : copy_of(l, &next[i]);
      append_array(b, &loop->values, &next[i]);
    } else if (!is_in_place) {
      MlirValue zero = ir_index(b, 0);
      array_copy(b, home, zero, &next[i], zero, extents_product(b, &home->extents),
                 vector_bytes(l));
    }
  }
}

static void bind_loop_results(Lowering *l, MlirOperation op, MlirOperation lowered,
                              const Array *homes) {
  MlirValue *results = results_of(lowered);
  const MlirValue *next = results;
  for (intptr_t i = 0; i < result_count(op); i++)
    bind_carried(l, result(op, i), &homes[i], &next);
  arrfree(results);
}

// A loop on single numbers is left whole, for LLVM to vectorise.
static bool has_inner_loop(MlirOperation loop) {
  MlirOperation *ops = ops_within(loop);
  bool found = false;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    OpKind kind = op_kind(ops[i]);
    found |= kind == OP_FOR || kind == OP_AFFINE_FOR || kind == OP_WHILE;
  }
  arrfree(ops);
  return found;
}

static void offer_to_threads(Lowering *l, MlirOperation old, const Loop *loop) {
  if (l->settings.threads > 0 && result_count(loop->op) == 0 && has_independent_turns(old) &&
      has_inner_loop(loop->op))
    loop_mark_parallel(loop, integer_or(parallel_mark(old), ESTIMATED_CYCLES));
}

void lower_for(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  LoopLowering carrying = begin_carrying(l, op);
  MlirValue from = scalar_of(l, operand(op, 0));
  MlirValue to = scalar_of(l, operand(op, 1));
  MlirValue step = scalar_of(l, operand(op, 2));
  Loop loop = is_integer_constant(step, 1) && mlirTypeIsAIndex(type_of(step))
                  ? loop_begin(b, from, to, 1, values_of(carrying.values))
                  : loop_begin_stepping(b, from, to, step, values_of(carrying.values));
  bind_number(l, argument(body_of(op, 0), 0), (Number){.re = loop.index});
  bind_arguments(l, &carrying, body_of(loop.op, 0), FOR_COUNTERS);
  lower_block(l, body_of(op, 0));
  carry_on(l, &carrying);
  bind_loop_results(l, op, loop_end(b, &loop, values_of(carrying.values)), carrying.homes);
  offer_to_threads(l, op, &loop);
  arrfree(carrying.values);
}

// Lowers the test of a `while`. An array that it passes on in a home of the loop needs no value.
static Array *lower_test(Lowering *l, const LoopLowering *loop, MlirValue **passed) {
  MlirBlock test = body_of(loop->op, 0);
  MlirOperation condition = mlirBlockGetTerminator(test);
  lower_block(l, test);
  Array *homes = ARENA_NEW(&l->arena, Array, operand_count(condition));
  for (intptr_t i = 1; i < operand_count(condition); i++) {
    if (!is_array(operand(condition, i))) {
      Number number = lowered_of(l, operand(condition, i)).number;
      append_values(passed, number_parts(&number));
      continue;
    }
    Array array = take_array(l, condition, i);
    for (intptr_t k = 0; k < loop->count; k++)
      if (mlirValueEqual(array.buffer, loop->homes[k].buffer))
        homes[i - 1] = loop->homes[k];
    if (!homes[i - 1].buffer.ptr)
      append_array(&l->b, passed, &array);
  }
  ir_condition(&l->b, scalar_of(l, operand(condition, 0)), values_of(*passed));
  return homes;
}

void lower_while(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  LoopLowering loop = begin_carrying(l, op);
  MlirValue *initial = loop.values;
  loop.values = NULL;
  MlirBlock test = block_like(b, values_of(initial));
  Builder outside = builder_enter(b, test);
  bind_arguments(l, &loop, test, 0);
  MlirValue *passed = NULL;
  const Array *homes = lower_test(l, &loop, &passed);

  MlirBlock body = block_like(b, values_of(passed));
  builder_enter(b, body);
  MlirValue *arguments = arguments_of(body);
  const MlirValue *next = arguments;
  for (intptr_t i = 0; i < result_count(op); i++)
    bind_carried(l, argument(body_of(op, 1), i), &homes[i], &next);
  lower_block(l, body_of(op, 1));
  carry_on(l, &loop);
  ir_yield(b, values_of(loop.values));
  *b = outside;
  bind_loop_results(l, op, ir_while(b, values_of(initial), test, body), homes);
  arrfree(initial);
  arrfree(passed);
  arrfree(arguments);
  arrfree(loop.values);
}
