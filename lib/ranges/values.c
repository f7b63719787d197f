// The interval of a value at one point.
#include "lib/ranges/analysis.h"

#include "dialect/ir/memory.h"

// How far a value is recomputed from operands that an assumption may have narrowed since, and how
// many minima and maxima a difference is taken through.
enum { RECOMPUTED_DEPTH = 2, DIFFERENCE_DEPTH = 4 };

#define ANY_LENGTH ((Interval){0, INT64_MAX})

static bool is_integer(MlirValue value) {
  return mlirTypeIsAInteger(type_of(value)) || mlirTypeIsAIndex(type_of(value));
}

bool is_countable(MlirValue value) {
  return is_integer(value) || (is_array(value) && rank_of(value) > 0);
}

int width_of(MlirValue value) {
  return is_integer(value) ? bits_of(element_of(value)) : 64;
}

Interval *interval_in(const IntervalMap *map, const void *key) {
  intptr_t place = index_map_get(map->places, key);
  return place == ABSENT ? NULL : &map->intervals[place];
}

void interval_put(IntervalMap *map, const void *key, Interval interval) {
  Interval *known = interval_in(map, key);
  if (known) {
    *known = interval;
    return;
  }
  index_map_put(&map->places, key, arrlen(map->intervals));
  arrput(map->intervals, interval);
}

Interval stored_interval(const Ranges *ranges, MlirValue value) {
  int64_t constant = is_array(value) && rank_of(value) ? length_of(value, 0) : DYNAMIC;
  if (constant != DYNAMIC || (is_integer(value) && constant_integer(value, &constant)))
    return (Interval){constant, constant};
  const Interval *known = interval_in(&ranges->now, value.ptr);
  Interval any = is_array(value) ? ANY_LENGTH : any_integer(width_of(value));
  return known ? *known : any;
}

// The first is the better, if they contradict each other in code that is never reached.
static Interval refined(Interval x, Interval y, int bits) {
  Interval both = interval_meet(x, y, bits);
  return is_empty(both) ? x : both;
}

static bool is_integer_arithmetic(MlirOperation op) {
  return op_kind_has(op_kind(op), TRAIT_SCALAR) && is_integer(result(op, 0)) &&
         is_integer(operand(op, 0));
}

static Interval at_depth(Ranges *ranges, MlirValue value, int depth);

static Interval apply(Ranges *ranges, MlirOperation op, int depth) {
  Interval operands[MAX_SCALAR_OPERANDS] = {0};
  for (intptr_t i = 0; i < operand_count(op); i++)
    operands[i] = at_depth(ranges, operand(op, i), depth);
  return interval_apply(scalar_op_of(op), operands);
}

static Interval at_depth(Ranges *ranges, MlirValue value, int depth) {
  MlirOperation op = defining_op(value);
  return depth > 0 && is_integer_arithmetic(op)
             ? refined(stored_interval(ranges, value), apply(ranges, op, depth - 1),
                       width_of(value))
             : stored_interval(ranges, value);
}

static Interval sum_of(Ranges *ranges, const Linear *sum) {
  Interval total = sum->too_complex ? any_integer(64) : (Interval){sum->constant, sum->constant};
  for (int i = 0; i < sum->count; i++) {
    LinearTerm term = sum->terms[i];
    Interval x = term.axis == NO_AXIS ? interval_now(ranges, term.value)
                 : term.axis == 0     ? stored_interval(ranges, term.value)
                                      : ANY_LENGTH;
    x = interval_apply((ScalarOp){.kind = OP_MULI, .from = DSP_I64, .to = DSP_I64},
                       (Interval[]){x, {term.factor, term.factor}});
    total = interval_apply((ScalarOp){.kind = OP_ADDI, .from = DSP_I64, .to = DSP_I64},
                           (Interval[]){total, x});
  }
  return total;
}

// More may be known of a length than of its terms, as of the difference that x[-3:] has.
static Interval extent(Ranges *ranges, MlirValue array, int axis) {
  Linear length = linear_extent(array, axis);
  Interval by_terms = refined(ANY_LENGTH, sum_of(ranges, &length), 64);
  LinearTerm source = trace_extent(array, axis);
  return source.axis == NO_AXIS ? refined(by_terms, stored_interval(ranges, source.value), 64)
                                : by_terms;
}

Interval interval_now(Ranges *ranges, MlirValue value) {
  return is_array(value) ? extent(ranges, value, 0) : at_depth(ranges, value, RECOMPUTED_DEPTH);
}

// Whether the difference between `other` and either operand of `op` may overflow.
static bool may_wrap(Ranges *ranges, MlirOperation op, MlirValue other, bool is_subtracted) {
  Interval both =
      interval_join(interval_now(ranges, operand(op, 0)), interval_now(ranges, operand(op, 1)), 64);
  both = as_signed(both, 64);
  if (op_kind(op) == OP_MINSI)
    both.low = as_signed(interval_now(ranges, result(op, 0)), 64).low;
  Interval rest = as_signed(interval_now(ranges, other), 64);
  Interval x = is_subtracted ? rest : both;
  Interval y = is_subtracted ? both : rest;
  return x.low - y.high < INT64_MIN || x.high - y.low > INT64_MAX;
}

// x - y, in which what the two have in common cancels, also inside a minimum or a maximum: the
// length of x[i:i + 8] is min(i + 8, n) - min(i, n).
static Interval difference(Ranges *ranges, MlirValue x, MlirValue y, int depth) {
  Linear sum = linear_of(x);
  linear_add(&sum, y, -1, NULL);
  Interval whole = as_signed(sum_of(ranges, &sum), 64);
  for (int side = 0; side < 2 && depth > 0; side++) {
    MlirOperation op = defining_op(side ? y : x);
    if ((op_kind(op) != OP_MINSI && op_kind(op) != OP_MAXSI) ||
        may_wrap(ranges, op, side ? x : y, side))
      continue;
    Interval parts[2];
    for (int k = 0; k < 2; k++)
      parts[k] = side ? difference(ranges, x, operand(op, k), depth - 1)
                      : difference(ranges, operand(op, k), y, depth - 1);
    OpKind kind = (op_kind(op) == OP_MINSI) == (side == 0) ? OP_MINSI : OP_MAXSI;
    whole = refined(
        whole, interval_apply((ScalarOp){.kind = kind, .from = DSP_I64, .to = DSP_I64}, parts), 64);
  }
  return whole;
}

static Interval selected(Ranges *ranges, MlirOperation select) {
  Interval either = NO_INTEGERS;
  for (int arm = 0; arm < 2; arm++) {
    ptrdiff_t before = arrlen(ranges->undos);
    if (assume(ranges, operand(select, 0), arm == 0))
      either = interval_join(either, interval_now(ranges, operand(select, 1 + arm)),
                             width_of(result(select, 0)));
    retract(ranges, before);
  }
  return is_empty(either) ? interval_now(ranges, operand(select, 1)) : either;
}

static Interval table_entry(MlirAttribute table, int bits) {
  int64_t count = table.ptr ? mlirElementsAttrGetNumElements(table) : 0;
  Interval entries = count ? NO_INTEGERS : any_integer(bits);
  for (int64_t i = 0; i < count; i++) {
    int64_t entry = dense_element(table, i).integer;
    entries = interval_join(entries, (Interval){entry, entry}, bits);
  }
  return entries;
}

static Interval recalled(const Ranges *ranges, MlirOperation recall, Interval any) {
  Interval kept = NO_INTEGERS;
  for (ptrdiff_t i = 0; i < arrlen(ranges->keeps); i++) {
    const Interval *one = interval_in(&ranges->now, ranges->keeps[i].ptr);
    if (one && variable_of(ranges->keeps[i]) == variable_of(recall))
      kept = interval_join(kept, *one, width_of(result(recall, 0)));
  }
  return is_empty(kept) ? any : kept;
}

Interval derive_interval(Ranges *ranges, MlirValue value) {
  MlirOperation op = defining_op(value);
  int bits = width_of(value);
  Interval any = is_array(value) ? ANY_LENGTH : any_integer(bits);
  int64_t axis = 0;
  if (op_kind(op) == OP_RECALL)
    return recalled(ranges, op, any);
  if (op_kind(op) == OP_SELECT && is_integer(operand(op, 0)))
    return selected(ranges, op);
  if (is_array(value) || !is_relevant(ranges, value.ptr))
    return is_integer_arithmetic(op) ? apply(ranges, op, 0) : any;
  switch (op_kind(op)) {
  case OP_AVAILABLE: return (Interval){available_waits(op), INT64_MAX};
  case OP_WANTED: return (Interval){1, ENDLESS};
  case OP_EXTRACT: return table_entry(constant_array(operand(op, 0)), bits);
  case OP_LOAD: return table_entry(constant_contents(operand(op, 0)), bits);
  case OP_DIM:
    return constant_integer(operand(op, 1), &axis) ? extent(ranges, operand(op, 0), (int)axis)
                                                   : ANY_LENGTH;
  default: break;
  }
  Interval x = is_integer_arithmetic(op) ? apply(ranges, op, RECOMPUTED_DEPTH) : any;
  return op_kind(op) == OP_SUBI && bits == 64
             ? refined(x, difference(ranges, operand(op, 0), operand(op, 1), DIFFERENCE_DEPTH),
                       bits)
             : x;
}
