// Where signals are kept. A window has room to spare, so that a round only appends to it; when it
// is full, its history moves back to the start.
#include "lib/causal/round.h"

#include "dialect/ir/control.h"

enum { ALIGNED_SAMPLES = 16 };

int64_t most_outputs(const Round *r, const Node *node) {
  int64_t spread = node->computed.high - node->computed.low;
  int64_t most = (r->block * node->up + spread) / node->down;
  return most > node->tail ? most : node->tail;
}

// The lengths of an array, with `count` for its time.
static Extents extents_with(Builder *b, const Graph *graph, MlirValue array, int time,
                            MlirValue count) {
  Builder in_body = builder_before(mlirBlockGetTerminator(graph->body->block));
  Extents extents = {.rank = rank_of(array)};
  for (int axis = 0; axis < extents.rank; axis++) {
    int64_t length = 0;
    trend_settles(trend_of(graph->body, true_extent(graph->body, &in_body, array, axis)), &length);
    extents.lengths[axis] = axis == time ? count : ir_index(b, length);
  }
  return extents;
}

static Extents samples_of(Round *r, const Node *node, MlirValue count) {
  return extents_with(&r->b, r->graph, node->value, node->axis, count);
}

MlirType item_type_of(const Graph *graph, const Node *node) {
  Builder b = builder_before(mlirBlockGetTerminator(graph->body->block));
  Extents extents = extents_with(&b, graph, node->value, NO_AXIS, NO_VALUE);
  Shape all = shape_from(&extents);
  Shape item = {0};
  for (int axis = 0; axis < all.rank; axis++)
    if (axis != node->axis)
      item.lengths[item.rank++] = all.lengths[axis];
  return array_type(scalar_type_of(type_of(node->value)), &item);
}

static MlirValue zero_of(Builder *b, MlirValue example) {
  return ir_number(b, scalar_type_of(type_of(example)), 0);
}

MlirValue zeros_like(Builder *b, const Graph *graph, MlirValue value) {
  if (!is_array(value))
    return zero_of(b, value);
  Extents extents = extents_with(b, graph, value, NO_AXIS, NO_VALUE);
  return ir_retype(b, dsp_fill(b, &extents, zero_of(b, value)), type_of(value));
}

static MlirValue silence(Round *r, const Node *node, int64_t count) {
  Extents extents = samples_of(r, node, ir_index(&r->b, count));
  return dsp_fill(&r->b, &extents, zero_of(&r->b, node->value));
}

static MlirValue transposed(Builder *b, MlirValue array, int from, int to) {
  int64_t axes[DSP_MAX_RANK];
  for (int axis = 0, next = 0; axis < rank_of(array); axis++) {
    next += axis != to && next == from;
    axes[axis] = axis == to ? from : next++;
  }
  return from == to ? array : dsp_transpose(b, array, axes);
}

MlirValue with_time_at(Builder *b, MlirValue items, int axis) {
  return transposed(b, items, 0, axis);
}

MlirValue with_time_first(Builder *b, MlirValue signal, int axis) {
  return transposed(b, signal, axis, 0);
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Window window_on(Round *r, intptr_t source) {
  Flow *flow = &r->flows[source];
  if (flow->window.array.ptr)
    return flow->window;
  if (!flow->fresh.ptr) // the node has no tail, so nothing reads this
    flow->fresh = silence(r, &r->graph->nodes[source], 1);
  return (Window){flow->fresh, flow->span.from};
}

// The element of `array` at a point of a nest, with `shift` added to its time.
static MlirValue shifted_element(Builder *b, MlirValue array, Nest nest, int time,
                                 MlirValue shift) {
  nest.indices[time] = ir_add(b, nest.indices[time], shift);
  return ir_extract(b, array, nest.indices);
}

static MlirValue copy_from(Round *r, const Node *node, Window window, MlirValue from,
                           MlirValue count) {
  Builder *b = &r->b;
  Extents extents = samples_of(r, node, count);
  MlirValue shift = ir_sub(b, from, window.origin);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, shifted_element(b, window.array, nest, node->axis, shift));
}

MlirValue cut_out(Round *r, intptr_t source, Span span) {
  const Node *node = &r->graph->nodes[source];
  const Flow *flow = &r->flows[source];
  if (node->role == FILL_NODE) {
    Extents extents = samples_of(r, node, span.count);
    return dsp_fill(&r->b, &extents, yielded(body_of(node->op, 0), 0));
  }
  if (node->role != DRAFT_NODE && flow->fresh.ptr && mlirValueEqual(flow->span.from, span.from) &&
      mlirValueEqual(flow->span.to, span.to))
    return flow->fresh;
  return copy_from(r, node, window_on(r, source), span.from, span.count);
}

MlirValue held_input(Round *r, intptr_t input) {
  Builder *b = &r->b;
  const Node *node = &r->graph->nodes[input];
  MlirValue zero = ir_index(b, 0);
  int64_t most = r->graph->hold - 1;
  if (most == 0)
    return silence(r, node, 0);
  MlirValue count = ir_clamp(b, progress_of(r, node), zero, ir_index(b, most));
  return copy_from(r, node, r->flows[input].window, zero, count);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

static int64_t in_whole_vectors(int64_t samples) {
  return (samples + ALIGNED_SAMPLES - 1) / ALIGNED_SAMPLES * ALIGNED_SAMPLES;
}

// What moves back. Rounding it up keeps blocks of whole vectors aligned.
static int64_t kept_of(const Node *node) {
  return rank_of(node->value) == 1 ? in_whole_vectors(node->history) : node->history;
}

// Moving the history then costs at most two copies of each sample.
static int64_t capacity_of(const Round *r, const Node *node) {
  return kept_of(node) + most_outputs(r, node) + node->history / 2;
}

void open_windows(Round *r, const Node *node, Flow *flow) {
  if (!node->value.ptr || node->role == FILL_NODE)
    return;
  if (node->history > 0 || node->is_filtered || node->role == DRAFT_NODE)
    flow->window = (Window){silence(r, node, capacity_of(r, node)), ir_index(&r->b, 0)};
  if (node->own_history > 0)
    flow->past = silence(r, node, in_whole_vectors(node->own_history));
  if (node->head > 0)
    flow->head = silence(r, node, node->head);
}

// `target` with the first `count` samples of `source`, or zeros if that is null, from `at` on.
static MlirValue paste(Round *r, const Node *node, MlirValue target, MlirValue at, MlirValue source,
                       MlirValue count) {
  Builder *b = &r->b;
  Extents extents = samples_of(r, node, count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue element = source.ptr ? ir_extract(b, source, nest.indices) : zero_of(b, target);
  nest.indices[node->axis] = ir_add(b, at, nest.indices[node->axis]);
  return scatter_end(b, &nest, target, element, nest.indices);
}

static Window with_room(Round *r, const Node *node, Window old, Span span) {
  Builder *b = &r->b;
  int64_t capacity = capacity_of(r, node);
  MlirValue history = ir_index(b, kept_of(node));
  MlirValue used = ir_sub(b, span.to, old.origin);
  Branch is_full = branch_begin(b, ir_compare(b, GREATER, used, ir_index(b, capacity)));
  Window new = {old.array, ir_sub(b, span.from, history)};
  if (node->history > 0)
    new.array = paste(r, node, new.array, ir_index(b, 0),
                      copy_from(r, node, old, new.origin, history), history);
  if (node->is_filtered)
    new.array = paste(r, node, new.array, history, NO_VALUE, ir_index(b, capacity - kept_of(node)));
  branch_else(b, &is_full, VALUES(new.array, new.origin));
  MlirOperation op = branch_end(b, &is_full, VALUES(old.array, old.origin));
  return (Window){result(op, 0), result(op, 1)};
}

MlirValue fresh_samples(Round *r, intptr_t source) {
  const Node *node = &r->graph->nodes[source];
  return r->is_tail && node->tail == 0 ? silence(r, node, 0) : r->flows[source].fresh;
}

MlirValue latest_samples(Round *r, intptr_t source, MlirValue past) {
  Builder *b = &r->b;
  const Node *node = &r->graph->nodes[source];
  const Flow *flow = &r->flows[source];
  MlirValue zero = ir_index(b, 0);
  MlirValue length = extent_of(b, past, 0);
  MlirValue count = flow->span.count;
  Window fresh = {flow->fresh, zero};
  Branch is_long = branch_begin(b, ir_compare(b, GREATER_EQUAL, count, length));
  MlirValue last = copy_from(r, node, fresh, ir_sub(b, count, length), length);
  branch_else(b, &is_long, VALUES(paste(r, node, past, zero, last, length)));
  MlirValue kept = ir_clamp(b, ir_sub(b, length, count), zero, length);
  past = paste(r, node, past, zero, copy_from(r, node, (Window){past, zero}, count, kept), kept);
  past = paste(r, node, past, kept, flow->fresh, count);
  return result(branch_end(b, &is_long, VALUES(past)), 0);
}

void store_fresh(Round *r, const Node *node, Flow *flow) {
  Builder *b = &r->b;
  Span span = flow->span;
  if (flow->window.array.ptr) {
    Window window = with_room(r, node, flow->window, span);
    window.array =
        paste(r, node, window.array, ir_sub(b, span.from, window.origin), flow->fresh, span.count);
    flow->window = window;
  }
  if (flow->head.ptr) {
    MlirValue missing = ir_sub(b, ir_index(b, node->head), span.from);
    flow->head = paste(r, node, flow->head, span.from, flow->fresh,
                       ir_clamp(b, missing, ir_index(b, 0), span.count));
  }
}
