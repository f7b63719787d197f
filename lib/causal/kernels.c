// What filters and transforms read of their signals.
#include "lib/causal/building.h"

// Up to here, copying a filter's history for each block costs less than copying the block.
enum { MAX_SHORT_TAPS = 257 };

int64_t fixed_count(Graph *graph, MlirOperation op, MlirValue value, const char *name) {
  int64_t count = 0;
  if (!trend_settles(trend_of(graph->body, value), &count))
    refuse_at(graph->body, op, "its %s is not a constant", name);
  return count;
}

static int64_t most_taps(Graph *graph, Node *node, MlirValue taps) {
  Builder b = builder_of(graph);
  await_operand(graph, node, taps);
  double most = trend_of(graph->body, true_extent(graph->body, &b, taps, 0)).high;
  if (most > MAX_HELD)
    refuse_at(graph->body, node->op,
              "it looks back as far as it has taps, and their number has no constant bound");
  return most > MAX_HELD ? 1 : (int64_t)fmax(most, 1);
}

void read_in_step(Graph *graph, Node *node, MlirValue x, int64_t earlier) {
  Access access = in_step_with(signal_node(graph, x), node->op);
  access.low = -earlier;
  if (access.source == ABSENT)
    refuse_at(graph->body, node->op, "its length grows with the input, but its operand's does not");
  else
    arrput(node->accesses, access);
}

// Output i is the sum of taps[offset + i * down - n * up] * x[n].
static void read_through_taps(Graph *graph, Node *node, Upfirdn filter) {
  MlirOperation op = node->op;
  int64_t taps = most_taps(graph, node, filter.taps);
  Trend offset = trend_of(graph->body, filter.offset);
  await_operand(graph, node, filter.offset);
  if (!is_bounded(offset))
    refuse_at(graph->body, op, "how far it looks ahead has no constant bound");
  read_in_step(graph, node, filter.x, 0);
  int64_t up = fixed_count(graph, op, filter.up, "factor");
  int64_t down = fixed_count(graph, op, filter.down, "factor");
  if (graph->body->is_refused)
    return;
  Access *access = &arrlast(node->accesses);
  access->up = up;
  access->down = down;
  access->low = (int64_t)offset.low - ((taps > up ? taps : up) - 1);
  access->high = (int64_t)offset.high;
  Node *source = &graph->nodes[access->source];
  node->has_own_history = op_kind(op) == OP_CONV && taps <= MAX_SHORT_TAPS;
  source->is_filtered |= !node->has_own_history;
  source->role = source->role == FILL_NODE ? NEST_NODE : source->role;
}

static void read_convolved(Graph *graph, Node *node) {
  Builder b = builder_of(graph);
  Conv conv = conv_of(node->op);
  MlirValue one = ir_index(&b, 1);
  if (signal_node(graph, conv.x) == ABSENT) {
    mlirOperationSetOperand(node->op, 0, conv.taps);
    mlirOperationSetOperand(node->op, 1, conv.x);
    record_symmetry(node->op, ASYMMETRIC);
    conv = conv_of(node->op);
  }
  read_through_taps(graph, node, (Upfirdn){conv.x, conv.taps, one, one, conv.offset, conv.length});
}

static void read_adapted(Graph *graph, Node *node) {
  Lms lms = lms_of(node->op);
  read_in_step(graph, node, lms.x, most_taps(graph, node, lms.weights) - 1);
  read_in_step(graph, node, lms.desired, 0);
  await_operand(graph, node, lms.step);
  await_operand(graph, node, lms.gain);
}

static void check_state_unused(Graph *graph, MlirOperation op, MlirValue state) {
  if (is_needed(state))
    refuse_at(graph->body, op, "its final state is used, which depends on the whole signal");
}

void add_kernel(Graph *graph, MlirOperation op) {
  Node node = signal_of(graph, KERNEL_NODE, op, result(op, 0));
  OpKind kind = op_kind(op);
  if ((kind == OP_CONV && conv_of(op).history.ptr) || (kind == OP_LMS && lms_of(op).history.ptr))
    refuse_at(graph->body, op, "it has a history already");
  if (kind == OP_CONV) {
    read_convolved(graph, &node);
  } else if (kind == OP_UPFIRDN) {
    read_through_taps(graph, &node, upfirdn_of(op));
  } else if (kind == OP_LMS) {
    read_adapted(graph, &node);
  } else {
    read_in_step(graph, &node, operand(op, 0), 0);
    for (intptr_t i = 1; i < operand_count(op); i++)
      await_operand(graph, &node, operand(op, i));
  }
  if (result_count(op) > 1)
    check_state_unused(graph, op, result(op, 1));
  add_node(graph, node);
}
