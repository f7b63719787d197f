// A value of a loop's body is static if it follows from constants, the counter, and carried values
// that are static themselves. The static operations make a loop of their own, which the evaluator
// can run whatever the others depend on.
#include "lib/transform/specialize.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"

#include <string.h>

enum { MAX_UNROLLED_TURNS = 16, MAX_UNROLLED_OPS = 1000 };

// Each includes the one before it.
typedef enum { DYNAMIC_VALUE = ABSENT, INVARIANT, VARYING, COSTLY } Binding;

typedef struct {
  MlirOperation op;
  MlirBlock body;
  int64_t from, turns;
  IndexMap *bindings; // of the body's values and of its operations
} Analysis;

static Binding binding_of(const Analysis *loop, MlirValue value) {
  if (constant_scalar(value, &(Scalar){0}) || constant_array(value).ptr)
    return INVARIANT;
  return (Binding)index_map_get(loop->bindings, value.ptr);
}

static bool is_static(const Analysis *loop, MlirOperation op) {
  return index_map_get(loop->bindings, op.ptr) != DYNAMIC_VALUE;
}

static bool is_costly(MlirOperation op) {
  OpKind kind = op_kind(op);
  return kind == OP_FOR || kind == OP_WHILE || kind == OP_REDUCE || kind == OP_DFT ||
         (op_kind_has(kind, TRAIT_COSTLY) && is_floating(element_of(result(op, 0))));
}

static Binding bind_operation(const Analysis *loop, MlirOperation op) {
  MlirOperation *ops = ops_within(op);
  Binding binding = INVARIANT;
  bool costs = false;
  for (ptrdiff_t i = 0; binding != DYNAMIC_VALUE && i < arrlen(ops); i++) {
    costs |= is_costly(ops[i]);
    binding = is_observable(ops[i]) ? DYNAMIC_VALUE : binding;
    for (intptr_t k = 0; binding != DYNAMIC_VALUE && k < operand_count(ops[i]); k++) {
      MlirValue value = operand(ops[i], k);
      Binding own = is_defined_inside(value, op) ? INVARIANT : binding_of(loop, value);
      binding = own == DYNAMIC_VALUE || own > binding ? own : binding;
    }
  }
  arrfree(ops);
  return binding == VARYING && costs ? COSTLY : binding;
}

// Carried values are taken to be static until a turn shows otherwise.
static void bind_values(Analysis *loop) {
  index_map_put(&loop->bindings, argument(loop->body, 0).ptr, VARYING);
  for (intptr_t i = 0; i < result_count(loop->op); i++) {
    Carried carried = carried_at(loop->op, i);
    if (binding_of(loop, carried.initial) == INVARIANT)
      index_map_put(&loop->bindings, carried.argument.ptr, VARYING);
  }
  for (bool changed = true; changed;) {
    FOR_EACH_OP (op, loop->body) {
      Binding binding = op_kind(op) == OP_SCF_YIELD ? DYNAMIC_VALUE : bind_operation(loop, op);
      index_map_put(&loop->bindings, op.ptr, binding);
      for (intptr_t i = 0; i < result_count(op); i++)
        index_map_put(&loop->bindings, result(op, i).ptr, binding);
    }
    changed = false;
    for (intptr_t i = 0; i < result_count(loop->op); i++) {
      Carried carried = carried_at(loop->op, i);
      Binding old = binding_of(loop, carried.argument);
      Binding next = binding_of(loop, carried.next);
      if (old != DYNAMIC_VALUE && (next == DYNAMIC_VALUE || next > old)) {
        index_map_put(&loop->bindings, carried.argument.ptr, next);
        changed = true;
      }
    }
  }
}

static bool analyse(Analysis *loop, MlirOperation op) {
  *loop = (Analysis){.op = op, .body = body_of(op, 0)};
  int64_t to = 0;
  if (!constant_integer(operand(op, 0), &loop->from) || !constant_integer(operand(op, 1), &to) ||
      !is_integer_constant(operand(op, 2), 1) || !mlirTypeIsAIndex(type_of(operand(op, 0))) ||
      __builtin_sub_overflow(to, loop->from, &loop->turns) || loop->turns <= 0)
    return false;
  bind_values(loop);
  return true;
}

// Whether a use is part of the work that stays.
static bool is_dynamic_use(const Analysis *loop, MlirOpOperand use) {
  MlirOperation user = ancestor_in(loop->body, mlirOpOperandGetOwner(use));
  if (op_kind(user) != OP_SCF_YIELD)
    return !is_static(loop, user);
  Carried carried = carried_at(loop->op, mlirOpOperandGetOperandNumber(use));
  return binding_of(loop, carried.argument) == DYNAMIC_VALUE;
}

// The values that are bound as `least` or more, and that the dynamic part reads. An stb_ds array.
static MlirValue *frontier(const Analysis *loop, Binding least) {
  MlirValue *values = arguments_of(loop->body);
  FOR_EACH_OP (op, loop->body)
    for (intptr_t i = 0; i < result_count(op); i++)
      arrput(values, result(op, i));
  for (ptrdiff_t i = arrlen(values) - 1; i >= 0; i--) {
    bool is_read = false;
    FOR_EACH_USE (use, values[i])
      is_read |= is_dynamic_use(loop, use);
    if (!is_read || binding_of(loop, values[i]) < least)
      arrdel(values, i);
  }
  return values;
}

static bool is_worth_unrolling(const Analysis *loop) {
  MlirValue *read = frontier(loop, VARYING);
  bool reads_array = false;
  for (ptrdiff_t i = 0; i < arrlen(read); i++)
    reads_array |= is_array(read[i]);
  arrfree(read);
  int64_t staying = 0;
  FOR_EACH_OP (op, loop->body) {
    MlirOperation *ops = is_static(loop, op) ? NULL : ops_within(op);
    staying += arrlen(ops);
    arrfree(ops);
  }
  return reads_array && loop->turns <= MAX_UNROLLED_TURNS &&
         loop->turns * staying <= MAX_UNROLLED_OPS;
}

static void unroll(const Analysis *loop) {
  Builder b = builder_before(loop->op);
  MlirValue *carried = operands_of(loop->op);
  arrdeln(carried, 0, FOR_BOUNDS);
  for (int64_t turn = 0; turn < loop->turns; turn++) {
    ValueMap map = {0};
    value_map_put(&map, argument(loop->body, 0), ir_index(&b, loop->from + turn));
    for (ptrdiff_t i = 0; i < arrlen(carried); i++)
      value_map_put(&map, carried_at(loop->op, i).argument, carried[i]);
    FOR_EACH_OP (op, loop->body)
      if (op_kind(op) != OP_SCF_YIELD)
        build_clone(&b, op, &map);
    for (ptrdiff_t i = 0; i < arrlen(carried); i++)
      carried[i] = value_map_get(&map, carried_at(loop->op, i).next);
    value_map_free(&map);
  }
  remark(loop->op, PARTIAL_EVAL, "specialised each of this loop's %lld turns to its constants",
         (long long)loop->turns);
  replace_op(loop->op, values_of(carried));
  arrfree(carried);
}

bool unroll_for_constants(MlirOperation op) {
  Analysis loop;
  bool unrolls = analyse(&loop, op) && is_worth_unrolling(&loop);
  if (unrolls)
    unroll(&loop);
  index_map_free(&loop.bindings);
  return unrolls;
}

// A table has a row for each turn, and a row has the shape of the value.
static MlirValue empty_table(Builder *b, MlirValue value, int64_t turns) {
  Extents extents = {1 + rank_of(value), {ir_index(b, turns)}};
  for (int axis = 1; axis < extents.rank; axis++)
    extents.lengths[axis] = ir_index(b, known_extent(value, axis - 1));
  return dsp_fill(b, &extents, ir_number(b, scalar_type_of(type_of(value)), 0));
}

// Writes `row` as row `turn` of the table; without a row, reads that one.
static MlirValue access_row(Builder *b, MlirValue table, MlirValue turn, MlirValue row) {
  if (rank_of(table) == 1)
    return row.ptr ? ir_insert(b, row, table, &turn) : ir_extract(b, table, &turn);
  Extents extents = {.rank = rank_of(table) - 1};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = extent_of(b, table, axis + 1);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue position[DSP_MAX_RANK] = {turn};
  memcpy(position + 1, nest.indices, (size_t)extents.rank * sizeof(MlirValue));
  return row.ptr ? scatter_end(b, &nest, table, ir_extract(b, row, nest.indices), position)
                 : map_end(b, &nest, ir_extract(b, table, position));
}

static bool fits_a_table(MlirValue value, int64_t turns, const Budget *budget) {
  Shape shape = {1 + rank_of(value), {turns}};
  for (int axis = 1; axis < shape.rank && axis < DSP_MAX_RANK; axis++)
    shape.lengths[axis] = known_extent(value, axis - 1);
  return shape.rank <= DSP_MAX_RANK && !mlirTypeIsAIndex(type_of(value)) &&
         shape_size(&shape) != DYNAMIC && shape_size(&shape) <= budget->elements;
}

// The loop of the static operations. It carries the static values in `kept`, and then the tables.
static MlirOperation static_loop(Builder *b, const Analysis *loop, const intptr_t *kept,
                                 Values tabulated) {
  MlirValue *values = NULL;
  for (ptrdiff_t i = 0; i < arrlen(kept); i++)
    arrput(values, carried_at(loop->op, kept[i]).initial);
  for (intptr_t i = 0; i < tabulated.count; i++)
    arrput(values, empty_table(b, tabulated.at[i], loop->turns));
  Loop copy = loop_begin_stepping(b, operand(loop->op, 0), operand(loop->op, 1),
                                  operand(loop->op, 2), values_of(values));
  ValueMap map = {0};
  value_map_put(&map, argument(loop->body, 0), copy.index);
  for (ptrdiff_t i = 0; i < arrlen(kept); i++)
    value_map_put(&map, carried_at(loop->op, kept[i]).argument, loop_carried(&copy, i));
  FOR_EACH_OP (op, loop->body)
    if (is_static(loop, op))
      build_clone(b, op, &map);
  for (ptrdiff_t i = 0; i < arrlen(values); i++)
    values[i] = i < arrlen(kept)
                    ? value_map_get(&map, carried_at(loop->op, kept[i]).next)
                    : access_row(b, loop_carried(&copy, i), ir_plus(b, copy.index, -loop->from),
                                 value_map_get(&map, tabulated.at[i - arrlen(kept)]));
  loop_end(b, &copy, values_of(values));
  value_map_free(&map);
  arrfree(values);
  return copy.op;
}

static void read_from_table(const Analysis *loop, MlirValue value, MlirValue table) {
  Builder b = builder_before(mlirBlockGetFirstOperation(loop->body));
  MlirValue row =
      access_row(&b, table, ir_plus(&b, argument(loop->body, 0), -loop->from), NO_VALUE);
  mlirValueReplaceAllUsesOfWith(value, ir_retype(&b, row, type_of(value)));
}

// The evaluator has seen them all hold.
static void drop_static_checks(const Analysis *loop) {
  MlirOperation *outer = ops_of(loop->body);
  for (ptrdiff_t i = 0; i < arrlen(outer); i++) {
    MlirOperation *ops = is_static(loop, outer[i]) ? ops_within(outer[i]) : NULL;
    for (ptrdiff_t k = 0; k < arrlen(ops); k++)
      if (op_kind(ops[k]) == OP_CHECK)
        mlirOperationDestroy(ops[k]);
    arrfree(ops);
  }
  arrfree(outer);
}

// Adds to an stb_ds array what a static value is computed from.
static void append_sources(const Analysis *loop, MlirValue value, MlirValue **sources) {
  MlirOperation *ops = defining_op(value).ptr ? ops_within(defining_op(value)) : NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (binding_of(loop, operand(ops[i], k)) >= VARYING)
        arrput(*sources, operand(ops[i], k));
  arrfree(ops);
  intptr_t place = defining_op(value).ptr ? 0 : mlirBlockArgumentGetArgNumber(value);
  if (place >= FOR_COUNTERS)
    arrput(*sources, carried_at(loop->op, place - FOR_COUNTERS).next);
}

// A static value that the dynamic part does not need is passed on unchanged, so that its updates
// die and canonicalization takes it out of the loop.
static void stop_carrying(const Analysis *loop, const intptr_t *kept) {
  IndexMap *needed = NULL;
  MlirValue *pending = frontier(loop, VARYING);
  while (arrlen(pending) > 0) {
    MlirValue value = arrpop(pending);
    if (index_map_get(needed, value.ptr) == ABSENT && binding_of(loop, value) >= VARYING)
      append_sources(loop, value, &pending);
    index_map_put(&needed, value.ptr, 0);
  }
  for (ptrdiff_t i = 0; i < arrlen(kept); i++) {
    MlirValue own = carried_at(loop->op, kept[i]).argument;
    if (index_map_get(needed, own.ptr) == ABSENT)
      mlirOperationSetOperand(mlirBlockGetTerminator(loop->body), kept[i], own);
  }
  arrfree(pending);
  index_map_free(&needed);
}

static void tabulate(const Analysis *loop, const intptr_t *kept, Values tabulated, Budget *budget) {
  Builder scratch = builder_before(loop->op);
  builder_enter(&scratch, block_like(&scratch, NO_VALUES));
  Builder b = builder_before(loop->op);
  MlirValue *constants = NULL;
  if (evaluate_on_demand(static_loop(&scratch, loop, kept, tabulated), budget, &b, &constants)) {
    for (ptrdiff_t i = 0; i < arrlen(constants); i++) {
      if (i < arrlen(kept))
        mlirValueReplaceAllUsesOfWith(result(loop->op, kept[i]), constants[i]);
      else
        read_from_table(loop, tabulated.at[i - arrlen(kept)], constants[i]);
    }
    stop_carrying(loop, kept);
    drop_static_checks(loop);
    remark(loop->op, PARTIAL_EVAL, "ran the part of this loop that depends only on constants now");
  }
  mlirBlockDestroy(scratch.block);
  arrfree(constants);
}

void tabulate_constants(MlirOperation op, Budget *budget) {
  Analysis loop;
  if (!analyse(&loop, op))
    return;
  intptr_t *kept = NULL;
  bool leaves_constants = false;
  for (intptr_t i = 0; i < result_count(op); i++) {
    if (binding_of(&loop, carried_at(op, i).argument) != DYNAMIC_VALUE) {
      arrput(kept, i);
      leaves_constants |= !is_unused(result(op, i));
    }
  }
  MlirValue *tabulated = frontier(&loop, COSTLY);
  for (ptrdiff_t i = arrlen(tabulated) - 1; i >= 0; i--)
    if (!fits_a_table(tabulated[i], loop.turns, budget))
      arrdel(tabulated, i);
  if (leaves_constants || arrlen(tabulated) > 0)
    tabulate(&loop, kept, values_of(tabulated), budget);
  arrfree(kept);
  arrfree(tabulated);
  index_map_free(&loop.bindings);
}
