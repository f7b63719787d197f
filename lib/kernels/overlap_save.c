// Choosing the size of the transforms, the spectrum of the taps, and one tile.
#include "lib/kernels/overlap_save.h"

#include "lib/eval/fourier.h"
#include "lib/fft/any_length.h"
#include "lib/kernels/tiles.h"

#include <math.h>
#include <stdlib.h>

// The sum is exact where the samples are zero, and needs no tables, so a tie goes to it.
#define MARGIN 1.15
// What a transform of a run-time size costs beside one of a known size, its tables included.
#define OPEN_PENALTY 1.6

enum { MAX_OVERSIZE = 32, OPEN_OVERSIZE = 4, REFERENCE_SIZE = 4096, HOP_ALIGNMENT = 16 };
enum { NEAR_CACHE_BYTES = 32 << 10, FAR_CACHE_BYTES = 512 << 10 };

static int blocks_per_tile(const Convolution *conv) {
  return 2 / part_count(conv->x.element);
}

// Two transforms, a product and a copy. They touch the samples, two buffers and two tables.
static double tile_cycles(const Lowering *l, DspElement part, int64_t size) {
  int lanes = lanes_for(l, part);
  double cycles =
      2 * choose_factors(&l->settings.target, lanes, size).cycles + 5.0 * (double)size / lanes;
  int64_t bytes = 8 * size * (int64_t)dsp_element_size(part);
  return cycles * (1 + 0.15 * (bytes > NEAR_CACHE_BYTES) + 0.3 * (bytes > FAR_CACHE_BYTES));
}

static bool choose_known_size(Lowering *l, const Convolution *conv, int64_t taps,
                              double direct_cycles, OverlapSave *plan) {
  int64_t outputs = INT32_MAX;
  constant_integer(conv->out.extents.lengths[0], &outputs);
  double least = direct_cycles * (double)taps * (double)outputs / MARGIN;
  for (int64_t size = MIN_OPEN_LENGTH; size <= MAX_OVERSIZE * taps; size *= 2) {
    int64_t tile_length = (size - taps + 1) / HOP_ALIGNMENT * HOP_ALIGNMENT * blocks_per_tile(conv);
    if (tile_length <= 0 || (getenv("OLS") && size != atoi(getenv("OLS"))))
      continue;
    double cycles = tile_cycles(l, component_of(conv->x.element), size);
    double total = cycles * ceil((double)outputs / (double)tile_length);
    if (total < least || getenv("OLS")) {
      least = total;
      plan->cycles = (int64_t)cycles;
      plan->size = ir_index(&l->b, size);
      plan->least_count =
          ir_index(&l->b, getenv("OLS") ? 0 : (int64_t)(cycles / direct_cycles / (double)taps));
    }
  }
  return plan->size.ptr;
}

// A few times the taps, or less if that gives all the outputs.
static void choose_open_size(Lowering *l, const Convolution *conv, double direct_cycles,
                             OverlapSave *plan) {
  Builder *b = &l->b;
  MlirValue taps = ir_max(b, conv->taps.extents.lengths[0], ir_index(b, 1));
  MlirValue wanted = ir_over(b, conv->out.extents.lengths[0], blocks_per_tile(conv));
  wanted = ir_min(b, wanted, ir_times(b, taps, OPEN_OVERSIZE - 1));
  plan->size = power_of_two_from(b, ir_plus(b, ir_add(b, taps, wanted), MIN_OPEN_LENGTH));
  double per_point = tile_cycles(l, component_of(conv->x.element), REFERENCE_SIZE) / REFERENCE_SIZE;
  int64_t taps_per_point = (int64_t)(MARGIN * OPEN_PENALTY * per_point / direct_cycles);
  plan->least_count = ir_div(b, ir_times(b, plan->size, taps_per_point), taps);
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

static void make_tables(Lowering *l, const Convolution *conv, OverlapSave *plan) {
  Builder *b = &l->b;
  DspElement part = component_of(conv->x.element);
  MlirValue pays = ir_compare(
      b, GREATER, ir_min(b, conv->out.extents.lengths[0], plan->tile_length), plan->least_count);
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

bool overlap_save_prepare(Lowering *l, const Convolution *conv, double direct_cycles,
                          OverlapSave *plan) {
  Builder *b = &l->b;
  *plan = (OverlapSave){0};
  int64_t taps = 0;
  if (!constant_integer(conv->taps.extents.lengths[0], &taps))
    choose_open_size(l, conv, direct_cycles, plan);
  else if (!choose_known_size(l, conv, taps, direct_cycles, plan))
    return false;
  MlirValue unwrapped = ir_plus(b, ir_sub(b, plan->size, conv->taps.extents.lengths[0]), 1);
  plan->hop = ir_clamp(b, ir_round_down(b, unwrapped, HOP_ALIGNMENT), ir_index(b, 1), plan->size);
  plan->tile_length = ir_times(b, plan->hop, blocks_per_tile(conv));
  make_tables(l, conv, plan);
  return true;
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

MlirValue overlap_save_tile(Lowering *l, const Convolution *conv, const OverlapSave *plan,
                            MlirValue first, MlirValue count) {
  Builder *b = &l->b;
  MlirValue wrapped = ir_sub(b, plan->size, plan->hop);
  Window window =
      open_window(l, &conv->x, conv->history, ir_sub(b, ir_add(b, first, conv->offset), wrapped),
                  ir_add(b, plan->tile_length, wrapped));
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
