// guard { repeat { take a block; a round } } finally { the tail }
#include "lib/causal/stage.h"

#include "dialect/dsp/settings.h"
#include "dialect/ir/control.h"
#include "lib/causal/round.h"

// A block is long enough to repay a transform of the longest filter, unless a signal would then
// fall out of the cache.
enum {
  USUAL_BLOCK = 1024,
  LEAST_ITEMS = 8,
  BLOCK_PER_TAP = 32,
  MAX_BLOCK = 1 << 15,
  MAX_BLOCK_BYTES = 1 << 17
};
// Keeps products of the demand and a rate far from overflow.
enum { MAX_DEMAND = 1 << 30 };

static int64_t choose_block(const Graph *graph, int64_t most_bytes) {
  double block = USUAL_BLOCK;
  double most = MAX_BLOCK;
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++) {
    const Node *node = &graph->nodes[i];
    if (!node->value.ptr)
      continue;
    Shape item = shape_of_type(item_type_of(graph, node));
    double rate = (double)node->up / (double)node->down;
    double bytes = (double)shape_size(&item) * (double)dsp_element_size(element_of(node->value));
    int64_t taps = node->is_filtered ? node->history : node->own_history;
    block = fmax(block, fmax(LEAST_ITEMS, (double)taps * BLOCK_PER_TAP) / rate);
    most = fmin(most, (double)most_bytes / (fmax(bytes, 1) * rate));
  }
  return (int64_t)exp2(fmax(fmin(ceil(log2(block)), floor(log2(most))), 0));
}

// No more items than it takes to give what is wanted: up * T + computed.high >= down * outputs.
static MlirValue needed_input(Round *r) {
  Builder *b = &r->b;
  const Node *output = output_of(r->graph);
  MlirValue wanted = ir_min(b, stream_wanted(b), ir_index(b, MAX_DEMAND));
  if (output->twin == 0)
    return wanted;
  MlirValue outputs = ir_add(b, progress_of(r, output), wanted);
  MlirValue least = ir_plus(b, ir_times(b, outputs, output->down), -output->computed.high);
  MlirValue length = ir_over(b, ir_plus(b, least, output->up - 1), output->up);
  return ir_max(b, ir_sub(b, length, progress_of(r, r->graph->nodes)), ir_index(b, 1));
}

static MlirOperation take_block(Round *r, MlirValue needed) {
  Builder *b = &r->b;
  MlirValue count = ir_min(b, stream_available(b, needed, true), needed);
  count = ir_clamp(b, count, ir_index(b, 0), ir_index(b, r->block));
  MlirType *items = NULL;
  for (const Node *node = r->graph->nodes; node->role == INPUT_NODE; node++)
    arrput(items, item_type_of(r->graph, node));
  MlirOperation takes = stream_takes(b, count, (Types){items, arrlen(items)}, true);
  arrfree(items);
  return takes;
}

//===----------------------------------------------------------------------===//
// The end of the input
//===----------------------------------------------------------------------===//

static void run_whole(Round *r, MlirBlock whole) {
  Builder *b = &r->b;
  const Node *output = output_of(r->graph);
  ValueMap copies = {0};
  intptr_t inputs = argument_count(whole) - 1;
  for (intptr_t i = 0; i < inputs; i++) {
    MlirValue signal = held_input(r, i);
    value_map_put(&copies, argument(whole, i), ir_retype(b, signal, type_of(argument(whole, i))));
    value_map_put(&copies, argument(whole, inputs), extent_of(b, signal, r->graph->nodes[i].axis));
  }
  FOR_EACH_OP (op, whole)
    if (op_kind(op) != OP_STREAM_YIELD && op_kind(op) != OP_PRINT)
      build_clone(b, op, &copies);
  MlirValue *items = NULL;
  for (ptrdiff_t i = 0; i < arrlen(output->accesses); i++) {
    const Node *source = &r->graph->nodes[output->accesses[i].source];
    MlirValue signal = value_map_get(&copies, yielded(whole, i));
    arrput(items, ir_retype(b, with_time_first(b, signal, source->axis),
                            items_type(item_type_of(r->graph, source), DYNAMIC)));
  }
  stream_emits(b, values_of(items));
  arrfree(items);
  value_map_free(&copies);
}

static void finish_short_input(Round *r, MlirBlock whole, MlirValue length) {
  Builder *b = &r->b;
  Body *body = r->graph->body;
  if (r->graph->hold > 0) {
    run_whole(r, whole);
    return;
  }
  const char *message =
      arena_format(&body->arena,
                   "the stream ended after {} items, but its output takes its shape from the "
                   "first %lld",
                   (long long)body->shortest);
  dsp_check(b, ir_compare(b, EQUAL, length, ir_index(b, 0)), message, VALUES(length));
}

static void finish(Round *r, MlirBlock whole) {
  Builder *b = &r->b;
  int64_t shortest = r->graph->body->shortest;
  if (shortest == 0) {
    round_run(r, NO_VALUES);
    return;
  }
  MlirValue length = progress_of(r, r->graph->nodes);
  Branch is_short = branch_begin(b, ir_compare(b, LESS, length, ir_index(b, shortest)));
  finish_short_input(r, whole, length);
  branch_else(b, &is_short, NO_VALUES);
  round_run(r, NO_VALUES);
  branch_end(b, &is_short, NO_VALUES);
}

// The first operations of the block recall the state, in order.
static MlirBlock build_finally(Round *r, MlirValue **state, int64_t variable, MlirBlock whole) {
  Builder *b = &r->b;
  MlirBlock block = block_like(b, NO_VALUES);
  Builder outside = builder_enter(b, block);
  for (ptrdiff_t i = 0; i < arrlen(state); i++)
    *state[i] = stream_recall(b, variable + i, type_of(*state[i]));
  finish(r, whole);
  stream_yield(b, NO_VALUES);
  *b = outside;
  return block;
}

// Keeps only what the end of the input turned out to use.
static void drop_unused_variables(MlirOperation guard, MlirOperation *keeps) {
  erase_dead_ops(guard, false);
  MlirOperation *recalls = ops_of(body_of(guard, 1));
  for (ptrdiff_t i = 0; i < arrlen(keeps); i++) {
    if (is_unused(result(recalls[i], 0))) {
      mlirOperationDestroy(recalls[i]);
      mlirOperationDestroy(keeps[i]);
    }
  }
  arrfree(recalls);
}

//===----------------------------------------------------------------------===//
// The stage
//===----------------------------------------------------------------------===//

static void hoist_set_up(Body *body) {
  MlirOperation *ops = ops_of(body->block);
  MlirOperation *set_up = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++)
    if (op_dependence(body, ops[i]) == SET_UP)
      arrput(set_up, ops[i]);
  for (ptrdiff_t i = 0; i < arrlen(set_up); i++)
    mlirOperationMoveBefore(set_up[i], body->causal);
  arrfree(set_up);
  arrfree(ops);
}

// Appends the operations that keep the state to `keeps`.
static void build_repeat(Round *r, MlirValue **state, int64_t variable, MlirOperation **keeps) {
  Builder *b = &r->b;
  MlirValue *initial = values_at(state);
  MlirBlock block = block_like(b, values_of(initial));
  Builder outside = builder_enter(b, block);
  for (ptrdiff_t i = 0; i < arrlen(state); i++)
    *state[i] = argument(block, i);
  MlirValue needed = needed_input(r);
  for (ptrdiff_t i = 0; i < arrlen(state); i++)
    stream_keep(b, variable + i, *state[i], false);
  MlirValue *items = results_of(take_block(r, needed));
  round_run(r, values_of(items));
  MlirValue *next = values_at(state);
  stream_yield(b, values_of(next));
  FOR_EACH_OP (op, block)
    if (op_kind(op) == OP_KEEP)
      arrput(*keeps, op);
  *b = outside;
  stream_repeat(b, values_of(initial), block, (MlirBlock){0});
  arrfree(initial);
  arrfree(items);
  arrfree(next);
}

MlirOperation build_stage(const Graph *graph, MlirBlock whole) {
  MlirOperation causal = graph->body->causal;
  hoist_set_up(graph->body);
  int64_t variable = unused_variable(causal);
  Builder b = builder_before(causal);
  MlirBlock body = block_like(&b, NO_VALUES);
  Round r = round_begin(builder_at_end(body, b.location), graph,
                        choose_block(graph, block_bytes(causal, MAX_BLOCK_BYTES)));
  MlirValue **state = round_state(&r);
  MlirOperation *keeps = NULL;
  build_repeat(&r, state, variable, &keeps);
  stream_yield(&r.b, NO_VALUES);
  MlirOperation guard = stream_guard(&b, body, build_finally(&r, state, variable, whole));
  drop_unused_variables(guard, keeps);
  arrfree(keeps);
  arrfree(state);
  round_free(&r);
  return guard;
}
