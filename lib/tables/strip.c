// for i in from..to  =>  for g in 0..groups { for j in 0..turns { i = from + g * turns + j } }
#include "lib/tables/strip.h"

#include "dialect/ir/lists.h"

static MlirValue first_of_group(Builder *b, MlirOperation loop, MlirValue group, int turns) {
  return ir_add(b, operand(loop, 0), ir_times(b, group, turns));
}

MlirOperation build_strip(MlirOperation loop, int turns, MlirOperation *group) {
  Arena arena = {0};
  Builder b = builder_before(loop);
  MlirValue zero = ir_index(&b, 0);
  MlirValue one = ir_index(&b, 1);
  MlirValue from = operand(loop, 0);
  MlirValue count = ir_over(&b, ir_sub(&b, ir_max(&b, operand(loop, 1), from), from), turns);
  Loop outer =
      loop_begin_stepping(&b, zero, count, one, list_from(operand_list(&arena, loop), FOR_BOUNDS));
  Values state = list_from(argument_list(&arena, body_of(outer.op, 0)), FOR_COUNTERS);
  for (intptr_t i = 0; i < state.count; i++)
    if (!is_array(state.at[i]))
      record_width(state.at[i], recorded_width(carried_at(loop, i).argument));
  MlirValue first = first_of_group(&b, loop, outer.index, turns);
  Loop inner = loop_begin_stepping(&b, zero, ir_index(&b, turns), one, state);
  state = list_from(argument_list(&arena, body_of(inner.op, 0)), FOR_COUNTERS);
  Values arguments = joined_lists(&arena, VALUES(ir_add(&b, first, inner.index)), state);
  *group = loop_end(&b, &inner, copy_block(&b, &arena, body_of(loop, 0), arguments));
  loop_end(&b, &outer, result_list(&arena, *group));
  arena_free(&arena);
  return outer.op;
}

void connect_strip(MlirOperation strip, MlirOperation loop, int turns) {
  Builder b = builder_before(loop);
  mlirOperationSetOperand(loop, 0, first_of_group(&b, loop, operand(strip, 1), turns));
  for (intptr_t i = 0; i < result_count(loop); i++)
    mlirOperationSetOperand(loop, FOR_BOUNDS + i, result(strip, i));
}
