// Convolution by transforms. Each block of samples is transformed, multiplied by the spectrum of
// the taps and transformed back, and the outputs that did not wrap round are kept. A real filter
// takes two blocks at once, as the parts of one complex signal.
#include "lib/eval/fourier.h"
#include "lib/fft/any_length.h"
#include "lib/kernels/convolution.h"
#include "lib/kernels/tiles.h"

#include <math.h>

// What a transform of a run-time size costs beside one of a known size, its tables included.
#define OPEN_PENALTY 1.8

enum { MAX_OVERSIZE = 32, OPEN_OVERSIZE = 4, REFERENCE_SIZE = 4096, HOP_ALIGNMENT = 16 };
enum { NEAR_CACHE_BYTES = 32 << 10 };

typedef struct {
  MlirValue size; // of the transforms
  MlirValue hop;  // the outputs that a block gives
  Passes passes;
  MlirValue response;
} OverlapSave;

static int blocks_per_tile(DspElement element) {
  return 2 / part_count(element);
}

static int64_t outputs_per_tile(DspElement element, int64_t size, int64_t taps) {
  return (size - taps + 1) / HOP_ALIGNMENT * HOP_ALIGNMENT * blocks_per_tile(element);
}

// Two transforms and a product. The buffer and the response should fit the nearest cache.
static double tile_cycles(const Target *target, DspElement part, int64_t size) {
  int lanes = target->vector_bytes / (int)dsp_element_size(part);
  // The passes' estimate has twiddles and stores in the middle, of which half are saved.
  double cycles = 1.75 * choose_convolution_factors(target, lanes, size).cycles;
  double crowding = 4.0 * (double)size * (double)dsp_element_size(part) / NEAR_CACHE_BYTES;
  return cycles * (1 + 0.2 * log2(fmax(crowding, 1)));
}

// The best size, and what an output then costs; 0 if none serves.
static int64_t best_size(const Target *target, DspElement element, int64_t taps, int64_t outputs,
                         double *cycles) {
  int64_t best = 0;
  *cycles = INFINITY;
  for (int64_t size = MIN_OPEN_LENGTH; outputs > 0 && size <= MAX_OVERSIZE * taps; size *= 2) {
    int64_t tile_length = outputs_per_tile(element, size, taps);
    if (tile_length <= 0)
      continue;
    double each = tile_cycles(target, component_of(element), size) *
                  ceil((double)outputs / (double)tile_length) / (double)outputs;
    best = each < *cycles ? size : best;
    *cycles = fmin(each, *cycles);
  }
  return best;
}

int64_t overlap_save_period(const Target *target, DspElement element, int64_t taps) {
  int64_t size = best_size(target, element, taps, USUAL_WHOLE, &(double){0});
  return size ? outputs_per_tile(element, size, taps) : 1;
}

// 0, at no cost, for a run-time number of taps.
static int64_t known_size(const Lowering *l, const Convolution *conv, double *cycles) {
  int64_t taps = 0;
  *cycles = 0;
  return constant_integer(conv->taps.extents.lengths[0], &taps)
             ? best_size(&l->settings.target, conv->x.element, taps, conv->usual_length, cycles)
             : 0;
}

double overlap_save_cycles(const Lowering *l, const Convolution *conv) {
  double cycles = 0;
  known_size(l, conv, &cycles);
  return cycles;
}

// A few times the taps, or less if that gives all the outputs.
static MlirValue open_size(Builder *b, const Convolution *conv, MlirValue taps) {
  MlirValue wanted = ir_over(b, conv->out.extents.lengths[0], blocks_per_tile(conv->x.element));
  wanted = ir_min(b, wanted, ir_times(b, taps, OPEN_OVERSIZE - 1));
  return power_of_two_from(b, ir_plus(b, ir_add(b, taps, wanted), MIN_OPEN_LENGTH));
}

static MlirValue constant_response(Lowering *l, const Convolution *conv, const Passes *passes,
                                   int64_t size) {
  Scalar *bins = ARENA_NEW(&l->arena, Scalar, size);
  for (int64_t k = 0; k < mlirElementsAttrGetNumElements(conv->known_taps); k++) {
    Scalar tap = dense_element(conv->known_taps, k);
    bins[k] = (Scalar){.re = tap.re / (double)size, .im = tap.im / (double)size};
  }
  fourier_transform(bins, size, false);
  return response_of_bins(l, passes, bins);
}

// A sequence times a real number, which is its `at`.
static void write_scaled(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  Number factor = {.re = ir_splat(&l->b, self->at, lanes_of(value.re))};
  sequence_write(l, self->data, index, number_mul(&l->b, factor, value));
}

static void compute_response(Lowering *l, const Convolution *conv, const OverlapSave *plan) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  MlirValue zero = ir_index(b, 0);
  MlirValue count = conv->taps.extents.lengths[0];
  Extents extents = one_axis(plan->size);
  Array array = array_alloc(b, conv->x.element, &extents);
  Sequence taps = array_sequence(&conv->taps, zero);
  Sequence padded = array_sequence(&array, zero);
  MlirValue size = ir_to_real(b, plan->size, part);
  Sequence scaled = {
      .write = write_scaled, .data = &padded, .at = ir_div(b, ir_like(b, size, 1), size)};
  sequence_copy(l, &scaled, &taps, zero, count, part);
  array_copy(b, &array, count, NULL, zero, ir_sub(b, plan->size, count), vector_bytes(l));
  Sequence widened = real_sequence(&padded);
  response_compute(l, &plan->passes, blocks_per_tile(conv->x.element) == 1 ? &padded : &widened,
                   plan->response);
}

static void make_tables(Lowering *l, const Convolution *conv, OverlapSave *plan, MlirValue pays) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  int64_t size = 0;
  if (constant_integer(plan->size, &size)) {
    Factors factors = choose_convolution_factors(&l->settings.target, lanes_for(l, part), size);
    plan->passes = passes_fixed(l, part, &factors,
                                (Interleaving){.in = blocks_per_tile(conv->x.element) == 1});
  } else {
    MlirValue planned = ir_select(b, pays, plan->size, ir_index(b, MIN_OPEN_LENGTH));
    plan->passes = passes_open(l, part, planned, plan->size, true);
  }
  if (conv->known_taps.ptr && size > 0 && size <= MAX_CONSTANT_ROOTS) {
    plan->response = constant_response(l, conv, &plan->passes, size);
    return;
  }
  plan->response = response_alloc(b, &plan->passes);
  Branch needed = branch_begin(b, pays);
  compute_response(l, conv, plan);
  branch_end(b, &needed, NO_VALUES);
}

// The samples or the outputs of a tile. A real filter's second block starts a hop after its first.
typedef struct {
  Array array;
  MlirValue start;
  MlirValue hop, wrapped;
  const Array *whole;
  MlirValue ahead; // where in the whole the next tile's part begins
} Blocks;

// A transform goes through memory in too many streams for the processor to foresee. So each access
// also fetches a cache line of the next tile.
static void fetch_ahead(Builder *b, const Blocks *blocks, MlirValue index) {
  MlirValue start = ir_times(b, blocks->ahead, part_count(blocks->array.element));
  ir_prefetch(b, blocks->whole->buffer, ir_add(b, start, ir_times(b, index, 2)));
}

static Number read_blocks(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  const Blocks *blocks = self->data;
  Builder *b = &l->b;
  fetch_ahead(b, blocks, index);
  MlirValue at = ir_add(b, blocks->start, index);
  Number x = array_load(b, &blocks->array, at, NO_VALUE, lanes);
  if (!x.im.ptr)
    x.im = array_load(b, &blocks->array, ir_add(b, at, blocks->hop), NO_VALUE, lanes).re;
  return x;
}

static void write_blocks(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  const Blocks *blocks = self->data;
  Builder *b = &l->b;
  fetch_ahead(b, blocks, index);
  Branch is_kept = branch_begin(b, ir_compare(b, GREATER_EQUAL, index, blocks->wrapped));
  MlirValue at = ir_add(b, blocks->start, ir_sub(b, index, blocks->wrapped));
  if (part_count(blocks->array.element) == 1) {
    array_store(b, &blocks->array, ir_add(b, at, blocks->hop), NO_VALUE, (Number){.re = value.im});
    value.im = NO_VALUE;
  }
  array_store(b, &blocks->array, at, NO_VALUE, value);
  branch_end(b, &is_kept, NO_VALUES);
}

static MlirValue run_tile(Lowering *l, const Convolution *conv, const Shortcut *self,
                          MlirValue first, MlirValue count) {
  Builder *b = &l->b;
  const OverlapSave *plan = self->plan;
  MlirValue zero = ir_index(b, 0);
  MlirValue wrapped = ir_sub(b, plan->size, plan->hop);
  MlirValue newest = ir_add(b, first, conv->offset);
  Window window = open_window(l, &conv->x, conv->history, ir_sub(b, newest, wrapped),
                              ir_add(b, self->tile_length, wrapped));
  Extents extents = one_axis(self->tile_length);
  Array spill = array_alloc(b, conv->x.element, &extents); // takes the last, partial tile
  MlirValue is_partial = ir_compare(b, LESS, count, self->tile_length);

  Blocks in = {window.samples, window.base, plan->hop,
               wrapped,        &conv->x,    ir_add(b, newest, self->tile_length)};
  Blocks out = {choose_array(b, is_partial, &spill, &conv->out),
                ir_select(b, is_partial, zero, first),
                plan->hop,
                wrapped,
                &conv->out,
                ir_add(b, first, self->tile_length)};
  MlirValue is_finite =
      passes_convolve(l, &plan->passes, &(Sequence){.read = read_blocks, .data = &in},
                      plan->response, &(Sequence){.write = write_blocks, .data = &out});
  array_copy(b, &conv->out, first, &spill, zero, ir_select(b, is_partial, count, zero),
             vector_bytes(l));
  return is_finite;
}

Shortcut overlap_save_prepare(Lowering *l, MlirOperation op, const Convolution *conv,
                              double rival) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  MlirValue taps = ir_max(b, conv->taps.extents.lengths[0], ir_index(b, 1));
  int64_t size = known_size(l, conv, &(double){0});
  OverlapSave *plan = ARENA_NEW(&l->arena, OverlapSave, 1);
  plan->size = size ? ir_index(b, size) : open_size(b, conv, taps);
  MlirValue unwrapped = ir_plus(b, ir_sub(b, plan->size, taps), 1);
  if (conv->usual_length == USUAL_PIECE) // so that its tile is whole
    unwrapped = ir_min(b, unwrapped, ir_index(b, USUAL_PIECE / blocks_per_tile(conv->x.element)));
  plan->hop = ir_clamp(b, ir_round_down(b, unwrapped, HOP_ALIGNMENT), ir_index(b, 1), plan->size);

  double per_point =
      size ? tile_cycles(&l->settings.target, part, size) / (double)size
           : OPEN_PENALTY * tile_cycles(&l->settings.target, part, REFERENCE_SIZE) / REFERENCE_SIZE;
  MlirValue terms = ir_times(b, plan->size, (int64_t)(per_point / rival));
  Shortcut shortcut = {run_tile, plan, ir_times(b, plan->hop, blocks_per_tile(conv->x.element)),
                       ir_div(b, terms, taps),
                       size ? (int64_t)(per_point * (double)size) : ESTIMATED_CYCLES};
  MlirValue longest = ir_min(b, conv->out.extents.lengths[0], shortcut.tile_length);
  make_tables(l, conv, plan, ir_compare(b, GREATER, longest, shortcut.least_count));
  if (size)
    remark(op, FAST_CONVOLUTION, "this filter runs by overlap-save, with transforms of %lld points",
           (long long)size);
  else
    remark(op, FAST_CONVOLUTION, "this filter runs by overlap-save if it turns out to be long");
  return shortcut;
}
