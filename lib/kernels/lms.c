// dsp.lms. The weights are held oldest sample first, so that they line up with the signal, and are
// padded at that end to whole vectors. With a fixed number of taps, LLVM keeps them in registers.
#include "lib/kernels/kernels.h"
#include "lib/kernels/tiles.h"

enum {
  TILE_LENGTH = 512,
  LOOK_AHEAD = 4, // updates under way, which together take as long as one trip through the weights
  MAX_LOOK_AHEAD_VECTORS = 16,
};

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

// The sum of the products of the samples from `oldest` on with the weights.
static Number dot(Builder *b, const Adapter *adapter, const Array *window, MlirValue oldest) {
  const Array *weights = &adapter->weights;
  int parts = part_count(weights->element);
  Number sum = empty_sum(b, adapter);
  Loop loop = loop_begin(b, ir_index(b, 0), weights->extents.lengths[0], adapter->lanes,
                         number_parts(&sum));
  Number factor = array_load(b, weights, loop.index, NO_VALUE, adapter->lanes);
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

static void store_output(Lowering *l, const Lms *old, const Array *y, MlirValue n,
                         Number estimate) {
  Builder *b = &l->b;
  bool has_gain = !is_real_constant(old->gain, 1);
  array_store(b, y, n, NO_VALUE,
              has_gain ? number_mul(b, lowered_of(l, old->gain).number, estimate) : estimate);
}

static void run_in_order(Lowering *l, const Lms *old, const Adapter *adapter, Tiling tiling,
                         const Array *y) {
  Builder *b = &l->b;
  Tile tile = tile_begin(l, &tiling);
  Loop loop = loop_over(b, tile.count);
  MlirValue oldest = ir_add(b, tile.base, loop.index);
  MlirValue n = ir_add(b, tile.loop.index, loop.index);
  Number estimate = dot(b, adapter, &tile.window, oldest);
  store_output(l, old, y, n, estimate);
  Number error = number_sub(b, array_load(b, array_of(l, old->desired), n, NO_VALUE, 1), estimate);
  adapt(b, adapter, &tile.window, oldest, number_mul(b, lowered_of(l, old->step).number, error));
  loop_end(b, &loop, NO_VALUES);
  loop_end(b, &tile.loop, NO_VALUES);
}

// A filter that looks ahead. In order, each output waits for the update before it, and the update
// for a sum across the lanes. But (w + step e u') . u = w . u + e (step u' . u), and the overlap
// u' . u depends on the signal alone. So the weights run some updates behind, and each error
// reaches the next few outputs directly, through its overlaps with them, a lane for each.
//
// An overlap is a sliding sum. With the signal cut into segments as long as the filter, it is the
// end of one segment plus the start of the next: nothing is subtracted, and no error builds up.
typedef struct {
  const Lms *old;
  const Adapter *adapter;
  const Array *y;
  int64_t taps;
  Tile tile;
  MlirValue ends; // for each output of the tile, the sums from there to the end of its segment
} Scout;

// What the loops over a tile carry.
enum {
  OWED,                        // to the next outputs, by the updates that the weights still lack
  PUSHES,                      // step * error for each of those updates, oldest first
  START = PUSHES + LOOK_AHEAD, // the sums over the next segment so far, forwards
  END,                         // and backwards
  STATE_COUNT
};

// sum + x[m] * (x[m + 1], x[m + 2], ...), counted from the oldest sample of the tile's first
// output.
static MlirValue add_lagged_products(Builder *b, const Scout *scout, MlirValue m, MlirValue sum) {
  MlirValue samples = scout->tile.window.buffer;
  MlirValue at = ir_add(b, ir_add(b, scout->tile.base, scout->adapter->padding), m);
  MlirValue own = ir_splat(b, ir_load(b, samples, at, 1), LOOK_AHEAD);
  return ir_add(b, sum, ir_mul(b, own, ir_load(b, samples, ir_plus(b, at, 1), LOOK_AHEAD)));
}

// Takes the sums over the segment from `first` on back over its `j`th sample from the end.
static MlirValue extend_ends(Builder *b, const Scout *scout, MlirValue first, MlirValue j,
                             MlirValue sums) {
  MlirValue m = ir_sub(b, ir_plus(b, first, scout->taps - 1), j);
  sums = add_lagged_products(b, scout, m, sums);
  ir_store(b, sums, scout->ends, ir_times(b, m, LOOK_AHEAD));
  return sums;
}

// Makes the update that is due after output `i` of the tile. The first few are by zero.
static void catch_up(Builder *b, const Scout *scout, MlirValue i, MlirValue push) {
  MlirValue earlier = ir_max(b, ir_plus(b, i, -LOOK_AHEAD), ir_index(b, 0));
  adapt(b, scout->adapter, &scout->tile.window, ir_add(b, scout->tile.base, earlier),
        (Number){.re = push});
}

// Computes output `i` of the tile, and advances all of the state but END.
static void filter_sample(Lowering *l, const Scout *scout, MlirValue i, MlirValue *state) {
  const Tile *tile = &scout->tile;
  MlirValue stale = dot(&l->b, scout->adapter, &tile->window, ir_add(&l->b, tile->base, i)).re;
  catch_up(&l->b, scout, i, state[PUSHES]);

  Builder ordered = builder_in_order(&l->b);
  Builder *b = &ordered;
  MlirValue n = ir_add(b, tile->loop.index, i);
  MlirValue owed = ir_lane(b, state[OWED], ir_index(b, 0));
  MlirValue desired = ir_load(b, array_of(l, scout->old->desired)->buffer, n, 1);
  MlirValue error = ir_sub(b, ir_sub(b, desired, stale), owed);
  store_output(l, scout->old, scout->y, n, (Number){.re = ir_add(b, stale, owed)});

  MlirValue step = scalar_of(l, scout->old->step);
  int64_t later[LOOK_AHEAD];
  for (int k = 0; k < LOOK_AHEAD; k++) {
    later[k] = k + 1;
    state[PUSHES + k] = k + 1 < LOOK_AHEAD ? state[PUSHES + k + 1] : ir_mul(b, step, error);
  }
  MlirValue ends = ir_load(b, scout->ends, ir_times(b, i, LOOK_AHEAD), LOOK_AHEAD);
  MlirValue overlaps = ir_mul(b, ir_add(b, ends, state[START]), ir_splat(b, step, LOOK_AHEAD));
  MlirValue rest = ir_shuffle(b, state[OWED], ir_like(b, ends, 0), LOOK_AHEAD, later);
  state[OWED] = ir_add(b, rest, ir_mul(b, ir_splat(b, error, LOOK_AHEAD), overlaps));
  state[START] = add_lagged_products(b, scout, ir_plus(b, i, scout->taps), state[START]);
}

// The backward sums for the next segment are made along the way, while the recursion waits.
static void filter_segment(Lowering *l, const Scout *scout, MlirValue first, MlirValue *state) {
  Builder *b = &l->b;
  state[START] = state[END] = ir_like(b, state[OWED], 0);
  MlirValue count = ir_min(b, ir_sub(b, scout->tile.count, first), ir_index(b, scout->taps));
  Loop loop = loop_begin(b, ir_index(b, 0), count, 1, (Values){state, STATE_COUNT});
  loop_keep_rolled(&loop);
  for (int k = 0; k < STATE_COUNT; k++)
    state[k] = loop_carried(&loop, k);
  filter_sample(l, scout, ir_add(b, first, loop.index), state);
  state[END] = extend_ends(b, scout, ir_plus(b, first, scout->taps), loop.index, state[END]);
  loop_end(b, &loop, (Values){state, STATE_COUNT});
  for (int k = 0; k < STATE_COUNT; k++)
    state[k] = result(loop.op, k);
}

static void filter_tile(Lowering *l, const Scout *scout) {
  Builder *b = &l->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue nothing = ir_like(b, scalar_of(l, scout->old->step), 0);
  MlirValue state[STATE_COUNT];
  for (int k = 0; k < START; k++)
    state[k] = ir_splat(b, nothing, k == OWED ? LOOK_AHEAD : 1);
  Loop back = loop_begin(b, zero, ir_index(b, scout->taps), 1, VALUES(state[OWED]));
  loop_keep_rolled(&back);
  loop_end(b, &back, VALUES(extend_ends(b, scout, zero, back.index, loop_carried(&back, 0))));

  Loop segments = loop_begin(b, zero, scout->tile.count, scout->taps, (Values){state, START});
  loop_keep_rolled(&segments);
  for (int k = 0; k < START; k++)
    state[k] = loop_carried(&segments, k);
  filter_segment(l, scout, segments.index, state);
  loop_end(b, &segments, (Values){state, START});
  for (int k = 0; k < LOOK_AHEAD; k++)
    catch_up(b, scout, ir_plus(b, scout->tile.count, k), result(segments.op, PUSHES + k));
}

// A tile is whole segments, and its window reaches as far ahead as the overlaps read.
static void run_looking_ahead(Lowering *l, Scout scout, Tiling tiling) {
  Builder *b = &l->b;
  tiling.tile_length = (TILE_LENGTH + scout.taps - 1) / scout.taps * scout.taps;
  tiling.offset = ir_index(b, LOOK_AHEAD + 1);
  tiling.span = ir_add(b, tiling.span, tiling.offset);
  scout.ends = ir_alloc(b, element_type(b->context, scout.y->element),
                        ir_index(b, (tiling.tile_length + scout.taps) * LOOK_AHEAD));
  scout.tile = tile_begin(l, &tiling);
  filter_tile(l, &scout);
  loop_end(b, &scout.tile.loop, NO_VALUES);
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

  Tiling tiling = {.signal = x,
                   .history = old.history.ptr ? array_of(l, old.history) : NULL,
                   .offset = ir_index(b, 0),
                   .span = adapter.weights.extents.lengths[0],
                   .length = x->extents.lengths[0],
                   .tile_length = TILE_LENGTH};
  // With many weights the sums are long enough to hide the wait.
  int64_t taps = 0;
  if (adapter.lanes > 1 && constant_integer(start->extents.lengths[0], &taps) && taps > 0 &&
      taps <= (int64_t)MAX_LOOK_AHEAD_VECTORS * adapter.lanes)
    run_looking_ahead(l, (Scout){.old = &old, .adapter = &adapter, .y = &y, .taps = taps}, tiling);
  else
    run_in_order(l, &old, &adapter, tiling, &y);

  bind_array(l, result(op, 0), y);
  if (!is_unused(result(op, 1))) {
    Array final = array_alloc(b, x->element, &start->extents);
    exchange_weights(b, &adapter, &final, false);
    bind_array(l, result(op, 1), final);
  }
}
