// Gives each operation that is not set-up its node.
#include "lib/causal/building.h"

#include "dialect/ir/control.h"
#include "lib/causal/formulas.h"
#include "lib/causal/straighten.h"

intptr_t signal_node(const Graph *graph, MlirValue array) {
  for (; array.ptr && is_array(array); array = earlier_version(array)) {
    intptr_t place = index_map_get(graph->places, array.ptr);
    if (place != ABSENT)
      return graph->nodes[place].value.ptr ? place : ABSENT;
  }
  return ABSENT;
}

intptr_t add_node(Graph *graph, Node node) {
  Trend trend = node.length.ptr ? trend_of(graph->body, node.length) : trend_between(1, 1);
  node.up = trend.growth;
  node.down = trend.divisor;
  if (node.value.ptr)
    index_map_put(&graph->places, node.value.ptr, arrlen(graph->nodes));
  arrput(graph->nodes, node);
  return arrlen(graph->nodes) - 1;
}

MlirValue *initial_state(const Graph *graph, const Node *node) {
  MlirValue *state = NULL;
  if (node->role == KERNEL_NODE && result_count(node->op) > 1)
    arrput(state, op_kind(node->op) == OP_IIR ? iir_of(node->op).state : lms_of(node->op).weights);
  for (intptr_t i = 0; node->role == LOOP_NODE && i < result_count(node->op); i++) {
    MlirValue initial = carried_at(node->op, i).initial;
    arrput(state, signal_node(graph, initial) == ABSENT ? initial : NO_VALUE);
  }
  return state;
}

void graph_free(Graph *graph) {
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++) {
    arrfree(graph->nodes[i].accesses);
    arrfree(graph->nodes[i].late);
    arrfree(graph->nodes[i].unsettled);
  }
  arrfree(graph->nodes);
  arrfree(graph->constants);
  index_map_free(&graph->places);
  index_map_free(&graph->heads);
  index_map_free(&graph->lanes);
  index_map_free(&graph->decided);
  index_map_free(&graph->ceilings[0]);
  index_map_free(&graph->ceilings[1]);
}

Builder builder_of(const Graph *graph) {
  return builder_before(mlirBlockGetTerminator(graph->body->block));
}

// Whether it is arithmetic on the signal's length and on something that is not a constant.
static bool has_open_rate(Body *body, MlirValue extent) {
  Formulas formulas = {0};
  bool is_open = value_dependence(body, extent) == ON_LENGTH &&
                 formulas_add(&formulas, body, extent) == ABSENT;
  formulas_free(&formulas);
  return is_open;
}

// Whether all its lengths are constants, but for that of `time`.
static bool has_fixed_items(Graph *graph, MlirOperation op, MlirValue array, int time) {
  Builder b = builder_of(graph);
  for (int axis = 0; axis < rank_of(array); axis++) {
    MlirValue extent = true_extent(graph->body, &b, array, axis);
    if (axis == time || defined_by(extent, OP_CONSTANT).ptr)
      continue;
    Dependence dependence = value_dependence(graph->body, extent);
    if (dependence == SET_UP && trend_settles(trend_of(graph->body, extent), &(int64_t){0}))
      continue;
    return refuse_at(graph->body, op, "%s",
                     grows(graph->body, extent) ? "two of its axes grow with the input"
                     : dependence == SET_UP
                         ? "its size depends on a parameter that is left open until run time"
                     : has_open_rate(graph->body, extent) ? "its rate is not known at compile time"
                                                          : "its size depends on the whole signal");
  }
  return true;
}

Node signal_of(Graph *graph, Role role, MlirOperation op, MlirValue value) {
  Builder b = builder_of(graph);
  Node node = {.role = role, .op = op, .value = value, .axis = time_axis(graph->body, value)};
  node.counter = node.axis;
  node.length = true_extent(graph->body, &b, value, node.axis);
  has_fixed_items(graph, op, value, node.axis);
  return node;
}

Access in_step_with(intptr_t source, MlirOperation op) {
  return (Access){.source = source, .up = 1, .down = 1, .waits = true, .holds = true, .op = op};
}

void await_operand(Graph *graph, Node *node, MlirValue value) {
  intptr_t place = index_map_get(graph->places, value.ptr);
  if (place != ABSENT && graph->nodes[place].role == EARLY_NODE)
    arrput(node->accesses, ((Access){.source = place, .up = 1, .waits = true, .op = node->op}));
  else if (signal_node(graph, value) != ABSENT)
    refuse_at(graph->body, node->op, "each of its outputs needs the whole of a signal");
  else if (value_dependence(graph->body, value) != SET_UP)
    refuse_at(graph->body, node->op, "it depends on the length of the signal or on its end");
}

//===----------------------------------------------------------------------===//
// Nests and loops
//===----------------------------------------------------------------------===//

static bool is_fill(Graph *graph, MlirOperation map) {
  MlirValue element = yielded(body_of(map, 0), 0);
  return op_kind(map) == OP_MAP && op_is_pure(map) && !is_defined_inside(element, map) &&
         value_dependence(graph->body, element) == SET_UP;
}

static void add_nest(Graph *graph, MlirOperation op) {
  Node node = signal_of(graph, is_fill(graph, op) ? FILL_NODE : NEST_NODE, op, result(op, 0));
  if (op_kind(op) == OP_SCATTER) {
    node.counter = aligned_axis(graph->body, op);
    read_in_step(graph, &node, operand(op, 0), 0);
  }
  if (node.counter == NO_AXIS)
    refuse_at(graph->body, op, "the places that it assigns to do not advance with time");
  if (!graph->body->is_refused)
    find_accesses(graph, &node, NULL);
  add_node(graph, node);
}

static void add_draft(Graph *graph, MlirOperation loop, intptr_t index) {
  Carried carried = carried_at(loop, index);
  Node draft = signal_of(graph, DRAFT_NODE, loop, carried.initial);
  draft.value = carried.argument;
  draft.partner = signal_node(graph, carried.initial);
  arrput(draft.accesses, in_step_with(draft.partner, loop));
  add_node(graph, draft);
  if (!earlier_version(carried.argument).ptr)
    refuse_at(graph->body, loop, "each turn of this loop replaces a whole signal");
}

// Place j is final once the last turn that may write it has run.
static void add_final(Graph *graph, intptr_t loop, intptr_t index, const Access *writes) {
  MlirOperation op = graph->nodes[loop].op;
  Node final = signal_of(graph, FINAL_NODE, op, result(op, index));
  final.partner = signal_node(graph, carried_at(op, index).argument);
  arrput(final.accesses, in_step_with(final.partner, op));
  for (ptrdiff_t i = 0; i < arrlen(writes); i++) {
    Access turns = {loop,          writes[i].down,    writes[i].up, .high = -writes[i].low,
                    .waits = true, .op = writes[i].op};
    if (writes[i].source == final.partner)
      arrput(final.accesses, turns);
  }
  add_node(graph, final);
}

static void add_loop(Graph *graph, MlirOperation op) {
  Builder b = builder_before(op);
  Node loop = {.role = LOOP_NODE, .op = op};
  fixed_count(graph, op, operand(op, 0), "start");
  if (!is_integer_constant(operand(op, 2), 1) || !mlirTypeIsAIndex(type_of(operand(op, 0))))
    refuse_at(graph->body, op, "this loop does not count in steps of 1");
  loop.length = ir_sub(&b, operand(op, 1), operand(op, 0));
  for (intptr_t i = 0; i < result_count(op); i++) {
    if (signal_node(graph, carried_at(op, i).initial) != ABSENT) {
      add_draft(graph, op, i);
      continue;
    }
    await_operand(graph, &loop, carried_at(op, i).initial);
    if (is_needed(result(op, i)))
      refuse_at(graph->body, op, "what this loop leaves in a variable depends on the whole signal");
  }
  Access *writes = NULL;
  if (!graph->body->is_refused)
    find_accesses(graph, &loop, &writes);
  intptr_t place = add_node(graph, loop);
  for (intptr_t i = 0; !graph->body->is_refused && i < result_count(op); i++)
    if (signal_node(graph, carried_at(op, i).initial) != ABSENT)
      add_final(graph, place, i, writes);
  arrfree(writes);
}

//===----------------------------------------------------------------------===//
// The rest
//===----------------------------------------------------------------------===//

static bool takes_signal(Graph *graph, MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (signal_node(graph, operand(op, i)) != ABSENT)
      return true;
  return false;
}

static bool runs_through_time(Graph *graph, MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (grows(graph->body, operand(op, i)))
      return true;
  return false;
}

// Why an operation that gives no signal in a way that is understood cannot be early or late.
static const char *obstacle_of(Graph *graph, MlirOperation op) {
  bool is_whole = takes_signal(graph, op);
  switch (op_kind(op)) {
  case OP_EXTRACT: return NULL;
  case OP_REDUCE:
    return runs_through_time(graph, op) ? "it combines all the samples of a signal" : NULL;
  case OP_PRINT: return "it prints what depends on the whole signal";
  case OP_DFT:
    return is_whole || runs_through_time(graph, op) ? "it transforms a whole signal" : NULL;
  case OP_RESHAPE: return is_whole ? "its new shape moves samples across time" : NULL;
  case OP_WHILE: return is_whole ? "a loop over time must be a 'for' that runs to its end" : NULL;
  case OP_FOR:
    return is_whole ? "this loop over whole signals has too many turns, or no constant number"
                    : NULL;
  default:
    return is_whole ? "it needs a whole signal, or gives one whose length is not steady" : NULL;
  }
}

// A check that holds for every length is dropped, and one that fails for all long inputs is fatal.
static bool is_needless_check(Graph *graph, MlirOperation check) {
  Trend trend = trend_of(graph->body, operand(check, 0));
  int64_t holds = 0;
  if (!trend_settles(trend, &holds))
    return false;
  if (!holds && value_dependence(graph->body, operand(check, 0)) == ON_LENGTH) {
    MlirValue *operands = operands_of(check);
    refuse_at(graph->body, check, "a long input always fails here: %s",
              check_text(&graph->body->arena, check_message(check),
                         (Values){operands + 1, arrlen(operands) - 1}));
    arrfree(operands);
  }
  return holds && trend.from <= graph->body->shortest;
}

static void add_untimed(Graph *graph, MlirOperation op) {
  const char *obstacle = obstacle_of(graph, op);
  if (obstacle)
    refuse_at(graph->body, op, "%s", obstacle);
  for (intptr_t i = 0; i < result_count(op); i++)
    has_fixed_items(graph, op, result(op, i), NO_AXIS);
  if (graph->body->is_refused || (op_kind(op) == OP_CHECK && is_needless_check(graph, op)))
    return;
  Node node = {.role = EARLY_NODE, .op = op};
  find_accesses(graph, &node, NULL);
  if (node.role == LATE_NODE)
    find_late_accesses(graph, &node);
  intptr_t place = add_node(graph, node);
  for (intptr_t i = 0; i < result_count(op); i++)
    index_map_put(&graph->places, result(op, i).ptr, place);
}

static void add_operation(Graph *graph, MlirOperation op) {
  OpKind kind = op_kind(op);
  int axis = result_count(op) > 0 ? time_axis(graph->body, result(op, 0)) : NO_AXIS;
  bool is_kernel = kind == OP_CONV || kind == OP_UPFIRDN || kind == OP_IIR || kind == OP_LMS ||
                   (kind == OP_DFT && axis != rank_of(result(op, 0)) - 1);
  if (kind == OP_FOR && grows(graph->body, operand(op, 1)))
    add_loop(graph, op);
  else if (axis != NO_AXIS && (kind == OP_MAP || kind == OP_SCATTER))
    add_nest(graph, op);
  else if (axis != NO_AXIS && is_kernel)
    add_kernel(graph, op);
  else if (axis == NO_AXIS || kind != OP_CAST)
    add_untimed(graph, op);
}

static MlirValue lane_of(const Graph *graph, MlirOperation op) {
  MlirValue lane = NO_VALUE;
  Use *uses = outer_uses(op);
  for (ptrdiff_t i = 0; !lane.ptr && i < arrlen(uses); i++) {
    MlirValue value = used_value(uses[i]);
    bool is_counter = index_map_get(graph->body->lanes, value.ptr) != ABSENT;
    lane = is_counter ? value : (MlirValue){pointer_map_get(graph->lanes, value.ptr)};
  }
  arrfree(uses);
  return lane;
}

// The state of a node is an array of known size if it is kept by lane or starts from samples.
static void check_state(Graph *graph, const Node *node) {
  MlirValue *state = initial_state(graph, node);
  for (ptrdiff_t i = 0; i < arrlen(state); i++)
    if (state[i].ptr && (node->lane.ptr || value_dependence(graph->body, state[i]) != SET_UP))
      has_fixed_items(graph, node->op, state[i], NO_AXIS);
  arrfree(state);
}

// All the nodes of an operation on a lane exist once per lane, but for the signal that gathers
// them.
static void add_for_lanes(Graph *graph, MlirOperation op) {
  ptrdiff_t first = arrlen(graph->nodes);
  add_operation(graph, op);
  MlirValue lane = lane_of(graph, op);
  intptr_t shared = index_map_get(graph->body->shared, op.ptr);
  for (Node *node = graph->nodes + first; node <= &arrlast(graph->nodes); node++) {
    bool is_shared =
        shared != ABSENT && (mlirValueEqual(node->value, result(op, shared)) ||
                             mlirValueEqual(node->value, carried_at(op, shared).argument));
    node->lane = is_shared || node->role == LIMIT_NODE ? NO_VALUE : lane;
    check_state(graph, node);
  }
  for (intptr_t i = 0; lane.ptr && i < result_count(op); i++)
    if (i != shared)
      pointer_map_put(&graph->lanes, result(op, i).ptr, lane.ptr);
}

static void add_output(Graph *graph, MlirOperation yield) {
  Node output = {.role = OUTPUT_NODE, .op = yield};
  for (intptr_t i = 0; i < operand_count(yield); i++) {
    intptr_t source = signal_node(graph, operand(yield, i));
    if (source == ABSENT) {
      refuse_at(graph->body, yield, "result %td is %s, which does not grow with the input", i + 1,
                is_array(operand(yield, i)) ? "an array of fixed size" : "a single number");
      break;
    }
    output.length = i == 0 ? graph->nodes[source].length : output.length;
    arrput(output.accesses, in_step_with(source, yield));
  }
  if (operand_count(yield) == 0)
    refuse_at(graph->body, yield, "it gives no signal");
  add_node(graph, output);
}

bool graph_build(Graph *graph) {
  Body *body = graph->body;
  if (body->is_refused)
    return false;
  for (intptr_t i = 0; is_array(argument(body->block, i)); i++)
    add_node(graph, signal_of(graph, INPUT_NODE, body->causal, argument(body->block, i)));
  MlirOperation *ops = ops_of(body->block);
  MlirOperation yield = arrpop(ops);
  for (ptrdiff_t i = 0; !body->is_refused && i < arrlen(ops); i++)
    if (op_dependence(body, ops[i]) == ON_SIGNAL)
      add_for_lanes(graph, ops[i]);
  arrfree(ops);
  if (!body->is_refused)
    add_output(graph, yield);
  return !body->is_refused;
}
