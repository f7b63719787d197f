// An edge test reads a limit: a node that has no samples, and is as long as the length compared.
#include "lib/causal/walk.h"

#include "lib/transform/reach.h"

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

void pass_edge(Walk *w, MlirOperation op, const Fact *x, Fact *fact) {
  ScalarOp scalar = scalar_op_of(op);
  OpKind kind = scalar.kind;
  bool divides = kind == OP_DIVSI || kind == OP_REMSI;
  bool picks = kind == OP_MINSI || kind == OP_MAXSI;
  if (w->phase != RUNNING || scalar.from != DSP_I64 || !(kind == OP_CMPI || divides || picks) ||
      (divides && (x[0].needs_end || x[0].trend.low < 0 || x[0].trend.step < 0)))
    return;
  bool is_strict[] = {divides, divides};
  for (int side = 0; kind == OP_CMPI && side < 2; side++)
    is_strict[side] = holds_if_smaller(scalar, side) != holds_if_smaller(scalar, ABSENT);
  int smaller = await_order(w, op, is_strict);
  if (smaller == ABSENT || (divides && smaller != 0))
    return;
  *fact = x[kind == OP_MAXSI ? !smaller : smaller];
  if (kind == OP_CMPI) {
    bool holds = holds_if_smaller(scalar, smaller);
    bool may_wrap = scalar.predicate >= CMPI_ULT && (fact->trend.low < 0 || fact->trend.step < 0);
    *fact = (Fact){.trend = may_wrap ? trend_between(0, 1) : trend_between(holds, holds)};
  } else if (kind == OP_DIVSI) {
    fact->trend = trend_between(0, 0);
  }
  fact->is_past_edge = true;
}
