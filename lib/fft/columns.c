// Planning the passes of a column, and making their tables.
#include "lib/fft/columns.h"

enum { LEAF_BYTES = 16384, OPEN_TWIDDLE_LANES = 8 };

static int64_t most_in_leaf(DspElement part, int lanes) {
  return LEAF_BYTES / (2 * (int64_t)dsp_element_size(part) * lanes);
}

static Roots twiddles_of(DspElement part, int lanes, MlirValue size, MlirValue span) {
  return (Roots){.pattern = ROOTS_POWERS,
                 .part = part,
                 .lanes = lanes,
                 .columns = 1,
                 .row_step = 1,
                 .rows = span,
                 .order = size};
}

// Bin k of a pass goes to its k-th block, and is the least significant digit of the final bin.
static const int64_t *known_places(Lowering *l, const Columns *columns, int64_t length) {
  int64_t blocks = length / columns->last_radix;
  int64_t *places = ARENA_NEW(&l->arena, int64_t, blocks);
  int64_t filled = 1;
  for (int pass = 0; pass < columns->count; filled *= columns->radices[pass++]) {
    length /= columns->radices[pass];
    for (int64_t i = filled; i < filled * columns->radices[pass]; i++)
      places[i] = places[i - filled] + length;
  }
  return places;
}

// The same step at run time.
static void extend_places(Builder *b, MlirValue places, MlirValue filled, MlirValue radix,
                          MlirValue span) {
  Loop loop = loop_begin(b, filled, ir_mul(b, filled, radix), 1, NO_VALUES);
  loop_keep_rolled(&loop);
  MlirValue earlier = ir_load(b, places, ir_sub(b, loop.index, filled), 1);
  ir_store(b, ir_add(b, earlier, ir_to_i64(b, span)), places, loop.index);
  loop_end(b, &loop, NO_VALUES);
}

static MlirValue first_place(Builder *b, MlirValue capacity) {
  MlirType i64 = element_type(b->context, DSP_I64);
  MlirValue places = ir_alloc(b, i64, capacity);
  ir_store(b, ir_number(b, i64, 0), places, ir_index(b, 0));
  return places;
}

Columns columns_fixed(Lowering *l, DspElement part, int lanes, const int *radices, int count) {
  Builder *b = &l->b;
  int64_t length = 1;
  for (int pass = 0; pass < count; pass++)
    length *= radices[pass];
  Roots *twiddles = ARENA_NEW(&l->arena, Roots, count);
  Columns columns = {.part = part,
                     .lanes = lanes,
                     .length = ir_index(b, length),
                     .last_radix = radices[count - 1],
                     .radices = arena_copy(&l->arena, radices, (size_t)count * sizeof *radices),
                     .twiddles = twiddles,
                     .count = count - 1};
  bool is_long = length > MAX_CONSTANT_ROOTS;
  int64_t blocks = length / columns.last_radix;
  columns.known_places = is_long ? NULL : known_places(l, &columns, length);
  columns.places = is_long ? first_place(b, ir_index(b, blocks))
                           : constant_buffer(l, DSP_I64, columns.known_places, blocks);
  int64_t size = length;
  int64_t leaf = length;
  for (int pass = 0; pass < columns.count; size /= radices[pass++]) {
    MlirValue span = ir_index(b, size / radices[pass]);
    int width = 1;
    while (width < radices[pass] - 1)
      width *= 2;
    twiddles[pass] = twiddles_of(part, width, ir_index(b, size), span);
    roots_make(l, &twiddles[pass]);
    leaf = leaf > most_in_leaf(part, lanes) ? size : leaf;
    if (is_long)
      extend_places(b, columns.places, ir_index(b, length / size), ir_index(b, radices[pass]),
                    span);
  }
  columns.leaf = ir_index(b, leaf);
  return columns;
}

// The first of the radices that divides `size`, or else 1.
static MlirValue next_radix(Builder *b, MlirValue size, const int *radices, int count) {
  MlirValue radix = ir_index(b, 1);
  for (int i = count - 1; i >= 0; i--) {
    MlirValue candidate = ir_index(b, radices[i]);
    MlirValue divides =
        ir_compare(b, EQUAL, ir_binary(b, OP_REMUI, size, candidate), ir_index(b, 0));
    radix = ir_select(b, divides, candidate, radix);
  }
  return radix;
}

// A loop for as long as a radix divides the first of the carried values.
typedef struct {
  MlirBlock test, body;
  Builder outside;
  MlirValue radix;
} Factoring;

static Factoring factoring_begin(Builder *b, Values carried, const int *radices, int count) {
  Factoring loop = {.test = block_like(b, carried), .body = block_like(b, carried)};
  loop.outside = builder_enter(b, loop.test);
  MlirValue radix = next_radix(b, argument(loop.test, 0), radices, count);
  MlirValue *passed = arguments_of(loop.test);
  arrput(passed, radix);
  ir_condition(b, ir_compare(b, GREATER, radix, ir_index(b, 1)), values_of(passed));
  arrfree(passed);
  loop.radix = block_add(b, loop.body, type_of(radix));
  builder_enter(b, loop.body);
  return loop;
}

static MlirOperation factoring_end(Builder *b, const Factoring *loop, Values initial, Values next) {
  ir_yield(b, next);
  *b = loop->outside;
  return ir_while(b, initial, loop->test, loop->body);
}

MlirValue is_product_of(Builder *b, MlirValue length, const int *radices, int count) {
  Factoring loop = factoring_begin(b, VALUES(length), radices, count);
  MlirValue rest = ir_div(b, argument(loop.body, 0), loop.radix);
  rest = result(factoring_end(b, &loop, VALUES(length), VALUES(rest)), 0);
  return ir_compare(b, EQUAL, rest, ir_index(b, 1));
}

// Every radix has a pass with twiddles, which keeps the code short: the last pass only reorders.
Columns columns_open(Lowering *l, DspElement part, int lanes, MlirValue length, MlirValue capacity,
                     const int *radices, int count) {
  enum { SIZE, PASS, ROW, LEAF };
  Builder *b = &l->b;
  Roots *twiddles = ARENA_NEW(&l->arena, Roots, 1);
  *twiddles = twiddles_of(part, OPEN_TWIDDLE_LANES, NO_VALUE, NO_VALUE);
  roots_alloc(b, twiddles, capacity);
  Columns columns = {.part = part,
                     .lanes = lanes,
                     .length = length,
                     .places = first_place(b, capacity),
                     .last_radix = 1,
                     .radices = radices,
                     .twiddles = twiddles,
                     .count = count};
  columns.schedule = ir_alloc(b, element_type(b->context, DSP_I64),
                              ir_index(b, (int64_t)MAX_PASSES * ENTRY_FIELDS));

  Values initial = VALUES(length, ir_index(b, 0), ir_index(b, 0), length);
  Factoring loop = factoring_begin(b, initial, radices, count);
  MlirValue size = twiddles->order = argument(loop.body, SIZE);
  MlirValue span = twiddles->rows = ir_div(b, size, loop.radix);
  MlirValue row = argument(loop.body, ROW);
  roots_fill(l, twiddles, row);
  extend_places(b, columns.places, ir_div(b, length, size), loop.radix, span);
  MlirValue entry[] = {[ENTRY_RADIX] = loop.radix, [ENTRY_SIZE] = size, [ENTRY_ROW] = row};
  MlirValue at = ir_times(b, argument(loop.body, PASS), ENTRY_FIELDS);
  for (int field = 0; field < ENTRY_FIELDS; field++)
    ir_store(b, ir_to_i64(b, entry[field]), columns.schedule, ir_plus(b, at, field));
  MlirValue leaf = argument(loop.body, LEAF);
  leaf = ir_select(b, ir_compare(b, GREATER, leaf, ir_index(b, most_in_leaf(part, lanes))), size,
                   leaf);
  MlirOperation done = factoring_end(
      b, &loop, initial,
      VALUES(span, ir_plus(b, argument(loop.body, PASS), 1), ir_add(b, row, span), leaf));
  columns.scheduled = result(done, PASS);
  columns.leaf = result(done, LEAF);
  return columns;
}
