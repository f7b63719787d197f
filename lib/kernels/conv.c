// dsp.conv: the plain sum, which is right for everything, and the tiled vector form for floats.
#include "lib/kernels/fir_block.h"
#include "lib/kernels/kernels.h"
#include "lib/kernels/tiles.h"

#include <math.h>

enum {
  BLOCKS_PER_TILE = 4,
  MAX_SHORT_TAPS = 1024, // up to here, the zeros at the edges cost too little to avoid
};

typedef struct {
  Array x, taps, out;
  const Array *history;
  MlirValue offset;
} Convolution;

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

static void convolve_plainly(Builder *b, const Convolution *conv) {
  Loop loop = loop_over(b, conv->out.extents.lengths[0]);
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

static void convolve_in_tiles(Lowering *l, const Convolution *conv, const FirBlocking *blocking,
                              bool skips_zeros) {
  Builder *b = &l->b;
  int64_t length = block_length(blocking, conv->x.element);
  MlirValue zero = ir_index(b, 0);
  MlirValue taps = conv->taps.extents.lengths[0];
  Tiling tiling = {&conv->x,
                   conv->history,
                   conv->offset,
                   taps,
                   conv->out.extents.lengths[0],
                   BLOCKS_PER_TILE * length};
  Extents tile_extents = one_axis(ir_index(b, tiling.tile_length));
  Array spill = array_alloc(b, conv->x.element, &tile_extents); // takes the last, partial tile

  Tile tile = tile_begin(l, &tiling);
  MlirValue is_partial = ir_compare(b, LESS, tile.count, tile_extents.lengths[0]);
  Array out = choose_array(b, is_partial, &spill, &conv->out);
  MlirValue start = ir_select(b, is_partial, zero, tile.loop.index);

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
  array_copy(b, &conv->out, tile.loop.index, &spill, zero, tile.count, vector_bytes(l));
  branch_end(b, &partial, NO_VALUES);
  loop_end(b, &tile.loop, NO_VALUES);
}

static bool is_finite_constant(MlirValue array) {
  MlirAttribute dense = constant_array(array);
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

static void convolve_with_vectors(Lowering *l, MlirOperation op, Convolution conv) {
  Builder *b = &l->b;
  Conv old = conv_of(op);
  int64_t taps = 0;
  bool is_short = constant_integer(conv.taps.extents.lengths[0], &taps) && taps <= MAX_SHORT_TAPS;
  // Convolution commutes, and the shorter signal makes the better taps.
  bool may_swap = !is_short && !conv.history;
  if (may_swap) {
    MlirValue swaps = ir_compare(b, LESS, conv.x.extents.lengths[0], conv.taps.extents.lengths[0]);
    Array longer = choose_array(b, swaps, &conv.taps, &conv.x);
    conv.taps = choose_array(b, swaps, &conv.x, &conv.taps);
    conv.x = longer;
  }
  FirBlocking blocking =
      choose_blocking(&l->settings.target, conv.x.element, may_swap ? ASYMMETRIC : old.symmetry);
  remark(op, VECTORIZE, "this filter computes %lld outputs at a time in registers%s",
         (long long)block_length(&blocking, conv.x.element),
         blocking.fold ? ", with folded taps" : "");
  if (!may_swap && is_finite_constant(old.taps)) {
    convolve_in_tiles(l, &conv, &blocking, may_swap);
    return;
  }
  // The zeros that stand for missing samples would turn an infinite tap into NaNs.
  Branch finite = branch_begin(b, all_finite(b, &conv.taps));
  convolve_in_tiles(l, &conv, &blocking, may_swap);
  branch_else(b, &finite, NO_VALUES);
  convolve_plainly(b, &conv);
  branch_end(b, &finite, NO_VALUES);
}

void lower_conv(Lowering *l, MlirOperation op) {
  Conv old = conv_of(op);
  Extents extents = one_axis(scalar_of(l, old.length));
  Convolution conv = {.x = *array_of(l, old.x),
                      .taps = *array_of(l, old.taps),
                      .out = array_alloc(&l->b, element_of(old.x), &extents),
                      .history = old.history.ptr ? array_of(l, old.history) : NULL,
                      .offset = scalar_of(l, old.offset)};
  if (vector_bytes(l) && !l->settings.strict_fp && is_floating(conv.x.element))
    convolve_with_vectors(l, op, conv);
  else
    convolve_plainly(&l->b, &conv);
  bind_array(l, result(op, 0), conv.out);
}
