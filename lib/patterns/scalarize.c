// The evaluator's tracing dissolves the arrays.
#include "lib/patterns/scalarize.h"

#include "dialect/dsp/patterns.h"
#include "dialect/support/integers.h"
#include "lib/eval/trace.h"
#include "lib/transform/expand.h"

enum { MAX_ELEMENTS = 9, MAX_STEPS = 2048 };

static bool any_within(MlirBlock block, bool (*test)(MlirOperation op)) {
  bool found = false;
  FOR_EACH_OP (outer, block) {
    MlirOperation *ops = ops_within(outer);
    for (ptrdiff_t i = 0; !found && i < arrlen(ops); i++)
      found = test(ops[i]);
    arrfree(ops);
  }
  return found;
}

static bool is_unplain(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (is_array(result(op, i)))
      return true;
  return result_count(op) == 0 ? op_kind(op) == OP_CHECK || is_observable(op) : !op_is_pure(op);
}

bool is_plain_arithmetic(MlirBlock block) {
  return !any_within(block, is_unplain);
}

static bool is_loop(MlirOperation op) {
  return op_kind(op) == OP_FOR || op_kind(op) == OP_WHILE || is_nest(op);
}

bool has_loop(MlirBlock block) {
  return any_within(block, is_loop);
}

static int64_t size_of(MlirValue value) {
  Shape shape = shape_of(value);
  return shape_size(&shape);
}

static bool is_small(MlirValue value) {
  return size_of(value) > 0 && size_of(value) <= MAX_ELEMENTS;
}

static bool is_large(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_small(result(op, i)) && op_kind(op) != OP_CONSTANT)
      return true;
  int64_t points = 1;
  for (int axis = 0; op_kind(op) == OP_REDUCE && axis < nest_rank(op); axis++) {
    int64_t length = MAX_STEPS;
    constant_integer(nest_extents(op).lengths[axis], &length);
    points = saturated_product(points, length);
  }
  return points > MAX_ELEMENTS || op_kind(op) == OP_WHILE;
}

static bool is_beyond_tracing(MlirOperation op) {
  return result_count(op) > 0 && !is_traceable(op);
}

Values flattened(Builder *b, Arena *arena, Values values) {
  MlirValue *elements = ARENA_NEW(arena, MlirValue, values.count * MAX_ELEMENTS);
  intptr_t count = 0;
  for (const MlirValue *value = values.at; value < values.at + values.count; value++) {
    Shape shape = shape_of(*value);
    for (int64_t n = 0; n < size_of(*value); n++) {
      int64_t place[DSP_MAX_RANK];
      MlirValue indices[DSP_MAX_RANK];
      unravel(&shape, n, place);
      for (int axis = 0; axis < shape.rank; axis++)
        indices[axis] = ir_index(b, place[axis]);
      elements[count++] = shape.rank ? ir_extract(b, *value, indices) : *value;
    }
  }
  return (Values){elements, count};
}

Values unflattened(Builder *b, Arena *arena, Values elements, Values models) {
  MlirValue *values = ARENA_NEW(arena, MlirValue, models.count);
  for (intptr_t i = 0; i < models.count; i++) {
    Shape shape = shape_of(models.at[i]);
    values[i] = shape.rank ? ir_from_elements(b, &shape, (Values){elements.at, shape_size(&shape)})
                           : *elements.at;
    elements = list_from(elements, shape_size(&shape));
  }
  return (Values){values, models.count};
}

static bool are_small(Values values) {
  for (intptr_t i = 0; i < values.count; i++)
    if (!is_small(values.at[i]))
      return false;
  return true;
}

// Makes the nests of `b` read by index, as tracing needs. Returns what then stands for `results`.
static Values expand_nests(Builder *b, Arena *arena, Values results) {
  MlirOperation *ops = ops_of(b->block);
  dsp_yield(b, results);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    expand_all(ops[i]);
  arrfree(ops);
  MlirOperation end = mlirBlockGetTerminator(b->block);
  results = operand_list(arena, end);
  mlirOperationDestroy(end);
  return results;
}

// Replaces what `b` has built by its trace. Returns what then stands for `results`; NULL on
// failure.
static const MlirValue *trace_in_place(Builder *b, Arena *arena, Values results) {
  results = expand_nests(b, arena, results);
  if (any_within(b->block, is_beyond_tracing))
    return NULL;
  MlirOperation *ops = ops_of(b->block);
  Trace traced = trace(ops, arrlen(ops), results, &(Budget){MAX_STEPS, MAX_FOLDED_ELEMENTS}, b);
  const MlirValue *scalars =
      traced.failure ? NULL : joined_lists(arena, values_of(traced.results), NO_VALUES).at;
  for (ptrdiff_t i = arrlen(ops) - 1; scalars && i >= 0; i--) {
    bool is_used = false;
    for (intptr_t k = 0; k < result_count(ops[i]); k++)
      is_used |= !is_unused(result(ops[i], k));
    if (!is_used)
      mlirOperationDestroy(ops[i]);
  }
  trace_free(&traced);
  arrfree(ops);
  return scalars;
}

MlirBlock scalarized(Arena *arena, MlirBlock block) {
  Values arguments = argument_list(arena, block);
  MlirOperation end = mlirBlockGetTerminator(block);
  bool is_plain = is_plain_arithmetic(block);
  if (!are_small(arguments) || !are_small(operand_list(arena, end)) ||
      (!is_plain && any_within(block, is_large)))
    return (MlirBlock){0};
  Builder b = builder_before(end);
  builder_enter(&b, block_like(&b, NO_VALUES));
  for (intptr_t i = 0; i < arguments.count; i++)
    for (int64_t n = 0; n < size_of(arguments.at[i]); n++)
      block_add(&b, b.block, scalar_type_of(type_of(arguments.at[i])));
  arguments = unflattened(&b, arena, argument_list(arena, b.block), arguments);
  Values results = flattened(&b, arena, copy_block(&b, arena, block, arguments));
  if (!is_plain_arithmetic(b.block))
    results.at = trace_in_place(&b, arena, results);
  if (results.at && is_plain_arithmetic(b.block)) {
    dsp_yield(&b, results);
    return b.block;
  }
  mlirBlockDestroy(b.block);
  return (MlirBlock){0};
}
