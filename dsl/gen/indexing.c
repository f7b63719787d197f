// Indices and slices, for reading and for assignment.
#include "dsl/gen/gen.h"

// What is selected along one axis of the array: start, start + step, ..., `count` times.
typedef struct {
  MlirValue start;
  MlirValue step; // null for a single index
  MlirValue count;
  MlirValue span; // with a positive step, the length of the stretch that it walks
  bool is_whole;  // both bounds were left out
  MlirValue list; // an array of indices, which then stands for all of the above
  int list_axis;  // the axis of the part at which the axes of the lists begin
} Pick;

typedef struct {
  Pick picks[DSP_MAX_RANK];
  int pick_count;
  int sources[3 * DSP_MAX_RANK]; // for each axis of the part, its pick; NO_AXIS for a new one
  int rank;
  const Pick *first_list;
} Selection;

static bool counts_from_end(Value index) {
  int64_t constant = 0;
  return !index.is_varying && constant_integer(index.ir, &constant) && constant < 0;
}

static bool pick_index(Gen *gen, Selection *selection, Value written, MlirValue length) {
  Builder *b = &gen->b;
  written = to_integer(gen, written, "an index");
  if (is_error(written))
    return false;
  MlirValue index = ir_to_index(b, written.ir);
  MlirValue from_start = counts_from_end(written) ? ir_add(b, length, index) : index;
  selection->picks[selection->pick_count++] = (Pick){.start = from_start};
  return gen->in_element ||
         gen_check(gen, ir_compare_unsigned(b, LESS, from_start, length),
                   "index {} is out of range for length {}", VALUES(index, length));
}

// Several lists are read side by side, as in numpy, and so share the axes of the first.
static bool pick_list(Gen *gen, Selection *selection, Value written, MlirValue length) {
  Builder *b = &gen->b;
  bool is_constant = constant_array(written.ir).ptr && !written.is_varying;
  Value arguments[] = {written, length_value(gen, length),
                       weak_scalar(gen, DSP_BOOL, (Scalar){.integer = is_constant})};
  Value list = call_library(gen, "_index_list", arguments, COUNT_OF(arguments));
  if (is_error(list))
    return false;
  const Pick *first = selection->first_list;
  Pick *pick = &selection->picks[selection->pick_count++];
  *pick = (Pick){.list = list.ir, .list_axis = first ? first->list_axis : selection->rank};
  if (!first) {
    selection->first_list = pick;
    for (int axis = 0; axis < rank_of(list.ir); axis++)
      selection->sources[selection->rank++] = selection->pick_count - 1;
    return true;
  }
  if (!pick[-1].list.ptr || rank_of(list.ir) > rank_of(first->list))
    return !is_error(fail(gen, "arrays of indices must stand side by side, and have one shape"));
  Extents extents = extents_of(b, first->list);
  return check_broadcast(gen, list.ir, &extents,
                         "the arrays of indices differ in length: {} and {}");
}

// A bound counts from the end if it is a negative constant, or is written with a minus sign.
static MlirValue slice_bound(Gen *gen, const Expr *expr, MlirValue length, MlirValue omitted,
                             int64_t shift) {
  Builder *b = &gen->b;
  Value written = expr ? gen_expr(gen, expr) : (Value){.kind = VALUE_NONE};
  if (written.kind == VALUE_NONE)
    return omitted;
  written = to_integer(gen, written, "the bound of a slice");
  if (is_error(written))
    return NO_VALUE;
  MlirValue bound = ir_to_index(b, written.ir);
  if (counts_from_end(written) || (expr->kind == EXPR_UNARY && expr->token.kind == TOKEN_MINUS))
    bound =
        ir_select(b, ir_compare(b, LESS, bound, ir_index(b, 0)), ir_add(b, length, bound), bound);
  if (is_integer_constant(bound, 0) && shift == 0)
    return bound;
  return ir_clamp(b, bound, ir_index(b, shift), ir_plus(b, length, shift));
}

static MlirValue slice_step(Gen *gen, const Expr *expr, bool *is_backward) {
  Builder *b = &gen->b;
  Value written = expr ? gen_expr(gen, expr) : (Value){.kind = VALUE_NONE};
  if (written.kind == VALUE_NONE)
    return ir_index(b, 1);
  written = to_integer(gen, written, "the step of a slice");
  if (is_error(written))
    return NO_VALUE;
  MlirValue step = ir_to_index(b, written.ir);
  int64_t constant = 0;
  *is_backward = constant_integer(step, &constant) && constant < 0;
  bool valid = *is_backward ||
               gen_check(gen, ir_compare(b, GREATER, step, ir_index(b, 0)),
                         "the step of a slice must be positive or a negative constant, not {}",
                         VALUES(step));
  return valid ? step : NO_VALUE;
}

static bool pick_slice(Gen *gen, Selection *selection, const Expr *slice, MlirValue length) {
  Builder *b = &gen->b;
  Expr *const *parts = slice ? slice->items : (Expr *[3]){0};
  bool is_backward = false;
  MlirValue step = slice_step(gen, parts[2], &is_backward);
  int64_t shift = is_backward ? -1 : 0;
  MlirValue low = ir_index(b, shift);
  MlirValue high = ir_plus(b, length, shift);
  MlirValue start = slice_bound(gen, parts[0], length, is_backward ? high : low, shift);
  MlirValue stop = slice_bound(gen, parts[1], length, is_backward ? low : high, shift);
  if (!step.ptr || !start.ptr || !stop.ptr)
    return false;

  Pick pick = {.start = start, .step = step, .span = length, .is_whole = !parts[0] && !parts[1]};
  if (!pick.is_whole)
    pick.span = is_backward ? ir_sub(b, start, stop) : ir_sub(b, stop, start);
  if (parts[0] && parts[1])
    pick.span = ir_max(b, pick.span, ir_index(b, 0));
  MlirValue stride = ir_max(b, is_backward ? ir_neg(b, step) : step, ir_index(b, 1));
  pick.count = is_integer_constant(stride, 1)
                   ? pick.span
                   : ir_binary(b, OP_DIVUI, ir_add(b, pick.span, ir_plus(b, stride, -1)), stride);
  selection->sources[selection->rank++] = selection->pick_count;
  selection->picks[selection->pick_count++] = pick;
  return true;
}

static bool is_mask(Value value) {
  return is_number(value) && is_array(value.ir) && value.element == DSP_BOOL;
}

// A subscript is a slice, `none` for a new axis, an index, an array of them, a mask, or a tuple of
// the last three.
static bool pick_subscript(Gen *gen, Selection *selection, Value array, const Expr *subscript) {
  Value written = subscript->kind == EXPR_SLICE ? VOID_VALUE : gen_expr(gen, subscript);
  gen_at(gen, subscript->token.position);
  if (written.kind == VALUE_NONE && selection->rank < DSP_MAX_RANK) {
    selection->sources[selection->rank++] = NO_AXIS;
    return true;
  }
  if (is_mask(written) && rank_of(written.ir) > 1) {
    Value axis = weak_scalar(gen, DSP_I64, (Scalar){.integer = selection->pick_count});
    written = call_library(gen, "_mask_lists", (Value[]){written, array, axis}, 3);
  }
  bool is_tuple = written.kind == VALUE_TUPLE;
  for (int i = 0; i < (is_tuple ? written.count : 1); i++) {
    if (selection->pick_count == rank_of(array.ir))
      return !is_error(fail(gen, "too many indices for %s", describe(gen->arena, array)));
    MlirValue length = extent_of(&gen->b, array.ir, selection->pick_count);
    if (subscript->kind == EXPR_SLICE)
      return pick_slice(gen, selection, subscript, length);
    Value item = is_tuple ? written.items[i] : written;
    Shape shape = is_number(item) ? shape_of(item.ir) : (Shape){0};
    bool is_list = is_mask(item) || shape_size(&shape) != 1; // one element serves as a scalar
    if (!(is_list ? pick_list : pick_index)(gen, selection, item, length))
      return false;
  }
  return true;
}

static bool select_part(Gen *gen, Selection *selection, Value array, const Expr *index) {
  gen_at(gen, index->token.position);
  if (!is_number(array) || !is_array(array.ir))
    return !is_error(fail_expected(gen, "an array to index", array));
  for (int i = 1; i < index->count; i++)
    if (!pick_subscript(gen, selection, array, index->items[i]))
      return false;
  gen_at(gen, index->token.position);
  while (selection->pick_count < rank_of(array.ir))
    pick_slice(gen, selection, NULL, extent_of(&gen->b, array.ir, selection->pick_count));
  return selection->rank <= DSP_MAX_RANK ||
         !is_error(fail(gen, "an array has at most %d axes", DSP_MAX_RANK));
}

static Extents part_extents(Builder *b, const Selection *selection) {
  Extents extents = {.rank = selection->rank};
  for (int axis = 0; axis < extents.rank; axis++) {
    int source = selection->sources[axis];
    const Pick *pick = source == NO_AXIS ? NULL : &selection->picks[source];
    if (pick && pick->list.ptr)
      extents.lengths[axis] = extent_of(b, pick->list, axis - pick->list_axis);
    else
      extents.lengths[axis] = pick ? pick->count : ir_index(b, 1);
  }
  return extents;
}

// Where the part's element at `indices` lies in the array.
static void locate(Builder *b, const Selection *selection, const MlirValue *indices,
                   MlirValue *position) {
  for (int i = 0; i < selection->pick_count; i++) {
    const Pick *pick = &selection->picks[i];
    position[i] = pick->start;
    if (pick->list.ptr)
      position[i] = ir_to_index(b, extract_broadcast(b, pick->list, indices + pick->list_axis,
                                                     rank_of(selection->first_list->list)));
  }
  for (int axis = 0; axis < selection->rank; axis++) {
    int source = selection->sources[axis];
    if (source != NO_AXIS && !selection->picks[source].list.ptr)
      position[source] =
          ir_add(b, position[source], ir_mul(b, indices[axis], selection->picks[source].step));
  }
}

static bool selects_everything(const Selection *selection) {
  for (int i = 0; i < selection->pick_count; i++)
    if (!selection->picks[i].is_whole || !is_integer_constant(selection->picks[i].step, 1))
      return false;
  return selection->rank == selection->pick_count;
}

static MlirValue read_part(Builder *b, MlirValue array, const Selection *selection) {
  MlirValue position[DSP_MAX_RANK];
  if (selection->rank == 0) {
    locate(b, selection, (MlirValue[1]){0}, position);
    return ir_extract(b, array, position);
  }
  if (selects_everything(selection))
    return array;
  Extents extents = part_extents(b, selection);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  locate(b, selection, nest.indices, position);
  return map_end(b, &nest, ir_extract(b, array, position));
}

// Along time, `x[::-1]` is a reversal and `x[::k]` a downsampling, which theorems know about.
static MlirValue read_signal(Builder *b, MlirValue array, Selection *selection) {
  Pick *time = &selection->picks[0];
  if (selection->rank == 0 || selection->sources[0] != 0 || time->list.ptr ||
      is_integer_constant(time->step, 1))
    return read_part(b, array, selection);
  MlirValue step = time->step;
  int64_t constant = 1;
  constant_integer(step, &constant);
  if (constant < 0 && !(constant == -1 && time->is_whole))
    return read_part(b, array, selection);

  time->start = constant < 0 ? ir_index(b, 0) : time->start;
  time->step = ir_index(b, 1);
  time->count = time->span;
  MlirValue stretch = read_part(b, array, selection);
  return constant < 0 ? dsp_reverse(b, stretch) : dsp_downsample(b, stretch, step);
}

static Value tuple_slice(Gen *gen, Value tuple, const Expr *slice) {
  Selection selection = {0};
  if (!pick_slice(gen, &selection, slice, ir_index(&gen->b, tuple.count)))
    return ERROR_VALUE;
  int64_t start = 0;
  int64_t step = 0;
  int64_t count = 0;
  const Pick *pick = selection.picks;
  if (!constant_integer(pick->start, &start) || !constant_integer(pick->step, &step) ||
      !constant_integer(pick->count, &count))
    return fail(gen, "the slice of a tuple must be constant");
  Value *items = ARENA_NEW(gen->arena, Value, count);
  for (int64_t i = 0; i < count; i++)
    items[i] = tuple.items[start + i * step];
  return make_aggregate(gen, NULL, items, (int)count);
}

static Value tuple_item(Gen *gen, Value tuple, const Expr *index) {
  if (index->count == 2 && index->items[1]->kind == EXPR_SLICE)
    return tuple_slice(gen, tuple, index->items[1]);
  Value written = to_integer(gen, gen_expr(gen, index->items[1]), "an index");
  int64_t item = 0;
  if (is_error(written))
    return written;
  if (index->count != 2 || !constant_integer(written.ir, &item))
    return fail(gen, "a tuple takes one index, which must be a constant");
  if (item < -tuple.count || item >= tuple.count)
    return fail(gen, "index %lld is out of range for %d values", (long long)item, tuple.count);
  return tuple.items[item < 0 ? item + tuple.count : item];
}

static int rank_of_first(Value value) {
  return is_aggregate(value) ? rank_of_first(value.items[0]) : rank_of(value.ir);
}

static Value index_zipped(Gen *gen, Value zipped, const Expr *index) {
  if (index->count - 1 > zipped.depth)
    return fail(gen, "too many indices: this array of tuples has %d ax%ss", zipped.depth,
                zipped.depth == 1 ? "i" : "e");
  Value *items = ARENA_NEW(gen->arena, Value, zipped.count);
  for (int i = 0; i < zipped.count; i++)
    items[i] = gen_index(gen, zipped.items[i], index);
  Value part = make_aggregate(gen, zipped.structure, items, zipped.count);
  part.depth = is_error(part) ? 0 : zipped.depth + rank_of_first(part) - rank_of_first(zipped);
  return part;
}

Value gen_index(Gen *gen, Value array, const Expr *index) {
  if (array.depth > 0)
    return index_zipped(gen, array, index);
  if (array.kind == VALUE_TUPLE)
    return tuple_item(gen, array, index);
  Selection selection = {0};
  if (!select_part(gen, &selection, array, index))
    return ERROR_VALUE;
  bool may_grow = false;
  for (int i = 0; i < selection.pick_count; i++)
    may_grow |= selection.picks[i].list.ptr != NULL;
  Extents extents = may_grow ? part_extents(&gen->b, &selection) : (Extents){0};
  if (!check_product(gen, &extents))
    return ERROR_VALUE;
  MlirValue part = read_signal(&gen->b, array.ir, &selection);
  return derived_value(part, array.element, &array, 1);
}

Value gen_index_update(Gen *gen, Value array, const Expr *index, Value part) {
  Builder *b = &gen->b;
  Selection selection = {0};
  if (!select_part(gen, &selection, array, index))
    return ERROR_VALUE;
  if (selection.rank == 0)
    part = to_scalar(gen, part, "what is assigned to an element");
  else if (!is_number(part))
    part = fail_expected(gen, "numbers to assign to the slice", part);
  part = convert_implicitly(gen, part, array.element, "the array");
  if (is_error(part))
    return part;

  MlirValue position[DSP_MAX_RANK];
  if (selection.rank == 0) {
    locate(b, &selection, (MlirValue[1]){0}, position);
    return with_ir(array, ir_insert(b, part.ir, array.ir, position));
  }
  Extents extents = part_extents(b, &selection);
  if (rank_of(part.ir) > extents.rank)
    return fail(gen, "a value with %d axes cannot be assigned to a slice with %d", rank_of(part.ir),
                extents.rank);
  if (!check_broadcast(gen, part.ir, &extents,
                       "the slice has length {}, but its value has length {}"))
    return ERROR_VALUE;
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue element =
      is_array(part.ir) ? extract_broadcast(b, part.ir, nest.indices, extents.rank) : part.ir;
  locate(b, &selection, nest.indices, position);
  return with_ir(array, scatter_end(b, &nest, array.ir, element, position));
}
