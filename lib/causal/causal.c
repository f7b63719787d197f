// stream-causal: replaces each stream.causal by a stream that computes it a block at a time. It
// comes before the theorems, so that what streams, when each output comes and what the state holds
// follow from the program as it was written.
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/causal/round.h"
#include "lib/causal/stage.h"
#include "lib/causal/straighten.h"
#include "lib/passes.h"

static const Node *result_node(const Graph *graph, intptr_t index) {
  return &graph->nodes[output_of(graph)->accesses[index].source];
}

static intptr_t count_results(const Graph *graph) {
  return arrlen(output_of(graph)->accesses);
}

// The body as it was written, in a copy that stands before it.
static Body open_whole(MlirOperation causal) {
  Builder b = builder_before(causal);
  Body whole = body_open(build_insert(&b, mlirOperationClone(causal)));
  resolve_lengths(&whole, whole.causal);
  erase_dead_ops(whole.causal, false);
  return whole;
}

static void drop_body(Body *body) {
  mlirOperationDestroy(body->causal);
  body_close(body);
}

// Whether a short input gives items of the same shape as a long one.
static bool has_one_shape(const Graph *graph, MlirOperation causal) {
  Body whole = open_whole(causal);
  Builder b = builder_before(mlirBlockGetTerminator(whole.block));
  bool is_same = true;
  for (intptr_t i = 0; i < count_results(graph); i++) {
    MlirValue signal = yielded(whole.block, i);
    for (int axis = 0; axis < rank_of(signal); axis++)
      is_same &= axis == result_node(graph, i)->axis ||
                 value_dependence(&whole, true_extent(&whole, &b, signal, axis)) == SET_UP;
  }
  drop_body(&whole);
  return is_same;
}

static bool check_items(const Graph *graph) {
  MlirType *items = causal_items(graph->body->causal);
  bool suits = !items || arrlen(items) == count_results(graph);
  for (ptrdiff_t i = 0; suits && i < arrlen(items); i++)
    suits = mlirTypeEqual(items[i], item_type_of(graph, result_node(graph, i)));
  arrfree(items);
  return suits || refuse_at(graph->body, output_of(graph)->op,
                            "the items of its results are not those that the pipeline needs");
}

// A call of process may be given any stretch of the input, and the end may follow it.
static void record_bound(const Graph *graph, MlirOperation op) {
  const Node *output = output_of(graph);
  int64_t most =
      output->total.high > output->computed.high ? output->total.high : output->computed.high;
  set_stream_fact(op, LATENCY, graph->latency);
  if (graph->hold > 0) // a short input may give more than a long one, as in a "valid" convolution
    most += output->up * (graph->hold + 1);
  set_stream_fact(op, BOUND_OUTPUTS, output->up);
  set_stream_fact(op, BOUND_INPUTS, output->down);
  set_stream_fact(op, BOUND_EXTRA, (most - output->computed.low) / output->down);
}

static void describe_function(const Graph *graph, MlirOperation function) {
  Port *old = ports_of(function, OUTPUT);
  Port *ports = NULL;
  for (intptr_t i = 0; i < count_results(graph); i++) {
    MlirType item = item_type_of(graph, result_node(graph, i));
    Port port = i < arrlen(old) ? old[i] : (Port){.element = element_of_type(item)};
    port.shape = shape_of_type(item);
    port.time_axis = result_node(graph, i)->axis;
    arrput(ports, port);
  }
  ports_attach_typed(function, OUTPUT, ports);
  arrfree(old);
  arrfree(ports);
  record_bound(graph, function);
  set_stream_fact(function, RATE_OUTPUTS, output_of(graph)->up);
  set_stream_fact(function, RATE_INPUTS, output_of(graph)->down);
}

static bool is_whole_function(MlirOperation causal) {
  if (op_kind(mlirOperationGetParentOperation(causal)) != OP_FUNC)
    return false;
  FOR_EACH_OP (op, mlirOperationGetBlock(causal))
    if (op_kind(op) != OP_CAUSAL && holds_stream_op(op))
      return false;
  return true;
}

static void replace_by_stage(const Graph *graph, MlirOperation original) {
  MlirOperation causal = graph->body->causal;
  const Node *output = output_of(graph);
  remark_named(causal, "causal",
               "this runs a block at a time: %lld out for every %lld in, with a latency of %lld",
               (long long)output->up, (long long)output->down, (long long)graph->latency);
  if (is_whole_function(causal))
    describe_function(graph, mlirOperationGetParentOperation(causal));
  Body whole = open_whole(original);
  if (graph->hold > 1)
    bound_lengths(&whole, graph->hold);
  record_bound(graph, build_stage(graph, whole.block));
  drop_body(&whole);
}

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

// One way to stream an operation, worked out on a copy that stands before it.
typedef struct {
  Body body;
  Graph graph;
} Plan;

typedef enum { UNROLLS_LANES = 1, MERGES_FILTERS = 2 } PlanOption;

// Merging would move a gain across a filter's history, which shows if the gain is retuned.
static void merge_filters(MlirOperation copy) {
  MlirOperation function = copy;
  while (op_kind(function) != OP_FUNC)
    function = mlirOperationGetParentOperation(function);
  if (argument_count(body_of(function, 0)) == 0)
    pass_filter_merge(copy);
  pass_polyphase(copy);
}

static bool make_plan(Plan *plan, MlirOperation causal, unsigned options) {
  Builder b = builder_before(causal);
  MlirOperation copy = build_insert(&b, mlirOperationClone(causal));
  if (options & MERGES_FILTERS)
    merge_filters(copy);
  *plan = (Plan){body_open(copy), {.body = &plan->body}};
  plan->body.unrolls_lanes = options & UNROLLS_LANES;
  straighten(&plan->body);
  if (!graph_build(&plan->graph))
    return false;
  plan->graph.hold = has_one_shape(&plan->graph, causal) ? plan->body.shortest : 0;
  return graph_time(&plan->graph) && check_items(&plan->graph);
}

static void drop_plan(Plan *plan) {
  if (!plan->body.causal.ptr)
    return;
  graph_free(&plan->graph);
  drop_body(&plan->body);
}

static bool have_same_timing(const Plan *a, const Plan *b) {
  const Node *x = output_of(&a->graph);
  const Node *y = output_of(&b->graph);
  return a->graph.latency == b->graph.latency && a->graph.hold == b->graph.hold &&
         a->body.shortest == b->body.shortest && x->computed.low == y->computed.low &&
         x->computed.high == y->computed.high;
}

// The theorems on filters would not know them once they read windows, so they are tried here.
static bool stream_one(MlirOperation causal) {
  Plan plans[3] = {0};
  unsigned options = 0;
  Plan *chosen = make_plan(&plans[0], causal, options) ? &plans[0] : NULL;
  if (!chosen && plans[0].body.lanes) {
    options = UNROLLS_LANES;
    chosen = make_plan(&plans[1], causal, options) ? &plans[1] : NULL;
  }
  if (chosen && settings_of(causal).level >= 2 &&
      make_plan(&plans[2], causal, options | MERGES_FILTERS) && have_same_timing(chosen, &plans[2]))
    chosen = &plans[2];
  if (chosen) {
    replace_by_stage(&chosen->graph, causal);
  } else {
    blame_picking(&plans[0].body);
    mlirOperationSetLocation(causal, plans[0].body.refusal_location);
    error_at(causal, "this cannot stream: %s", plans[0].body.refusal);
  }
  for (int i = 0; i < COUNT_OF(plans); i++)
    drop_plan(&plans[i]);
  if (chosen)
    mlirOperationDestroy(causal);
  return chosen;
}

bool pass_causal(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  MlirOperation *causals = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_CAUSAL)
      arrput(causals, ops[i]);
  bool streams = true;
  for (ptrdiff_t i = 0; i < arrlen(causals); i++)
    streams &= stream_one(causals[i]);
  arrfree(causals);
  arrfree(ops);
  return streams;
}
