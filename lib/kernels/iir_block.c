// A group of sections takes a block of samples x and its states s to
//
//   y = T x + O s,   s' = C x + A s,
//
// where the columns of the matrices are its responses. Only A s waits for the block before. Groups
// run one after another over a tile, and so do the parts of a complex signal.
#include "lib/kernels/iir_block.h"

#include "lib/kernels/tiles.h"

// Each sum is split into this many, which the processor works on at once.
enum { CHAINS = 2 };
// With more, exchanging lanes costs as much as the products that it saves.
enum { MAX_REPEATED_STATES = 2 };

typedef struct {
  MlirValue chains[CHAINS];
  int terms;
} Sum;

static void add_product(Builder *b, Sum *sum, MlirValue x, MlirValue y) {
  MlirValue *chain = &sum->chains[sum->terms++ % CHAINS];
  *chain = chain->ptr ? ir_mul_add(b, x, y, *chain) : ir_mul(b, x, y);
}

static MlirValue total_of(Builder *b, const Sum *sum) {
  MlirValue total = sum->chains[0];
  for (int i = 1; i < CHAINS && i < sum->terms; i++)
    total = ir_add(b, total, sum->chains[i]);
  return total;
}

// One group at work on one part of a tile.
typedef struct {
  BlockShape shape;
  Array responses;
  MlirValue first_response;
  MlirValue source, target; // buffers, which may be the same
  Stretch places;           // in both
} Group;

static int row_length(BlockShape shape) {
  return shape.samples + shape.lanes;
}

// Where the response to a sample or a state has an output or a final state. States count on from
// the samples.
static MlirValue response_place(Builder *b, const Group *g, int input, int output) {
  return ir_plus(b, g->first_response, input * row_length(g->shape) + output);
}

static MlirValue load_response(Builder *b, const Group *g, int input, int output, int lanes) {
  return ir_load(b, g->responses.buffer, response_place(b, g, input, output), lanes);
}

// Adds T x to the sums, one for each vector of outputs, and C x to `next` if there is one. T is
// lower triangular, and a sample that comes a vector later has the same response a vector later.
static void add_samples(Builder *b, const Group *g, MlirValue block, Sum *outputs, Sum *next) {
  int lanes = g->shape.lanes;
  for (int lane = 0; lane < lanes; lane++) {
    for (int start = 0; start < g->shape.samples; start += lanes) {
      MlirValue x = ir_splat(b, ir_load(b, g->source, ir_plus(b, block, start + lane), 1), lanes);
      for (int at = start; at < g->shape.samples; at += lanes)
        add_product(b, &outputs[at / lanes], x, load_response(b, g, lane, at - start, lanes));
      if (next)
        add_product(b, next, x, load_response(b, g, start + lane, g->shape.samples, lanes));
    }
  }
}

static void store_outputs(Builder *b, const Group *g, MlirValue block, const Sum *outputs) {
  for (int at = 0; at < g->shape.samples; at += g->shape.lanes)
    ir_store(b, total_of(b, &outputs[at / g->shape.lanes]), g->target, ir_plus(b, block, at));
}

static Loop loop_over_blocks(Builder *b, const Group *g, Values carried) {
  Loop loop = loop_begin(b, g->places.from, g->places.to, g->shape.samples, carried);
  loop_keep_rolled(&loop);
  return loop;
}

// With the states side by side in one register. Returns the final ones.
static MlirValue run_packed(Builder *b, const Group *g, MlirValue states) {
  BlockShape shape = g->shape;
  Loop blocks = loop_over_blocks(b, g, VALUES(states));
  Sum outputs[MAX_BLOCK_VECTORS] = {0};
  Sum next = {0};
  add_samples(b, g, blocks.index, outputs, &next);
  for (int i = 0; i < shape.states; i++) {
    MlirValue state = ir_lane(b, loop_carried(&blocks, 0), ir_index(b, i));
    state = ir_splat(b, state, shape.lanes);
    add_product(b, &next, state,
                load_response(b, g, shape.samples + i, shape.samples, shape.lanes));
    for (int at = 0; at < shape.samples; at += shape.lanes)
      add_product(b, &outputs[at / shape.lanes], state,
                  load_response(b, g, shape.samples + i, at, shape.lanes));
  }
  states = ir_every(b, total_of(b, &next), shape.states, 0, 1);
  store_outputs(b, g, blocks.index, outputs);
  return result(loop_end(b, &blocks, VALUES(states)), 0);
}

static MlirValue repeat_lanes(Builder *b, MlirValue x, int lanes) {
  int64_t picks[MAX_BLOCK_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[lane] = lane % lanes_of(x);
  return lanes_of(x) > 1 ? ir_shuffle(b, x, x, lanes, picks) : ir_splat(b, x, lanes);
}

// Lane i takes lane i ^ mask.
static MlirValue exchange_lanes(Builder *b, MlirValue x, int mask) {
  int64_t partners[MAX_BLOCK_LANES];
  for (int lane = 0; lane < lanes_of(x); lane++)
    partners[lane] = lane ^ mask;
  return mask ? ir_shuffle(b, x, x, lanes_of(x), partners) : x;
}

// What multiplies a vector of inputs, with its lanes exchanged by `mask`, to give a term of a
// vector of outputs. The states repeat across the lanes, on either side.
static MlirValue load_diagonal(Builder *b, const Group *g, int inputs, int outputs, int mask) {
  BlockShape shape = g->shape;
  int input_period = inputs < shape.samples ? shape.lanes : shape.states;
  int output_period = outputs < shape.samples ? shape.lanes : shape.states;
  MlirValue diagonal = NO_VALUE;
  for (int lane = 0; lane < shape.lanes; lane++) {
    MlirValue entry = load_response(b, g, inputs + (lane ^ mask) % input_period,
                                    outputs + lane % output_period, 1);
    diagonal =
        lane ? ir_set_lane(b, diagonal, ir_index(b, lane), entry) : ir_splat(b, entry, shape.lanes);
  }
  return diagonal;
}

// C x, repeated across the lanes. `outside` is before the loop.
static MlirValue states_from_samples(Builder *b, Builder *outside, const Group *g,
                                     MlirValue block) {
  BlockShape shape = g->shape;
  Sum sum = {0};
  for (int at = 0; at < shape.samples; at += shape.lanes) {
    MlirValue x = ir_load(b, g->source, ir_plus(b, block, at), shape.lanes);
    for (int mask = 0; mask < shape.states; mask++)
      add_product(b, &sum, exchange_lanes(b, x, mask),
                  load_diagonal(outside, g, at, shape.samples, mask));
  }
  MlirValue total = total_of(b, &sum);
  for (int mask = shape.states; mask < shape.lanes; mask *= 2)
    total = ir_add(b, total, exchange_lanes(b, total, mask));
  return total;
}

// The same with a few states repeated across a register. C x then takes a product for each state,
// not for each sample, and only exchanges of neighbouring lanes stand between two blocks.
static MlirValue run_repeated(Builder *b, const Group *g, MlirValue states) {
  BlockShape shape = g->shape;
  Loop blocks = loop_over_blocks(b, g, VALUES(repeat_lanes(b, states, shape.lanes)));
  Builder outside = builder_before(blocks.op);
  Sum outputs[MAX_BLOCK_VECTORS] = {0};
  add_samples(b, g, blocks.index, outputs, NULL);
  Sum next = {.chains = {states_from_samples(b, &outside, g, blocks.index)}};
  for (int mask = 0; mask < shape.states; mask++) {
    MlirValue exchanged = exchange_lanes(b, loop_carried(&blocks, 0), mask);
    add_product(b, &next, exchanged,
                load_diagonal(&outside, g, shape.samples, shape.samples, mask));
    for (int at = 0; at < shape.samples; at += shape.lanes)
      add_product(b, &outputs[at / shape.lanes], exchanged,
                  load_diagonal(&outside, g, shape.samples, at, mask));
  }
  states = total_of(b, &next);
  store_outputs(b, g, blocks.index, outputs);
  return ir_every(b, result(loop_end(b, &blocks, VALUES(states)), 0), shape.states, 0, 1);
}

static MlirValue are_finite(Builder *b, MlirValue states) {
  return ir_all_lanes(b, ir_is_finite(b, states));
}

// Advances the states at a place of their buffer, and says whether they are still finite.
static MlirValue run_group(Builder *b, const Group *g, MlirValue buffer, MlirValue place) {
  MlirValue states = ir_load(b, buffer, place, g->shape.states);
  Branch is_worth_trying = branch_begin(b, are_finite(b, states));
  states = g->shape.states <= MAX_REPEATED_STATES ? run_repeated(b, g, states)
                                                  : run_packed(b, g, states);
  ir_store(b, states, buffer, place);
  branch_else(b, &is_worth_trying, VALUES(are_finite(b, states)));
  return result(branch_end(b, &is_worth_trying, VALUES(ir_bool(b, false))), 0);
}

static MlirValue row_start(Builder *b, const Array *rows, MlirValue part) {
  return ir_mul(b, part, rows->extents.lengths[1]);
}

static Group group_at(Builder *b, const Recursion *r, const BlockForm *form, Stretch blocks,
                      MlirValue part, MlirValue index) {
  BlockShape shape = form->shape;
  Group g = {.shape = shape,
             .responses = form->responses,
             .first_response =
                 ir_times(b, index, (int64_t)(shape.samples + shape.states) * row_length(shape))};
  if (form->staged.buffer.ptr) {
    MlirValue start = row_start(b, &form->staged, part);
    g.source = g.target = form->staged.buffer;
    g.places = (Stretch){start, ir_add(b, start, ir_sub(b, blocks.to, blocks.from))};
  } else {
    g.source = choose_array(b, ir_compare(b, EQUAL, index, ir_index(b, 0)), &r->x, &r->y).buffer;
    g.target = r->y.buffer;
    g.places = blocks;
  }
  return g;
}

// Says whether all the states are still finite.
static MlirValue run_groups(Builder *b, const Recursion *r, const BlockForm *form, Stretch blocks) {
  MlirValue zero = ir_index(b, 0);
  Loop parts = loop_begin(b, zero, form->states.extents.lengths[0], 1, VALUES(ir_bool(b, true)));
  loop_keep_rolled(&parts);
  Loop groups =
      loop_begin(b, zero, form->responses.extents.lengths[0], 1, VALUES(loop_carried(&parts, 0)));
  loop_keep_rolled(&groups);
  Group g = group_at(b, r, form, blocks, parts.index, groups.index);
  MlirValue first_state = ir_times(b, groups.index, form->shape.states);
  MlirValue place = ir_add(b, row_start(b, &form->states, parts.index), first_state);
  MlirValue is_finite = run_group(b, &g, form->states.buffer, place);
  loop_end(b, &groups, VALUES(ir_and(b, loop_carried(&groups, 0), is_finite)));
  return result(loop_end(b, &parts, VALUES(result(groups.op, 0))), 0);
}

// Copies a stretch of an array to the start of the rows of a scratch array.
static void split_parts(Builder *b, const Array *rows, const Array *array, Stretch stretch,
                        int lanes) {
  for (Strip strip = {.from = stretch.from, .to = stretch.to, .width = lanes};
       strip_next(b, &strip);) {
    Number x = number_convert(b, array_load(b, array, strip.loop.index, NO_VALUE, strip.lanes),
                              rows->element);
    MlirValue place = ir_sub(b, strip.loop.index, stretch.from);
    ir_store(b, x.re, rows->buffer, place);
    if (x.im.ptr)
      ir_store(b, x.im, rows->buffer, ir_add(b, place, rows->extents.lengths[1]));
  }
}

// The inverse.
static void join_parts(Builder *b, const Array *rows, const Array *array, Stretch stretch,
                       int lanes) {
  for (Strip strip = {.from = stretch.from, .to = stretch.to, .width = lanes};
       strip_next(b, &strip);) {
    MlirValue place = ir_sub(b, strip.loop.index, stretch.from);
    Number x = {.re = ir_load(b, rows->buffer, place, strip.lanes)};
    if (part_count(array->element) == 2)
      x.im = ir_load(b, rows->buffer, ir_add(b, place, rows->extents.lengths[1]), strip.lanes);
    array_store(b, array, strip.loop.index, NO_VALUE,
                number_convert(b, x, component_of(array->element)));
  }
}

// The sections that pad the last group are at rest.
static void load_states(Builder *b, const Recursion *r, const BlockForm *form, Stretch all) {
  MlirValue padding = ir_sub(b, form->states.extents.lengths[1], all.to);
  split_parts(b, &form->states, &r->state, all, form->shape.states);
  for (int part = 0; part < part_count(r->x.element); part++) {
    MlirValue end = ir_add(b, row_start(b, &form->states, ir_index(b, part)), all.to);
    array_copy(b, &form->states, end, NULL, NO_VALUE, padding, 0);
  }
}

MlirValue recurse_by_blocks(Builder *b, const Recursion *r, const BlockForm *form, Stretch tile) {
  MlirValue zero = ir_index(b, 0);
  Stretch blocks = {tile.from, end_of_whole_steps(b, tile.from, tile.to, form->shape.samples)};
  Stretch states = {zero, extents_product(b, &r->state.extents)};
  MlirValue has_groups = ir_compare(b, LESS, zero, form->responses.extents.lengths[0]);
  Branch applies =
      branch_begin(b, ir_and(b, has_groups, ir_compare(b, LESS, blocks.from, blocks.to)));
  load_states(b, r, form, states);
  if (form->staged.buffer.ptr)
    split_parts(b, &form->staged, &r->x, blocks, form->shape.samples);
  MlirValue is_finite = run_groups(b, r, form, blocks);

  Branch succeeded = branch_begin(b, is_finite);
  if (form->staged.buffer.ptr)
    join_parts(b, &form->staged, &r->y, blocks, form->shape.samples);
  join_parts(b, &form->states, &r->state, states, form->shape.states);
  branch_end(b, &succeeded, NO_VALUES);

  branch_else(b, &applies, VALUES(ir_select(b, is_finite, blocks.to, tile.from)));
  return result(branch_end(b, &applies, VALUES(tile.from)), 0);
}

BlockForm block_form(Builder *b, const Recursion *r, const Array *responses, BlockShape shape) {
  MlirValue parts = ir_index(b, part_count(r->x.element));
  MlirValue states = ir_times(b, responses->extents.lengths[0], shape.states);
  BlockForm form = {.responses = *responses,
                    .shape = shape,
                    .states = array_alloc(b, r->precision, &(Extents){2, {parts, states}})};
  if (r->x.element != r->precision)
    form.staged = array_alloc(b, r->precision, &(Extents){2, {parts, ir_index(b, r->tile_length)}});
  return form;
}
