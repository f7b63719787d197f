// What a condition says of the integers that it compares.
#include "lib/ranges/analysis.h"

// How far a condition is taken apart.
enum { CONDITION_DEPTH = 6 };

// The operand from which a value follows one to one, by widening or by adding a constant.
static MlirValue origin_of(MlirValue value, int64_t *added) {
  MlirOperation op = defining_op(value);
  OpKind kind = op_kind(op);
  *added = 0;
  bool is_widened =
      kind == OP_EXTSI || kind == OP_EXTUI || (kind == OP_INDEX_CAST && width_of(value) == 64);
  return is_widened || (kind == OP_ADDI && constant_integer(operand(op, 1), added)) ? operand(op, 0)
                                                                                    : NO_VALUE;
}

// What `subject` is if `value` lies in `x`.
static Interval traced_back(Ranges *ranges, MlirValue value, Interval x, MlirValue subject) {
  for (int64_t added = 0; !is_empty(x) && !mlirValueEqual(value, subject);) {
    value = origin_of(value, &added);
    if (!value.ptr)
      return interval_now(ranges, subject);
    x = interval_meet(interval_now(ranges, value), (Interval){x.low - added, x.high - added},
                      width_of(value));
  }
  return x;
}

static Interval compared(Ranges *ranges, MlirOperation test, bool truth, MlirValue subject) {
  int predicate = scalar_op_of(test).predicate;
  predicate = truth ? predicate : opposite_predicate(predicate);
  Interval allowed = interval_now(ranges, subject);
  for (int side = 0; side < 2; side++) {
    MlirValue value = operand(test, side);
    Interval x = interval_where(interval_now(ranges, value),
                                side ? mirrored_predicate(predicate) : predicate,
                                interval_now(ranges, operand(test, 1 - side)), width_of(value));
    allowed = interval_meet(allowed, traced_back(ranges, value, x, subject), width_of(subject));
  }
  return allowed;
}

// A condition as `x and y`, `x or y` or `not x`. `and` and `or` may be spelled as a choice.
typedef struct {
  OpKind kind;
  MlirValue parts[2];
} Logic;

static Logic logic_of(MlirValue condition) {
  MlirOperation op = defining_op(condition);
  OpKind kind = op_kind(op);
  if (kind == OP_ANDI || kind == OP_ORI)
    return (Logic){kind, {operand(op, 0), operand(op, 1)}};
  if (kind == OP_XORI && is_integer_constant(operand(op, 1), 1))
    return (Logic){kind, {operand(op, 0)}};
  for (int arm = 0; arm < 2 && (kind == OP_IF || kind == OP_SELECT); arm++) {
    intptr_t index = mlirOpResultGetResultNumber(condition);
    MlirValue one = kind == OP_IF ? yielded(body_of(op, arm), index) : operand(op, 1 + arm);
    MlirValue other = kind == OP_IF ? yielded(body_of(op, 1 - arm), index) : operand(op, 2 - arm);
    if (is_integer_constant(one, arm == 0))
      return (Logic){arm == 0 ? OP_ORI : OP_ANDI, {operand(op, 0), other}};
  }
  return (Logic){.kind = OP_UNKNOWN};
}

// What `subject` is if the condition has this truth.
static Interval implied(Ranges *ranges, MlirValue condition, bool truth, MlirValue subject,
                        int depth) {
  if (defined_by(condition, OP_CMPI).ptr)
    return compared(ranges, defining_op(condition), truth, subject);
  Logic logic = logic_of(condition);
  if (depth == 0 || logic.kind == OP_UNKNOWN)
    return interval_now(ranges, subject);
  if (logic.kind == OP_XORI)
    return implied(ranges, logic.parts[0], !truth, subject, depth - 1);
  Interval x = implied(ranges, logic.parts[0], truth, subject, depth - 1);
  Interval y = implied(ranges, logic.parts[1], truth, subject, depth - 1);
  return (logic.kind == OP_ANDI) == truth ? interval_meet(x, y, width_of(subject))
                                          : interval_join(x, y, width_of(subject));
}

// A limit that the loop itself changes would only make its guess creep.
static void note_threshold(Ranges *ranges, MlirValue limit) {
  if (!ranges->guessing.ptr ||
      (is_defined_inside(limit, ranges->guessing) && !defined_by(limit, OP_CONSTANT).ptr))
    return;
  Wide high = interval_now(ranges, limit).high;
  for (int offset = -1; offset <= 1; offset++) {
    ptrdiff_t i = 0;
    while (i < arrlen(ranges->thresholds) && ranges->thresholds[i] != high + offset)
      i++;
    if (i == arrlen(ranges->thresholds))
      arrput(ranges->thresholds, high + offset);
  }
}

// Appends the relevant integers that a condition compares, and notes what with.
static void find_subjects(Ranges *ranges, MlirValue condition, int depth, MlirValue **subjects) {
  Logic logic = logic_of(condition);
  for (int i = 0; depth > 0 && i < 2 && logic.parts[i].ptr; i++)
    find_subjects(ranges, logic.parts[i], depth - 1, subjects);
  MlirOperation test = defined_by(condition, OP_CMPI);
  for (int side = 0; test.ptr && side < 2; side++) {
    int64_t added = 0;
    for (MlirValue value = operand(test, side); value.ptr; value = origin_of(value, &added)) {
      if (!is_relevant(ranges, value.ptr))
        continue;
      arrput(*subjects, value);
      note_threshold(ranges, operand(test, 1 - side));
    }
  }
}

bool assume(Ranges *ranges, MlirValue condition, bool truth) {
  MlirValue *subjects = NULL;
  find_subjects(ranges, condition, CONDITION_DEPTH, &subjects);
  bool is_possible =
      interval_holds(stored_interval(ranges, condition), (Interval){truth, truth}, 1);
  for (ptrdiff_t i = 0; is_possible && i < arrlen(subjects); i++) {
    Interval x = implied(ranges, condition, truth, subjects[i], CONDITION_DEPTH);
    is_possible = !is_empty(x);
    if (is_possible) {
      arrput(ranges->undos, ((Undo){subjects[i], stored_interval(ranges, subjects[i])}));
      interval_put(&ranges->now, subjects[i].ptr, x);
    }
  }
  arrfree(subjects);
  return is_possible;
}

void retract(Ranges *ranges, ptrdiff_t count) {
  while (arrlen(ranges->undos) > count) {
    Undo undo = arrpop(ranges->undos);
    interval_put(&ranges->now, undo.value.ptr, undo.interval);
  }
}
