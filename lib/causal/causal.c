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

// Whether a short input gives items of the same shape as a long one.
static bool has_one_shape(const Graph *graph, MlirOperation original) {
  Body whole = body_open(original);
  Builder b = builder_before(mlirBlockGetTerminator(whole.block));
  bool is_same = true;
  for (intptr_t i = 0; i < count_results(graph); i++) {
    MlirValue signal = yielded(whole.block, i);
    for (int axis = 0; axis < rank_of(signal); axis++)
      is_same &= axis == result_node(graph, i)->axis ||
                 value_dependence(&whole, true_extent(&whole, &b, signal, axis)) == SET_UP;
  }
  mlirBlockEraseArgument(whole.block, (unsigned)argument_count(whole.block) - 1);
  body_close(&whole);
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
  set_stream_fact(function, LATENCY, graph->latency);
}

static bool is_whole_function(MlirOperation causal) {
  if (op_kind(mlirOperationGetParentOperation(causal)) != OP_FUNC)
    return false;
  FOR_EACH_OP (op, mlirOperationGetBlock(causal))
    if (!mlirOperationEqual(op, causal) && holds_stream_op(op))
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
  record_bound(graph, build_stage(graph, body_of(original, 0)));
}

static bool stream_one(MlirOperation causal) {
  MlirOperation original = mlirOperationClone(causal);
  Body body = body_open(causal);
  Graph graph = {.body = &body};
  straighten(&body);
  bool streams = graph_build(&graph);
  graph.hold = streams && has_one_shape(&graph, original) ? body.shortest : 0;
  streams = streams && graph_time(&graph) && check_items(&graph);
  if (streams)
    replace_by_stage(&graph, original);
  graph_free(&graph);
  body_close(&body);
  mlirOperationDestroy(original);
  mlirOperationDestroy(causal);
  return streams;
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
