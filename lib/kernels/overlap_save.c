// Convolution by transforms. Each block of samples is transformed, multiplied by the spectrum of
// the taps and transformed back, and the outputs that did not wrap round are kept. A real filter
// takes two blocks at once, as the parts of one complex signal.
#include "lib/eval/fourier.h"
#include "lib/fft/any_length.h"
#include "lib/kernels/convolution.h"
#include "lib/kernels/tiles.h"

#include <math.h>
#include <stdlib.h>

// What a transform of a run-time size costs beside one of a known size, its tables included.
#define OPEN_PENALTY 1.8

enum { MAX_OVERSIZE = 32, OPEN_OVERSIZE = 4, REFERENCE_SIZE = 4096, HOP_ALIGNMENT = 16 };
enum { NEAR_CACHE_BYTES = 32 << 10 };

typedef struct {
  MlirValue size; // of the transforms
  MlirValue hop;  // the outputs that a block gives
  Passes passes;
  Planes response;
} OverlapSave;

static int blocks_per_tile(const Convolution *conv) {
  return 2 / part_count(conv->x.element);
}

// Two transforms, a product and a copy. They touch the samples, two buffers and two tables.
static double tile_cycles(const Lowering *l, DspElement part, int64_t size) {
  int lanes = lanes_for(l, part);
  double cycles =
      2 * choose_factors(&l->settings.target, lanes, size).cycles + 5.0 * (double)size / lanes;
  double crowding = 8.0 * (double)size * (double)dsp_element_size(part) / NEAR_CACHE_BYTES;
  return cycles * (1 + 0.15 * log2(fmax(crowding, 1)));
}

// The best size for a known number of taps, and what an output then costs. Otherwise 0.
static int64_t known_size(const Lowering *l, const Convolution *conv, double *cycles) {
  int64_t taps = 0;
  int64_t outputs = INT32_MAX;
  int64_t best = 0;
  *cycles = constant_integer(conv->taps.extents.lengths[0], &taps) ? INFINITY : 0;
  constant_integer(conv->out.extents.lengths[0], &outputs);
  for (int64_t size = MIN_OPEN_LENGTH; outputs > 0 && size <= MAX_OVERSIZE * taps; size *= 2) {
    int64_t tile_length = (size - taps + 1) / HOP_ALIGNMENT * HOP_ALIGNMENT * blocks_per_tile(conv);
    if (tile_length <= 0 || (getenv("OLS") && size != atoi(getenv("OLS"))))
      continue;
    double each = tile_cycles(l, component_of(conv->x.element), size) *
                  ceil((double)outputs / (double)tile_length) / (double)outputs;
    best = each < *cycles ? size : best;
    *cycles = fmin(each, *cycles);
  }
  return best;
}

double overlap_save_cycles(const Lowering *l, const Convolution *conv) {
  double cycles = 0;
  known_size(l, conv, &cycles);
  return getenv("OLS") ? 0 : cycles;
}

// A few times the taps, or less if that gives all the outputs.
static MlirValue open_size(Builder *b, const Convolution *conv, MlirValue taps) {
  MlirValue wanted = ir_over(b, conv->out.extents.lengths[0], blocks_per_tile(conv));
  wanted = ir_min(b, wanted, ir_times(b, taps, OPEN_OVERSIZE - 1));
  return power_of_two_from(b, ir_plus(b, ir_add(b, taps, wanted), MIN_OPEN_LENGTH));
}

static Planes constant_response(Lowering *l, const Convolution *conv, int64_t size) {
  Scalar *response = ARENA_NEW(&l->arena, Scalar, size);
  for (int64_t k = 0; k < mlirElementsAttrGetNumElements(conv->known_taps); k++) {
    Scalar tap = dense_element(conv->known_taps, k);
    response[k] = (Scalar){.re = tap.re / (double)size, .im = tap.im / (double)size};
  }
  fourier_transform(response, size, false);
  DspElement part = component_of(conv->x.element);
  return planes_constant(l, part, response, size, lanes_for(l, part));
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
  Sequence taps = array_sequence(&conv->taps, zero);
  Sequence complex_taps = blocks_per_tile(conv) == 1 ? taps : real_sequence(&taps);
  Sequence response = planes_sequence(&plan->response);
  MlirValue size = ir_to_real(b, plan->size, part);
  Sequence scaled = {
      .write = write_scaled, .data = &response, .at = ir_div(b, ir_like(b, size, 1), size)};
  sequence_copy(l, &response, NULL, zero, plan->size, part);
  sequence_copy(l, &scaled, &complex_taps, zero, count, part);
  passes_run(l, &plan->passes, &response, &response);
}

static void make_tables(Lowering *l, const Convolution *conv, OverlapSave *plan, MlirValue pays) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  int64_t size = 0;
  if (constant_integer(plan->size, &size)) {
    Factors factors = choose_factors(&l->settings.target, lanes_for(l, part), size);
    plan->passes = passes_fixed(l, part, &factors, (Interleaving){0});
  } else {
    MlirValue planned = ir_select(b, pays, plan->size, ir_index(b, MIN_OPEN_LENGTH));
    plan->passes = passes_open(l, part, planned, plan->size, true);
  }
  if (conv->known_taps.ptr && size > 0 && size <= MAX_CONSTANT_ROOTS) {
    plan->response = constant_response(l, conv, size);
    return;
  }
  plan->response = planes_alloc(b, part, plan->size, lanes_for(l, part));
  Branch needed = branch_begin(b, pays);
  compute_response(l, conv, plan);
  branch_end(b, &needed, NO_VALUES);
}

// Two stretches of a real array, of which the second starts `at` later.
static Number read_two_blocks(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  MlirValue first = sequence_read(l, self->data, index, lanes).re;
  return (Number){first, sequence_read(l, self->data, ir_add(&l->b, index, self->at), lanes).re};
}

typedef struct {
  Sequence target, factors;
} Product;

static void write_product(Lowering *l, const Sequence *self, MlirValue index, Number value) {
  const Product *product = self->data;
  Number factor = sequence_read(l, &product->factors, index, lanes_of(value.re));
  sequence_write(l, &product->target, index, number_mul(&l->b, value, factor));
}

// The elements of a sequence from its `at` on.
static Number read_later(Lowering *l, const Sequence *self, MlirValue index, int lanes) {
  return sequence_read(l, self->data, ir_add(&l->b, index, self->at), lanes);
}

static void deliver(Lowering *l, const Convolution *conv, const OverlapSave *plan,
                    const Sequence *filtered, MlirValue first, MlirValue count) {
  Builder *b = &l->b;
  Sequence parts[] = {*filtered, swapped_sequence(filtered)};
  for (int block = 0; block < blocks_per_tile(conv); block++) {
    MlirValue before = ir_times(b, plan->hop, block);
    Sequence out = array_sequence(&conv->out, ir_add(b, first, before));
    Sequence target = blocks_per_tile(conv) == 1 ? out : real_sequence(&out);
    Sequence kept = {
        .read = read_later, .data = &parts[block], .at = ir_sub(b, plan->size, plan->hop)};
    sequence_copy(l, &target, &kept, ir_index(b, 0),
                  ir_clamp(b, ir_sub(b, count, before), ir_index(b, 0), plan->hop),
                  component_of(conv->x.element));
  }
}

static MlirValue run_tile(Lowering *l, const Convolution *conv, const Shortcut *self,
                            MlirValue first, MlirValue count) {
  Builder *b = &l->b;
  const OverlapSave *plan = self->plan;
  MlirValue wrapped = ir_sub(b, plan->size, plan->hop);
  Window window =
      open_window(l, &conv->x, conv->history, ir_sub(b, ir_add(b, first, conv->offset), wrapped),
                  ir_add(b, self->tile_length, wrapped));
  Sequence samples = array_sequence(&window.samples, window.base);
  Sequence blocks = {.read = read_two_blocks, .data = &samples, .at = plan->hop};
  Planes planes = planes_alloc(b, component_of(conv->x.element), plan->size, plan->response.block);
  Sequence z = planes_sequence(&planes);
  Sequence swapped = swapped_sequence(&z);
  Product product = {swapped, planes_sequence(&plan->response)};
  passes_run(l, &plan->passes, blocks_per_tile(conv) == 1 ? &samples : &blocks,
             &(Sequence){.write = write_product, .data = &product});
  passes_run(l, &plan->passes, &z, &z);
  deliver(l, conv, plan, &swapped, first, count);

  // Every output depends on every sample and on every tap, so one speaks for all.
  Number any = sequence_read(l, &z, ir_index(b, 0), 1);
  return ir_and(b, ir_is_finite(b, any.re), ir_is_finite(b, any.im));
}

Shortcut overlap_save_prepare(Lowering *l, MlirOperation op, const Convolution *conv) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  MlirValue taps = ir_max(b, conv->taps.extents.lengths[0], ir_index(b, 1));
  int64_t size = known_size(l, conv, &(double){0});
  OverlapSave *plan = ARENA_NEW(&l->arena, OverlapSave, 1);
  plan->size = size ? ir_index(b, size) : open_size(b, conv, taps);
  MlirValue unwrapped = ir_plus(b, ir_sub(b, plan->size, taps), 1);
  plan->hop = ir_clamp(b, ir_round_down(b, unwrapped, HOP_ALIGNMENT), ir_index(b, 1), plan->size);

  double per_point = size ? tile_cycles(l, part, size) / (double)size
                          : OPEN_PENALTY * tile_cycles(l, part, REFERENCE_SIZE) / REFERENCE_SIZE;
  MlirValue terms = ir_times(b, plan->size, (int64_t)(per_point / conv->blocking.cycles));
  Shortcut shortcut = {run_tile, plan, ir_times(b, plan->hop, blocks_per_tile(conv)),
                       getenv("OLS") ? ir_index(b, 0) : ir_div(b, terms, taps),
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
