// As many rows as there are lanes are transposed into one column of vectors, transformed together,
// and transposed back. Real rows go as complex ones. The last batch repeats its last row.
#include "lib/fft/columns.h"
#include "lib/fft/transform.h"
#include "lib/lower/transpose.h"

#include <math.h>

typedef struct {
  const Transform *transform;
  int64_t points;
  Columns columns;
  MlirValue first_row;
  MlirValue samples, bins; // columns
} Batch;

bool suits_batches(const Lowering *l, const Transform *transform) {
  int lanes = lanes_for(l, transform->part);
  int64_t points = 0;
  int64_t rows = lanes;
  constant_integer(transform->rows, &rows);
  bool is_real = transform->kind == RFFT || transform->kind == IRFFT;
  return lanes > 1 && rows >= lanes && constant_integer(transform->points, &points) &&
         points < (int64_t)lanes * lanes * (is_real ? 2 : 1) &&
         isfinite(choose_column_factors(&l->settings.target, lanes, points).cycles);
}

static Sequence row_in_lane(Lowering *l, const Batch *batch, const Rows *rows, int lane) {
  Builder *b = &l->b;
  MlirValue row =
      ir_min(b, ir_plus(b, batch->first_row, lane), ir_plus(b, batch->transform->rows, -1));
  return rows->row(l, rows->data, row);
}

// A loop over stretches of a row, the last of which may overlap the one before it.
typedef struct {
  Loop loop;
  MlirValue start;
  int width;
} Stretches;

static Stretches stretches_begin(Builder *b, int lanes, int64_t length) {
  Stretches stretches = {.width = lanes};
  while (stretches.width > length)
    stretches.width /= 2;
  stretches.loop = loop_begin(b, ir_index(b, 0), ir_index(b, length), stretches.width, NO_VALUES);
  loop_keep_rolled(&stretches.loop);
  stretches.start = ir_min(b, stretches.loop.index, ir_index(b, length - stretches.width));
  return stretches;
}

static MlirValue widened(Builder *b, MlirValue x, int lanes) {
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[lane] = lane % lanes_of(x);
  return lanes_of(x) == 1 ? ir_splat(b, x, lanes) : ir_shuffle(b, x, x, lanes, picks);
}

// The inverse is the forward transform between swapped parts.
static Number oriented(const Batch *batch, Number x) {
  return is_inverse(batch->transform->kind) ? (Number){x.im, x.re} : x;
}

static void gather_rows(Lowering *l, const Batch *batch) {
  Builder *b = &l->b;
  const Columns *columns = &batch->columns;
  bool is_half = batch->transform->kind == IRFFT;
  Stretches stretches =
      stretches_begin(b, columns->lanes, is_half ? batch->points / 2 + 1 : batch->points);
  Number square[MAX_LANES];
  for (int lane = 0; lane < columns->lanes; lane++) {
    Sequence row = row_in_lane(l, batch, &batch->transform->in, lane);
    Number x = sequence_read(l, &row, stretches.start, stretches.width);
    square[lane] = (Number){widened(b, x.re, columns->lanes),
                            x.im.ptr ? widened(b, x.im, columns->lanes) : NO_VALUE};
  }
  transpose_lanes(b, square);
  for (int i = 0; i < stretches.width; i++) {
    Number x = {square[i].re, square[i].im.ptr ? square[i].im : ir_like(b, square[i].re, 0)};
    MlirValue place = ir_plus(b, stretches.start, i);
    if (is_half)
      column_store(b, columns, batch->samples, ir_sub(b, columns->length, place),
                   oriented(batch, number_conj(b, x)));
    column_store(b, columns, batch->samples, place, oriented(batch, x));
  }
  loop_end(b, &stretches.loop, NO_VALUES);
}

static void scatter_rows(Lowering *l, const Batch *batch) {
  Builder *b = &l->b;
  const Columns *columns = &batch->columns;
  DftKind kind = batch->transform->kind;
  Stretches stretches =
      stretches_begin(b, columns->lanes, kind == RFFT ? batch->points / 2 + 1 : batch->points);
  Number square[MAX_LANES];
  for (int i = 0; i < columns->lanes; i++) {
    MlirValue place = ir_plus(b, stretches.start, i % stretches.width);
    square[i] = oriented(batch, column_load(b, columns, batch->bins, place));
    square[i].im = kind == IRFFT ? NO_VALUE : square[i].im;
  }
  transpose_lanes(b, square);
  for (int lane = 0; lane < columns->lanes; lane++) {
    Sequence row = row_in_lane(l, batch, &batch->transform->out, lane);
    sequence_write(l, &row, stretches.start, number_every(b, square[lane], stretches.width, 0, 1));
  }
  loop_end(b, &stretches.loop, NO_VALUES);
}

// The bins of a real signal that are their own mirror images are real.
static void make_ends_real(Builder *b, const Batch *batch, MlirValue bins) {
  int ends = batch->points % 2 ? 1 : 2;
  for (int end = 0; end < ends; end++) {
    MlirValue place = ir_index(b, end * batch->points / 2);
    MlirValue value = oriented(batch, column_load(b, &batch->columns, bins, place)).re;
    column_store(b, &batch->columns, bins, place,
                 oriented(batch, (Number){value, ir_like(b, value, 0)}));
  }
}

static void keep_bin(Lowering *l, const void *data, MlirValue column, MlirValue bin, Number value) {
  (void)column;
  const Batch *batch = data;
  column_store(&l->b, &batch->columns, batch->bins, bin, value);
}

void transform_in_batches(Lowering *l, const Transform *transform) {
  Builder *b = &l->b;
  int lanes = lanes_for(l, transform->part);
  Batch batch = {.transform = transform};
  constant_integer(transform->points, &batch.points);
  Factors factors = choose_column_factors(&l->settings.target, lanes, batch.points);
  batch.columns = columns_fixed(l, transform->part, lanes, factors.radices, factors.count);

  Loop batches = loop_over(b, ir_over(b, ir_plus(b, transform->rows, lanes - 1), lanes));
  loop_keep_rolled(&batches);
  loop_mark_parallel(&batches, (int64_t)(2 * factors.cycles));
  batch.first_row = ir_times(b, batches.index, lanes);
  batch.samples = columns_alloc(b, &batch.columns, ir_plus(b, transform->points, 1), 1);
  batch.bins = columns_alloc(b, &batch.columns, transform->points, 1);
  gather_rows(l, &batch);
  if (transform->kind == IRFFT)
    make_ends_real(b, &batch, batch.samples);
  columns_transform(l, &batch.columns, batch.samples, 1, keep_bin, &batch);
  if (transform->kind == RFFT)
    make_ends_real(b, &batch, batch.bins);
  scatter_rows(l, &batch);
  loop_end(b, &batches, NO_VALUES);
}
