// The two-parallel fast FIR. With the reversed taps and the samples split into their even and odd
// phases g0, g1 and w0, w1, and * for a sliding sum of products:
//
//   y[2i]     = (g0 + g1) * w1 + g0 * (w0[i] - w1[i])
//   y[2i + 1] = (g0 + g1) * w1 + g1 * (w0[i + 1] - w1[i])
#include "lib/kernels/convolution.h"
#include "lib/kernels/tiles.h"

#include <math.h>

enum { SHARED, EVEN_PHASE, ODD_PHASE, BRANCHES };
enum { BLOCKS_PER_TILE = 4 };

// Of splitting and joining the phases, for each four bytes of output.
#define SHUFFLING_CYCLES 0.85

typedef struct {
  Array taps[BRANCHES];
  FirBlocking blocking;
  int64_t half_taps, half_tile;
  int lanes; // elements
} FastFir;

static int64_t half_of_taps(const Convolution *conv) {
  return (mlirElementsAttrGetNumElements(conv->known_taps) + 1) / 2;
}

double fast_fir_cycles(const Convolution *conv) {
  if (!conv->known_taps.ptr || half_of_taps(conv) == 0)
    return INFINITY;
  const FirBlocking *blocking = &conv->blocking;
  return blocking->unfolded_cycles * BRANCHES * (double)half_of_taps(conv) / 2 +
         SHUFFLING_CYCLES * (double)dsp_element_size(conv->x.element) / sizeof(float);
}

// Tap j of the reversed filter, which a zero makes even in length.
static Scalar reversed_tap(const Convolution *conv, int64_t j) {
  int64_t count = mlirElementsAttrGetNumElements(conv->known_taps);
  return j < count ? dense_element(conv->known_taps, count - 1 - j) : (Scalar){.re = 0, .im = 0};
}

static Array branch_taps(Lowering *l, const Convolution *conv, int branch) {
  int64_t count = half_of_taps(conv);
  void *data = ARENA_NEW(&l->arena, Scalar, count);
  for (int64_t j = 0; j < count; j++) {
    Scalar even = reversed_tap(conv, 2 * j);
    Scalar odd = reversed_tap(conv, 2 * j + 1);
    Scalar taps[BRANCHES] = {{.re = even.re + odd.re, .im = even.im + odd.im}, even, odd};
    scalar_store(conv->x.element, data, count - 1 - j, taps[branch]);
  }
  return (Array){.buffer = constant_buffer(l, conv->x.element, data, count),
                 .element = conv->x.element,
                 .extents = one_axis(ir_index(&l->b, count))};
}

static void split_phases(Builder *b, const FastFir *plan, const Window *window,
                         const Array *inputs) {
  MlirValue two = ir_index(b, 2);
  Loop loop = loop_begin(b, ir_index(b, 0), inputs->extents.lengths[0], plan->lanes, NO_VALUES);
  loop_keep_rolled(&loop);
  MlirValue at = ir_add(b, window->base, ir_times(b, loop.index, 2));
  Number w[BRANCHES];
  for (int shift = 0; shift < BRANCHES; shift++)
    w[shift] = array_load(b, &window->samples, ir_plus(b, at, shift), two, plan->lanes);
  array_store(b, &inputs[SHARED], loop.index, NO_VALUE, w[1]);
  array_store(b, &inputs[EVEN_PHASE], loop.index, NO_VALUE, number_sub(b, w[0], w[1]));
  array_store(b, &inputs[ODD_PHASE], loop.index, NO_VALUE, number_sub(b, w[2], w[1]));
  loop_end(b, &loop, NO_VALUES);
}

static void filter_branch(Builder *b, const FastFir *plan, int branch, const Array *in,
                          const Array *out) {
  MlirValue zero = ir_index(b, 0);
  Loop blocks = loop_begin(b, zero, out->extents.lengths[0],
                           block_length(&plan->blocking, in->element), NO_VALUES);
  loop_keep_rolled(&blocks);
  fir_block(b, &plan->blocking,
            &(FirBlock){&plan->taps[branch], in, out, blocks.index, blocks.index, zero,
                        ir_index(b, plan->half_taps)});
  loop_end(b, &blocks, NO_VALUES);
}

// Returns whether all the outputs are finite, as their total shows.
static MlirValue join_phases(Builder *b, const FastFir *plan, const Array *sums, const Array *out,
                             MlirValue first) {
  MlirValue total =
      ir_number(b, lanes_type(storage_type(b->context, out->element), plan->lanes), 0);
  Loop loop = loop_begin(b, ir_index(b, 0), sums->extents.lengths[0], plan->lanes, VALUES(total));
  loop_keep_rolled(&loop);
  Number shared = array_load(b, &sums[SHARED], loop.index, NO_VALUE, plan->lanes);
  Number even =
      number_add(b, shared, array_load(b, &sums[EVEN_PHASE], loop.index, NO_VALUE, plan->lanes));
  Number odd =
      number_add(b, shared, array_load(b, &sums[ODD_PHASE], loop.index, NO_VALUE, plan->lanes));
  Number y = {ir_interleave(b, even.re, odd.re),
              even.im.ptr ? ir_interleave(b, even.im, odd.im) : NO_VALUE};
  array_store(b, out, ir_add(b, first, ir_times(b, loop.index, 2)), NO_VALUE, y);
  Number both = number_add(b, even, odd);
  total = ir_add(b, loop_carried(&loop, 0), both.im.ptr ? ir_add(b, both.re, both.im) : both.re);
  return ir_all_lanes(b, ir_is_finite(b, result(loop_end(b, &loop, VALUES(total)), 0)));
}

static MlirValue run_tile(Lowering *l, const Convolution *conv, const Shortcut *self,
                          MlirValue first, MlirValue count) {
  (void)count; // a whole tile
  Builder *b = &l->b;
  const FastFir *plan = self->plan;
  int64_t staged =
      (plan->half_tile + plan->half_taps + plan->lanes - 2) / plan->lanes * plan->lanes;
  MlirValue oldest =
      ir_sub(b, ir_add(b, first, conv->offset), ir_plus(b, conv->taps.extents.lengths[0], -1));
  Window window = open_window(l, &conv->x, conv->history, oldest, ir_index(b, 2 * staged + 1));
  Extents extents[] = {one_axis(ir_index(b, staged)), one_axis(ir_index(b, plan->half_tile))};
  Array inputs[BRANCHES];
  Array sums[BRANCHES];
  for (int branch = 0; branch < BRANCHES; branch++) {
    inputs[branch] = array_alloc(b, conv->x.element, &extents[0]);
    sums[branch] = array_alloc(b, conv->x.element, &extents[1]);
  }
  split_phases(b, plan, &window, inputs);
  for (int branch = 0; branch < BRANCHES; branch++)
    filter_branch(b, plan, branch, &inputs[branch], &sums[branch]);
  return join_phases(b, plan, sums, &conv->out, first);
}

Shortcut fast_fir_prepare(Lowering *l, MlirOperation op, const Convolution *conv) {
  FastFir *plan = ARENA_NEW(&l->arena, FastFir, 1);
  *plan = (FastFir){.blocking = conv->blocking,
                    .half_taps = half_of_taps(conv),
                    .half_tile = BLOCKS_PER_TILE * block_length(&conv->blocking, conv->x.element),
                    .lanes = conv->blocking.lanes};
  plan->blocking.fold = ASYMMETRIC;
  for (int branch = 0; branch < BRANCHES; branch++)
    plan->taps[branch] = branch_taps(l, conv, branch);
  remark(op, FAST_FIR, "this filter runs as three of %lld taps, at half the rate",
         (long long)plan->half_taps);
  int64_t length = 2 * plan->half_tile;
  return (Shortcut){run_tile, plan, ir_index(&l->b, length), ir_index(&l->b, length - 1),
                    (int64_t)(fast_fir_cycles(conv) * (double)length)};
}
