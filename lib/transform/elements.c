// The sums behind single elements.
#include "lib/transform/elements.h"

#include "dialect/ir/control.h"

#include <math.h>

enum { ROW_STEP = 64, LONGEST_ROW = 1024, BINS_OF_UNKNOWN_LENGTH = 16 };
// Rows are added in groups, so that few additions round a number as large as the bin.
enum { ROWS_PER_GROUP = 32 };

MlirValue filter_element(Builder *b, Upfirdn filter, MlirValue index) {
  MlirValue zero = ir_index(b, 0);
  MlirValue time = ir_add(b, filter.offset, ir_mul(b, index, filter.down));
  MlirValue reach = ir_sub(b, ir_add(b, time, filter.up), extent_of(b, filter.taps, 0));
  MlirValue samples = extent_of(b, filter.x, 0);
  MlirValue oldest = ir_min(b, ir_div(b, ir_max(b, reach, zero), filter.up), samples);
  MlirValue end = ir_min(b, ir_plus(b, ir_div(b, time, filter.up), 1), samples);
  MlirValue last_tap = ir_sub(b, time, ir_mul(b, oldest, filter.up));

  Extents extents = one_axis(ir_max(b, ir_sub(b, end, oldest), zero));
  Nest terms = nest_begin(b, &extents, NO_VALUES);
  MlirValue n = ir_add(b, oldest, terms.indices[0]);
  MlirValue k = ir_sub(b, last_tap, ir_mul(b, terms.indices[0], filter.up));
  MlirValue tap = ir_extract(b, filter.taps, &k);
  return reduce_end(b, &terms, REDUCE_ADD, ir_mul(b, tap, ir_extract(b, filter.x, &n)));
}

// A bin is summed by rows. With w = exp(-2 pi j k / N) and n = r * L + c,
//
//   X[k] = sum over r of w^(r * L) * (sum over c of w^c * x[r * L + c]),
//
// so that about sqrt(N) phasors serve, and none comes from a recursion in which errors would grow.

typedef struct {
  MlirValue re, im; // arrays
} Phasors;

// cos or sin of 2 pi step i / points. The whole turns are taken out exactly, as integers in an f64.
static MlirValue wave(Builder *b, OpKind kind, Dft dft, MlirValue step, MlirValue count) {
  MlirValue points = ir_to_real(b, dft.points, DSP_F64);
  MlirValue per_point = ir_div(b, ir_like(b, points, 1), points);
  MlirValue radians =
      ir_mul(b, per_point, ir_like(b, points, (is_inverse(dft.kind) ? 2 : -2) * M_PI));
  MlirValue real_step = ir_to_real(b, step, DSP_F64);
  Extents extents = one_axis(count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue phase = ir_mul(b, ir_to_real(b, nest.indices[0], DSP_F64), real_step);
  MlirValue turns = ir_unary(b, OP_ROUNDEVEN, ir_mul(b, phase, per_point));
  MlirValue angle = ir_mul(b, ir_sub(b, phase, ir_mul(b, turns, points)), radians);
  angle = ir_convert(b, angle, DSP_F64, component_of(element_of(dft.x)));
  return map_end(b, &nest, ir_unary(b, kind, angle));
}

static Phasors phasors(Builder *b, Dft dft, MlirValue step, MlirValue count) {
  MlirValue re = wave(b, OP_COS, dft, step, count);
  return (Phasors){re, wave(b, OP_SIN, dft, step, count)};
}

static MlirValue turned(Builder *b, MlirValue x, Phasors phasors, MlirValue index) {
  MlirValue re = ir_extract(b, phasors.re, &index);
  MlirValue phasor = ir_complex(b, re, ir_extract(b, phasors.im, &index));
  return category_of(element_of(x)) == DSP_COMPLEX ? ir_mul(b, x, phasor)
                                                   : ir_scale(b, OP_MULF, phasor, x);
}

// About 3 sqrt(points), since a row costs more than a phasor.
static MlirValue row_length(Builder *b, MlirValue points) {
  MlirValue root = ir_unary(b, OP_SQRT, ir_to_real(b, points, DSP_F64));
  MlirValue whole = ir_to_index(b, ir_cast(b, OP_FPTOSI, root, element_type(b->context, DSP_I64)));
  return ir_clamp(b, ir_round_down(b, ir_times(b, whole, 3), ROW_STEP), ir_index(b, ROW_STEP),
                  ir_index(b, LONGEST_ROW));
}

static MlirValue scaled(Builder *b, Dft dft, MlirValue sum) {
  if (dft_scaling(&dft) == 0)
    return sum;
  MlirValue points = ir_to_real(b, dft.points, DSP_F64);
  return ir_scale(b, OP_DIVF, sum, dft_scaling(&dft) == 1 ? ir_unary(b, OP_SQRT, points) : points);
}

MlirValue transform_bin(Builder *b, Dft dft, MlirValue bin) {
  DspElement element = element_with(DSP_COMPLEX, bits_of(element_of(dft.x)));
  MlirValue length = row_length(b, dft.points);
  MlirValue row_count = ir_div(b, ir_add(b, dft.points, ir_plus(b, length, -1)), length);
  MlirValue row_step =
      ir_binary(b, OP_REMSI, ir_mul(b, bin, length), ir_max(b, dft.points, ir_index(b, 1)));
  Phasors along = phasors(b, dft, bin, length);
  Phasors across = phasors(b, dft, row_step, row_count);

  MlirValue zero = ir_number(b, element_type(b->context, DSP_CF64), 0);
  Loop groups =
      loop_begin_stepping(b, ir_index(b, 0), row_count, ir_index(b, ROWS_PER_GROUP), VALUES(zero));
  MlirValue end = ir_min(b, ir_plus(b, groups.index, ROWS_PER_GROUP), row_count);
  Loop rows = loop_begin_stepping(b, groups.index, end, ir_index(b, 1), VALUES(zero));
  MlirValue start = ir_mul(b, rows.index, length);
  Extents extents = one_axis(ir_min(b, ir_sub(b, dft.points, start), length));
  Nest columns = nest_begin(b, &extents, NO_VALUES);
  MlirValue n = ir_add(b, start, columns.indices[0]);
  MlirValue term = turned(b, ir_extract(b, dft.x, &n), along, columns.indices[0]);
  MlirValue row = turned(b, reduce_end(b, &columns, REDUCE_ADD, term), across, rows.index);
  MlirValue sum = ir_add(b, loop_carried(&rows, 0), ir_convert(b, row, element, DSP_CF64));
  sum = result(loop_end(b, &rows, VALUES(sum)), 0);
  sum = result(loop_end(b, &groups, VALUES(ir_add(b, loop_carried(&groups, 0), sum))), 0);
  return ir_convert(b, scaled(b, dft, sum), DSP_CF64, element);
}

static bool has_large_factor(int64_t n) {
  for (int factor = 2; factor <= 13; factor++)
    while (n % factor == 0)
      n /= factor;
  return n > 1;
}

// In cycles, for real samples: a bin takes N / 4 and its phasors and rows 20 sqrt(N); a transform
// takes N log2(N) / 3, or four times that by way of a convolution.
int64_t affordable_bins(Dft dft) {
  int64_t points = 0;
  if (!constant_integer(dft.points, &points))
    return BINS_OF_UNKNOWN_LENGTH;
  if (points < ROW_STEP)
    return 0;
  double n = (double)points;
  double parts = category_of(element_of(dft.x)) == DSP_COMPLEX ? 2 : 1;
  double whole = parts * n * log2(n) / 3 * (has_large_factor(points) ? 4 : 1);
  return (int64_t)(whole / (parts * n / 4 + 20 * sqrt(n)));
}
