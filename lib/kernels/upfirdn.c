// dsp.upfirdn: the plain sum over one phase of the taps, which is right for everything, and the
// tiled vector form. The zeros in its band and at its edges would spread a NaN or an infinity, so a
// tile with such an output is computed again plainly.
#include "dialect/dsp/properties.h"
#include "lib/kernels/band.h"
#include "lib/kernels/kernels.h"
#include "lib/kernels/tiles.h"

enum {
  MAX_FACTOR = 1 << 16, // the table grows with `up`, and the staged samples with `down`
  TILE_LENGTH = 1024,   // in outputs or in samples, unless one block has more
  MAX_WASTE = 16,       // a vector form that does this many times the work is no faster
};

typedef struct {
  Array x, taps, out;
  MlirValue up, down, offset;
} Resampling;

static void resample_plainly(Builder *b, const Resampling *r, MlirValue from, MlirValue to) {
  int parts = part_count(r->x.element);
  Loop outputs = loop_begin(b, from, to, 1, NO_VALUES);
  MlirValue time = ir_add(b, r->offset, ir_mul(b, outputs.index, r->down));
  MlirValue reach = ir_sub(b, ir_add(b, time, r->up), r->taps.extents.lengths[0]);
  MlirValue oldest = ir_div(b, ir_max(b, reach, ir_index(b, 0)), r->up);
  MlirValue end = ir_min(b, ir_plus(b, ir_div(b, time, r->up), 1), r->x.extents.lengths[0]);

  Number sum = number_constant(b, element_type(b->context, r->x.element), (Scalar){.re = 0});
  Loop terms = loop_begin(b, oldest, end, 1, number_parts(&sum));
  if (b->fast_math.ptr) // beside a vector kernel, this loop is rarely run
    loop_keep_rolled(&terms);
  Number tap = array_load(b, &r->taps, ir_sub(b, time, ir_mul(b, terms.index, r->up)), NO_VALUE, 1);
  sum = number_add(b, number_from_arguments(body_of(terms.op, 0), FOR_COUNTERS, parts),
                   number_mul(b, tap, array_load(b, &r->x, terms.index, NO_VALUE, 1)));
  sum = number_from_results(loop_end(b, &terms, number_parts(&sum)), 0, parts);
  array_store(b, &r->out, outputs.index, NO_VALUE, sum);
  loop_end(b, &outputs, NO_VALUES);
}

// Tiles start at outputs that have the phase of the table.
typedef struct {
  MlirValue phase;
  MlirValue lead; // how far before output 0 the first tile starts
} Alignment;

// Whether offset % divisor is the same on every run, and what it is.
static bool has_known_residue(MlirValue offset, int64_t divisor, int64_t *residue) {
  Linear sum = linear_of(offset);
  bool is_known = !sum.too_complex;
  for (int i = 0; i < sum.count; i++)
    is_known &= sum.terms[i].factor % divisor == 0;
  *residue = (sum.constant % divisor + divisor) % divisor;
  return is_known || divisor == 1;
}

// A constant table serves any offset: with g = gcd(up, down), some output has the phase offset % g,
// and it is the one at -lead, where lead * down / g = offset / g (mod up / g).
static Alignment align(Builder *b, const Resampling *r, bool has_constant_taps) {
  Alignment own = {ir_binary(b, OP_REMSI, r->offset, r->up), ir_index(b, 0)};
  int64_t up = known_or_dynamic(r->up);
  int64_t down = known_or_dynamic(r->down);
  if (!has_constant_taps || up == DYNAMIC || down == DYNAMIC ||
      known_or_dynamic(own.phase) != DYNAMIC)
    return own;
  int64_t divisor = common_divisor(up, down);
  int64_t residue = 0;
  if (!has_known_residue(r->offset, divisor, &residue))
    return own;
  int64_t inverse = 0;
  while ((inverse * down - divisor) % up != 0)
    inverse++;
  MlirValue turns = ir_times(b, ir_over(b, own.phase, divisor), inverse);
  return (Alignment){ir_index(b, residue),
                     ir_binary(b, OP_REMSI, turns, ir_index(b, up / divisor))};
}

// The `count` samples from `first` on, with zeros for those that do not exist.
static void stage_samples(Lowering *l, const Array *staged, const Array *x, MlirValue first,
                          MlirValue count) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue from = ir_clamp(b, ir_neg(b, first), zero, count);
  MlirValue to = ir_clamp(b, ir_sub(b, x->extents.lengths[0], first), from, count);
  array_copy(b, staged, zero, NULL, zero, count, vector_bytes(l));
  array_copy(b, staged, from, x, ir_add(b, first, from), ir_sub(b, to, from), vector_bytes(l));
}

typedef struct {
  MlirValue first_output, first_sample; // of its first period
  MlirValue blocks, most_blocks;        // in this tile, and in any
} Span;

static MlirValue in_blocks(Builder *b, const Band *band, MlirValue blocks, MlirValue per_period) {
  return ir_mul(b, blocks, ir_times(b, per_period, band->blocking.periods));
}

static MlirValue samples_read(Builder *b, const Band *band, MlirValue blocks) {
  return ir_add(b, in_blocks(b, band, blocks, band->advance), ir_plus(b, band->width, 1));
}

// Returns whether all the outputs are finite.
static MlirValue run_blocks(Builder *b, const Band *band, BandPlace place, MlirValue count) {
  MlirType vector = lanes_type(storage_type(b->context, place.out->element), band->blocking.lanes);
  Loop blocks = loop_begin(b, ir_index(b, 0), count, 1, VALUES(ir_number(b, vector, 0)));
  loop_keep_rolled(&blocks);
  place.origin = ir_add(b, place.origin, in_blocks(b, band, blocks.index, band->advance));
  place.at = ir_add(b, place.at, in_blocks(b, band, blocks.index, band->period));
  MlirValue total = band_periods(b, band, &place, loop_carried(&blocks, 0));
  return ir_all_lanes(b, ir_is_finite(b, result(loop_end(b, &blocks, VALUES(total)), 0)));
}

static void resample_tile(Lowering *l, const Resampling *r, const Band *band, const Span *tile) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  Extents most_samples = one_axis(samples_read(b, band, tile->most_blocks));
  Extents most_outputs = one_axis(in_blocks(b, band, tile->most_blocks, band->period));
  Array staged = array_alloc(b, r->x.element, &most_samples);
  Array spill = array_alloc(b, r->x.element, &most_outputs);

  MlirValue oldest = ir_sub(b, tile->first_sample, band->width);
  MlirValue samples = samples_read(b, band, tile->blocks);
  MlirValue ends_late = ir_compare(b, GREATER, ir_add(b, oldest, samples), r->x.extents.lengths[0]);
  MlirValue is_edge = ir_or(b, ir_compare(b, LESS, oldest, zero), ends_late);
  Branch edge = branch_begin(b, is_edge);
  stage_samples(l, &staged, &r->x, oldest, samples);
  branch_end(b, &edge, NO_VALUES);

  MlirValue computed = in_blocks(b, band, tile->blocks, band->period);
  MlirValue from = ir_max(b, tile->first_output, zero);
  MlirValue to = ir_min(b, ir_add(b, tile->first_output, computed), r->out.extents.lengths[0]);
  MlirValue wanted = ir_sub(b, to, from);
  MlirValue is_partial = ir_compare(b, LESS, wanted, computed);
  Array window = choose_array(b, is_edge, &staged, &r->x);
  Array out = choose_array(b, is_partial, &spill, &r->out);
  BandPlace place = {.window = &window, .out = &out};
  place.origin = ir_select(b, is_edge, band->width, tile->first_sample);
  place.at = ir_select(b, is_partial, zero, from);
  MlirValue is_finite = run_blocks(b, band, place, tile->blocks);

  Branch partial = branch_begin(b, is_partial);
  array_copy(b, &r->out, from, &spill, ir_sub(b, from, tile->first_output), wanted,
             vector_bytes(l));
  branch_end(b, &partial, NO_VALUES);
  resample_plainly(b, r, from, ir_select(b, is_finite, from, to));
}

static void resample_in_tiles(Lowering *l, const Resampling *r, const Band *band, MlirValue lead) {
  Builder *b = &l->b;
  MlirValue one = ir_index(b, 1);
  MlirValue block = in_blocks(b, band, one, band->period);
  MlirValue longer = ir_max(b, block, in_blocks(b, band, one, band->advance));
  Span tile = {.most_blocks = ir_max(b, ir_div(b, ir_index(b, TILE_LENGTH), longer), one)};
  MlirValue blocks = divide_up(b, ir_add(b, r->out.extents.lengths[0], lead), block);
  MlirValue time = ir_sub(b, r->offset, ir_add(b, ir_mul(b, lead, r->down), band->phase));
  MlirValue origin = ir_div(b, time, r->up);

  Loop tiles = loop_over(b, divide_up(b, blocks, tile.most_blocks));
  loop_keep_rolled(&tiles);
  int64_t steps = known_or_dynamic(ir_mul(b, ir_mul(b, tile.most_blocks, block), band->width));
  loop_mark_parallel(&tiles, steps == DYNAMIC
                                 ? ESTIMATED_CYCLES
                                 : steps * band->blocking.parts / 2 / band->blocking.lanes);
  MlirValue done = ir_mul(b, tiles.index, tile.most_blocks);
  tile.blocks = ir_min(b, ir_sub(b, blocks, done), tile.most_blocks);
  tile.first_output = ir_sub(b, ir_mul(b, done, block), lead);
  tile.first_sample = ir_add(b, origin, in_blocks(b, band, done, band->advance));
  resample_tile(l, r, band, &tile);
  loop_end(b, &tiles, NO_VALUES);
}

// Not if a block would be mostly beyond the output, or a band mostly beyond the signal.
static MlirValue vectors_pay(Builder *b, const Resampling *r, const Band *band) {
  MlirValue block = ir_times(b, band->period, band->blocking.periods);
  MlirValue fills =
      ir_compare(b, LESS_EQUAL, block, ir_times(b, r->out.extents.lengths[0], MAX_WASTE));
  MlirValue meets =
      ir_compare(b, LESS_EQUAL, band->width, ir_times(b, r->x.extents.lengths[0], MAX_WASTE));
  return ir_and(b, fills, meets);
}

// Without upsampling the sum commutes, and the shorter signal makes the better taps.
static void make_taps_shorter(Builder *b, Resampling *r) {
  MlirValue swaps = ir_compare(b, LESS, r->x.extents.lengths[0], r->taps.extents.lengths[0]);
  Array longer = choose_array(b, swaps, &r->taps, &r->x);
  r->taps = choose_array(b, swaps, &r->x, &r->taps);
  r->x = longer;
}

// Also once they have been folded, or their map reads by index.
static void resample_with_vectors(Lowering *l, MlirOperation op, const Resampling *given) {
  Builder *b = &l->b;
  Resampling r = *given;
  MlirValue one = ir_index(b, 1);
  MlirValue most = ir_index(b, MAX_FACTOR);
  MlirValue fits = ir_compare(b, LESS_EQUAL, ir_max(b, r.up, r.down), most);
  r.up = ir_clamp(b, r.up, one, most); // which bounds the work area
  r.down = ir_clamp(b, r.down, one, most);
  BandProblem problem = {.element = r.x.element,
                         .has_real_taps = is_real(upfirdn_of(op).taps),
                         .up = known_or_dynamic(r.up),
                         .down = known_or_dynamic(r.down),
                         .taps = known_or_dynamic(r.taps.extents.lengths[0]),
                         .length = known_or_dynamic(r.out.extents.lengths[0])};
  BandBlocking blocking = choose_band_blocking(&l->settings.target, problem);
  remark(op, VECTORIZE, "this resampler computes %d outputs at a time in registers",
         group_length(&blocking) * blocking.periods);
  if (problem.up == 1 && problem.taps == DYNAMIC && (blocking.parts == 1 || blocking.mixes_parts))
    make_taps_shorter(b, &r);

  MlirAttribute taps = problem.taps > 0 ? constant_array(upfirdn_of(op).taps) : NO_ATTRIBUTE;
  Alignment alignment = align(b, &r, taps.ptr);
  Band band = band_layout(b, &blocking, r.up, r.down, alignment.phase, r.taps.extents.lengths[0]);
  bool is_constant = taps.ptr && problem.up != DYNAMIC && problem.down != DYNAMIC &&
                     known_or_dynamic(band.phase) != DYNAMIC;
  Branch pays = branch_begin(b, ir_and(b, fits, vectors_pay(b, &r, &band)));
  band.table =
      is_constant ? band_constant_table(l, &band, taps) : band_fill_table(l, &band, &r.taps);
  resample_in_tiles(l, &r, &band, alignment.lead);
  branch_else(b, &pays, NO_VALUES);
  resample_plainly(b, given, ir_index(b, 0), r.out.extents.lengths[0]);
  branch_end(b, &pays, NO_VALUES);
}

void lower_upfirdn(Lowering *l, MlirOperation op) {
  Upfirdn old = upfirdn_of(op);
  Extents extents = one_axis(scalar_of(l, old.length));
  Resampling r = {.x = *array_of(l, old.x),
                  .taps = *array_of(l, old.taps),
                  .out = array_alloc(&l->b, element_of(old.x), &extents),
                  .up = scalar_of(l, old.up),
                  .down = scalar_of(l, old.down),
                  .offset = scalar_of(l, old.offset)};
  bool fits = known_or_dynamic(r.up) <= MAX_FACTOR && known_or_dynamic(r.down) <= MAX_FACTOR;
  if (vector_bytes(l) && !l->settings.strict_fp && fits)
    resample_with_vectors(l, op, &r);
  else
    resample_plainly(&l->b, &r, ir_index(&l->b, 0), extents.lengths[0]);
  bind_array(l, result(op, 0), r.out);
}
