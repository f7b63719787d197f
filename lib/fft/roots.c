// At run time, the exponent is reduced exactly to an eighth of a turn, and a series does the rest.
#include "lib/fft/roots.h"

#include "lib/eval/fourier.h"
#include "lib/lower/transpose.h"

#include <math.h>

static int64_t exponent_of(const Roots *roots, int64_t start, int column, int lane) {
  lane = roots->is_separated ? separated_lane(roots->part, roots->lanes, lane) : lane;
  switch (roots->pattern) {
  case ROOTS_ALONG: return (start + lane) * (column + 1);
  case ROOTS_POWERS: return start * (lane + 1);
  default: return (start + lane) * (start + lane);
  }
}

static bool make_constant(Lowering *l, Roots *roots) {
  int64_t rows = 0;
  int64_t order = 0;
  int64_t last_start = INT64_MAX;
  if (!constant_integer(roots->rows, &rows) || !constant_integer(roots->order, &order) ||
      (roots->last_start.ptr && !constant_integer(roots->last_start, &last_start)))
    return false;
  int64_t count = rows * roots->columns * roots->lanes;
  if (count <= 0 || count > MAX_CONSTANT_ROOTS)
    return false;
  void *data = arena_alloc(&l->arena, 2 * (size_t)count * dsp_element_size(roots->part));
  for (int64_t i = 0; i < count; i++) {
    int lane = (int)(i % roots->lanes);
    int64_t start = i / roots->lanes / roots->columns * roots->row_step;
    int64_t exponent = exponent_of(roots, start < last_start ? start : last_start,
                                   (int)(i / roots->lanes % roots->columns), lane);
    Scalar root = root_of_unity(exponent % order, order);
    scalar_store(roots->part, data, 2 * i - lane, (Scalar){.re = root.re});
    scalar_store(roots->part, data, 2 * i - lane + roots->lanes, (Scalar){.re = root.im});
  }
  roots->buffer = constant_buffer(l, roots->part, data, 2 * count);
  return true;
}

// The Taylor series of the cosine (first power 0) or of the sine (1), up to pi / 4.
static MlirValue series(Builder *b, MlirValue x, int first_power, DspElement part) {
  int last_power = (part == DSP_F32 ? 10 : 16) + first_power;
  MlirValue square = ir_mul(b, x, x);
  MlirValue sum = NO_VALUE;
  for (int power = last_power; power > first_power; power -= 2) {
    MlirValue coefficient = ir_like(b, x, (power / 2 % 2 ? -1 : 1) / tgamma(power + 1));
    sum = ir_mul(b, square, sum.ptr ? ir_add(b, sum, coefficient) : coefficient);
  }
  return first_power ? ir_add(b, x, ir_mul(b, x, sum)) : ir_add(b, ir_like(b, x, 1), sum);
}

// Adding and taking away a number whose last place is 1 rounds on every processor.
static MlirValue nearest_whole(Builder *b, MlirValue x) {
  MlirValue shift = ir_like(b, x, element_of(x) == DSP_F32 ? 0x1.8p23 : 0x1.8p52);
  return ir_sub(b, ir_add(b, x, shift), shift);
}

// exp(-2 pi j exponent / order), both whole numbers. In f32 the reduction is exact up to an order
// of 2^22, and beyond that errs by a rounding of the angle.
static Number compute_roots(Builder *b, MlirValue exponent, MlirValue order, DspElement part) {
  int lanes = lanes_of(exponent);
  MlirValue quarter = ir_mul(b, order, ir_like(b, order, 0.25));
  MlirValue inverse = ir_splat(b, ir_div(b, ir_like(b, order, 1), quarter), lanes);
  MlirValue unit = ir_splat(b, ir_div(b, ir_like(b, order, M_PI_2), quarter), lanes);
  MlirValue quarters = nearest_whole(b, ir_mul(b, exponent, inverse));
  MlirValue rest = ir_sub(b, ir_mul(b, quarters, ir_splat(b, quarter, lanes)), exponent);
  MlirValue angle = ir_mul(b, rest, unit);
  Number root = {series(b, angle, 0, part), series(b, angle, 1, part)};

  // With q from -2 to 2, (-j)^q is 1 - |q| - j q (2 - |q|).
  MlirValue turns = nearest_whole(b, ir_mul(b, quarters, ir_like(b, angle, 0.25)));
  MlirValue q = ir_sub(b, quarters, ir_mul(b, turns, ir_like(b, angle, 4)));
  MlirValue size = ir_unary(b, OP_ABSF, q);
  Number turn = {ir_sub(b, ir_like(b, q, 1), size),
                 ir_mul(b, q, ir_sub(b, size, ir_like(b, q, 2)))};
  return number_convert(b, number_mul(b, root, turn), part);
}

static MlirValue exponents(Builder *b, const Roots *roots, MlirValue start, MlirValue column,
                           DspElement real) {
  MlirValue s = ir_splat(b, ir_to_real(b, start, real), roots->lanes);
  MlirValue lane = roots->lanes > 1 ? ir_ramp(b, element_type(b->context, real), roots->lanes, 1)
                                    : ir_like(b, s, 0);
  if (roots->pattern == ROOTS_POWERS)
    return ir_mul(b, s, ir_add(b, lane, ir_like(b, s, 1)));
  if (roots->pattern == ROOTS_ALONG)
    return ir_mul(b, ir_add(b, s, lane),
                  ir_splat(b, ir_to_real(b, ir_plus(b, column, 1), real), roots->lanes));
  MlirValue square = ir_binary(b, OP_REMUI, ir_mul(b, start, start), roots->order);
  return ir_add(b, ir_splat(b, ir_to_real(b, square, real), roots->lanes),
                ir_mul(b, lane, ir_add(b, ir_add(b, s, s), lane)));
}

static MlirValue position_of(Builder *b, const Roots *roots, MlirValue row, MlirValue column) {
  return ir_times(b, ir_add(b, ir_times(b, row, roots->columns), column),
                  2 * (int64_t)roots->lanes);
}

void roots_alloc(Builder *b, Roots *roots, MlirValue rows) {
  roots->buffer = ir_alloc(b, element_type(b->context, roots->part),
                           position_of(b, roots, rows, ir_index(b, 0)));
}

void roots_fill(Lowering *l, const Roots *roots, MlirValue first_row) {
  Builder *b = &l->b;
  DspElement real = guard_precision(l, roots->part);
  Loop rows = loop_over(b, roots->rows);
  loop_keep_rolled(&rows);
  MlirValue start = ir_times(b, rows.index, roots->row_step);
  start = roots->last_start.ptr ? ir_min(b, start, roots->last_start) : start;
  Loop columns = loop_over(b, ir_index(b, roots->columns));
  loop_keep_rolled(&columns);
  Number root = compute_roots(b, exponents(b, roots, start, columns.index, real),
                              ir_to_real(b, roots->order, real), roots->part);
  root = roots->is_separated ? to_separated_order(b, root) : root;
  MlirValue at = position_of(b, roots, ir_add(b, first_row, rows.index), columns.index);
  ir_store(b, root.re, roots->buffer, at);
  ir_store(b, root.im, roots->buffer, ir_plus(b, at, roots->lanes));
  loop_end(b, &columns, NO_VALUES);
  loop_end(b, &rows, NO_VALUES);
}

void roots_make(Lowering *l, Roots *roots) {
  if (make_constant(l, roots))
    return;
  roots_alloc(&l->b, roots, roots->rows);
  roots_fill(l, roots, ir_index(&l->b, 0));
}

Roots roots_in_order(Lowering *l, RootPattern pattern, DspElement part, int lanes, MlirValue count,
                     MlirValue order) {
  Roots roots = {.pattern = pattern,
                 .part = part,
                 .lanes = lanes,
                 .columns = 1,
                 .row_step = lanes,
                 .rows = ir_over(&l->b, ir_plus(&l->b, count, lanes - 1), lanes),
                 .order = order};
  roots_make(l, &roots);
  return roots;
}

static Number load_roots(Builder *b, const Roots *roots, MlirValue at, int lanes) {
  MlirValue re = ir_load(b, roots->buffer, at, lanes);
  return (Number){re, ir_load(b, roots->buffer, ir_plus(b, at, roots->lanes), lanes)};
}

Number roots_vector(Builder *b, const Roots *roots, MlirValue row, int column) {
  return load_roots(b, roots, position_of(b, roots, row, ir_index(b, column)), roots->lanes);
}

Number roots_lane(Builder *b, const Roots *roots, MlirValue row, MlirValue lane) {
  return load_roots(b, roots, ir_add(b, position_of(b, roots, row, ir_index(b, 0)), lane), 1);
}

Number roots_at(Builder *b, const Roots *roots, MlirValue index, int lanes) {
  MlirValue row_start = lanes > 1 ? index : ir_round_down(b, index, roots->lanes);
  return load_roots(b, roots, ir_add(b, index, row_start), lanes);
}
