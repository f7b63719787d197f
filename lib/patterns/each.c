// A dsp.each becomes nests where its body is arithmetic on scalars, and otherwise a loop over rows.
#include "lib/patterns/expansion.h"

#include <string.h>

enum { BLOCK_VECTORS = 2 };

static Extents result_extents(const Expansion *e, intptr_t index) {
  Extents extents = {.rank = rank_of(result(e->op, index))};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = each_length(result(e->op, index), axis);
  return extents;
}

// An undecided length starts as 0.
static MlirValue blank_result(const Expansion *e, intptr_t index, Extents extents) {
  MlirType type = type_of(result(e->op, index));
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = extents.lengths[axis].ptr ? extents.lengths[axis] : ir_index(e->b, 0);
  return ir_retype(e->b, dsp_blank(e->b, &extents, scalar_type_of(type)), type);
}

static Values blank_results(const Expansion *e) {
  MlirValue *blanks = ARENA_NEW(e->arena, MlirValue, result_count(e->op));
  for (intptr_t i = 0; i < result_count(e->op); i++)
    blanks[i] = blank_result(e, i, result_extents(e, i));
  return (Values){blanks, result_count(e->op)};
}

// The first row gives the lengths that were undecided, and the others must have them.
static MlirValue decide_lengths(const Expansion *e, intptr_t index, MlirValue rows, MlirValue turn,
                                MlirValue row) {
  Builder *b = e->b;
  Extents declared = result_extents(e, index);
  Extents extents = declared;
  bool is_decided = true;
  for (int axis = 1; axis < extents.rank; axis++) {
    is_decided &= declared.lengths[axis].ptr != NULL;
    extents.lengths[axis] = extent_of(b, row, axis - 1);
  }
  if (is_decided)
    return rows;
  Branch first = branch_begin(b, ir_compare(b, EQUAL, turn, ir_index(b, 0)));
  branch_else(b, &first, VALUES(blank_result(e, index, extents)));
  rows = result(branch_end(b, &first, VALUES(rows)), 0);
  for (int axis = 1; axis < extents.rank; axis++) {
    MlirValue length = extent_of(b, rows, axis);
    dsp_check(b, ir_compare(b, EQUAL, length, extents.lengths[axis]),
              "map: the function gives arrays of different lengths: {} and {}",
              VALUES(length, extents.lengths[axis]));
  }
  return rows;
}

static MlirValue with_row(Builder *b, MlirValue rows, MlirValue turn, MlirValue row) {
  if (!is_array(row))
    return ir_insert(b, row, rows, &turn);
  Extents extents = extents_of(b, row);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue position[DSP_MAX_RANK] = {turn};
  memcpy(position + 1, nest.indices, (size_t)extents.rank * sizeof *position);
  return scatter_end(b, &nest, rows, ir_extract(b, row, nest.indices), position);
}

static Values row_by_row(const Expansion *e) {
  Builder *b = e->b;
  Loop loop =
      loop_begin_stepping(b, ir_index(b, 0), operand(e->op, 0), ir_index(b, 1), blank_results(e));
  Values rows = copy_block(b, e->arena, body_of(e->op, 0), VALUES(loop.index));
  MlirValue *next = ARENA_NEW(e->arena, MlirValue, rows.count);
  for (intptr_t i = 0; i < rows.count; i++)
    next[i] = with_row(b, decide_lengths(e, i, loop_carried(&loop, i), loop.index, rows.at[i]),
                       loop.index, rows.at[i]);
  return result_list(e->arena, loop_end(b, &loop, (Values){next, rows.count}));
}

// Where the elements of some rows come from: a plain body, or else arrays in which they wait.
typedef struct {
  MlirBlock plain;
  MlirValue first, count;
  const MlirValue *staged; // for each element of a row: an array that has it at that place
} Rows;

static Values elements_at(const Expansion *e, const Rows *rows, MlirValue offset) {
  if (!rows->staged)
    return copy_block(e->b, e->arena, rows->plain, VALUES(ir_add(e->b, rows->first, offset)));
  intptr_t count = operand_count(mlirBlockGetTerminator(rows->plain));
  MlirValue *elements = ARENA_NEW(e->arena, MlirValue, count);
  for (intptr_t i = 0; i < count; i++)
    elements[i] = ir_extract(e->b, rows->staged[i], (MlirValue[]){ir_index(e->b, i), offset});
  return (Values){elements, count};
}

static Values scatter_rows(const Expansion *e, const Rows *rows, Values targets) {
  Builder *b = e->b;
  MlirValue *results = ARENA_NEW(e->arena, MlirValue, targets.count);
  intptr_t skipped = 0;
  for (intptr_t i = 0; i < targets.count; i++) {
    Extents extents = one_axis(rows->count);
    Nest nest = nest_begin(b, &extents, NO_VALUES);
    MlirValue turn = ir_add(b, rows->first, nest.indices[0]);
    Values elements = elements_at(e, rows, nest.indices[0]);
    Shape row = shape_of(yielded(body_of(e->op, 0), i));
    MlirValue *stores = NULL;
    for (int64_t n = 0; n < shape_size(&row); n++) {
      int64_t place[DSP_MAX_RANK];
      unravel(&row, n, place);
      arrput(stores, elements.at[skipped + n]);
      arrput(stores, turn);
      for (int axis = 0; axis < row.rank; axis++)
        arrput(stores, ir_index(b, place[axis]));
    }
    skipped += shape_size(&row);
    results[i] = scatter_end_many(b, &nest, targets.at[i], values_of(stores));
    arrfree(stores);
  }
  return (Values){results, targets.count};
}

// A nest has one result, so the elements of each type are computed together into one small array.
static const MlirValue *stage_rows(const Expansion *e, const Rows *rows) {
  Builder *b = e->b;
  intptr_t count = operand_count(mlirBlockGetTerminator(rows->plain));
  MlirValue *staged = ARENA_NEW(e->arena, MlirValue, count);
  for (intptr_t i = 0; i < count; i++) {
    if (staged[i].ptr)
      continue;
    MlirType type = type_of(yielded(rows->plain, i));
    MlirValue blank = dsp_blank(b, &(Extents){2, {ir_index(b, count), rows->count}}, type);
    Extents extents = one_axis(rows->count);
    Nest nest = nest_begin(b, &extents, NO_VALUES);
    Values elements = elements_at(e, rows, nest.indices[0]);
    MlirValue *stores = NULL;
    for (intptr_t k = i; k < count; k++)
      if (mlirTypeEqual(type_of(elements.at[k]), type))
        append_values(&stores, VALUES(elements.at[k], ir_index(b, k), nest.indices[0]));
    MlirValue array = scatter_end_many(b, &nest, blank, values_of(stores));
    arrfree(stores);
    for (intptr_t k = i; k < count; k++)
      staged[k] = mlirTypeEqual(type_of(yielded(rows->plain, k)), type) ? array : staged[k];
  }
  return staged;
}

static Values block_by_block(const Expansion *e, MlirBlock plain) {
  Builder *b = e->b;
  int64_t size = BLOCK_VECTORS * lanes_of_body(e, plain);
  MlirValue count = operand(e->op, 0);
  MlirValue blocks = ir_over(b, count, size);
  Loop loop = loop_begin_stepping(b, ir_index(b, 0), blocks, ir_index(b, 1), blank_results(e));
  Values targets = list_from(argument_list(e->arena, b->block), FOR_COUNTERS);
  Rows rows = {plain, ir_times(b, loop.index, size), ir_index(b, size), NULL};
  rows.staged = stage_rows(e, &rows);
  targets = result_list(e->arena, loop_end(b, &loop, scatter_rows(e, &rows, targets)));
  MlirValue done = ir_times(b, blocks, size);
  Rows left = {plain, done, ir_sub(b, count, done), NULL};
  return is_integer_constant(left.count, 0) ? targets : scatter_rows(e, &left, targets);
}

static Values as_map(const Expansion *e, MlirBlock plain) {
  Extents extents = one_axis(operand(e->op, 0));
  Nest nest = nest_begin(e->b, &extents, NO_VALUES);
  MlirValue element = copy_block(e->b, e->arena, plain, VALUES(nest.indices[0])).at[0];
  return joined_lists(e->arena, VALUES(map_end(e->b, &nest, element)), NO_VALUES);
}

Values expand_each(const Expansion *e) {
  MlirBlock body = body_of(e->op, 0);
  bool is_one = result_count(e->op) == 1;
  bool is_map = is_one && !is_array(yielded(body, 0));
  if (is_map && is_plain_arithmetic(body))
    return as_map(e, body);
  MlirBlock plain = e->vector_bytes ? scalarized(e->arena, body) : (MlirBlock){0};
  if (!plain.ptr)
    return row_by_row(e);
  Rows all = {plain, ir_index(e->b, 0), operand(e->op, 0), NULL};
  Values results = is_map            ? as_map(e, plain)
                   : has_loop(plain) ? row_by_row(e)
                   : is_one          ? scatter_rows(e, &all, blank_results(e))
                                     : block_by_block(e, plain);
  mlirBlockDestroy(plain);
  return results;
}
