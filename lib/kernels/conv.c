// dsp.conv: the plain sum, which is right for everything, and for floats the tiled vector form or a
// shortcut, whichever is the cheapest.
#include "dialect/dsp/properties.h"
#include "lib/kernels/convolution.h"
#include "lib/kernels/kernels.h"
#include "lib/kernels/tiles.h"

#include <math.h>

// The sum is exact where the samples are zero, and its code is short, so a tie goes to it.
#define MARGIN 1.08

enum {
  BLOCKS_PER_TILE = 4,
  MAX_SHORT_TAPS = 1024,      // up to here, the zeros at the edges cost too little to avoid
  MAX_SETTLED_TAPS = 1 << 14, // up to here, a shorter signal is not worth taking as the taps
};

// The outputs first..first + count.
typedef struct {
  MlirValue first, count;
  MlirValue has_finite_taps;
} Stretch;

// Adds the terms taps[k] * signal[newest - k] whose samples exist.
static Number add_terms(Builder *b, const Array *taps, const Array *signal, MlirValue newest,
                        Number sum) {
  MlirValue after = ir_plus(b, newest, 1);
  MlirValue from = ir_max(b, ir_sub(b, after, signal->extents.lengths[0]), ir_index(b, 0));
  Loop loop =
      loop_begin(b, from, ir_min(b, after, taps->extents.lengths[0]), 1, number_parts(&sum));
  if (b->fast_math.ptr) // beside a vector kernel, this loop is rarely run
    loop_keep_rolled(&loop);
  int parts = part_count(taps->element);
  Number tap = array_load(b, taps, loop.index, NO_VALUE, 1);
  Number sample = array_load(b, signal, ir_sub(b, newest, loop.index), NO_VALUE, 1);
  sum = number_add(b, number_from_arguments(body_of(loop.op, 0), 1, parts),
                   number_mul(b, tap, sample));
  return number_from_results(loop_end(b, &loop, number_parts(&sum)), 0, parts);
}

static void convolve_plainly(Builder *b, const Convolution *conv, const Stretch *stretch) {
  Loop loop =
      loop_begin(b, stretch->first, ir_add(b, stretch->first, stretch->count), 1, NO_VALUES);
  MlirValue newest = ir_add(b, loop.index, conv->offset);
  Number sum = number_constant(b, element_type(b->context, conv->x.element), (Scalar){.re = 0});
  sum = add_terms(b, &conv->taps, &conv->x, newest, sum);
  if (conv->history)
    sum = add_terms(b, &conv->taps, conv->history,
                    ir_add(b, newest, conv->history->extents.lengths[0]), sum);
  array_store(b, &conv->out, loop.index, NO_VALUE, sum);
  loop_end(b, &loop, NO_VALUES);
}

// Keeps only the taps that meet the signal somewhere in the block that starts at sample `first`.
static void skip_zeros(Builder *b, FirBlock *block, MlirValue first, int64_t length,
                       MlirValue samples) {
  MlirValue zero = ir_index(b, 0);
  block->to = ir_clamp(b, ir_sub(b, samples, first), zero, block->to);
  block->from = ir_clamp(b, ir_sub(b, ir_index(b, 1 - length), first), zero, block->to);
}

static void convolve_in_tiles(Lowering *l, const Convolution *conv, const Stretch *stretch) {
  Builder *b = &l->b;
  const FirBlocking *blocking = &conv->blocking;
  int64_t length = block_length(blocking, conv->x.element);
  MlirValue zero = ir_index(b, 0);
  MlirValue taps = conv->taps.extents.lengths[0];
  int64_t known = INT64_MAX;
  constant_integer(taps, &known);
  bool skips_zeros = known > MAX_SHORT_TAPS && !conv->history && !blocking->fold;
  // Of a short piece, as little as possible should be staged or spilled.
  bool is_piece = l->streams;
  Tiling tiling = {&conv->x, conv->history,  ir_add(b, conv->offset, stretch->first),
                   taps,     stretch->count, is_piece ? length : BLOCKS_PER_TILE * length,
                   is_piece};

  Tile tile = tile_begin(l, &tiling);
  if (!tiling.overlaps)
    loop_mark_parallel(&tile.loop, ESTIMATED_CYCLES);
  Extents tile_extents = one_axis(ir_index(b, tiling.tile_length));
  Array spill = array_alloc(b, conv->x.element, &tile_extents); // takes the last, partial tile
  MlirValue place = ir_add(b, stretch->first, tile.start);
  MlirValue is_partial = ir_compare(b, LESS, tile.count, tile_extents.lengths[0]);
  Array out = choose_array(b, is_partial, &spill, &conv->out);
  MlirValue start = ir_select(b, is_partial, zero, place);

  Loop blocks = loop_begin(b, zero, tile.count, length, NO_VALUES);
  loop_keep_rolled(&blocks);
  FirBlock block = {
      .taps = &conv->taps, .window = &tile.window, .out = &out, .from = zero, .to = taps};
  block.base = ir_add(b, tile.base, blocks.index);
  block.at = ir_add(b, start, blocks.index);
  if (skips_zeros)
    skip_zeros(b, &block, ir_add(b, tile.first, blocks.index), length, conv->x.extents.lengths[0]);
  fir_block(b, blocking, &block);
  loop_end(b, &blocks, NO_VALUES);

  Branch partial = branch_begin(b, is_partial);
  array_copy(b, &conv->out, place, &spill, zero, tile.count, vector_bytes(l));
  branch_end(b, &partial, NO_VALUES);
  loop_end(b, &tile.loop, NO_VALUES);
}

static bool is_finite_constant(MlirAttribute dense) {
  for (int64_t i = 0; dense.ptr && i < mlirElementsAttrGetNumElements(dense); i++)
    if (!isfinite(dense_element(dense, i).re) || !isfinite(dense_element(dense, i).im))
      return false;
  return dense.ptr;
}

static MlirValue all_finite(Builder *b, const Array *array) {
  MlirValue count = ir_times(b, array->extents.lengths[0], part_count(array->element));
  Loop loop = loop_begin(b, ir_index(b, 0), count, 1, VALUES(ir_bool(b, true)));
  loop_keep_rolled(&loop);
  MlirValue finite = ir_is_finite(b, ir_load(b, array->buffer, loop.index, 1));
  return result(loop_end(b, &loop, VALUES(ir_and(b, loop_carried(&loop, 0), finite))), 0);
}

// The zeros that stand for missing samples would turn an infinite tap into NaNs.
static void convolve_by_sums(Lowering *l, const Convolution *conv, const Stretch *stretch) {
  Builder *b = &l->b;
  if (is_integer_constant(stretch->has_finite_taps, 1)) {
    convolve_in_tiles(l, conv, stretch);
    return;
  }
  Branch finite = branch_begin(b, stretch->has_finite_taps);
  convolve_in_tiles(l, conv, stretch);
  branch_else(b, &finite, NO_VALUES);
  convolve_plainly(b, conv, stretch);
  branch_end(b, &finite, NO_VALUES);
}

// A tile that is too short for a shortcut, or is not finite, goes to the next, and last to the sum.
static void convolve_by_shortcuts(Lowering *l, const Convolution *conv, const Shortcut *shortcuts,
                                  int count, Stretch stretch) {
  if (count == 0) {
    convolve_by_sums(l, conv, &stretch);
    return;
  }
  Builder *b = &l->b;
  Shortcut shortcut = shortcuts[0];
  MlirValue length = ir_add(b, stretch.first, stretch.count);
  MlirValue ever_pays = ir_compare(b, GREATER, shortcut.tile_length, shortcut.least_count);
  MlirValue step = ir_select(b, ever_pays, shortcut.tile_length, ir_index(b, MAX_SETTLED_TAPS));
  Loop tiles = loop_begin_stepping(b, stretch.first, length, step, NO_VALUES);
  loop_keep_rolled(&tiles);
  loop_mark_parallel(&tiles, shortcut.tile_cycles);
  stretch.first = tiles.index;
  stretch.count = ir_min(b, ir_sub(b, length, tiles.index), step);

  Branch pays = branch_begin(
      b, ir_and(b, ever_pays, ir_compare(b, GREATER, stretch.count, shortcut.least_count)));
  MlirValue is_done = shortcut.run_tile(l, conv, &shortcut, stretch.first, stretch.count);
  branch_else(b, &pays, VALUES(is_done));
  is_done = result(branch_end(b, &pays, VALUES(ir_bool(b, false))), 0);
  Branch is_left = branch_begin(b, ir_not(b, is_done));
  convolve_by_shortcuts(l, conv, shortcuts + 1, count - 1, stretch);
  branch_end(b, &is_left, NO_VALUES);
  loop_end(b, &tiles, NO_VALUES);
}

// Convolution commutes, and the shorter signal makes the better taps. Returns whether they may
// have changed places.
static bool choose_taps(Builder *b, Conv old, Convolution *conv) {
  int64_t samples = INT64_MAX;
  int64_t taps = INT64_MAX;
  constant_integer(conv->x.extents.lengths[0], &samples);
  constant_integer(conv->taps.extents.lengths[0], &taps);
  MlirValue swaps = ir_compare(b, LESS, conv->x.extents.lengths[0], conv->taps.extents.lengths[0]);
  if (samples <= MAX_SETTLED_TAPS || taps <= MAX_SETTLED_TAPS)
    swaps = ir_bool(b, samples < taps);
  if (conv->history || is_integer_constant(swaps, 0))
    return false;
  Array longer = choose_array(b, swaps, &conv->taps, &conv->x);
  conv->taps = choose_array(b, swaps, &conv->x, &conv->taps);
  conv->x = longer;
  conv->known_taps = is_integer_constant(swaps, 1) ? constant_array(old.x) : NO_ATTRIBUTE;
  return true;
}

static double transform_cycles(const Lowering *l, const Convolution *conv) {
  return is_enabled(&l->settings, FAST_CONVOLUTION) ? overlap_save_cycles(l, conv) : INFINITY;
}

// A stream's piece may be too short for the best transforms, and yet repay smaller ones.
static void convolve_cheaply(Lowering *l, MlirOperation op, const Convolution *conv, Stretch all) {
  int64_t taps = INT32_MAX;
  constant_integer(conv->taps.extents.lengths[0], &taps);
  double by_sums = conv->blocking.cycles * (double)taps / MARGIN;
  double by_phases = is_enabled(&l->settings, FAST_FIR) ? fast_fir_cycles(conv) : INFINITY;
  double by_transforms = transform_cycles(l, conv);
  Convolution piece = *conv;
  piece.usual_length = l->streams && conv->usual_length == USUAL_WHOLE ? USUAL_PIECE : 0;
  double by_pieces =
      piece.usual_length && conv->known_taps.ptr ? transform_cycles(l, &piece) : INFINITY;

  Shortcut shortcuts[2];
  int count = 0;
  bool has_pieces = by_pieces < by_sums;
  double rival = has_pieces ? by_pieces / (double)taps : conv->blocking.cycles;
  if (by_transforms < fmin(fmin(by_sums, by_phases), by_pieces / MARGIN))
    shortcuts[count++] = overlap_save_prepare(l, op, conv, rival);
  else if (by_phases < fmin(by_sums, by_pieces))
    shortcuts[count++] = fast_fir_prepare(l, op, conv);
  if (has_pieces)
    shortcuts[count++] = overlap_save_prepare(l, op, &piece, conv->blocking.cycles);
  if (count == 0)
    remark(op, VECTORIZE, "this filter computes %lld outputs at a time in registers%s",
           (long long)block_length(&conv->blocking, conv->x.element),
           conv->blocking.fold ? ", with folded taps" : "");
  convolve_by_shortcuts(l, conv, shortcuts, count, all);
}

static void convolve_with_vectors(Lowering *l, MlirOperation op, Convolution conv, Stretch all) {
  Builder *b = &l->b;
  Conv old = conv_of(op);
  bool is_swapped = choose_taps(b, old, &conv);
  conv.blocking =
      choose_blocking(&l->settings.target, conv.x.element, !is_swapped && is_real(old.taps),
                      is_swapped ? ASYMMETRIC : old.symmetry);
  if (l->streams)
    fit_blocking(&conv.blocking, &l->settings.target, conv.x.element, USUAL_PIECE);
  all.has_finite_taps =
      is_finite_constant(conv.known_taps) ? ir_bool(b, true) : all_finite(b, &conv.taps);
  MlirAttribute relaxed = b->fast_math;
  *b = builder_in_order(b);
  convolve_cheaply(l, op, &conv, all);
  b->fast_math = relaxed;
}

// A processor without vectors gains from a block of sums too, each in a register of its own.
static bool sums_in_registers(Settings settings, DspElement element) {
  settings.target.is_scalar = false;
  return is_enabled(&settings, VECTORIZE) && !settings.strict_fp && is_floating(element) &&
         !(settings.target.lacks_doubles && component_of(element) == DSP_F64);
}

void lower_conv(Lowering *l, MlirOperation op) {
  Conv old = conv_of(op);
  Extents extents = one_axis(scalar_of(l, old.length));
  Convolution conv = {.x = *array_of(l, old.x),
                      .taps = *array_of(l, old.taps),
                      .out = array_alloc(&l->b, element_of(old.x), &extents),
                      .history = old.history.ptr ? array_of(l, old.history) : NULL,
                      .offset = scalar_of(l, old.offset),
                      .known_taps = constant_array(old.taps),
                      .usual_length = USUAL_WHOLE};
  constant_integer(extents.lengths[0], &conv.usual_length);
  Stretch all = {.first = ir_index(&l->b, 0), .count = extents.lengths[0]};
  if (sums_in_registers(l->settings, conv.x.element))
    convolve_with_vectors(l, op, conv, all);
  else
    convolve_plainly(&l->b, &conv, &all);
  bind_array(l, result(op, 0), conv.out);
}
