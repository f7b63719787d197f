// The loop over tiles, and the staging of those at the edges.
#include "lib/kernels/tiles.h"

Array choose_array(Builder *builder, MlirValue condition, const Array *a, const Array *b) {
  int64_t known = 0;
  if (constant_integer(condition, &known))
    return known ? *a : *b;
  MlirValue first = ir_forget_length(builder, a->buffer);
  MlirValue buffer = ir_select(builder, condition, first, ir_forget_length(builder, b->buffer));
  MlirValue length = ir_select(builder, condition, a->extents.lengths[0], b->extents.lengths[0]);
  return (Array){buffer, a->element, one_axis(length), false};
}

// Copies what `source` has of the samples that `staged` stands for, from its sample `first` on.
static void stage(Lowering *l, const Array *staged, const Array *source, MlirValue first) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue from = ir_max(b, first, zero);
  MlirValue to =
      ir_min(b, ir_add(b, first, staged->extents.lengths[0]), source->extents.lengths[0]);
  MlirValue count = ir_max(b, ir_sub(b, to, from), zero);
  array_copy(b, staged, ir_sub(b, from, first), source, from, count, vector_bytes(l));
}

static void stage_all(Lowering *l, const Array *staged, const Array *signal, const Array *history,
                      MlirValue first, MlirValue ends_late) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue reach = staged->extents.lengths[0];
  MlirValue gap = ir_neg(b, history ? ir_add(b, first, history->extents.lengths[0]) : first);
  MlirValue missing = ir_select(b, ends_late, reach, ir_clamp(b, gap, zero, reach));
  array_copy(b, staged, zero, NULL, zero, missing, vector_bytes(l));
  if (history)
    stage(l, staged, history, ir_add(b, first, history->extents.lengths[0]));
  stage(l, staged, signal, first);
}

// A stream stages the same stretch at the start of each piece, if `usual_first` is a constant.
// Those copies have constant lengths too.
static Window open_usual_window(Lowering *l, const Array *signal, const Array *history,
                                MlirValue first, MlirValue reach, MlirValue usual_first) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  Extents extents = one_axis(reach);
  Array staged = array_alloc(b, signal->element, &extents);
  MlirValue starts_early = ir_compare(b, LESS, first, zero);
  MlirValue ends_late = ir_compare(b, GREATER, ir_add(b, first, reach), signal->extents.lengths[0]);
  MlirValue is_edge = ir_or(b, starts_early, ends_late);

  Branch edge = branch_begin(b, is_edge);
  Branch usual = {0};
  if (history && usual_first.ptr && defined_by(usual_first, OP_CONSTANT).ptr) {
    usual =
        branch_begin(b, ir_and(b, ir_compare(b, EQUAL, first, usual_first), ir_not(b, ends_late)));
    Array start = *signal;
    start.extents = one_axis(ir_add(b, usual_first, reach));
    stage_all(l, &staged, &start, history, usual_first, ir_bool(b, false));
    branch_else(b, &usual, NO_VALUES);
  }
  stage_all(l, &staged, signal, history, first, ends_late);
  if (usual.condition.ptr)
    branch_end(b, &usual, NO_VALUES);
  branch_end(b, &edge, NO_VALUES);
  return (Window){choose_array(b, is_edge, &staged, signal), ir_select(b, is_edge, zero, first)};
}

Window open_window(Lowering *l, const Array *signal, const Array *history, MlirValue first,
                   MlirValue reach) {
  return open_usual_window(l, signal, history, first, reach, NO_VALUE);
}

Tile tile_begin(Lowering *l, const Tiling *tiling) {
  Builder *b = &l->b;
  MlirValue reach = ir_plus(b, tiling->span, tiling->tile_length - 1);
  MlirValue oldest = ir_plus(b, ir_sub(b, tiling->offset, tiling->span), 1);
  Tile tile = {.loop =
                   loop_begin(b, ir_index(b, 0), tiling->length, tiling->tile_length, NO_VALUES)};
  loop_keep_rolled(&tile.loop);
  MlirValue last = ir_max(b, ir_plus(b, tiling->length, -tiling->tile_length), ir_index(b, 0));
  tile.start = tiling->overlaps ? ir_min(b, tile.loop.index, last) : tile.loop.index;
  MlirValue left = ir_sub(b, tiling->length, tile.start);
  tile.count = ir_min(b, left, ir_index(b, tiling->tile_length));
  tile.first = ir_add(b, tile.start, oldest);
  Window window = open_usual_window(l, tiling->signal, tiling->history, tile.first, reach, oldest);
  tile.window = window.samples;
  tile.base = window.base;
  return tile;
}
