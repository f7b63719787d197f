// A pass of radix r splits each block of `size` elements into r blocks, by a butterfly on elements
// size / r apart and a twiddle on each of its results. The matrix of the transform is symmetric, so
// the same steps in reverse order lead from scrambled bins to the transform in natural order.
#include "lib/fft/butterfly.h"
#include "lib/fft/columns.h"

MlirValue columns_alloc(Builder *b, const Columns *columns, MlirValue capacity, int count) {
  return ir_alloc(b, element_type(b->context, columns->part),
                  ir_times(b, capacity, 2 * (int64_t)columns->lanes * count));
}

Number column_load(Builder *b, const Columns *columns, MlirValue work, MlirValue index) {
  MlirValue at = ir_times(b, index, 2 * (int64_t)columns->lanes);
  MlirValue re = ir_load(b, work, at, columns->lanes);
  return (Number){re, ir_load(b, work, ir_plus(b, at, columns->lanes), columns->lanes)};
}

void column_store(Builder *b, const Columns *columns, MlirValue work, MlirValue index, Number x) {
  MlirValue at = ir_times(b, index, 2 * (int64_t)columns->lanes);
  ir_store(b, x.re, work, at);
  ir_store(b, x.im, work, ir_plus(b, at, columns->lanes));
}

typedef struct {
  const Columns *columns;
  MlirValue work;
  MlirValue start; // of the leaf
  bool is_reversed;
  MlirValue size;
  const Roots *twiddles;
  MlirValue first_row;
} Pass;

static Number twiddled(Builder *b, const Pass *pass, MlirValue row, int k, Number x) {
  if (k == 0)
    return x;
  Number twiddle = roots_lane(b, pass->twiddles, row, ir_index(b, k - 1));
  return number_mul(b, x, number_splat(b, twiddle, pass->columns->lanes));
}

// A block that is longer than a leaf is split when its first leaf comes up, or joined after its
// last.
static void run_pass(Builder *b, const Pass *pass, int radix) {
  const Columns *columns = pass->columns;
  MlirValue zero = ir_index(b, 0);
  MlirValue extent = ir_max(b, pass->size, columns->leaf);
  MlirValue start =
      pass->is_reversed ? ir_sub(b, ir_add(b, pass->start, columns->leaf), extent) : pass->start;
  MlirValue is_due = ir_or(b, ir_compare(b, LESS_EQUAL, pass->size, columns->leaf),
                           ir_compare(b, EQUAL, ir_binary(b, OP_REMSI, start, pass->size), zero));
  Loop blocks =
      loop_begin_stepping(b, zero, ir_select(b, is_due, extent, zero), pass->size, NO_VALUES);
  loop_keep_rolled(&blocks);
  MlirValue span = ir_over(b, pass->size, radix);
  Loop loop = loop_over(b, span);
  loop_keep_rolled(&loop);

  MlirValue first = ir_add(b, ir_add(b, start, blocks.index), loop.index);
  MlirValue row = ir_add(b, pass->first_row, loop.index);
  Number x[MAX_RADIX];
  for (int j = 0; j < radix; j++) {
    x[j] = column_load(b, columns, pass->work, ir_add(b, first, ir_times(b, span, j)));
    x[j] = pass->is_reversed ? twiddled(b, pass, row, j, x[j]) : x[j];
  }
  butterfly(b, x, radix);
  for (int k = 0; k < radix; k++) {
    x[k] = pass->is_reversed ? x[k] : twiddled(b, pass, row, k, x[k]);
    column_store(b, columns, pass->work, ir_add(b, first, ir_times(b, span, k)), x[k]);
  }
  loop_end(b, &loop, NO_VALUES);
  loop_end(b, &blocks, NO_VALUES);
}

static void run_listed_passes(Builder *b, Pass pass) {
  const Columns *columns = pass.columns;
  pass.first_row = ir_index(b, 0);
  for (int turn = 0; turn < columns->count; turn++) {
    int i = pass.is_reversed ? columns->count - 1 - turn : turn;
    pass.twiddles = &columns->twiddles[i];
    pass.size = pass.twiddles->order;
    run_pass(b, &pass, columns->radices[i]);
  }
}

static void run_scheduled_passes(Builder *b, Pass pass) {
  const Columns *columns = pass.columns;
  Loop turns = loop_over(b, columns->scheduled);
  loop_keep_rolled(&turns);
  MlirValue place =
      pass.is_reversed ? ir_sub(b, ir_plus(b, columns->scheduled, -1), turns.index) : turns.index;
  MlirValue at = ir_times(b, place, ENTRY_FIELDS);
  MlirValue entry[ENTRY_FIELDS];
  for (int field = 0; field < ENTRY_FIELDS; field++)
    entry[field] = ir_to_index(b, ir_load(b, columns->schedule, ir_plus(b, at, field), 1));
  pass.size = entry[ENTRY_SIZE];
  pass.twiddles = columns->twiddles;
  pass.first_row = entry[ENTRY_ROW];
  for (int i = 0; i < columns->count; i++) {
    Branch chosen =
        branch_begin(b, ir_compare(b, EQUAL, entry[ENTRY_RADIX], ir_index(b, columns->radices[i])));
    run_pass(b, &pass, columns->radices[i]);
    branch_end(b, &chosen, NO_VALUES);
  }
  loop_end(b, &turns, NO_VALUES);
}

// All but the last.
static void run_passes(Builder *b, const Columns *columns, MlirValue work, const Loop *leaves,
                       bool is_reversed) {
  Pass pass = {
      .columns = columns, .work = work, .start = leaves->index, .is_reversed = is_reversed};
  (columns->schedule.ptr ? run_scheduled_passes : run_listed_passes)(b, pass);
}

static Loop rolled_loop(Builder *b, MlirValue from, MlirValue count, MlirValue step) {
  Loop loop = loop_begin_stepping(b, from, ir_add(b, from, count), step, NO_VALUES);
  loop_keep_rolled(&loop);
  return loop;
}

// Enters a loop over the leaves, and runs the passes on each.
static Loop split_leaves(Builder *b, const Columns *columns, MlirValue work, int count) {
  Loop leaves = rolled_loop(b, ir_index(b, 0), ir_times(b, columns->length, count), columns->leaf);
  run_passes(b, columns, work, &leaves, false);
  return leaves;
}

static void last_butterfly(Builder *b, const Columns *columns, MlirValue work, MlirValue first,
                           Number *x) {
  for (int j = 0; j < columns->last_radix; j++)
    x[j] = column_load(b, columns, work, ir_plus(b, first, j));
  butterfly(b, x, columns->last_radix);
}

static void store_block(Builder *b, const Columns *columns, MlirValue work, MlirValue first,
                        const Number *x) {
  for (int k = 0; k < columns->last_radix; k++)
    column_store(b, columns, work, ir_plus(b, first, k), x[k]);
}

void columns_transform(Lowering *l, const Columns *columns, MlirValue work, int count,
                       BinSink *sink, const void *data) {
  Builder *b = &l->b;
  Loop leaves = split_leaves(b, columns, work, count);
  loop_end(b, &leaves, NO_VALUES);

  MlirValue blocks = ir_over(b, columns->length, columns->last_radix);
  Loop block = rolled_loop(b, ir_index(b, 0), blocks, ir_index(b, 1));
  MlirValue place = ir_to_index(b, ir_load(b, columns->places, block.index, 1));
  Loop column = rolled_loop(b, ir_index(b, 0), ir_index(b, count), ir_index(b, 1));
  Number x[MAX_RADIX];
  last_butterfly(b, columns, work, ir_add(b, place, ir_mul(b, column.index, columns->length)), x);
  for (int k = 0; k < columns->last_radix; k++)
    sink(l, data, column.index, ir_add(b, block.index, ir_times(b, blocks, k)), x[k]);
  loop_end(b, &column, NO_VALUES);
  loop_end(b, &block, NO_VALUES);
}

void columns_scramble(Lowering *l, const Columns *columns, MlirValue work, int count) {
  Builder *b = &l->b;
  Loop leaves = split_leaves(b, columns, work, count);
  Loop block = rolled_loop(b, leaves.index, columns->leaf, ir_index(b, columns->last_radix));
  Number x[MAX_RADIX];
  last_butterfly(b, columns, work, block.index, x);
  store_block(b, columns, work, block.index, x);
  loop_end(b, &block, NO_VALUES);
  loop_end(b, &leaves, NO_VALUES);
}

void columns_convolve(Lowering *l, const Columns *columns, MlirValue work, int count,
                      MlirValue response) {
  Builder *b = &l->b;
  Loop leaves = split_leaves(b, columns, work, count);
  Loop block = rolled_loop(b, leaves.index, columns->leaf, ir_index(b, columns->last_radix));
  Number x[MAX_RADIX];
  last_butterfly(b, columns, work, block.index, x);
  for (int k = 0; k < columns->last_radix; k++) {
    MlirValue element = ir_plus(b, block.index, k);
    Number product = number_mul(b, x[k], column_load(b, columns, response, element));
    x[k] = (Number){product.im, product.re};
  }
  butterfly(b, x, columns->last_radix);
  store_block(b, columns, work, block.index, x);
  loop_end(b, &block, NO_VALUES);
  run_passes(b, columns, work, &leaves, true);
  loop_end(b, &leaves, NO_VALUES);
}
