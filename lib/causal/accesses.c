// Which samples a body reads and writes, from the trends of its indices.
//
// Before the tail, nothing may depend on the length, except through an edge test: a comparison of
// an index with a length, such as i + 1 < len(x). The node waits until that is true of the input so
// far, after which it stays true. The arms that it rules out are dormant until the tail.
#include "lib/causal/graph.h"

#include "dialect/ir/control.h"
#include "lib/transform/reach.h"

typedef struct {
  Trend trend;
  bool needs_end;    // it depends on the length, or on something late
  bool is_past_edge; // an edge test chose it, so the trend does not hold in the tail
} Fact;

typedef enum { RUNNING, DORMANT, IN_TAIL } Phase;

typedef struct {
  Graph *graph;
  Node *node;
  Access **writes;
  Phase phase;
  IndexMap *facts;
  bool needs_end; // an operation that has no time of its own turned out to
} Walk;

static void record(Walk *w, MlirValue value, Fact fact) {
  pointer_map_put(&w->facts, value.ptr, arena_copy(&w->graph->body->arena, &fact, sizeof fact));
}

static Fact fact_of(Walk *w, MlirValue value) {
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
  bool is_place = touch_of(w->graph, op).source != ABSENT && !is_array(value) &&
                  mlirTypeIsAIndex(type_of(value));
  if (w->node->role != EARLY_NODE)
    refuse_at(w->graph->body, op, "%s",
              is_place ? "it counts from the end of a signal"
                       : "it depends on the length of the signal or on its end");
}

//===----------------------------------------------------------------------===//
// Reads and writes
//===----------------------------------------------------------------------===//

Touch touch_of(const Graph *graph, MlirOperation op) {
  OpKind kind = op_kind(op);
  bool touches = kind == OP_EXTRACT || kind == OP_INSERT || kind == OP_SCATTER;
  Touch touch = {touches ? signal_node(graph, operand(op, kind == OP_INSERT)) : ABSENT,
                 .writes = kind != OP_EXTRACT};
  if (touch.source == ABSENT)
    return touch;
  const Node *source = &graph->nodes[touch.source];
  if (kind != OP_SCATTER) {
    arrput(touch.times, ((Use){op, 1 + touch.writes + source->axis}));
    return touch;
  }
  MlirOperation yield = mlirBlockGetTerminator(body_of(op, 0));
  for (intptr_t i = 0; i < operand_count(yield); i += 1 + rank_of(source->value))
    arrput(touch.times, ((Use){yield, i + 1 + source->axis}));
  return touch;
}

static void read_head(Walk *w, MlirOperation op, const Touch *touch, Trend place) {
  Node *source = &w->graph->nodes[touch->source];
  double last = floor(place.high / (double)place.divisor);
  if (source->role == DRAFT_NODE) {
    refuse_at(w->graph->body, op, "the place that it uses does not advance with the loop");
  } else if (last >= MAX_HELD) {
    refuse_at(w->graph->body, op, "how far it looks back or ahead has no constant bound");
  } else {
    source->head = (int64_t)fmax((double)source->head, fmax(last, 0) + 1);
    index_map_put(&w->graph->heads, op.ptr, 0);
  }
  if (w->phase == RUNNING && last < MAX_HELD)
    arrput(w->node->accesses,
           ((Access){touch->source, 1, .high = (int64_t)last, .waits = true, .op = op}));
}

static void add_access(Walk *w, MlirOperation op, const Touch *touch, Trend place) {
  if (place.step <= 0) {
    read_head(w, op, touch, place);
    return;
  }
  if (!is_bounded(place)) {
    refuse_at(w->graph->body, op, "how far it looks %s has no constant bound",
              isfinite(place.high) ? "back" : "ahead");
    return;
  }
  Access access = {touch->source,       place.divisor,       place.step, (int64_t)place.low,
                   (int64_t)place.high, w->phase == RUNNING, true,       op};
  arrput(w->node->accesses, access);
  if (touch->writes)
    arrput(*w->writes, access);
}

static void add_late_access(Walk *w, MlirOperation op, const Touch *touch, Trend place) {
  if (touch->writes)
    refuse_at(w->graph->body, op, "where it writes depends on the length of the signal");
  else if (place.growth <= 0)
    read_head(w, op, touch, place);
  else if (isfinite(place.low))
    arrput(w->node->late, ((LateAccess){touch->source, place, op}));
  else
    refuse_at(w->graph->body, op, "how far it looks back has no constant bound");
}

static bool is_unsettled(const Node *node, MlirOperation op, Fact place) {
  if (node->role == LATE_NODE)
    return true;
  for (ptrdiff_t i = 0; i < arrlen(node->unsettled); i++)
    if (mlirOperationEqual(node->unsettled[i], op))
      return place.needs_end;
  return false;
}

// The length along which a value counts, if it is the counter of a nest within the node. That is
// positive wherever the counter exists.
static MlirValue counted_length(const Walk *w, MlirValue value) {
  MlirOperation nest = mlirBlockGetParentOperation(defining_block(value));
  if (defining_op(value).ptr || !is_nest(nest) || mlirOperationEqual(nest, w->node->op))
    return NO_VALUE;
  MlirValue length = nest_extents(nest).lengths[mlirBlockArgumentGetArgNumber(value)];
  MlirOperation clamp = defined_by(length, OP_MAXSI);
  return clamp.ptr && is_integer_constant(operand(clamp, 1), 0) ? operand(clamp, 0) : length;
}

// In x[from:to], the place from + k stays below `to`, however far `from` and k may each go.
static Fact fact_of_place(Walk *w, MlirValue index) {
  Fact place = fact_of(w, index);
  Linear sum = linear_of(index);
  Linear last = {.constant = sum.constant, .too_complex = sum.too_complex};
  for (int i = 0; i < sum.count; i++) {
    LinearTerm term = sum.terms[i];
    MlirValue length =
        term.factor > 0 && term.axis == NO_AXIS ? counted_length(w, term.value) : NO_VALUE;
    if (length.ptr) {
      linear_add(&last, length, term.factor, NULL);
      last.constant -= term.factor;
    } else {
      linear_add_term(&last, term);
    }
  }
  Trend most = trend_between((double)last.constant, (double)last.constant);
  for (int i = 0; i < last.count; i++) {
    LinearTerm term = last.terms[i];
    most = trend_sum(most, term.axis == NO_AXIS ? fact_of(w, term.value).trend : ANY_TREND,
                     term.factor);
  }
  if (!last.too_complex && most.from == 0 && most.step == place.trend.step &&
      most.growth == place.trend.growth && most.divisor == place.trend.divisor)
    place.trend.high = fmin(place.trend.high, most.high);
  return place;
}

static void visit_touch(Walk *w, MlirOperation op) {
  Touch touch = touch_of(w->graph, op);
  if (touch.times && touch.writes && w->graph->nodes[touch.source].role != DRAFT_NODE)
    refuse_at(w->graph->body, op, "it makes a copy of a whole signal");
  for (ptrdiff_t i = 0; !w->graph->body->is_refused && i < arrlen(touch.times); i++) {
    Fact place = fact_of_place(w, used_value(touch.times[i]));
    if (w->phase == IN_TAIL) {
      if (is_unsettled(w->node, op, place))
        add_late_access(w, op, &touch, place.trend);
      continue;
    }
    if (!place.needs_end)
      add_access(w, op, &touch, place.trend);
    if (place.needs_end || place.is_past_edge)
      arrput(w->node->unsettled, op);
  }
  arrfree(touch.times);
}

//===----------------------------------------------------------------------===//
// Edge tests
//===----------------------------------------------------------------------===//

// The difference of two operands, as a part that depends only on the length and one that does not.
static bool split_difference(Walk *w, MlirOperation op, Linear *length, Trend *rest) {
  Linear difference = linear_of(operand(op, 0));
  linear_add(&difference, operand(op, 1), -1, NULL);
  *rest = trend_between((double)difference.constant, (double)difference.constant);
  for (int i = 0; i < difference.count; i++) {
    LinearTerm term = difference.terms[i];
    if (term.axis != NO_AXIS)
      return false;
    Fact fact = fact_of(w, term.value);
    if (value_dependence(w->graph->body, term.value) == ON_LENGTH)
      linear_add_term(length, term);
    else if (fact.needs_end)
      return false;
    else
      *rest = trend_sum(*rest, fact.trend, term.factor);
  }
  return !difference.too_complex;
}

static intptr_t limit_node(Walk *w, const Linear *length) {
  for (ptrdiff_t i = 0; i < arrlen(w->graph->nodes); i++) {
    const Node *node = &w->graph->nodes[i];
    if (node->role == LIMIT_NODE && linear_equal(linear_of(node->length), *length))
      return i;
  }
  Builder b = builder_before(w->node->op);
  return add_node(w->graph, (Node){LIMIT_NODE, w->node->op, .length = build_sum(&b, length)});
}

// Makes the node wait until one operand is the smaller for good, and returns which; else ABSENT.
static int await_order(Walk *w, MlirOperation op, const bool *is_strict) {
  Linear length = {0};
  Trend rest;
  if (!split_difference(w, op, &length, &rest))
    return ABSENT;
  Trend growth = trend_between(0, 0);
  for (int i = 0; i < length.count; i++)
    growth =
        trend_sum(growth, trend_of(w->graph->body, length.terms[i].value), length.terms[i].factor);
  int smaller = growth.growth > 0;
  Trend place = trend_sum(trend_between(0, 0), rest, smaller ? -1 : 1);
  bool is_index = op_kind(op) == OP_CMPI && scalar_op_of(op).predicate == CMPI_ULT;
  if (is_index && !isfinite(place.high))
    refuse_at(w->graph->body, op, "how far it looks back or ahead has no constant bound");
  if (growth.growth == 0 || !isfinite(place.high))
    return ABSENT;
  Linear limit = {0};
  linear_add_sum(&limit, &length, smaller ? 1 : -1);
  Access access = {.source = limit_node(w, &limit),
                   .up = place.divisor,
                   .down = place.step > 0 ? place.step : 0,
                   .high = (int64_t)place.high - (is_strict[smaller] ? 0 : place.divisor),
                   .waits = true,
                   .op = op};
  arrput(w->node->accesses, access);
  return smaller;
}

static bool holds_if_smaller(ScalarOp op, int smaller) {
  return scalar_apply(op, (Scalar[]){{.integer = smaller == 1}, {.integer = smaller == 0}}).integer;
}

// Returns false if the operation is no edge test.
static bool pass_edge(Walk *w, MlirOperation op, const Fact *x, Fact *fact) {
  ScalarOp scalar = scalar_op_of(op);
  OpKind kind = scalar.kind;
  bool divides = kind == OP_DIVSI || kind == OP_REMSI;
  bool picks = kind == OP_MINSI || kind == OP_MAXSI;
  if (w->phase != RUNNING || scalar.from != DSP_I64 || !(kind == OP_CMPI || divides || picks) ||
      (divides && (x[0].needs_end || x[0].trend.low < 0 || x[0].trend.step < 0)))
    return false;
  bool is_strict[] = {divides, divides};
  for (int side = 0; kind == OP_CMPI && side < 2; side++)
    is_strict[side] = holds_if_smaller(scalar, side) != holds_if_smaller(scalar, ABSENT);
  int smaller = await_order(w, op, is_strict);
  if (smaller == ABSENT || (divides && smaller != 0))
    return false;
  *fact = x[kind == OP_MAXSI ? !smaller : smaller];
  if (kind == OP_CMPI) {
    bool holds = holds_if_smaller(scalar, smaller);
    bool may_wrap = scalar.predicate >= CMPI_ULT && (fact->trend.low < 0 || fact->trend.step < 0);
    *fact = (Fact){.trend = may_wrap ? trend_between(0, 1) : trend_between(holds, holds)};
  } else if (kind == OP_DIVSI) {
    fact->trend = trend_between(0, 0);
  }
  fact->is_past_edge = true;
  return true;
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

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
      last.divisor == first.trend.divisor && first.trend.low <= last.high) {
    counter.trend.low = first.trend.low;
    counter.trend.high = last.high;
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
