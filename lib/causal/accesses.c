// Reads and writes of signals become the accesses of a node.
#include "lib/causal/walk.h"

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

static bool is_clamp_to(Walk *w, MlirValue value, MlirValue length) {
  MlirOperation clamp = defined_by(value, OP_MINSI);
  return clamp.ptr && !fact_of(w, operand(clamp, 0)).needs_end &&
         linear_equal(linear_of(operand(clamp, 1)), linear_of(length));
}

// A slice whose start is clamped to the length has no places, so none of them owes to the clamp.
static bool is_in_slice(Walk *w, MlirValue index, const Node *signal) {
  Linear sum = linear_of(index);
  bool is_inside = !sum.too_complex && sum.constant >= 0;
  for (int i = 0; is_inside && i < sum.count; i++) {
    LinearTerm term = sum.terms[i];
    is_inside = term.factor > 0 && term.axis == NO_AXIS &&
                (counted_length(w, term.value).ptr || is_clamp_to(w, term.value, signal->length));
  }
  return is_inside;
}

void visit_touch(Walk *w, MlirOperation op) {
  Touch touch = touch_of(w->graph, op);
  if (touch.times && touch.writes && w->graph->nodes[touch.source].role != DRAFT_NODE)
    refuse_at(w->graph->body, op, "it makes a copy of a whole signal");
  for (ptrdiff_t i = 0; !w->graph->body->is_refused && i < arrlen(touch.times); i++) {
    Fact place = fact_of_place(w, used_value(touch.times[i]));
    if (w->phase == IN_TAIL) {
      if (touch.writes &&
          is_in_slice(w, used_value(touch.times[i]), &w->graph->nodes[touch.source]))
        place.needs_end = false;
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

static bool picks_from_signal(Body *body, MlirOperation op) {
  if (op_kind(op) != OP_EXTRACT || !mlirBlockEqual(defining_block(operand(op, 0)), body->block))
    return false;
  int axis = time_axis(body, operand(op, 0));
  MlirOperation cast =
      axis == NO_AXIS ? (MlirOperation){0} : defined_by(operand(op, 1 + axis), OP_INDEX_CAST);
  return cast.ptr && defined_by(operand(cast, 0), OP_EXTRACT).ptr &&
         element_of(operand(cast, 0)) == DSP_I64;
}

void blame_picking(Body *body) {
  MlirOperation *ops = ops_within(body->causal);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(mlirOperationGetParentOperation(ops[i])) == OP_MAP &&
        picks_from_signal(body, ops[i])) {
      body->is_refused = false;
      refuse_at(body, ops[i],
                "a mask or an array of indices cannot pick from a signal; use a slice, or a 'for' "
                "that indexes each sample");
      break;
    }
  }
  arrfree(ops);
}
