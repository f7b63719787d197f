// With c[n] = exp(-pi j n^2 / N), X[k] = c[k] * sum(x[n] c[n] * conj(c[k - n])).
#include "lib/fft/any_length.h"

#include "lib/eval/fourier.h"

#include <math.h>

// The plain sum is more accurate than three transforms, and up to here hardly slower.
enum { MAX_SHORT_LENGTH = 128 };

// Here and below, the limit changes nothing but bounds a work area whose length comes from data.
MlirValue power_of_two_from(Builder *b, MlirValue x) {
  MlirValue ones = ir_plus(b, x, -1);
  for (int shift = 1; shift < 64; shift *= 2)
    ones = ir_or(b, ones, ir_binary(b, OP_SHRUI, ones, ir_index(b, shift)));
  return ir_clamp(b, ir_plus(b, ones, 1), ir_index(b, 1), ir_times(b, x, 2));
}

// Five to eight eighths of a power of two.
static MlirValue open_size(Builder *b, MlirValue least) {
  least = ir_max(b, least, ir_index(b, MAX_SHORT_LENGTH));
  MlirValue eighth = ir_over(b, power_of_two_from(b, least), 8);
  MlirValue eighths = ir_div(b, ir_add(b, least, ir_plus(b, eighth, -1)), eighth);
  return ir_clamp(b, ir_mul(b, eighth, eighths), least, ir_times(b, least, 2));
}

static Planes constant_response(Lowering *l, const Fft *fft, int64_t length, int64_t size) {
  int64_t wanted = 0;
  constant_integer(fft->wanted, &wanted);
  Scalar *response = ARENA_NEW(&l->arena, Scalar, size);
  for (int64_t n = 1 - length; n < wanted; n++) {
    Scalar chirp = root_of_unity(n * n % (2 * length), 2 * length);
    response[(n + size) % size] =
        (Scalar){.re = chirp.re / (double)size, .im = -chirp.im / (double)size};
  }
  fourier_transform(response, size, false);
  return planes_constant(l, fft->part, response, size);
}

static void compute_response(Lowering *l, const Fft *fft) {
  Builder *b = &l->b;
  Sequence response = planes_sequence(&fft->response);
  MlirValue size = ir_to_real(b, fft->size, fft->part);
  Strip strip = {.from = ir_index(b, 0), .to = fft->length, .width = fft->chirp.lanes};
  // Lag 0 is also written just past the end, and lags that are not wanted are overwritten.
  for (int is_negative = 0; is_negative < 2; is_negative++) {
    for (Strip lags = strip; strip_next(b, &lags);) {
      Number chirp = number_conj(b, roots_at(b, &fft->chirp, lags.loop.index, lags.lanes));
      MlirValue divisor = ir_splat(b, size, lags.lanes);
      chirp = (Number){ir_div(b, chirp.re, divisor), ir_div(b, chirp.im, divisor)};
      if (is_negative)
        sequence_write(l, &response,
                       ir_sub(b, ir_plus(b, fft->size, 1 - lags.lanes), lags.loop.index),
                       number_reversed(b, chirp));
      else
        sequence_write(l, &response, lags.loop.index, chirp);
    }
  }
  MlirValue gap_end = ir_sub(b, fft->size, ir_plus(b, fft->length, -1));
  sequence_copy(l, &response, NULL, fft->wanted, gap_end, fft->part);
  passes_run(l, &fft->passes, &response, &response);
}

static void prepare_chirp(Lowering *l, Fft *fft) {
  Builder *b = &l->b;
  int64_t length = 0;
  int64_t size = 0;
  MlirValue order = ir_times(b, fft->length, 2);
  int lanes = lanes_for(l, fft->part);
  if (constant_integer(fft->length, &length) && constant_integer(fft->size, &size) &&
      size <= MAX_CONSTANT_ROOTS) {
    fft->chirp = roots_in_order(l, ROOTS_CHIRP, fft->part, lanes, fft->length, order);
    fft->response = constant_response(l, fft, length, size);
    return;
  }
  fft->chirp = (Roots){.pattern = ROOTS_CHIRP,
                       .part = fft->part,
                       .lanes = lanes,
                       .columns = 1,
                       .row_step = lanes,
                       .order = order,
                       .rows = ir_over(b, ir_plus(b, fft->length, lanes - 1), lanes)};
  roots_alloc(b, &fft->chirp, fft->chirp.rows);
  fft->response = planes_alloc(b, fft->part, fft->capacity);
  Branch chirped = branch_begin(b, fft->is_chirped);
  roots_fill(l, &fft->chirp, ir_index(b, 0));
  compute_response(l, fft);
  branch_end(b, &chirped, NO_VALUES);
}

static void plan_known(Lowering *l, Fft *fft, int64_t length, Interleaving interleaving) {
  const Target *target = &l->settings.target;
  int lanes = lanes_for(l, fft->part);
  Factors factors = choose_factors(target, lanes, length);
  bool is_chirped = isinf(factors.cycles);
  if (is_chirped) {
    int64_t wanted = length;
    constant_integer(fft->wanted, &wanted);
    length = cheapest_length(target, lanes, length + wanted - 1);
    factors = choose_factors(target, lanes, length);
  }
  fft->is_chirped = ir_bool(&l->b, is_chirped);
  fft->is_short = ir_bool(&l->b, false);
  fft->size = fft->capacity = ir_index(&l->b, length);
  fft->passes = passes_fixed(l, fft->part, &factors, is_chirped ? (Interleaving){0} : interleaving);
}

static void prepare_sum(Lowering *l, Fft *fft, MlirValue most) {
  Builder *b = &l->b;
  DspElement real = guard_precision(l, fft->part);
  int lanes = lanes_for(l, real);
  fft->most_summed = most;
  fft->roots = (Roots){.pattern = ROOTS_ALONG,
                       .part = real,
                       .lanes = lanes,
                       .columns = 1,
                       .row_step = lanes,
                       .order = fft->length};
  fft->roots.rows = ir_select(
      b, fft->is_short, ir_over(b, ir_plus(b, fft->length, lanes - 1), lanes), ir_index(b, 0));
  roots_alloc(b, &fft->roots, ir_plus(b, ir_over(b, most, lanes), 1));
  roots_fill(l, &fft->roots, ir_index(b, 0));
}

static void plan_open(Lowering *l, Fft *fft) {
  Builder *b = &l->b;
  MlirValue is_direct = passes_take(l, fft->part, fft->length);
  MlirValue most = ir_index(b, MAX_SHORT_LENGTH);
  fft->is_short = ir_and(b, ir_not(b, is_direct), ir_compare(b, LESS_EQUAL, fft->length, most));
  fft->is_chirped = ir_not(b, ir_or(b, is_direct, fft->is_short));
  fft->capacity = open_size(b, ir_add(b, fft->length, ir_plus(b, fft->wanted, -1)));
  fft->size = ir_select(b, is_direct, fft->length, fft->capacity);
  fft->passes = passes_open(l, fft->part, fft->size, fft->capacity, false);
  prepare_sum(l, fft, most);
}

Fft fft_prepare_sum(Lowering *l, DspElement part, MlirValue length, MlirValue wanted) {
  Fft fft = {.part = part,
             .length = length,
             .wanted = wanted,
             .is_chirped = ir_bool(&l->b, false),
             .is_short = ir_bool(&l->b, true),
             .capacity = length};
  prepare_sum(l, &fft, length);
  return fft;
}

Fft fft_prepare(Lowering *l, DspElement part, MlirValue length, MlirValue wanted,
                Interleaving interleaving) {
  Fft fft = {.part = part, .length = length, .wanted = wanted};
  int64_t known = 0;
  if (constant_integer(length, &known))
    plan_known(l, &fft, known, interleaving);
  else
    plan_open(l, &fft);
  if (!is_integer_constant(fft.is_chirped, 0))
    prepare_chirp(l, &fft);
  return fft;
}

bool fft_is_direct(const Fft *fft) {
  return is_integer_constant(fft->is_chirped, 0) && is_integer_constant(fft->is_short, 0);
}

static void sum_plainly(Lowering *l, const Fft *fft, const Sequence *x) {
  Builder *b = &l->b;
  Planes spare = planes_alloc(b, fft->part, fft->most_summed);
  Sequence bins = planes_sequence(&spare);
  MlirValue zero = ir_index(b, 0);
  MlirValue nothing = ir_number(b, element_type(b->context, fft->roots.part), 0);
  Loop bin = loop_over(b, fft->wanted);
  loop_keep_rolled(&bin);
  Loop terms = loop_begin(b, zero, fft->length, 1, VALUES(nothing, nothing, zero));
  loop_keep_rolled(&terms);
  MlirValue exponent = loop_carried(&terms, 2);
  Number term =
      number_mul(b, number_convert(b, sequence_read(l, x, terms.index, 1), fft->roots.part),
                 roots_at(b, &fft->roots, exponent, 1));
  Number sum = number_add(b, (Number){loop_carried(&terms, 0), loop_carried(&terms, 1)}, term);
  exponent = ir_add(b, exponent, bin.index);
  exponent = ir_binary(b, OP_MINUI, exponent, ir_sub(b, exponent, fft->length));
  sum = number_from_results(loop_end(b, &terms, VALUES(sum.re, sum.im, exponent)), 0, 2);
  sequence_write(l, &bins, bin.index, number_convert(b, sum, fft->part));
  loop_end(b, &bin, NO_VALUES);
  sequence_copy(l, x, &bins, zero, fft->wanted, fft->part);
}

// target[i] = x[i] times the chirp, or times `factors` if they are given.
static void multiply(Lowering *l, const Fft *fft, const Sequence *target, const Sequence *x,
                     const Sequence *factors, MlirValue count) {
  Builder *b = &l->b;
  for (Strip strip = {.from = ir_index(b, 0), .to = count, .width = fft->chirp.lanes};
       strip_next(b, &strip);) {
    MlirValue i = strip.loop.index;
    Number factor = factors ? sequence_read(l, factors, i, strip.lanes)
                            : roots_at(b, &fft->chirp, i, strip.lanes);
    sequence_write(l, target, i, number_mul(b, sequence_read(l, x, i, strip.lanes), factor));
  }
}

// The code of the passes is there once: it runs once for a direct transform, and twice for a chirp.
static void run_passes(Lowering *l, const Fft *fft, const Sequence *x) {
  Builder *b = &l->b;
  Sequence swapped = swapped_sequence(x);
  Sequence response = planes_sequence(&fft->response);
  MlirValue zero = ir_index(b, 0);
  Loop turns = loop_over(b, ir_select(b, fft->is_chirped, ir_index(b, 2), ir_index(b, 1)));
  loop_keep_rolled(&turns);
  Branch chirped = branch_begin(b, fft->is_chirped);
  Branch first = branch_begin(b, ir_compare(b, EQUAL, turns.index, zero));
  multiply(l, fft, x, x, NULL, fft->length);
  sequence_copy(l, x, NULL, fft->length, fft->size, fft->part);
  branch_else(b, &first, NO_VALUES);
  multiply(l, fft, &swapped, x, &response, fft->size);
  branch_end(b, &first, NO_VALUES);
  branch_end(b, &chirped, NO_VALUES);
  passes_run(l, &fft->passes, x, x);
  loop_end(b, &turns, NO_VALUES);

  chirped = branch_begin(b, fft->is_chirped);
  multiply(l, fft, x, &swapped, NULL, fft->wanted);
  branch_end(b, &chirped, NO_VALUES);
}

void fft_in_place(Lowering *l, const Fft *fft, const Planes *x) {
  Sequence signal = planes_sequence(x);
  if (fft_is_direct(fft)) {
    passes_run(l, &fft->passes, &signal, &signal);
  } else if (is_integer_constant(fft->is_short, 1)) {
    sum_plainly(l, fft, &signal);
  } else if (is_integer_constant(fft->is_short, 0)) {
    run_passes(l, fft, &signal);
  } else {
    Branch is_short = branch_begin(&l->b, fft->is_short);
    sum_plainly(l, fft, &signal);
    branch_else(&l->b, &is_short, NO_VALUES);
    run_passes(l, fft, &signal);
    branch_end(&l->b, &is_short, NO_VALUES);
  }
}
