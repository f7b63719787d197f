// What a loop carries. A short counted loop is replayed turn by turn. For any other, a guess grows
// until no turn leads out of it, by leaps to the numbers that the loop compares with, and then
// shrinks to what the turns make of it.
#include "lib/ranges/analysis.h"

#include "dialect/ir/control.h"

enum { MAX_REPLAYED_TURNS = 64, MAX_LEAPS = 16, SHRINKINGS = 2 };

typedef struct {
  Ranges *ranges;
  MlirOperation op;
  intptr_t first_operand, first_argument; // of what it carries
  Interval counter;                       // of an scf.for
  Interval *carried, *next, *results;     // stb_ds arrays
} Turns;

static MlirValue carried_value(const Turns *turns, intptr_t index) {
  return argument(body_of(turns->op, 0), turns->first_argument + index);
}

static void clear(Interval *intervals) {
  for (ptrdiff_t i = 0; i < arrlen(intervals); i++)
    intervals[i] = NO_INTEGERS;
}

static void enter(const Turns *turns, MlirBlock block, const Interval *arguments) {
  for (ptrdiff_t i = 0; i < arrlen(arguments); i++)
    define_interval(turns->ranges, argument(block, turns->first_argument + i), arguments[i]);
  interpret_block(turns->ranges, block);
}

static void walk_while(const Turns *turns) {
  Ranges *ranges = turns->ranges;
  enter(turns, body_of(turns->op, 0), turns->carried);
  MlirOperation test = mlirBlockGetTerminator(body_of(turns->op, 0));
  ptrdiff_t before = arrlen(ranges->undos);
  if (assume(ranges, operand(test, 0), false))
    join_operands(ranges, test, 1, turns->results);
  retract(ranges, before);
  if (!assume(ranges, operand(test, 0), true))
    return;
  Interval *passed = no_intervals(result_count(turns->op));
  join_operands(ranges, test, 1, passed);
  enter(turns, body_of(turns->op, 1), passed);
  join_operands(ranges, mlirBlockGetTerminator(body_of(turns->op, 1)), 0, turns->next);
  arrfree(passed);
}

// From `carried` to `next`.
static void walk_turn(const Turns *turns) {
  Ranges *ranges = turns->ranges;
  clear(turns->next);
  clear(turns->results);
  ptrdiff_t before = arrlen(ranges->undos);
  if (op_kind(turns->op) == OP_WHILE) {
    walk_while(turns);
    retract(ranges, before);
    return;
  }
  if (op_kind(turns->op) == OP_FOR)
    define_interval(ranges, argument(body_of(turns->op, 0), 0), turns->counter);
  for (intptr_t region = 0; region < mlirOperationGetNumRegions(turns->op); region++) {
    MlirBlock block = body_of(turns->op, region);
    if (!block.ptr)
      continue;
    enter(turns, block, turns->carried);
    join_operands(ranges, mlirBlockGetTerminator(block), 0, turns->next);
    retract(ranges, before);
  }
}

static bool is_sought(const Turns *turns, intptr_t index) {
  return is_relevant(turns->ranges, carried_value(turns, index).ptr);
}

// A quarter of the type's range is the last stop, since a step from there does not yet wrap.
static Interval leap(const Ranges *ranges, Interval from, Interval to, int bits, bool is_last) {
  Wide quarter = any_integer(bits).high / 2;
  Interval limits = {to.low >= 0 ? 0 : -quarter, quarter};
  if (limits.low > to.low || limits.high < to.high)
    limits = interval_join(to, limits, bits).low < 0 ? any_integer(bits)
                                                     : as_unsigned(any_integer(bits), bits);
  for (ptrdiff_t i = 0; !is_last && i < arrlen(ranges->thresholds); i++) {
    Wide threshold = ranges->thresholds[i];
    if (threshold <= to.low && threshold > limits.low)
      limits.low = threshold;
    if (threshold >= to.high && threshold < limits.high)
      limits.high = threshold;
  }
  return (Interval){to.low < from.low ? limits.low : to.low,
                    to.high > from.high ? limits.high : to.high};
}

// Says whether the guess had to grow.
static bool grow(const Turns *turns, int round) {
  bool has_grown = false;
  for (ptrdiff_t i = 0; i < arrlen(turns->carried); i++) {
    int bits = width_of(carried_value(turns, i));
    Interval *guess = &turns->carried[i];
    if (interval_holds(*guess, turns->next[i], bits))
      continue;
    Interval both = interval_join(*guess, turns->next[i], bits);
    if (round > 2 * MAX_LEAPS || turns->ranges->fuel < 0)
      *guess = any_integer(bits);
    else
      *guess = round == 0 ? both : leap(turns->ranges, *guess, both, bits, round > MAX_LEAPS);
    has_grown = true;
  }
  return has_grown;
}

static void start_over(const Turns *turns, Interval *into) {
  join_operands(turns->ranges, turns->op, turns->first_operand, into);
  for (ptrdiff_t i = 0; i < arrlen(into); i++)
    if (!is_sought(turns, i) || turns->ranges->fuel < 0)
      into[i] = any_integer(width_of(carried_value(turns, i)));
}

static void find_fixed_point(const Turns *turns) {
  Ranges *ranges = turns->ranges;
  MlirOperation outer = ranges->guessing;
  ranges->guessing = turns->op;
  int round = 0;
  do
    walk_turn(turns);
  while (grow(turns, round++));
  for (int k = 0; round > 2 && k < SHRINKINGS; k++) {
    if (k > 0)
      walk_turn(turns);
    start_over(turns, turns->next);
    for (ptrdiff_t i = 0; i < arrlen(turns->carried); i++)
      turns->carried[i] =
          interval_meet(turns->carried[i], turns->next[i], width_of(carried_value(turns, i)));
  }
  ranges->guessing = outer;
  if (!outer.ptr)
    arrfree(ranges->thresholds);
}

// Leaves in `carried` all that the loop may end with.
static void replay(Turns *turns, Interval from, Interval to, int64_t step) {
  Interval *last = no_intervals(arrlen(turns->carried));
  turns->ranges->replays++;
  for (Wide counter = from.low;; counter += step) {
    for (ptrdiff_t i = 0; counter >= to.low && i < arrlen(last); i++)
      last[i] = interval_join(last[i], turns->carried[i], width_of(carried_value(turns, i)));
    if (counter >= to.high)
      break;
    turns->counter = (Interval){counter, counter};
    walk_turn(turns);
    for (ptrdiff_t i = 0; i < arrlen(last); i++)
      turns->carried[i] = turns->next[i];
  }
  turns->ranges->replays--;
  arrfree(turns->carried);
  turns->carried = last;
}

// Sets the counter of an scf.for, and replays the loop if that is worthwhile. Says whether it did.
static bool try_replay(Turns *turns, bool carries) {
  int bits = width_of(operand(turns->op, 0));
  Interval from = as_signed(interval_now(turns->ranges, operand(turns->op, 0)), bits);
  Interval to = as_signed(interval_now(turns->ranges, operand(turns->op, 1)), bits);
  turns->counter = (Interval){from.low, to.high - 1};
  int64_t step = 0;
  bool is_short = carries && turns->ranges->fuel > 0 && from.low == from.high &&
                  constant_integer(operand(turns->op, 2), &step) && step > 0 &&
                  (to.high - from.low) / step <= MAX_REPLAYED_TURNS;
  if (is_short)
    replay(turns, from, to, step);
  return is_short;
}

void interpret_loop(Ranges *ranges, MlirOperation loop) {
  bool is_for = op_kind(loop) == OP_FOR;
  intptr_t count = operand_count(loop) - (is_for ? FOR_BOUNDS : 0);
  Turns turns = {.ranges = ranges,
                 .op = loop,
                 .first_operand = is_for ? FOR_BOUNDS : 0,
                 .first_argument = is_for ? FOR_COUNTERS : 0,
                 .carried = no_intervals(count),
                 .next = no_intervals(count),
                 .results = no_intervals(result_count(loop))};
  start_over(&turns, turns.carried);
  bool carries = false;
  for (intptr_t i = 0; i < count; i++)
    carries |= is_sought(&turns, i) && ranges->fuel > 0;
  if (!is_for || !try_replay(&turns, carries)) {
    if (carries)
      find_fixed_point(&turns);
    walk_turn(&turns);
  }
  for (intptr_t i = 0; i < result_count(loop); i++)
    define_interval(ranges, result(loop, i), is_for ? turns.carried[i] : turns.results[i]);
  arrfree(turns.carried);
  arrfree(turns.next);
  arrfree(turns.results);
}
