// dsp.lms. The weights are held oldest sample first, so that they line up with the signal, and are
// padded at that end to whole vectors. With a fixed number of taps, LLVM keeps them in registers.
#include "lib/kernels/kernels.h"
#include "lib/kernels/tiles.h"

enum { TILE_LENGTH = 256, MAX_LOOK_AHEAD_VECTORS = 8 };

typedef struct {
  Array weights;
  MlirValue padding;
  int lanes;
} Adapter;

// The samples that meet the weights from `j` on. Those over the padding, NaN or not, count as 0.
static Number load_samples(Builder *b, const Adapter *adapter, const Array *window,
                           MlirValue oldest, MlirValue j) {
  Number samples = array_load(b, window, ir_add(b, oldest, j), NO_VALUE, adapter->lanes);
  if (is_integer_constant(adapter->padding, 0))
    return samples;
  MlirType i32 = element_type(b->context, DSP_I32);
  MlirValue padded = ir_max(b, ir_sub(b, adapter->padding, j), ir_index(b, 0));
  MlirValue is_tap =
      ir_compare(b, GREATER_EQUAL, ir_ramp(b, i32, adapter->lanes, 1),
                 ir_splat(b, ir_cast(b, OP_INDEX_CAST, padded, i32), adapter->lanes));
  return (Number){.re = ir_select(b, is_tap, samples.re, ir_like(b, samples.re, 0))};
}

// Adding to -0 changes nothing, so LLVM can drop the first addition of a vector sum.
static Number empty_sum(Builder *b, const Adapter *adapter) {
  Scalar nothing = {.re = adapter->lanes > 1 ? -0.0 : 0.0};
  MlirType type = element_type(b->context, adapter->weights.element);
  return number_splat(b, number_constant(b, type, nothing), adapter->lanes);
}

// The sum of the products of the samples from `oldest` on with the weights, or if `other` is not
// null, with the samples from there on.
static Number dot(Builder *b, const Adapter *adapter, const Array *window, MlirValue oldest,
                  MlirValue other) {
  const Array *weights = &adapter->weights;
  int parts = part_count(weights->element);
  Number sum = empty_sum(b, adapter);
  Loop loop = loop_begin(b, ir_index(b, 0), weights->extents.lengths[0], adapter->lanes,
                         number_parts(&sum));
  Number factor = other.ptr ? load_samples(b, adapter, window, other, loop.index)
                            : array_load(b, weights, loop.index, NO_VALUE, adapter->lanes);
  Number term = number_mul(b, factor, load_samples(b, adapter, window, oldest, loop.index));
  sum = number_add(b, number_from_arguments(body_of(loop.op, 0), 1, parts), term);
  sum = number_from_results(loop_end(b, &loop, number_parts(&sum)), 0, parts);
  return number_across_lanes(b, OP_ADDF, sum);
}

static void adapt(Builder *b, const Adapter *adapter, const Array *window, MlirValue oldest,
                  Number push) {
  const Array *weights = &adapter->weights;
  push = number_splat(b, push, adapter->lanes);
  Loop loop = loop_begin(b, ir_index(b, 0), weights->extents.lengths[0], adapter->lanes, NO_VALUES);
  Number change =
      number_mul(b, push, number_conj(b, load_samples(b, adapter, window, oldest, loop.index)));
  Number weight = array_load(b, weights, loop.index, NO_VALUE, adapter->lanes);
  array_store(b, weights, loop.index, NO_VALUE, number_add(b, weight, change));
  loop_end(b, &loop, NO_VALUES);
}

// Stores output `n`, and returns the step times its error.
static Number emit_output(Lowering *l, const Lms *old, const Array *y, MlirValue n,
                          Number estimate) {
  Builder *b = &l->b;
  bool has_gain = !is_real_constant(old->gain, 1);
  array_store(b, y, n, NO_VALUE,
              has_gain ? number_mul(b, lowered_of(l, old->gain).number, estimate) : estimate);
  Number error = number_sub(b, array_load(b, array_of(l, old->desired), n, NO_VALUE, 1), estimate);
  return number_mul(b, lowered_of(l, old->step).number, error);
}

static void run_in_order(Lowering *l, const Lms *old, const Adapter *adapter, const Tile *tile,
                         const Array *y) {
  Builder *b = &l->b;
  Loop loop = loop_over(b, tile->count);
  MlirValue oldest = ir_add(b, tile->base, loop.index);
  Number estimate = dot(b, adapter, &tile->window, oldest, NO_VALUE);
  Number push = emit_output(l, old, y, ir_add(b, tile->loop.index, loop.index), estimate);
  adapt(b, adapter, &tile->window, oldest, push);
  loop_end(b, &loop, NO_VALUES);
}

// In order, each output waits for the update before it, and the update for a sum across the lanes.
// But (w + p u') . u = w . u + p (u' . u), where neither sum needs the last push p. So the weights
// run one update behind, and two samples are under way at once.
static void run_looking_ahead(Lowering *l, const Lms *old, const Adapter *adapter, const Tile *tile,
                              const Array *y) {
  Builder *b = &l->b;
  MlirValue nothing = ir_number(b, element_type(b->context, y->element), 0);
  Loop loop = loop_begin(b, ir_index(b, 0), tile->count, 1, VALUES(nothing, tile->base));
  loop_keep_rolled(&loop);
  Number push = {.re = loop_carried(&loop, 0)};
  MlirValue previous = loop_carried(&loop, 1);
  MlirValue oldest = ir_add(b, tile->base, loop.index);
  Number stale = dot(b, adapter, &tile->window, oldest, NO_VALUE);
  Number overlap = dot(b, adapter, &tile->window, oldest, previous);
  adapt(b, adapter, &tile->window, previous, push);
  Number estimate = number_add(b, stale, number_mul(b, push, overlap));
  push = emit_output(l, old, y, ir_add(b, tile->loop.index, loop.index), estimate);
  loop_end(b, &loop, VALUES(push.re, oldest));
  adapt(b, adapter, &tile->window, result(loop.op, 1), (Number){.re = result(loop.op, 0)});
}

// Moves the weights between their own order and the adapter's.
static void exchange_weights(Builder *b, const Adapter *adapter, const Array *own, bool inwards) {
  MlirValue last = ir_plus(b, adapter->weights.extents.lengths[0], -1);
  Loop loop = loop_over(b, own->extents.lengths[0]);
  const Array *arrays[] = {own, &adapter->weights};
  MlirValue places[] = {loop.index, ir_sub(b, last, loop.index)};
  array_store(b, arrays[inwards], places[inwards], NO_VALUE,
              array_load(b, arrays[!inwards], places[!inwards], NO_VALUE, 1));
  loop_end(b, &loop, NO_VALUES);
}

static Adapter make_adapter(Lowering *l, const Array *weights) {
  Builder *b = &l->b;
  bool uses_vectors =
      vector_bytes(l) && !l->settings.strict_fp && category_of(weights->element) == DSP_REAL;
  Adapter adapter = {
      .lanes = uses_vectors ? vector_bytes(l) / (int)dsp_element_size(weights->element) : 1};
  MlirValue taps = weights->extents.lengths[0];
  Extents padded = one_axis(ir_round_down(b, ir_plus(b, taps, adapter.lanes - 1), adapter.lanes));
  adapter.padding = ir_sub(b, padded.lengths[0], taps);
  adapter.weights = array_alloc(b, weights->element, &padded);
  MlirValue zero = ir_index(b, 0);
  array_copy(b, &adapter.weights, zero, NULL, zero, adapter.padding, 0);
  exchange_weights(b, &adapter, weights, true);
  return adapter;
}

void lower_lms(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Lms old = lms_of(op);
  const Array *x = array_of(l, old.x);
  const Array *start = array_of(l, old.weights);
  Array y = array_alloc(b, x->element, &x->extents);
  Adapter adapter = make_adapter(l, start);
  if (adapter.lanes > 1)
    remark(op, VECTORIZE, "this filter adapts %d weights at a time", adapter.lanes);

  Tile tile = tile_begin(l, &(Tiling){.signal = x,
                                      .history = old.history.ptr ? array_of(l, old.history) : NULL,
                                      .offset = ir_index(b, 0),
                                      .span = adapter.weights.extents.lengths[0],
                                      .length = x->extents.lengths[0],
                                      .tile_length = TILE_LENGTH});
  // With many weights the sums are long enough to hide the wait, and a third one would only cost.
  int64_t taps = 0;
  if (adapter.lanes > 1 && constant_integer(start->extents.lengths[0], &taps) &&
      taps <= (int64_t)MAX_LOOK_AHEAD_VECTORS * adapter.lanes)
    run_looking_ahead(l, &old, &adapter, &tile, &y);
  else
    run_in_order(l, &old, &adapter, &tile, &y);
  loop_end(b, &tile.loop, NO_VALUES);

  bind_array(l, result(op, 0), y);
  if (!is_unused(result(op, 1))) {
    Array final = array_alloc(b, x->element, &start->extents);
    exchange_weights(b, &adapter, &final, false);
    bind_array(l, result(op, 1), final);
  }
}
