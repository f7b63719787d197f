// Arithmetic on known values is simply copied; on anything that comes from data it becomes interval
// arithmetic. What a loop carries is found by replaying the loop for those integers alone.
// Where that gives no bound, the constant intervals of lib/ranges may.
#include "lib/interface/bounds.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "dialect/ir/linear.h"
#include "dialect/stream/ops.h"
#include "lib/eval/evaluator.h"
#include "lib/ranges/ranges.h"

// An argument of a loop that is being replayed, or the history of the first of them: all that it
// has been so far.
typedef struct {
  Carried carried;
  bool is_history;
  Range initial;
  Range form; // which ends are carried, and whether they are one
  Range now;  // in the replay's body
} Tracked;

// The function itself, or a loop that is being replayed inside another scope.
struct Bounds {
  Builder b;
  MlirOperation op;
  Bounds *parent;
  IndexMap *places;
  Range *known;     // stb_ds array
  Tracked *tracked; // stb_ds array
  Ranges *ranges;   // of the function; made on first use
  bool is_stale;    // the replay met an argument that it does not carry, and has to start again
};

static Range remember(Bounds *scope, MlirValue value, Range range) {
  index_map_put(&scope->places, value.ptr, arrlen(scope->known));
  arrput(scope->known, range);
  return range;
}

static void forget_all(Bounds *scope) {
  index_map_free(&scope->places);
  arrfree(scope->known);
}

static Range range_of_arithmetic(Bounds *scope, MlirValue value) {
  MlirOperation op = defining_op(value);
  Range operands[MAX_SCALAR_OPERANDS] = {0};
  ValueMap copies = {0};
  bool all_exact = true;
  for (intptr_t i = 0; i < operand_count(op); i++) {
    operands[i] = range_of(scope, operand(op, i));
    all_exact &= is_exact(operands[i]);
    value_map_put(&copies, operand(op, i), operands[i].low);
  }
  Range range = all_exact ? exact_range(result(build_clone(&scope->b, op, &copies),
                                               mlirOpResultGetResultNumber(value)))
                          : interval_rule(&scope->b, op, operands);
  value_map_free(&copies);
  return range;
}

static bool is_for(MlirOperation loop) {
  return op_kind(loop) == OP_FOR;
}

static void track(Bounds *replay, Carried carried, bool is_history) {
  Range initial = range_of(replay->parent, carried.initial);
  arrput(replay->tracked, ((Tracked){carried, is_history, initial, initial, UNBOUNDED}));
  replay->is_stale = true;
}

static Tracked *find_history(const Bounds *replay) {
  for (ptrdiff_t i = 0; i < arrlen(replay->tracked); i++)
    if (replay->tracked[i].is_history)
      return &replay->tracked[i];
  return NULL;
}

// When the replay may run longer than the loop, the loop's result is somewhere in the history.
static void keep_history(Bounds *replay) {
  if (!find_history(replay))
    track(replay, replay->tracked[0].carried, true);
}

// The ends of `range` that `form` says are carried.
static void pack(MlirValue **values, Range form, Range range) {
  if (form.low.ptr)
    arrput(*values, range.low);
  if (form.high.ptr && !is_exact(form))
    arrput(*values, range.high);
}

static Range unpack(const MlirValue **next, Range form) {
  MlirValue low = form.low.ptr ? *(*next)++ : NO_VALUE;
  if (is_exact(form))
    return exact_range(low);
  return (Range){low, form.high.ptr ? *(*next)++ : NO_VALUE};
}

// Weakens the form until it can hold `range`. Only the identity of a form's ends matters.
static void weaken(Bounds *replay, Tracked *tracked, Range range) {
  Range form = tracked->form;
  if (is_exact(form) && !is_exact(range))
    form =
        element_of(form.low) == DSP_I64 ? (Range){form.low, tracked->carried.argument} : UNBOUNDED;
  form = (Range){range.low.ptr ? form.low : NO_VALUE, range.high.ptr ? form.high : NO_VALUE};
  replay->is_stale |= !mlirValueEqual(form.low, tracked->form.low) ||
                      !mlirValueEqual(form.high, tracked->form.high);
  tracked->form = form;
}

// Starts the replay's scope afresh in a block that takes the tracked values after `first` others.
static void enter_replay(Bounds *replay, MlirBlock block, intptr_t first) {
  forget_all(replay);
  replay->b = builder_at_end(block, replay->parent->b.location);
  MlirValue *arguments = arguments_of(block);
  const MlirValue *next = arguments + first;
  for (ptrdiff_t i = 0; i < arrlen(replay->tracked); i++) {
    Tracked *tracked = &replay->tracked[i];
    tracked->now = unpack(&next, tracked->form);
    if (!tracked->is_history)
      remember(replay, tracked->carried.argument, tracked->now);
  }
  arrfree(arguments);
}

// Ends the replay's body.
static void yield_next(Bounds *replay) {
  MlirValue *values = NULL;
  for (ptrdiff_t i = 0; i < arrlen(replay->tracked) && !replay->is_stale; i++) {
    Range next = range_of(replay, replay->tracked[i].carried.next);
    if (replay->tracked[i].is_history)
      next = hull(&replay->b, next, replay->tracked[i].now);
    weaken(replay, &replay->tracked[i], next);
    pack(&values, replay->tracked[i].form, next);
  }
  if (!replay->is_stale)
    ir_yield(&replay->b, values_of(values));
  arrfree(values);
}

// These two return null if the loop cannot be replayed, or the attempt is stale.
static MlirOperation replay_for(Bounds *replay, Values initial) {
  Bounds *outer = replay->parent;
  Range from = range_of(outer, operand(replay->op, 0));
  Range to = range_of(outer, operand(replay->op, 1));
  Range step = range_of(outer, operand(replay->op, 2));
  if (!from.low.ptr || !to.high.ptr || !is_exact(step))
    return (MlirOperation){0};
  if (!is_exact(from) || !is_exact(to))
    keep_history(replay);
  if (replay->is_stale)
    return (MlirOperation){0};
  MlirBlock body = block_like(&outer->b, VALUES(from.low));
  for (intptr_t i = 0; i < initial.count; i++)
    block_add(&outer->b, body, type_of(initial.at[i]));
  enter_replay(replay, body, 1);
  remember(replay, argument(body_of(replay->op, 0), 0),
           is_exact(from) ? exact_range(argument(body, 0)) : (Range){from.low, to.high});
  yield_next(replay);
  if (!replay->is_stale)
    return ir_for(&outer->b, VALUES(from.low, to.high, step.low), initial, body);
  mlirBlockDestroy(body);
  return (MlirOperation){0};
}

// The same value as the first block of a `while` sees it.
static MlirValue before_the_test(MlirOperation loop, MlirValue value) {
  bool is_passed =
      mlirValueIsABlockArgument(value) && mlirBlockEqual(defining_block(value), body_of(loop, 1));
  return is_passed ? yielded(body_of(loop, 0), 1 + mlirBlockArgumentGetArgNumber(value)) : value;
}

// Whether `test` is `counter < limit` for a counter that only grows and a limit that stays.
static bool is_countdown(MlirOperation loop, MlirOperation test) {
  MlirValue counter = operand(test, 0);
  if (scalar_op_of(test).predicate != CMPI_SLT || !mlirValueIsABlockArgument(counter) ||
      !mlirBlockEqual(defining_block(counter), body_of(loop, 0)))
    return false;
  int64_t limit = 0;
  Linear next = linear_of(carried_at(loop, mlirBlockArgumentGetArgNumber(counter)).next);
  return (!is_defined_inside(operand(test, 1), loop) ||
          constant_integer(operand(test, 1), &limit)) &&
         next.count == 1 && next.terms[0].factor == 1 && next.constant > 0 &&
         mlirValueEqual(before_the_test(loop, next.terms[0].value), counter);
}

// A part of the condition that must hold for the loop to go on, and that will end it by itself, as
// the bound of a `for` with a `break` does. Null if there is none.
static MlirValue find_countdown(MlirOperation loop, MlirValue condition) {
  MlirOperation op = defining_op(condition);
  switch (op_kind(op)) {
  case OP_CMPI: return is_countdown(loop, op) ? condition : NO_VALUE;
  case OP_ANDI: {
    MlirValue first = find_countdown(loop, operand(op, 0));
    return first.ptr ? first : find_countdown(loop, operand(op, 1));
  }
  case OP_IF: {
    intptr_t index = mlirOpResultGetResultNumber(condition);
    if (!is_integer_constant(yielded(body_of(op, 1), index), 0))
      return NO_VALUE;
    MlirValue first = find_countdown(loop, operand(op, 0));
    return first.ptr ? first : find_countdown(loop, yielded(body_of(op, 0), index));
  }
  default: return NO_VALUE;
  }
}

static MlirOperation replay_while(Bounds *replay, Values initial) {
  Builder *outer = &replay->parent->b;
  MlirBlock blocks[] = {block_like(outer, initial), block_like(outer, initial)};
  enter_replay(replay, blocks[0], 0);
  MlirValue condition = yielded(body_of(replay->op, 0), 0);
  Range again = range_of(replay, condition);
  MlirValue countdown =
      is_exact(again) || replay->is_stale ? NO_VALUE : find_countdown(replay->op, condition);
  if (countdown.ptr) {
    again = range_of(replay, countdown);
    keep_history(replay);
  }
  if (is_exact(again) && !replay->is_stale && !is_integer_constant(condition, 1) &&
      (countdown.ptr || !holds_stream_op(replay->op))) {
    MlirValue *passed = arguments_of(blocks[0]);
    ir_condition(&replay->b, again.low, values_of(passed));
    arrfree(passed);
    enter_replay(replay, blocks[1], 0);
    yield_next(replay);
    if (!replay->is_stale)
      return ir_while(outer, initial, blocks[0], blocks[1]);
  }
  mlirBlockDestroy(blocks[0]);
  mlirBlockDestroy(blocks[1]);
  return (MlirOperation){0};
}

// Without a replay, what the body makes of any values at all may still be bounded, as by a slice.
static Range bound_any_turn(Bounds *scope, MlirOperation loop, Carried carried) {
  Bounds turn = {.b = scope->b, .op = loop, .parent = scope};
  MlirBlock first = body_of(loop, 0);
  for (intptr_t i = 0; i < argument_count(first); i++)
    remember(&turn, argument(first, i), UNBOUNDED);
  Range next = range_of(&turn, carried.next);
  forget_all(&turn);
  return hull(&scope->b, range_of(scope, carried.initial), next);
}

// What a loop carries at `index` when it ends, or with `at_any_turn` at any time.
static Range replay_loop(Bounds *scope, MlirOperation loop, intptr_t index, bool at_any_turn) {
  Bounds replay = {.op = loop, .parent = scope};
  track(&replay, carried_at(loop, index), false);
  if (at_any_turn)
    keep_history(&replay);
  MlirOperation copy = {0};
  while (replay.is_stale) {
    replay.is_stale = false;
    MlirValue *initial = NULL;
    for (ptrdiff_t i = 0; i < arrlen(replay.tracked); i++)
      pack(&initial, replay.tracked[i].form, replay.tracked[i].initial);
    copy = is_for(loop) ? replay_for(&replay, values_of(initial))
                        : replay_while(&replay, values_of(initial));
    arrfree(initial);
  }
  Range range = copy.ptr ? UNBOUNDED : bound_any_turn(scope, loop, replay.tracked[0].carried);
  MlirValue *results = copy.ptr ? results_of(copy) : NULL;
  const MlirValue *next = results;
  for (ptrdiff_t i = 0; results && i < arrlen(replay.tracked); i++) {
    Range last = unpack(&next, replay.tracked[i].form);
    range = i == 0 || replay.tracked[i].is_history ? last : range;
  }
  arrfree(results);
  arrfree(replay.tracked);
  forget_all(&replay);
  return range;
}

static Range range_of_argument(Bounds *scope, MlirValue value) {
  MlirOperation loop = mlirBlockGetParentOperation(defining_block(value));
  intptr_t index = mlirBlockArgumentGetArgNumber(value) - is_for(loop);
  if (!mlirBlockEqual(defining_block(value), body_of(loop, 0)))
    return range_of(scope, before_the_test(loop, value));
  if (index < 0)
    return (Range){range_of(scope, operand(loop, 0)).low, range_of(scope, operand(loop, 1)).high};
  if (!mlirOperationEqual(loop, scope->op))
    return replay_loop(scope, loop, index, true);
  track(scope, carried_at(loop, index), false);
  return UNBOUNDED;
}

// Besides the program's own, the only calls that give a float are those of the C library's
// mathematics.
static bool is_arithmetic(MlirOperation op) {
  return is_stock_arithmetic(op) || (op_kind(op) == OP_CALL && !extern_name(callee_of(op)) &&
                                     mlirTypeIsAFloat(type_of(result(op, 0))));
}

static Range derive(Bounds *scope, MlirValue value) {
  MlirOperation op = defining_op(value);
  if (lanes_of(value) > 1 || is_buffer(value))
    return UNBOUNDED;
  if (!op.ptr)
    return range_of_argument(scope, value);
  intptr_t index = mlirOpResultGetResultNumber(value);
  if (op_kind(op) == OP_FOR)
    return replay_loop(scope, op, index, false);
  if (op_kind(op) == OP_WHILE) {
    MlirValue passed = yielded(body_of(op, 0), 1 + index);
    bool is_carried = mlirValueIsABlockArgument(passed) && is_defined_inside(passed, op);
    return is_carried ? replay_loop(scope, op, mlirBlockArgumentGetArgNumber(passed), false)
                      : range_of(scope, passed);
  }
  if (op_kind(op) == OP_IF) {
    Range condition = range_of(scope, operand(op, 0));
    Range taken = range_of(scope, yielded(body_of(op, 0), index));
    return choose(&scope->b, condition, taken, range_of(scope, yielded(body_of(op, 1), index)));
  }
  return is_arithmetic(op) ? range_of_arithmetic(scope, value) : UNBOUNDED;
}

static const Ranges *ranges_of(Bounds *scope) {
  while (scope->parent)
    scope = scope->parent;
  if (scope->ranges)
    return scope->ranges;
  Question *lengths = NULL;
  MlirOperation *ops = ops_within(scope->op);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    bool has_lengths = op_kind(ops[i]) == OP_ALLOC || op_kind(ops[i]) == OP_RETURN;
    for (intptr_t k = 0; has_lengths && k < operand_count(ops[i]); k++)
      if (!is_buffer(operand(ops[i], k)))
        arrput(lengths, ((Question){ops[i], operand(ops[i], k)}));
  }
  scope->ranges = ranges_create(scope->op, lengths);
  arrfree(lengths);
  arrfree(ops);
  return scope->ranges;
}

// Fills the ends that are unbounded from the value's interval.
static Range completed(Bounds *scope, MlirValue value, Range range) {
  if ((range.low.ptr && range.high.ptr) || lanes_of(value) > 1 || is_buffer(value) ||
      !is_supported_type(type_of(value)) || element_of(value) != DSP_I64)
    return range;
  Interval interval = interval_of(ranges_of(scope), value);
  if (!range.low.ptr && interval.low >= -MAX_USEFUL_COUNT)
    range.low = ir_integer(&scope->b, type_of(value), (int64_t)interval.low);
  if (!range.high.ptr && interval.high <= MAX_USEFUL_COUNT)
    range.high = ir_integer(&scope->b, type_of(value), (int64_t)interval.high);
  return range;
}

static Bounds *scope_of(Bounds *bounds, MlirValue value) {
  while (bounds->parent && !is_defined_inside(value, bounds->op))
    bounds = bounds->parent;
  return bounds;
}

static bool is_known(Bounds *bounds, MlirValue value) {
  return index_map_get(scope_of(bounds, value)->places, value.ptr) != ABSENT;
}

// The first value without a range that `derive` is certain to ask for; null if there is none.
static MlirValue missing_input(Bounds *bounds, MlirValue value) {
  MlirOperation op = defining_op(value);
  if (!op.ptr || lanes_of(value) > 1 || is_buffer(value) ||
      (op_kind(op) != OP_IF && !is_arithmetic(op)))
    return NO_VALUE;
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (!is_known(bounds, operand(op, i)))
      return operand(op, i);
  for (intptr_t arm = 0; arm < mlirOperationGetNumRegions(op); arm++) {
    MlirValue yield = yielded(body_of(op, arm), mlirOpResultGetResultNumber(value));
    if (!is_known(bounds, yield))
      return yield;
  }
  return NO_VALUE;
}

// A chain of arithmetic can be as long as the program, which is too deep for recursion.
Range range_of(Bounds *bounds, MlirValue value) {
  MlirValue *pending = NULL;
  if (!is_known(bounds, value))
    arrput(pending, value);
  while (arrlen(pending) > 0) {
    MlirValue missing = missing_input(bounds, arrlast(pending));
    if (missing.ptr) {
      arrput(pending, missing);
    } else {
      MlirValue next = arrpop(pending);
      Bounds *scope = scope_of(bounds, next);
      remember(scope, next, completed(scope, next, derive(scope, next)));
    }
  }
  arrfree(pending);
  const Bounds *scope = scope_of(bounds, value);
  return scope->known[index_map_get(scope->places, value.ptr)];
}

// False if it is null, or depends on the arguments.
static bool evaluate_end(Bounds *bounds, MlirValue end, int64_t *integer) {
  if (!end.ptr || !defining_op(end).ptr || constant_integer(end, integer))
    return end.ptr && defining_op(end).ptr;
  Budget budget = {MAX_STEPS_PER_OP, MAX_FOLDED_ELEMENTS};
  MlirValue *constants = NULL;
  bool is_constant = evaluate_on_demand(defining_op(end), &budget, &bounds->b, &constants) &&
                     constant_integer(constants[mlirOpResultGetResultNumber(end)], integer);
  arrfree(constants);
  return is_constant;
}

int64_t constant_ceiling(Bounds *bounds, MlirOperation alloc) {
  Interval interval = interval_at(ranges_of(bounds), (Question){alloc, operand(alloc, 0)});
  int64_t ceiling = (int64_t)interval.high;
  int64_t replayed = 0;
  if (interval.low < interval.high &&
      evaluate_end(bounds, range_of(bounds, operand(alloc, 0)).high, &replayed) &&
      replayed < ceiling)
    ceiling = replayed;
  if (ceiling > MAX_USEFUL_COUNT && interval.low < interval.high)
    return DYNAMIC;
  return ceiling > 0 ? ceiling : 0;
}

Bounds *bounds_create(Builder b, MlirOperation function, Values arguments) {
  Bounds *bounds = NULL;
  arrput(bounds, ((Bounds){.b = b, .op = function}));
  for (intptr_t i = 0; i < arguments.count; i++)
    remember(bounds, argument(body_of(function, 0), i), exact_range(arguments.at[i]));
  return bounds;
}

void bounds_destroy(Bounds *bounds) {
  if (bounds->ranges)
    ranges_destroy(bounds->ranges);
  forget_all(bounds);
  arrfree(bounds);
}
