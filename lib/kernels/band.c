// The band's layout, its table of taps, and its blocks.
//
// Complex samples stay interleaved. Real taps are stored twice, once for the lane of each part. A
// complex tap is the real matrix (re, -im; im, re), so each part of an output has lanes of its own.
#include "lib/kernels/band.h"

enum { MAX_SUMS = 16 };

Band band_layout(Builder *b, const BandBlocking *blocking, MlirValue up, MlirValue down,
                 MlirValue phase, MlirValue taps) {
  int64_t ratio[2] = {0};
  bool knows_ratio = constant_integer(up, &ratio[0]) && constant_integer(down, &ratio[1]);
  int64_t divisor = knows_ratio ? common_divisor(ratio[0], ratio[1]) : 1;
  int group = group_length(blocking);
  int per_step = (blocking->loaded + blocking->parts - 1) / blocking->parts;
  Band band = {.blocking = *blocking, .up = up, .down = down, .phase = phase};
  band.period = ir_times(b, ir_over(b, up, divisor), blocking->repeats);
  band.advance = ir_times(b, ir_over(b, down, divisor), blocking->repeats);
  band.groups = ir_over(b, ir_plus(b, band.period, group - 1), group);
  MlirValue needed = divide_up(b, ir_add(b, taps, ir_times(b, down, group - 1)), up);
  band.width = ir_round_down(b, ir_plus(b, needed, per_step - 1), per_step);
  return band;
}

// The last group of a period overlaps the one before it, rather than the next period.
static MlirValue first_output(Builder *b, const Band *band, MlirValue group) {
  int length = group_length(&band->blocking);
  return ir_min(b, ir_times(b, group, length), ir_plus(b, band->period, -length));
}

static MlirValue time_of(Builder *b, const Band *band, MlirValue output) {
  return ir_add(b, band->phase, ir_mul(b, output, band->down));
}

// A group's band ends at the newest sample of its last output.
static MlirValue oldest_sample(Builder *b, const Band *band, MlirValue first) {
  MlirValue last = time_of(b, band, ir_plus(b, first, group_length(&band->blocking) - 1));
  return ir_sub(b, ir_plus(b, ir_div(b, last, band->up), 1), band->width);
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

// The table's entries per real number that a group reads.
static int row_count(const BandBlocking *k) {
  return k->vectors * k->lanes / k->loaded;
}

// What a part of a sample is multiplied by in a row.
static double entry_for(const BandBlocking *k, Scalar tap, int row, int64_t part) {
  if (!k->mixes_parts || row % 2 == part)
    return tap.re;
  return part ? -tap.im : tap.im;
}

MlirValue band_constant_table(Lowering *l, const Band *band, MlirAttribute taps) {
  const BandBlocking *k = &band->blocking;
  DspElement real = component_of(element_of_type(mlirAttributeGetType(taps)));
  int64_t tap_count = mlirElementsAttrGetNumElements(taps);
  int64_t up = known_or_dynamic(band->up);
  int64_t down = known_or_dynamic(band->down);
  int64_t width = known_or_dynamic(band->width);
  int64_t length = group_length(k);
  int64_t per_group = width * k->parts * row_count(k);
  Shape shape = {1, {known_or_dynamic(band->groups) * per_group}};
  void *data = arena_alloc(&l->arena, (size_t)shape.lengths[0] * dsp_element_size(real));
  int64_t last_first = known_or_dynamic(band->period) - length;
  int64_t phase = known_or_dynamic(band->phase);
  for (int64_t i = 0; i < shape.lengths[0]; i++) {
    int64_t first = i / per_group * length < last_first ? i / per_group * length : last_first;
    int64_t oldest = (phase + (first + length - 1) * down) / up + 1 - width;
    int row = (int)(i / k->loaded % row_count(k));
    int64_t column = i % per_group / k->loaded / row_count(k) * k->loaded + i % k->loaded;
    int64_t output = first + (k->mixes_parts ? row / 2 : row);
    int64_t tap = phase + output * down - (oldest + column / k->parts) * up;
    if (tap >= 0 && tap < tap_count)
      scalar_store(real, data, i,
                   (Scalar){.re = entry_for(k, dense_element(taps, tap), row, column % k->parts)});
  }
  MlirType type = array_type(element_type(l->b.context, real), &shape);
  const char *name = arena_format(&l->arena, "band.%d", l->constant_count++);
  return ir_constant_buffer(&l->b, l->module, name, dense_attribute(type, data));
}

static MlirValue group_entries(Builder *b, const Band *band) {
  return ir_times(b, band->width, (int64_t)band->blocking.parts * row_count(&band->blocking));
}

// `start` is where the table has the output's first row.
static void store_tap(Builder *b, const BandBlocking *k, MlirValue table, MlirValue start,
                      MlirValue sample, Number tap) {
  MlirValue loaded = ir_index(b, k->loaded);
  for (int part = 0; part < k->parts; part++) {
    MlirValue column = ir_plus(b, ir_times(b, sample, k->parts), part);
    MlirValue step = ir_binary(b, OP_DIVUI, column, loaded);
    MlirValue place = ir_add(b, ir_add(b, start, column),
                             ir_times(b, step, (int64_t)(row_count(k) - 1) * k->loaded));
    ir_store(b, k->mixes_parts && part ? ir_neg(b, tap.im) : tap.re, table, place);
    if (k->mixes_parts)
      ir_store(b, part ? tap.re : tap.im, table, ir_plus(b, place, k->loaded));
  }
}

MlirValue band_fill_table(Lowering *l, const Band *band, const Array *taps) {
  Builder *b = &l->b;
  const BandBlocking *k = &band->blocking;
  MlirValue zero = ir_index(b, 0);
  MlirValue per_group = group_entries(b, band);
  Extents extents = one_axis(ir_mul(b, band->groups, per_group));
  Array table = array_alloc(b, component_of(taps->element), &extents);
  array_copy(b, &table, zero, NULL, zero, extents.lengths[0], vector_bytes(l));

  Loop groups = loop_over(b, band->groups);
  loop_keep_rolled(&groups);
  MlirValue first = first_output(b, band, groups.index);
  MlirValue oldest = oldest_sample(b, band, first);
  Loop outputs = loop_over(b, ir_index(b, group_length(k)));
  loop_keep_rolled(&outputs);
  MlirValue time = time_of(b, band, ir_add(b, first, outputs.index));
  MlirValue newest = ir_div(b, time, band->up);
  MlirValue phase = ir_sub(b, time, ir_mul(b, newest, band->up));
  MlirValue start = ir_add(b, ir_mul(b, groups.index, per_group),
                           ir_times(b, outputs.index, k->mixes_parts ? 2 * k->loaded : k->loaded));
  Loop terms = loop_over(b, divide_up(b, ir_sub(b, taps->extents.lengths[0], phase), band->up));
  loop_keep_rolled(&terms);
  Number tap = array_load(b, taps, ir_add(b, phase, ir_mul(b, terms.index, band->up)), NO_VALUE, 1);
  store_tap(b, k, table.buffer, start, ir_sub(b, ir_sub(b, newest, oldest), terms.index), tap);
  loop_end(b, &terms, NO_VALUES);
  loop_end(b, &outputs, NO_VALUES);
  loop_end(b, &groups, NO_VALUES);
  return table.buffer;
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

// By period, and then in the order of the rows.
typedef struct {
  MlirValue at[MAX_SUMS];
  int count;
} Sums;

static MlirValue load_repeated(Builder *b, const BandBlocking *k, MlirValue buffer,
                               MlirValue place) {
  MlirValue samples = ir_load(b, buffer, place, k->loaded);
  if (k->loaded == 1 || k->loaded == k->lanes)
    return ir_splat(b, samples, k->lanes);
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < k->lanes; lane++)
    picks[lane] = lane % k->loaded;
  return ir_shuffle(b, samples, samples, k->lanes, picks);
}

static Sums sum_band(Builder *b, const Band *band, MlirValue group, MlirValue window,
                     MlirValue oldest) {
  const BandBlocking *k = &band->blocking;
  Sums sums = {.count = k->periods * k->vectors};
  MlirValue zero = ir_number(b, lanes_type(scalar_type_of(type_of(window)), k->lanes), 0);
  for (int i = 0; i < sums.count; i++)
    sums.at[i] = zero;
  MlirValue first_tap = ir_mul(b, group, group_entries(b, band));
  MlirValue first_sample = ir_times(b, oldest, k->parts);

  Loop steps = loop_begin(b, ir_index(b, 0), ir_times(b, band->width, k->parts), k->loaded,
                          (Values){sums.at, sums.count});
  loop_keep_rolled(&steps);
  MlirValue taps[MAX_SUMS];
  MlirValue entry = ir_add(b, first_tap, ir_times(b, steps.index, row_count(k)));
  for (int v = 0; v < k->vectors; v++)
    taps[v] = ir_load(b, band->table, ir_plus(b, entry, (int64_t)v * k->lanes), k->lanes);
  MlirValue column = ir_add(b, first_sample, steps.index);
  for (int p = 0, i = 0; p < k->periods; p++) {
    MlirValue place = ir_add(b, column, ir_times(b, band->advance, (int64_t)p * k->parts));
    MlirValue samples = load_repeated(b, k, window, place);
    for (int v = 0; v < k->vectors; v++, i++)
      sums.at[i] = ir_mul_add(b, taps[v], samples, loop_carried(&steps, i));
  }
  loop_end(b, &steps, (Values){sums.at, sums.count});
  for (int i = 0; i < sums.count; i++)
    sums.at[i] = result(steps.op, i);
  return sums;
}

// Adds neighbouring runs of `run` lanes, which leaves half as many vectors.
static void halve(Builder *b, Sums *sums, int lanes, int run) {
  int64_t picks[2][MAX_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    picks[0][lane] = lane / run * 2 * run + lane % run;
    picks[1][lane] = picks[0][lane] + run;
  }
  for (int i = 0; i < sums->count; i += 2) {
    MlirValue x = sums->at[i];
    MlirValue y = i + 1 < sums->count ? sums->at[i + 1] : x;
    MlirValue even = ir_shuffle(b, x, y, lanes, picks[0]);
    sums->at[i / 2] = ir_add(b, even, ir_shuffle(b, x, y, lanes, picks[1]));
  }
  sums->count = (sums->count + 1) / 2;
}

static void store_outputs(Builder *b, const Band *band, const Sums *sums, MlirValue out,
                          MlirValue at) {
  const BandBlocking *k = &band->blocking;
  int per_group = group_length(k) * k->parts;
  int all = per_group * k->periods;
  int run = is_integer_constant(band->groups, 1) ? all : per_group; // that lie together
  int piece = run < k->lanes ? run : k->lanes;
  for (int i = 0; i < all; i += piece) {
    int count = all - i < piece ? all - i : piece;
    MlirValue start = ir_add(b, at, ir_times(b, band->period, i / per_group));
    ir_store(b, ir_every(b, sums->at[(unsigned)i / (unsigned)k->lanes], count, i % k->lanes, 1),
             out, ir_plus(b, ir_times(b, start, k->parts), i % per_group));
  }
}

// As a tree: a chain would hold up the next block.
static MlirValue add_all(Builder *b, MlirValue total, Sums sums) {
  Builder in_order = builder_in_order(b);
  for (int half = MAX_SUMS / 2; half > 0; half /= 2)
    for (int i = 0; i < half && i + half < sums.count; i++)
      sums.at[i] = ir_add(&in_order, sums.at[i], sums.at[i + half]);
  return ir_add(&in_order, total, sums.at[0]);
}

MlirValue band_periods(Builder *b, const Band *band, const BandPlace *place, MlirValue total) {
  const BandBlocking *k = &band->blocking;
  Loop groups = loop_begin(b, ir_index(b, 0), band->groups, 1, VALUES(total));
  loop_keep_rolled(&groups);
  MlirValue first = first_output(b, band, groups.index);
  MlirValue oldest = ir_add(b, place->origin, oldest_sample(b, band, first));
  Sums sums = sum_band(b, band, groups.index, place->window->buffer, oldest);
  int run = k->mixes_parts ? 1 : k->parts;
  for (int partials = k->loaded; partials > run; partials /= 2)
    halve(b, &sums, k->lanes, run);
  store_outputs(b, band, &sums, place->out->buffer, ir_add(b, place->at, first));
  total = add_all(b, loop_carried(&groups, 0), sums);
  return result(loop_end(b, &groups, VALUES(total)), 0);
}
