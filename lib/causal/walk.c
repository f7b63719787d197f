// Visits a body in order, giving each scalar its fact.
#include "lib/causal/walk.h"

#include "lib/transform/slices.h"

static void record(Walk *w, MlirValue value, Fact fact) {
  pointer_map_put(&w->facts, value.ptr, arena_copy(&w->graph->body->arena, &fact, sizeof fact));
}

Fact fact_of(Walk *w, MlirValue value) {
  const Fact *known = pointer_map_get(w->facts, value.ptr);
  if (known)
    return *known;
  if (is_defined_inside(value, w->node->op))
    return (Fact){.trend = ANY_TREND};
  intptr_t place = index_map_get(w->graph->places, value.ptr);
  Role role = place == ABSENT ? INPUT_NODE : w->graph->nodes[place].role;
  Fact fact = {.trend = trend_of(w->graph->body, value),
               .needs_end =
                   role == LATE_NODE || value_dependence(w->graph->body, value) == ON_LENGTH};
  if (role == EARLY_NODE && w->phase == RUNNING) {
    arrput(w->node->accesses, ((Access){.source = place, .up = 1, .waits = true}));
    record(w, value, fact);
  }
  return fact;
}

static void forbid_end(Walk *w, MlirOperation op, MlirValue value) {
  if (!fact_of(w, value).needs_end || w->phase != RUNNING)
    return;
  w->needs_end = true;
  Touch touch = touch_of(w->graph, op);
  arrfree(touch.times);
  bool is_place = touch.source != ABSENT && !is_array(value) && mlirTypeIsAIndex(type_of(value));
  if (w->node->role != EARLY_NODE)
    refuse_at(w->graph->body, op, "%s",
              is_place ? "it counts from the end of a signal"
                       : "it depends on the length of the signal or on its end");
}

static bool is_known(Fact fact, int64_t *value) {
  return !fact.needs_end && !fact.trend.from && trend_settles(fact.trend, value);
}

// The operand that gives the result whatever the others are; ABSENT if there is none.
static int deciding_operand(MlirOperation op, const Fact *x) {
  int64_t known = 0;
  OpKind kind = op_kind(op);
  if (kind == OP_SELECT)
    return is_known(x[0], &known) ? 2 - (int)known : ABSENT;
  bool is_logic = (kind == OP_ANDI || kind == OP_ORI) && element_of(result(op, 0)) == DSP_BOOL;
  for (int i = 0; is_logic && i < 2; i++)
    if (is_known(x[i], &known) && known == (kind == OP_ORI))
      return i;
  return ABSENT;
}

// A length that clamps an index, as at the start of a slice, may never do so even in the tail.
static void drop_idle_clamp(MlirOperation op, const Fact *x, Fact *fact) {
  ScalarOp at_most = {OP_CMPI, DSP_I64, DSP_BOOL, CMPI_SLE};
  for (int side = 0; op_kind(op) == OP_MINSI && side < 2; side++) {
    Trend operands[] = {x[side].trend, x[!side].trend, trend_between(0, 0)};
    int64_t holds = 0;
    if (is_known((Fact){.trend = trend_apply(at_most, operands)}, &holds) && holds)
      *fact = x[side];
  }
}

static bool is_extent(MlirValue value) {
  FOR_EACH_USE (use, value)
    if (is_nest(mlirOpOperandGetOwner(use)))
      return true;
  return false;
}

static void note(Graph *graph, IndexMap **map, MlirOperation op, int64_t number) {
  index_map_put(map, op.ptr, arrlen(graph->constants));
  arrput(graph->constants, number);
}

// Trends lose what the two clamped ends of a slice have in common.
static void note_slice_width(Graph *graph, MlirOperation op) {
  int64_t width = upper_bound(linear_of(result(op, 0)));
  if (width != NO_BOUND)
    note(graph, &graph->ceilings[1], op, width);
}

// Constants spare the round its edge tests. They and ceilings bound the slices in an object.
static void note_result(Walk *w, MlirOperation op, Fact fact) {
  Graph *graph = w->graph;
  Trend trend = fact.trend;
  int64_t number = 0;
  if (w->phase == RUNNING && !is_floating(element_of(result(op, 0))) && is_known(fact, &number))
    note(graph, &graph->decided, op, number);
  else if (w->phase != DORMANT && is_extent(result(op, 0)) && trend.step == 0 &&
           trend.growth == 0 && trend.from == 0 && is_bounded(trend))
    note(graph, &graph->ceilings[w->phase == IN_TAIL], op, (int64_t)trend.high);
  else if (w->phase == IN_TAIL && is_extent(result(op, 0)))
    note_slice_width(graph, op);
}

static Trend with_slopes_exchanged(Trend trend) {
  int64_t step = trend.step;
  trend.step = trend.growth;
  trend.growth = step;
  return trend;
}

// In the tail, time grows with the length. What holds at any time then holds for any length.
static Trend apply_for_any_length(MlirOperation op, const Trend *operands) {
  Trend in_time[MAX_SCALAR_OPERANDS];
  for (int i = 0; i < MAX_SCALAR_OPERANDS; i++)
    in_time[i] = with_slopes_exchanged(operands[i]);
  return with_slopes_exchanged(trend_apply(scalar_op_of(op), in_time));
}

static void visit_scalar(Walk *w, MlirOperation op) {
  Fact x[MAX_SCALAR_OPERANDS] = {0};
  Trend trends[] = {trend_between(0, 0), trend_between(0, 0), trend_between(0, 0)};
  Fact fact = {0};
  for (intptr_t i = 0; i < operand_count(op); i++) {
    x[i] = fact_of(w, operand(op, i));
    trends[i] = x[i].trend;
    fact.needs_end |= x[i].needs_end;
    fact.is_past_edge |= x[i].is_past_edge;
  }
  fact.trend = w->phase == IN_TAIL && !fact.needs_end ? apply_for_any_length(op, trends)
                                                      : trend_apply(scalar_op_of(op), trends);
  int decider = deciding_operand(op, x);
  if (decider != ABSENT)
    fact = (Fact){x[decider].trend, x[decider].needs_end, fact.is_past_edge};
  else if (fact.needs_end && w->phase == IN_TAIL)
    drop_idle_clamp(op, x, &fact);
  else if (fact.needs_end)
    pass_edge(w, op, x, &fact);
  record(w, result(op, 0), fact);
  note_result(w, op, fact);
}

static void visit(Walk *w, MlirOperation op);

// What an arm yields is left to its branch.
static void visit_block(Walk *w, MlirBlock block, bool is_arm) {
  for (MlirOperation op = block.ptr ? mlirBlockGetFirstOperation(block) : (MlirOperation){0};
       op.ptr && !w->graph->body->is_refused; op = mlirOperationGetNextInBlock(op))
    if (!is_arm || op_kind(op) != OP_SCF_YIELD)
      visit(w, op);
}

static Fact either(Fact a, Fact b) {
  return (Fact){trend_either(a.trend, b.trend), a.needs_end || b.needs_end,
                a.is_past_edge || b.is_past_edge};
}

static void visit_branch(Walk *w, MlirOperation op) {
  Fact condition = fact_of(w, operand(op, 0));
  forbid_end(w, op, operand(op, 0));
  int64_t holds = 0;
  bool is_decided = is_known(condition, &holds);
  Phase phase = w->phase;
  for (int side = 0; side < 2; side++) {
    w->phase = phase == RUNNING && is_decided && side == holds ? DORMANT : phase;
    if (!is_decided || side != holds || condition.is_past_edge || phase == IN_TAIL)
      visit_block(w, body_of(op, side), true);
  }
  w->phase = phase;
  for (intptr_t i = 0; i < result_count(op); i++) {
    Fact fact = fact_of(w, yielded(body_of(op, is_decided && !holds), i));
    fact = is_decided ? fact : either(fact, fact_of(w, yielded(body_of(op, 1), i)));
    fact.needs_end |= condition.needs_end;
    fact.is_past_edge |= condition.is_past_edge;
    record(w, result(op, i), fact);
    if (is_array(result(op, i)) && signal_node(w->graph, result(op, i)) == ABSENT &&
        signal_node(w->graph, yielded(body_of(op, 0), i)) != ABSENT)
      refuse_at(w->graph->body, op, "it chooses between whole signals");
  }
}

// Of a counter that runs from `first` up to but excluding `end`.
static Fact counter_between(const Walk *w, Fact first, Fact end) {
  end.needs_end &= w->phase != IN_TAIL; // which cares only how low it goes
  Trend last = trend_sum(end.trend, trend_between(1, 1), -1);
  Fact counter = either(first, (Fact){last, end.needs_end, end.is_past_edge});
  if (last.step == first.trend.step && last.growth == first.trend.growth &&
      last.divisor == first.trend.divisor) {
    counter.trend.low = first.trend.low;
    counter.trend.high = fmax(last.high, first.trend.low); // any value suits a range that is empty
  }
  return counter;
}

static void record_counters(Walk *w, MlirOperation op) {
  Extents extents = is_nest(op) ? nest_extents(op) : (Extents){0};
  for (int axis = 0; axis < extents.rank; axis++)
    record(w, argument(body_of(op, 0), axis),
           counter_between(w, (Fact){.trend = trend_between(0, 0)},
                           fact_of(w, extents.lengths[axis])));
  if (op_kind(op) == OP_FOR)
    record(w, argument(body_of(op, 0), 0),
           counter_between(w, fact_of(w, operand(op, 0)), fact_of(w, operand(op, 1))));
}

// Whether the use of a signal leaves all but a few of its samples alone.
static bool is_local_use(const Graph *graph, MlirOperation op, MlirValue signal) {
  OpKind kind = op_kind(op);
  if (kind == OP_EXTRACT || kind == OP_INSERT || kind == OP_SCATTER)
    return true;
  bool passes_on = kind == OP_FOR || kind == OP_SCF_YIELD || kind == OP_CAST;
  return passes_on && graph->nodes[signal_node(graph, signal)].role == DRAFT_NODE;
}

static void visit(Walk *w, MlirOperation op) {
  OpKind kind = op_kind(op);
  Scalar constant;
  if (result_count(op) == 1 && constant_scalar(result(op, 0), &constant)) {
    record(w, result(op, 0),
           (Fact){.trend = trend_of_constant(element_of(result(op, 0)), constant)});
    return;
  }
  if (kind == OP_IF || (op_kind_has(kind, TRAIT_SCALAR) && !is_array(result(op, 0)))) {
    (kind == OP_IF ? visit_branch : visit_scalar)(w, op);
    return;
  }
  for (intptr_t i = 0; i < (kind == OP_CHECK ? 1 : operand_count(op)); i++) {
    forbid_end(w, op, operand(op, i));
    if (signal_node(w->graph, operand(op, i)) != ABSENT &&
        !is_local_use(w->graph, op, operand(op, i)))
      refuse_at(w->graph->body, op, "it needs the whole of a signal at each step");
  }
  for (intptr_t i = 1; kind == OP_CHECK && i < operand_count(op); i++)
    fact_of(w, operand(op, i));
  record_counters(w, op);
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    visit_block(w, body_of(op, i), false);
  visit_touch(w, op);
}

// `time` is the trend of the node's count of its outputs.
static void visit_node(Walk *w, Trend time) {
  MlirOperation op = w->node->op;
  if (w->node->role == EARLY_NODE || w->node->role == LATE_NODE) {
    visit(w, op);
    for (intptr_t i = 0; i < result_count(op); i++)
      forbid_end(w, op, result(op, i));
  } else {
    record_counters(w, op);
    if (op_kind(op) == OP_FOR)
      time = trend_sum(time, trend_of(w->graph->body, operand(op, 0)), 1);
    record(w, argument(body_of(op, 0), w->node->counter), (Fact){.trend = time});
    visit_block(w, body_of(op, 0), false);
  }
  index_map_free(&w->facts);
}

bool find_accesses(Graph *graph, Node *node, Access **writes) {
  Walk w = {.graph = graph, .node = node, .writes = writes, .phase = RUNNING};
  visit_node(&w, TIME_TREND);
  if (node->role == EARLY_NODE && w.needs_end) {
    node->role = LATE_NODE;
    arrfree(node->accesses);
  }
  return !graph->body->is_refused;
}

bool find_late_accesses(Graph *graph, Node *node) {
  Trend time = {.growth = node->up,
                .divisor = node->down,
                .low = (double)node->computed.low,
                .high = (double)(node->total.high - node->down)};
  visit_node(&(Walk){.graph = graph, .node = node, .phase = IN_TAIL}, time);
  return !graph->body->is_refused;
}
