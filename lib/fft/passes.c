// The first pass, and the plans for known and for run-time lengths.
#include "lib/fft/passes.h"

#include "lib/fft/butterfly.h"
#include "lib/lower/transpose.h"

// Beyond this many bytes, a twiddle costs less to multiply out than to fetch.
enum { MAX_TWIDDLE_BYTES = 32768 };
enum { MAX_OPEN_LANES = 8, MIN_OPEN_RADIX = 4 };

static const int open_radices[] = {4, 2, 3, 5, 7};
enum { POWER_OF_TWO_RADICES = 2 };

static int column_count(const Passes *passes) {
  return (passes->radix + passes->columns.lanes - 1) / passes->columns.lanes;
}

static MlirValue vector_count(Builder *b, const Passes *passes) {
  int lanes = passes->columns.lanes;
  return ir_over(b, ir_plus(b, passes->columns.length, lanes - 1), lanes);
}

static void make_twiddles(Lowering *l, Passes *passes, bool is_long) {
  Builder *b = &l->b;
  const Columns *columns = &passes->columns;
  Roots all = {.pattern = ROOTS_ALONG,
               .part = columns->part,
               .lanes = columns->lanes,
               .columns = passes->radix > 1 ? passes->radix - 1 : 1,
               .row_step = columns->lanes,
               .last_start = ir_plus(b, columns->length, -columns->lanes),
               .rows = vector_count(b, passes),
               .order = ir_times(b, columns->length, passes->radix)};
  passes->twiddles = all;
  passes->twiddles.is_separated = passes->interleaving.in;
  if (is_long) {
    passes->twiddles.rows = ir_index(b, 1);
    passes->shifts = all;
    passes->shifts.pattern = ROOTS_POWERS;
    passes->shifts.columns = 1;
    for (passes->shifts.lanes = 1; passes->shifts.lanes < all.columns;)
      passes->shifts.lanes *= 2;
    MlirValue most = ir_plus(b, ir_over(b, passes->capacity, columns->lanes), 1);
    if (columns->schedule.ptr) {
      roots_alloc(b, &passes->shifts, most);
      roots_fill(l, &passes->shifts, ir_index(b, 0));
    } else {
      roots_make(l, &passes->shifts);
    }
  }
  roots_make(l, &passes->twiddles);
}

Passes passes_fixed(Lowering *l, DspElement part, const Factors *factors,
                    Interleaving interleaving) {
  Passes passes = {
      .radix = factors->radices[0],
      .interleaving = interleaving,
      .columns = columns_fixed(l, part, factors->lanes, factors->radices + 1, factors->count - 1)};
  passes.capacity = passes.columns.length;
  int64_t rest = 0;
  constant_integer(passes.capacity, &rest);
  make_twiddles(l, &passes,
                2 * rest * passes.radix * (int64_t)dsp_element_size(part) > MAX_TWIDDLE_BYTES);
  return passes;
}

static int open_lanes(const Lowering *l, DspElement part) {
  return lanes_for(l, part) < MAX_OPEN_LANES ? lanes_for(l, part) : MAX_OPEN_LANES;
}

int open_radix(const Lowering *l, DspElement part) {
  return open_lanes(l, part) > MIN_OPEN_RADIX ? open_lanes(l, part) : MIN_OPEN_RADIX;
}

Passes passes_open(Lowering *l, DspElement part, MlirValue length, MlirValue capacity,
                   bool is_power_of_two) {
  Passes passes = {.radix = open_radix(l, part)};
  passes.capacity = ir_over(&l->b, capacity, passes.radix);
  passes.columns = columns_open(l, part, open_lanes(l, part), ir_over(&l->b, length, passes.radix),
                                passes.capacity, open_radices,
                                is_power_of_two ? POWER_OF_TWO_RADICES : COUNT_OF(open_radices));
  make_twiddles(l, &passes, true);
  return passes;
}

MlirValue passes_take(Lowering *l, DspElement part, MlirValue length) {
  Builder *b = &l->b;
  MlirValue is_long = ir_compare(b, GREATER_EQUAL, length, ir_index(b, MIN_OPEN_LENGTH));
  MlirValue divides = ir_compare(b, EQUAL, ir_round_down(b, length, open_radix(l, part)), length);
  return ir_and(b, ir_and(b, is_long, divides),
                is_product_of(b, length, open_radices, COUNT_OF(open_radices)));
}

static Number twiddle_at(Builder *b, const Passes *passes, MlirValue row, int k) {
  if (!passes->shifts.buffer.ptr)
    return roots_vector(b, &passes->twiddles, row, k - 1);
  Number shift = roots_lane(b, &passes->shifts, row, ir_index(b, k - 1));
  return number_mul(b, roots_vector(b, &passes->twiddles, ir_index(b, 0), k - 1),
                    number_splat(b, shift, passes->columns.lanes));
}

// Where vector `index` of `count` elements starts.
static MlirValue vector_start(Builder *b, MlirValue index, int lanes, MlirValue count) {
  int64_t known = 0;
  MlirValue start = ir_times(b, index, lanes);
  return constant_integer(count, &known) && known % lanes == 0
             ? start
             : ir_min(b, start, ir_plus(b, count, -lanes));
}

static int element_in(const Passes *passes, bool is_interleaved, int lane) {
  return is_interleaved ? separated_lane(passes->columns.part, passes->columns.lanes, lane) : lane;
}

typedef struct {
  Lowering *l;
  const Passes *passes;
  const Sequence *in;
  MlirValue start;
} Legs;

static Number read_leg(const void *data, int leg) {
  const Legs *legs = data;
  Builder *b = &legs->l->b;
  const Columns *columns = &legs->passes->columns;
  MlirValue index = ir_add(b, legs->start, ir_times(b, columns->length, leg));
  Number x = sequence_read(legs->l, legs->in, index, columns->lanes);
  return legs->passes->interleaving.in ? to_separated_order(b, x) : x;
}

static void run_first_pass(Lowering *l, const Passes *passes, const Sequence *in, MlirValue work) {
  Builder *b = &l->b;
  const Columns *columns = &passes->columns;
  int lanes = columns->lanes;
  Loop loop = loop_over(b, vector_count(b, passes));
  loop_keep_rolled(&loop);
  MlirValue start = vector_start(b, loop.index, lanes, columns->length);
  Number x[MAX_RADIX];
  butterfly_within(b, x, passes->radix, l->settings.target.vector_registers, read_leg,
                   &(Legs){l, passes, in, start});
  for (int k = 1; k < passes->radix && !is_integer_constant(columns->length, 1); k++)
    x[k] = number_mul(b, x[k], twiddle_at(b, passes, loop.index, k));

  for (int column = 0; column < column_count(passes); column++) {
    int first = (column + 1) * lanes <= passes->radix ? column * lanes : passes->radix - lanes;
    Number square[MAX_RADIX];
    for (int lane = 0; lane < lanes; lane++)
      square[lane] = x[first + element_in(passes, passes->interleaving.out, lane)];
    transpose_lanes(b, square);
    MlirValue place = ir_add(b, start, ir_times(b, columns->length, column));
    for (int lane = 0; lane < lanes; lane++)
      column_store(b, columns, work,
                   ir_plus(b, place, element_in(passes, passes->interleaving.in, lane)),
                   square[lane]);
  }
  loop_end(b, &loop, NO_VALUES);
}

typedef struct {
  const Passes *passes;
  const Sequence *out;
} Delivery;

static void deliver(Lowering *l, const void *data, MlirValue column, MlirValue bin, Number value) {
  const Delivery *delivery = data;
  Builder *b = &l->b;
  int radix = delivery->passes->radix;
  MlirValue start = vector_start(b, column, lanes_of(value.re), ir_index(b, radix));
  value = delivery->passes->interleaving.out ? from_separated_order(b, value) : value;
  sequence_write(l, delivery->out, ir_add(b, start, ir_times(b, bin, radix)), value);
}

void passes_run(Lowering *l, const Passes *passes, const Sequence *in, const Sequence *out) {
  MlirValue work = columns_alloc(&l->b, &passes->columns, passes->capacity, column_count(passes));
  run_first_pass(l, passes, in, work);
  columns_transform(l, &passes->columns, work, column_count(passes), deliver,
                    &(Delivery){passes, out});
}

MlirValue response_of_bins(Lowering *l, const Passes *passes, const Scalar *bins) {
  const Columns *columns = &passes->columns;
  int64_t length = 0;
  constant_integer(columns->length, &length);
  int64_t blocks = length / columns->last_radix;
  int lanes = columns->lanes;
  int64_t count = 2 * length * passes->radix;
  void *data = arena_alloc(&l->arena, (size_t)count * dsp_element_size(columns->part));
  for (int64_t rest = 0; rest < length; rest++) {
    int64_t place = columns->known_places[rest % blocks] + rest / blocks;
    for (int k = 0; k < passes->radix; k++) {
      Scalar bin = bins[rest * passes->radix + k];
      int64_t at = 2 * (k / lanes * length + place) * lanes + k % lanes;
      scalar_store(columns->part, data, at, (Scalar){.re = bin.re});
      scalar_store(columns->part, data, at + lanes, (Scalar){.re = bin.im});
    }
  }
  return constant_buffer(l, columns->part, data, count);
}

MlirValue response_alloc(Builder *b, const Passes *passes) {
  return columns_alloc(b, &passes->columns, passes->capacity, column_count(passes));
}

void response_compute(Lowering *l, const Passes *passes, const Sequence *in, MlirValue response) {
  run_first_pass(l, passes, in, response);
  columns_scramble(l, &passes->columns, response, column_count(passes));
}

// The steps of the first pass in reverse order.
static void run_closing_pass(Lowering *l, const Passes *passes, MlirValue work,
                             const Sequence *out) {
  Builder *b = &l->b;
  const Columns *columns = &passes->columns;
  int lanes = columns->lanes;
  Loop loop = loop_over(b, vector_count(b, passes));
  loop_keep_rolled(&loop);
  MlirValue start = ir_times(b, loop.index, lanes);
  Number x[MAX_RADIX] = {0};
  for (int k = 0; k < passes->radix; k++) {
    MlirValue place = ir_add(b, start, ir_times(b, columns->length, k / lanes));
    x[k] = column_load(b, columns, work,
                       ir_plus(b, place, element_in(passes, passes->interleaving.in, k % lanes)));
  }
  for (int first = 0; first < passes->radix; first += lanes)
    transpose_lanes(b, x + first);
  for (int k = 1; k < passes->radix; k++)
    x[k] = number_mul(b, x[k], twiddle_at(b, passes, loop.index, k));
  butterfly(b, x, passes->radix);
  for (int j = 0; j < passes->radix; j++)
    sequence_write(l, out, ir_add(b, start, ir_times(b, columns->length, j)),
                   passes->interleaving.in ? from_separated_order(b, x[j]) : x[j]);
  loop_end(b, &loop, NO_VALUES);
}

MlirValue passes_convolve(Lowering *l, const Passes *passes, const Sequence *in, MlirValue response,
                          const Sequence *out) {
  MlirValue work = response_alloc(&l->b, passes);
  run_first_pass(l, passes, in, work);
  columns_convolve(l, &passes->columns, work, column_count(passes), response);
  Sequence swapped = swapped_sequence(out);
  run_closing_pass(l, passes, work, &swapped);
  Number first = column_load(&l->b, &passes->columns, work, ir_index(&l->b, 0));
  return ir_all_lanes(&l->b, ir_is_finite(&l->b, ir_add(&l->b, first.re, first.im)));
}
