// A run is a stretch of a block that can be traced. It is planned whole, and unless that leaves
// little to gain also in parts, down into its loops. The better of the two stays.
#include "lib/tables/survey.h"

#include "dialect/dsp/remarks.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"
#include "lib/tables/size.h"
#include "lib/tables/states.h"
#include "lib/tables/strip.h"

enum { STEPS_PER_MODULE = 1 << 18, MIN_GAIN = 3, LOOP_COST = 2 };
enum { MOST_TURNS = 8, BITS_PER_BYTE = 8 };
// Longer code is only tried in parts, since a whole is unrolled. Code that runs beside a long loop
// takes too little of the time to deserve more of the cache than this.
enum { MAX_WHOLE_STEPS = 2048, MAX_COLD_BYTES = 2048 };
// Less work on bits in a turn is incidental, and its loop is worth no remark.
enum { NOTABLE_BIT_STEPS = 8 };

// The most that new code may cost, as a part of what it replaces; and so little that nothing else
// need be tried.
#define WORTHWHILE_PART 0.7
#define NEGLIGIBLE_PART 0.2

typedef struct {
  Candidate *found; // stb_ds array
  int64_t steps_left;
  bool is_stream;
  const char *reason; // why the first run in the current loop was turned down
  int miss_count;
  int covers; // how many candidates cover the code already, so that it is no miss
  Arena arena;
} Survey;

// Where a block lies.
typedef struct {
  MlirOperation loop; // the innermost
  int depth;
  Demand demand;
  bool vectorises;
  bool is_cold; // a turn of `loop` also runs a long loop
} Scope;

// What some code takes each time it runs, with its tables if it gets any.
typedef struct {
  double gain;
  double cost; // 0 if it is not known
} Outcome;

void candidate_free(Candidate *candidate) {
  if (candidate->strip.ptr)
    mlirOperationDestroy(candidate->strip);
  arrfree(candidate->ops);
}

static void drop_candidates(Survey *survey, ptrdiff_t first, ptrdiff_t end) {
  for (ptrdiff_t i = first; i < end; i++)
    candidate_free(&survey->found[i]);
  if (end > first)
    arrdeln(survey->found, first, end - first);
}

static Size size_of_run(const MlirOperation *ops, ptrdiff_t count) {
  Size size = {.is_traceable = true};
  for (ptrdiff_t i = 0; i < count; i++)
    size_add(&size, size_of(ops[i]), 1);
  return size;
}

static Demand demand_in(MlirOperation loop, Scope outer) {
  return table_wish(loop) == TABLE_FORCED ? AT_ANY_COST : outer.demand;
}

static bool is_register(MlirValue value) {
  return !is_array(value) || (rank_of(value) == 1 && known_extent(value, 0) != DYNAMIC &&
                              known_extent(value, 0) <= WORD_BITS);
}

static bool has_state(MlirOperation loop) {
  for (intptr_t i = 0; i < result_count(loop); i++)
    if (is_register(result(loop, i)))
      return true;
  return false;
}

// NULL if the plan is to be taken.
static const char *objection(Survey *survey, const Plan *plan, const Candidate *candidate,
                             double work, bool is_cold) {
  if (plan->trace.failure)
    return plan->trace.failure;
  bool pays = plan->cost <= WORTHWHILE_PART * work && work - plan->cost >= MIN_GAIN;
  if (is_cold && plan->bytes > MAX_COLD_BYTES && candidate->demand != AT_ANY_COST)
    return "it runs too seldom for so large a table";
  bool is_due =
      (candidate->demand == AT_ANY_COST || candidate->is_bit_serial) && !plan->leaves_logic;
  if (plan->recipe_count > 0 && (pays || is_due))
    return NULL;
  if (plan->leaves_logic)
    return arena_format(&survey->arena, "it is not linear, and needs more than %d key bits",
                        plan->circuit.algebra.key_limit);
  if (work < plan->trace.work)
    return "it is faster on vectors";
  return plan->recipe_count > 0 ? "a table would save too little"
                                : "too little of it follows from a few bits";
}

// Adds the run to those found if it gains, and otherwise notes why not.
static Outcome try_run(Survey *survey, const MlirOperation *ops, ptrdiff_t count, Scope scope) {
  Size size = size_of_run(ops, count);
  Candidate candidate = {.loop = scope.loop, .depth = scope.depth, .demand = scope.demand};
  if (size.bit_steps == 0 && scope.demand != AT_ANY_COST)
    return (Outcome){0};
  Budget budget = {survey->steps_left > 0 || scope.demand == AT_ANY_COST ? 2 * MAX_TRACED_STEPS : 0,
                   MAX_TRACED_ELEMENTS};
  survey->steps_left -= (int64_t)size.steps;
  Plan plan;
  plan_run(&plan, ops, count, scope.demand, &budget);
  double work = plan.trace.work / (scope.vectorises ? TYPICAL_LANES : 1);
  candidate.is_bit_serial = survey->is_stream && has_state(scope.loop) && !plan.leaves_logic &&
                            size.bit_steps >= BITS_PER_BYTE && plan.cost < work && plan.bytes > 0;
  const char *reason = objection(survey, &plan, &candidate, work, scope.is_cold);
  Outcome outcome = {.cost = plan.trace.failure ? 0 : work};
  if (!reason) {
    outcome = (Outcome){work - plan.cost, plan.cost};
    candidate.number = (int)arrlen(survey->found);
    candidate.gain = outcome.gain;
    candidate.bytes = plan.bytes;
    for (ptrdiff_t i = 0; i < count; i++)
      arrput(candidate.ops, ops[i]);
    arrput(survey->found, candidate);
  }
  survey->reason = survey->reason ? survey->reason : reason;
  plan_free(&plan);
  return outcome;
}

static double survey_inside(Survey *survey, MlirOperation op, Scope scope);

// Whether it can be a candidate by itself, or keep its neighbours from being one.
static bool stands_alone(MlirOperation op) {
  return size_of(op).has_loop ||
         (is_nest(op) && (is_floating(element_of(result(op, 0))) || turn_count(op) > WORD_BITS));
}

static Outcome survey_run(Survey *survey, const MlirOperation *ops, ptrdiff_t count, Scope scope);

// Returns the gain.
static double survey_parts(Survey *survey, const MlirOperation *ops, ptrdiff_t count, Scope scope) {
  if (count == 1)
    return survey_inside(survey, ops[0], scope);
  double gain = 0;
  for (ptrdiff_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && !stands_alone(ops[first]) && !stands_alone(ops[end]))
      end++;
    if (end - first < count)
      gain += survey_run(survey, ops + first, end - first, scope).gain;
  }
  return gain;
}

static Outcome survey_run(Survey *survey, const MlirOperation *ops, ptrdiff_t count, Scope scope) {
  Scope own = scope;
  bool is_loop = count == 1 && (op_kind(ops[0]) == OP_FOR || op_kind(ops[0]) == OP_WHILE);
  if (is_loop) {
    own.loop = ops[0];
    own.demand = demand_in(ops[0], scope);
  }
  ptrdiff_t start = arrlen(survey->found);
  Size size = size_of_run(ops, count);
  bool is_short = size.steps <= MAX_WHOLE_STEPS || !size.has_loop || own.demand == AT_ANY_COST;
  Outcome whole = scope.depth > 0 && is_short ? try_run(survey, ops, count, own) : (Outcome){0};
  ptrdiff_t middle = arrlen(survey->found);
  if (middle > start &&
      (own.demand == AT_ANY_COST || whole.cost <= NEGLIGIBLE_PART * (whole.cost + whole.gain)))
    return whole;

  survey->covers += middle > start;
  double gain = survey_parts(survey, ops, count, scope);
  survey->covers -= middle > start;
  if (middle > start && whole.gain >= gain) {
    drop_candidates(survey, middle, arrlen(survey->found));
    return whole;
  }
  drop_candidates(survey, start, middle);
  return (Outcome){gain, whole.cost > 0 ? whole.cost + whole.gain - gain : 0};
}

static bool is_constant_op(MlirOperation op) {
  return op_kind(op) == OP_CONSTANT || op_kind(op) == OP_COMPLEX_CONSTANT;
}

static bool holds_long_loop(Size size) {
  return size.has_loop && !size.is_traceable;
}

static Outcome survey_block(Survey *survey, MlirBlock block, Scope outer) {
  MlirOperation *ops = ops_of(block);
  int long_loops = 0;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    long_loops += holds_long_loop(size_of(ops[i]));
  Scope scope = outer;
  scope.is_cold |= long_loops > 0;
  MlirOperation *run = NULL;
  Size size = {.is_traceable = true};
  Outcome total = {0};
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    bool is_last = i == arrlen(ops) - 1;
    if (is_constant_op(ops[i]))
      continue;
    Size own = size_of(ops[i]);
    size_add(&size, own, 1);
    if (run && (is_last || !size.is_traceable)) {
      Outcome outcome = survey_run(survey, run, arrlen(run), scope);
      total = (Outcome){total.gain + outcome.gain, total.cost + outcome.cost};
      arrfree(run);
    }
    if (!run)
      size = own.is_traceable ? own : (Size){.is_traceable = true};
    if (own.is_traceable && !is_last)
      arrput(run, ops[i]);
    else
      total.gain +=
          survey_inside(survey, ops[i], long_loops > holds_long_loop(own) ? scope : outer);
  }
  arrfree(ops);
  return total;
}

// Tries fewer and fewer turns at a time. Returns the outcome for one turn.
static Outcome survey_strips(Survey *survey, MlirOperation loop, Size body, Scope scope) {
  int64_t count = turn_count(loop);
  if (op_kind(loop) != OP_FOR || !is_integer_constant(operand(loop, 2), 1) ||
      !mlirTypeIsAIndex(type_of(operand(loop, 0))) || !body.is_traceable || scope.vectorises ||
      body.bit_steps == 0)
    return (Outcome){0};
  scope.demand = ALL_OR_NOTHING;
  for (int turns = MOST_TURNS; turns > 1; turns /= 2) {
    if (turns * body.steps > MAX_TRACED_STEPS || (count != DYNAMIC && count / 2 < turns))
      continue;
    MlirOperation group;
    MlirOperation strip = build_strip(loop, turns, &group);
    ptrdiff_t before = arrlen(survey->found);
    Outcome outcome = try_run(survey, &group, 1, scope);
    if (arrlen(survey->found) > before) {
      arrlast(survey->found).strip = strip;
      arrlast(survey->found).turns = turns;
      arrlast(survey->found).written_turns = turns;
      return (Outcome){outcome.gain / turns, (outcome.cost + LOOP_COST) / turns};
    }
    mlirOperationDestroy(strip);
    if (body.has_loop)
      break;
  }
  return (Outcome){0};
}

// A strip of single bits makes bytes, and a strip of that strip may gain as much again.
static Outcome survey_strips_twice(Survey *survey, MlirOperation loop, Size body, Scope scope) {
  ptrdiff_t start = arrlen(survey->found);
  Outcome once = survey_strips(survey, loop, body, scope);
  if (arrlen(survey->found) == start || body.has_loop)
    return once;
  Candidate first = survey->found[start];
  scope.loop = first.strip;
  scope.depth--;
  Outcome twice =
      survey_strips(survey, first.strip, size_of_block(loop_body_of(first.strip)), scope);
  if (twice.cost > 0 && twice.cost <= WORTHWHILE_PART * once.cost * first.turns)
    arrlast(survey->found).written_turns *= first.turns;
  else
    drop_candidates(survey, start + 1, arrlen(survey->found));
  return once;
}

// A search or a sort is no near miss, whatever flags it keeps.
static bool is_notable(MlirOperation loop, Size body) {
  return body.bit_steps >= NOTABLE_BIT_STEPS && body.bit_steps * BITS_PER_BYTE >= body.steps &&
         (body.is_traceable || holds_stream_op(loop));
}

static void explain_miss(Survey *survey, MlirOperation loop, Size body) {
  const char *reason = survey->reason ? survey->reason : "too little of it follows from a few bits";
  if (!body.is_traceable && (body.has_loop || !survey->reason))
    reason = "effects or long arrays divide its work";
  if (table_wish(loop) == TABLE_FORCED)
    warning_at(loop, "@table has no effect here: %s", reason);
  else if (is_notable(loop, body))
    remark_missed(loop, LOOKUP_TABLE, "this loop has no table: %s", reason);
  else
    return;
  survey->miss_count++;
}

// Returns the gain of a turn. A strip leaves the loop its last turns, so both may get tables.
static double survey_loop(Survey *survey, MlirOperation loop, Scope outer) {
  MlirBlock block = loop_body_of(loop);
  Size body = size_of_block(block);
  Scope scope = {loop, outer.depth + 1, demand_in(loop, outer), false, false};
  scope.vectorises = op_kind(loop) != OP_WHILE && !has_state(loop) && body.is_traceable &&
                     !body.has_loop && !body.has_array && scope.demand != AT_ANY_COST;
  const char *outer_reason = survey->reason;
  int misses = survey->miss_count;
  ptrdiff_t start = arrlen(survey->found);
  Outcome grouped = survey_strips_twice(survey, loop, body, scope);
  ptrdiff_t middle = arrlen(survey->found);
  survey->reason = NULL;
  survey->covers += middle > start;
  Outcome single = survey_block(survey, block, scope);
  survey->covers -= middle > start;
  if (single.gain > 0 && grouped.cost > WORTHWHILE_PART * (single.cost + LOOP_COST)) {
    drop_candidates(survey, start, middle);
    grouped.gain = 0;
  }
  bool is_news =
      survey->covers == 0 && (misses == survey->miss_count || table_wish(loop) == TABLE_FORCED);
  if (arrlen(survey->found) == start && is_news)
    explain_miss(survey, loop, body);
  survey->reason = outer_reason ? outer_reason : survey->reason;
  return grouped.gain > single.gain ? grouped.gain : single.gain;
}

// Returns the gain.
static double survey_inside(Survey *survey, MlirOperation op, Scope scope) {
  OpKind kind = op_kind(op);
  if (table_wish(op) == TABLE_FORBIDDEN) {
    if (size_of(op).bit_steps > 0)
      remark_missed(op, LOOKUP_TABLE, "this loop has no table: @no_table forbids it");
    survey->miss_count++;
    return 0;
  }
  if (kind == OP_FOR || kind == OP_WHILE || (is_nest(op) && size_of(op).has_loop)) {
    int64_t turns = turn_count(op);
    return survey_loop(survey, op, scope) * (double)(turns == DYNAMIC ? MOST_TURNS : turns);
  }
  double gain = 0;
  for (intptr_t i = 0; !is_nest(op) && i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr)
      gain += survey_block(survey, body_of(op, i), scope).gain;
  return gain;
}

Candidate *find_candidates(MlirOperation module) {
  Survey survey = {.steps_left = STEPS_PER_MODULE};
  MlirOperation *functions = functions_of(module);
  for (ptrdiff_t i = 0; i < arrlen(functions); i++) {
    narrow_states(functions[i]);
    survey.is_stream = is_stream(functions[i]);
    survey_inside(&survey, functions[i], (Scope){0});
  }
  arrfree(functions);
  arena_free(&survey.arena);
  return survey.found;
}
