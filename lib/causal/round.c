// A round counts as timing.c does, and then runs the nodes in order.
#include "lib/causal/round.h"

#include "dialect/ir/control.h"

static bool is_untimed(const Node *node) {
  return node->role == LIMIT_NODE || node->role == EARLY_NODE || node->role == LATE_NODE;
}

Round round_begin(Builder b, const Graph *graph, int64_t block) {
  Round r = {.b = b, .graph = graph, .block = block};
  r.flows = ARENA_NEW(&graph->body->arena, Flow, arrlen(graph->nodes));
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++) {
    const Node *node = &graph->nodes[i];
    if (!is_untimed(node))
      r.flows[node->twin].done = ir_index(&r.b, 0);
    open_windows(&r, node, &r.flows[i]);
    start_state(&r, node, &r.flows[i]);
    if (node->lane.ptr)
      spread_over_lanes(&r, node, &r.flows[i]);
  }
  return r;
}

void round_free(Round *r) {
  for (ptrdiff_t i = 0; i < arrlen(r->graph->nodes); i++) {
    arrfree(r->flows[i].state);
    arrfree(r->flows[i].lane_types);
  }
  value_map_free(&r->copies);
}

void list_state(Flow *flow, MlirValue ***places) {
  MlirValue *own[] = {&flow->window.array, &flow->window.origin, &flow->head, &flow->past};
  for (int i = 0; i < COUNT_OF(own); i++)
    if (own[i]->ptr)
      arrput(*places, own[i]);
  for (ptrdiff_t i = 0; i < arrlen(flow->state); i++)
    if (flow->state[i].ptr)
      arrput(*places, &flow->state[i]);
}

MlirValue **round_state(Round *r) {
  MlirValue **places = NULL;
  for (ptrdiff_t i = 0; i < arrlen(r->graph->nodes); i++) {
    if (r->flows[i].done.ptr)
      arrput(places, &r->flows[i].done);
    list_state(&r->flows[i], &places);
  }
  return places;
}

MlirValue *values_at(MlirValue **places) {
  MlirValue *values = NULL;
  for (ptrdiff_t i = 0; i < arrlen(places); i++)
    arrput(values, *places[i]);
  return values;
}

MlirValue progress_of(const Round *r, const Node *node) {
  return r->flows[node->twin].done;
}

static MlirValue count_computed(Round *r, const Node *node) {
  Builder *b = &r->b;
  MlirValue zero = ir_index(b, 0);
  MlirValue count =
      node->length.ptr ? current(r, node->length) : ir_index(b, node->role == EARLY_NODE);
  for (ptrdiff_t i = 0; i < arrlen(node->accesses); i++) {
    const Access *access = &node->accesses[i];
    if (!access->waits)
      continue;
    MlirValue room =
        ir_plus(b, ir_times(b, r->flows[access->source].span.to, access->up), -access->high);
    if (access->down == 0)
      count = ir_select(b, ir_compare(b, GREATER, room, zero), count, zero);
    else // rounding a negative quotient towards 0 does no harm
      count = ir_min(b, count, ir_over(b, ir_plus(b, room, access->down - 1), access->down));
  }
  count = node->role == LIMIT_NODE ? count : ir_max(b, count, zero);
  if (r->graph->hold <= 1)
    return count;
  MlirValue length = current(r, r->graph->body->length);
  return ir_select(b, ir_compare(b, LESS, length, ir_index(b, r->graph->hold)), zero, count);
}

// The limits on the count change nothing, but give an object's buffers their bounds.
static Span span_to(Round *r, const Node *node, MlirValue to) {
  Builder *b = &r->b;
  Span span = {progress_of(r, node), to, NO_VALUE};
  if (span.from.ptr)
    span.count = ir_clamp(b, ir_sub(b, to, span.from), ir_index(b, 0),
                          ir_index(b, r->is_tail ? node->tail : most_outputs(r, node)));
  return span;
}

static Span span_in_tail(Round *r, const Node *node) {
  Builder *b = &r->b;
  MlirValue done = progress_of(r, node);
  if (is_untimed(node) || node->tail == 0)
    return (Span){done, done, ir_index(b, 0)};
  for (const Node *other = r->graph->nodes; other < node; other++)
    if (other->twin == node->twin && !is_untimed(other) &&
        linear_equal(linear_of(other->length), linear_of(node->length)))
      return r->flows[other - r->graph->nodes].span;
  return span_to(r, node, ir_max(b, current(r, node->length), done));
}

static void emit_results(Round *r, const Node *output, Span span) {
  Builder *b = &r->b;
  MlirValue *items = NULL;
  for (ptrdiff_t i = 0; i < arrlen(output->accesses); i++) {
    const Node *source = &r->graph->nodes[output->accesses[i].source];
    MlirValue samples = cut_out(r, output->accesses[i].source, span);
    arrput(items, ir_retype(b, with_time_first(b, samples, source->axis),
                            items_type(item_type_of(r->graph, source), DYNAMIC)));
  }
  stream_emits(b, values_of(items));
  arrfree(items);
}

static bool takes_part(const Round *r, const Node *node) {
  if (node->role == LATE_NODE)
    return r->is_tail;
  return !r->is_tail || node->role == EARLY_NODE || node->tail > 0;
}

void advance_node(Round *r, intptr_t place) {
  const Node *node = &r->graph->nodes[place];
  Flow *flow = &r->flows[place];
  if (!takes_part(r, node))
    return;
  r->b.location = mlirOperationGetLocation(node->op);
  run_node(r, node, flow);
  store_fresh(r, node, flow);
  if (node->role == OUTPUT_NODE)
    emit_results(r, node, flow->span);
}

static void begin_input(Round *r, Values items) {
  Builder *b = &r->b;
  Flow *first = &r->flows[0];
  MlirValue count = r->is_tail ? ir_index(b, 0) : extent_of(b, items.at[0], 0);
  first->span = (Span){first->done, ir_add(b, first->done, count), count};
  value_map_free(&r->copies);
  value_map_put(&r->copies, r->graph->body->length, first->span.to);
  for (ptrdiff_t i = 0; i < arrlen(r->graph->nodes); i++)
    r->flows[i].fresh =
        i < items.count ? with_time_at(b, items.at[i], r->graph->nodes[i].axis) : NO_VALUE;
}

void round_run(Round *r, Values items) {
  const Node *nodes = r->graph->nodes;
  r->is_tail = items.count == 0;
  begin_input(r, items);
  for (ptrdiff_t i = 0; i < arrlen(nodes); i++) {
    const Node *node = &nodes[i];
    Flow *flow = &r->flows[i];
    if (r->is_tail)
      flow->span = span_in_tail(r, node);
    else if (node->twin == i && i > 0)
      flow->span = span_to(r, node, count_computed(r, node));
    else
      flow->span = r->flows[node->twin].span;
    if (!node->lane.ptr)
      advance_node(r, i);
    else if (node->role == LOOP_NODE &&
             index_map_get(r->graph->body->shared, node->op.ptr) != ABSENT)
      advance_lanes(r, i);
  }
  for (ptrdiff_t i = 0; i < arrlen(nodes); i++)
    if (r->flows[i].done.ptr)
      r->flows[i].done = r->flows[i].span.to;
}
