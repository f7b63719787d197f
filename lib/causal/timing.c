// How far each node has come after each item of input. That is periodic once all have started, so
// counting through the start and one period gives exact latencies and histories.
#include "lib/causal/formulas.h"
#include "lib/causal/graph.h"

typedef struct {
  intptr_t formula;
  int64_t total, computed; // for the input so far
  intptr_t twin;
} Clock;

typedef struct {
  Graph *graph;
  Formulas formulas;
  Clock *clocks; // by node
  int64_t period, start;
  int64_t emitted; // before the latest item
} Timer;

static int64_t floor_div(int64_t x, int64_t divisor) {
  return x / divisor - (x % divisor < 0);
}

static int64_t ceiling_div(int64_t x, int64_t divisor) {
  return -floor_div(-x, divisor);
}

static void raise_to(int64_t *bound, int64_t value) {
  *bound = value > *bound ? value : *bound;
}

static void widen(Excess *excess, int64_t value) {
  raise_to(&excess->high, value);
  excess->low = value < excess->low ? value : excess->low;
}

//===----------------------------------------------------------------------===//
// Rates
//===----------------------------------------------------------------------===//

// Positive if the source gives samples faster than they are used, negative if slower.
static double surplus(const Node *source, double used_up, double used_down) {
  return (double)source->up * used_down - used_up * (double)source->down;
}

static double surplus_of(const Graph *graph, const Node *node, const Access *access) {
  return surplus(&graph->nodes[access->source], (double)node->up * (double)access->down,
                 (double)node->down * (double)access->up);
}

static void check_rates(Graph *graph, const Node *node) {
  for (ptrdiff_t i = 0; i < arrlen(node->accesses); i++) {
    const Access *access = &node->accesses[i];
    double spare = access->down ? surplus_of(graph, node, access) : 0;
    if (spare != 0 && node->role == OUTPUT_NODE)
      refuse_at(graph->body, node->op, "results 1 and %td advance at different rates", i + 1);
    else if (spare < 0 && access->waits)
      refuse_at(graph->body, access->op, "it looks ever further ahead");
    else if (spare > 0 && access->holds)
      refuse_at(graph->body, access->op, "it falls ever further behind the signal that it reads");
  }
  for (ptrdiff_t i = 0; i < arrlen(node->late); i++) {
    const LateAccess *late = &node->late[i];
    if (surplus(&graph->nodes[late->source], (double)late->place.growth,
                (double)late->place.divisor) > 0)
      refuse_at(graph->body, late->op, "how far it looks back has no constant bound");
  }
}

static void add_clock(Timer *t, Node *node) {
  Body *body = t->graph->body;
  Clock clock = {.formula = ABSENT};
  if (node->length.ptr) {
    Trend trend = trend_of(body, node->length);
    clock.formula = formulas_add(&t->formulas, body, node->length);
    t->period = common_period(t->period, common_period(trend.period, node->down));
    raise_to(&t->start, trend.from);
    if (clock.formula == ABSENT)
      refuse_at(body, node->op,
                "its length depends on a parameter that is left open until run time");
  }
  for (ptrdiff_t i = 0; i < arrlen(node->late); i++) {
    t->period = common_period(t->period, node->late[i].place.divisor);
    raise_to(&t->start, node->late[i].place.from);
  }
  check_rates(t->graph, node);
  if (t->period == 0 || t->period > MAX_HELD || t->start > MAX_HELD)
    refuse_at(body, node->op, "its length does not follow that of the input in a short pattern");
  node->twin = 0;
  t->clocks[node - t->graph->nodes] = clock;
}

//===----------------------------------------------------------------------===//
// Counting
//===----------------------------------------------------------------------===//

// Clears `is_steady` if the count is held by something that will pass.
static int64_t count_computed(const Timer *t, const Node *node, int64_t total, bool *is_steady) {
  int64_t count = node->role == LATE_NODE ? 0 : total;
  int64_t passing = INT64_MAX;
  for (ptrdiff_t i = 0; i < arrlen(node->accesses); i++) {
    const Access *access = &node->accesses[i];
    int64_t room = t->clocks[access->source].computed * access->up - access->high;
    if (!access->waits || (access->down == 0 && room > 0))
      continue;
    int64_t most = access->down ? ceiling_div(room, access->down) : 0;
    int64_t *bound = access->down && surplus_of(t->graph, node, access) == 0 ? &count : &passing;
    *bound = most < *bound ? most : *bound;
  }
  *is_steady &= passing >= count && (count > 0 || node->role == LATE_NODE);
  count = passing < count ? passing : count;
  return count > 0 || node->role == LIMIT_NODE ? count : 0;
}

// Splits the groups of nodes that have kept pace so far.
static void find_twins(Timer *t) {
  Node *nodes = t->graph->nodes;
  for (ptrdiff_t i = 0; i < arrlen(nodes); i++) {
    t->clocks[i].twin = nodes[i].twin;
    while (t->clocks[nodes[i].twin].twin != t->clocks[i].twin ||
           t->clocks[nodes[i].twin].computed != t->clocks[i].computed)
      nodes[i].twin++;
  }
}

static void measure_histories(Timer *t, Node *node, const Clock *clock, int64_t length) {
  for (ptrdiff_t i = 0; i < arrlen(node->accesses); i++) {
    const Access *access = &node->accesses[i];
    int64_t oldest = ceiling_div(access->down * clock->computed + access->low, access->up);
    if (access->holds)
      raise_to(node->has_own_history ? &node->own_history
                                     : &t->graph->nodes[access->source].history,
               t->clocks[access->source].computed - oldest);
  }
  for (ptrdiff_t i = 0; i < arrlen(node->late); i++) {
    Trend place = node->late[i].place;
    int64_t oldest = ceiling_div(place.growth * length + (int64_t)place.low, place.divisor);
    raise_to(&t->graph->nodes[node->late[i].source].history,
             t->clocks[node->late[i].source].computed - (length < place.from ? 0 : oldest));
  }
}

static void measure(Timer *t, Node *node, const Clock *clock, int64_t length) {
  widen(&node->computed, node->down * clock->computed - node->up * length);
  measure_histories(t, node, clock, length);
  if (length < t->graph->body->shortest)
    return;
  widen(&node->total, node->down * clock->total - node->up * length);
  raise_to(&node->tail, clock->total - clock->computed);
}

static void measure_output(Timer *t, int64_t length) {
  Graph *graph = t->graph;
  const Node *output = output_of(graph);
  const Clock *clock = &t->clocks[output - graph->nodes];
  if (clock->computed > t->emitted)
    raise_to(&graph->latency, length - 1 - t->emitted * output->down / output->up);
  t->emitted = clock->computed;
  for (ptrdiff_t i = 1; length >= graph->body->shortest && i < arrlen(output->accesses); i++)
    if (t->clocks[output->accesses[i].source].total != clock->total)
      refuse_at(graph->body, output->op, "results 1 and %td differ in length", i + 1);
}

// Returns the first node whose length has shrunk, or NULL. Nothing comes before the first item.
static const Node *advance(Timer *t, int64_t length, bool *is_steady) {
  Graph *graph = t->graph;
  bool has_begun = length > 0 && length >= graph->hold;
  formulas_run(&t->formulas, length);
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++) {
    Node *node = &graph->nodes[i];
    Clock *clock = &t->clocks[i];
    int64_t total = clock->formula == ABSENT ? 1 : t->formulas.values[clock->formula].integer;
    total = total > 0 || node->role == LIMIT_NODE ? total : 0;
    if (length > 1 && length > graph->hold && total < clock->total)
      return node;
    clock->total = total;
    if (has_begun || node->role == INPUT_NODE)
      clock->computed = count_computed(t, node, total, is_steady);
    measure(t, node, clock, length);
  }
  measure_output(t, length);
  find_twins(t);
  return NULL;
}

// Returns false if it must be done again, with a longer hold.
static bool count_through(Timer *t) {
  Graph *graph = t->graph;
  Body *body = graph->body;
  raise_to(&t->start, body->shortest);
  for (int64_t length = 0, steady = 0; steady <= t->period + 1 && !body->is_refused; length++) {
    bool is_steady = length > t->start;
    const Node *shrunk = advance(t, length, &is_steady);
    steady = is_steady ? steady + 1 : 0;
    if (shrunk && length <= t->start) {
      graph->hold = body->shortest = t->start;
      return false;
    }
    if (shrunk)
      refuse_at(body, shrunk->op, "it can be shorter for a longer input");
    if (length > MAX_HELD)
      refuse_at(body, body->causal, "it looks too far ahead");
  }
  return true;
}

static void run_timer(Graph *graph) {
  for (bool is_done = false; !is_done;) {
    Timer t = {.graph = graph, .period = 1};
    t.clocks = ARENA_NEW(&graph->body->arena, Clock, arrlen(graph->nodes));
    graph->latency = 0;
    for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++) {
      Node *node = &graph->nodes[i];
      node->computed = node->total = (Excess){0};
      node->tail = node->history = node->own_history = 0;
      add_clock(&t, node);
    }
    is_done = graph->body->is_refused || count_through(&t);
    formulas_free(&t.formulas);
  }
}

bool graph_time(Graph *graph) {
  run_timer(graph);
  bool has_late_accesses = false;
  for (ptrdiff_t i = 0; !graph->body->is_refused && i < arrlen(graph->nodes); i++) {
    Node *node = &graph->nodes[i];
    if ((node->role == NEST_NODE || node->role == LOOP_NODE) && node->tail > 0)
      has_late_accesses |= find_late_accesses(graph, node) && node->late;
  }
  if (has_late_accesses)
    run_timer(graph);
  for (Node *input = graph->nodes; input->role == INPUT_NODE; input++)
    raise_to(&input->history, graph->hold - 1); // a short input is computed as a whole
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++)
    if (graph->nodes[i].history > MAX_HELD && graph->nodes[i].role != FILL_NODE)
      refuse_at(graph->body, graph->nodes[i].op, "%lld of its samples would have to be kept",
                (long long)graph->nodes[i].history);
  return !graph->body->is_refused;
}
