#include "lib/interface/range.h"

#include "dialect/ir/arith.h"

static MlirValue if_both(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  return x.ptr && y.ptr ? ir_binary(b, kind, x, y) : NO_VALUE;
}

static MlirValue if_either(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  if (x.ptr && y.ptr)
    return ir_binary(b, kind, x, y);
  return x.ptr ? x : y;
}

Range hull(Builder *b, Range x, Range y) {
  if (is_exact(x) && is_exact(y) && mlirValueEqual(x.low, y.low))
    return x;
  MlirValue some = x.low.ptr ? x.low : x.high;
  if (!some.ptr || element_of(some) != DSP_I64)
    return UNBOUNDED;
  return (Range){if_both(b, OP_MINSI, x.low, y.low), if_both(b, OP_MAXSI, x.high, y.high)};
}

Range choose(Builder *b, Range condition, Range x, Range y) {
  if (!is_exact(condition))
    return hull(b, x, y);
  MlirValue low = x.low.ptr && y.low.ptr ? ir_select(b, condition.low, x.low, y.low) : NO_VALUE;
  if (is_exact(x) && is_exact(y))
    return exact_range(low);
  return (Range){low,
                 x.high.ptr && y.high.ptr ? ir_select(b, condition.low, x.high, y.high) : NO_VALUE};
}

// No memory is this large, and small steps from it do not wrap.
#define VAST (INT64_C(1) << 61)

// A test of each such step would keep LLVM from solving the loops that count.
static bool is_small_step(OpKind kind, MlirValue x, MlirValue step) {
  int64_t size = 0;
  return kind != OP_MULI && !constant_integer(x, &size) && constant_integer(step, &size) &&
         size > INT32_MIN && size < INT32_MAX;
}

// Whether `x` plus, minus or times `y` is far from wrapping. A null end is no obstacle.
static MlirValue is_safe(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  if (!x.ptr || !y.ptr || is_small_step(kind, x, y) || is_small_step(kind, y, x))
    return ir_bool(b, true);
  MlirValue limit = ir_integer(b, type_of(x), VAST);
  MlirValue sizes[] = {ir_max(b, x, ir_neg(b, x)), ir_max(b, y, ir_neg(b, y))};
  MlirValue room =
      kind == OP_MULI ? ir_div(b, limit, ir_max(b, sizes[1], ir_like(b, y, 1))) : limit;
  return ir_and(b, ir_compare_unsigned(b, LESS_EQUAL, sizes[0], room),
                ir_compare_unsigned(b, LESS_EQUAL, sizes[1], limit));
}

// What may have wrapped is taken to be vast.
static Range unless_wrapped(Builder *b, MlirValue is_sound, Range range) {
  if (range.low.ptr)
    range.low = ir_select(b, is_sound, range.low, ir_integer(b, type_of(range.low), -VAST));
  if (range.high.ptr)
    range.high = ir_select(b, is_sound, range.high, ir_integer(b, type_of(range.high), VAST));
  return range;
}

// Combines low with low, and high with high.
static Range end_by_end(Builder *b, OpKind kind, Range x, Range y) {
  return unless_wrapped(b,
                        ir_and(b, is_safe(b, kind, x.low, y.low), is_safe(b, kind, x.high, y.high)),
                        (Range){if_both(b, kind, x.low, y.low), if_both(b, kind, x.high, y.high)});
}

static Range product(Builder *b, Range x, Range y) {
  int64_t factor = 0;
  if (is_exact(y) && constant_integer(y.low, &factor) && factor > 0)
    return end_by_end(b, OP_MULI, x, y);
  if (is_exact(x) && constant_integer(x.low, &factor) && factor > 0)
    return product(b, y, x);
  if (!x.high.ptr || !y.high.ptr)
    return UNBOUNDED;
  if (!x.low.ptr || !y.low.ptr) { // indices that multiply into a length have been checked for sign
    MlirValue zero = ir_like(b, x.high, 0);
    if (!mlirTypeIsAIndex(type_of(zero)))
      return UNBOUNDED;
    return end_by_end(b, OP_MULI, (Range){.high = ir_max(b, x.high, zero)},
                      (Range){.high = ir_max(b, y.high, zero)});
  }
  Range straight = end_by_end(b, OP_MULI, x, y);
  Range crossed = end_by_end(b, OP_MULI, x, (Range){y.high, y.low});
  Range corners = hull(b, straight, crossed);
  return hull(b, corners,
              hull(b, (Range){straight.high, straight.low}, (Range){crossed.high, crossed.low}));
}

// Truncation moves towards 0, and lengths are only ever divided by positive numbers.
static Range quotient(Builder *b, Range x, Range y) {
  if (!y.low.ptr)
    return UNBOUNDED;
  MlirValue zero = ir_like(b, y.low, 0);
  MlirValue divisor = ir_max(b, y.low, ir_like(b, y.low, 1));
  return (Range){if_both(b, OP_DIVSI, if_both(b, OP_MINSI, x.low, zero), divisor),
                 if_both(b, OP_DIVSI, if_both(b, OP_MAXSI, x.high, zero), divisor)};
}

Range interval_rule(Builder *b, MlirOperation op, const Range *x) {
  MlirType type = type_of(result(op, 0));
  if (op_kind(op) == OP_SELECT)
    return choose(b, x[0], x[1], x[2]);
  if (element_of_type(type) != DSP_I64)
    return UNBOUNDED;
  switch (op_kind(op)) {
  case OP_ADDI: return end_by_end(b, OP_ADDI, x[0], x[1]);
  case OP_SUBI: return end_by_end(b, OP_SUBI, x[0], (Range){x[1].high, x[1].low});
  case OP_MINSI:
    return (Range){if_both(b, OP_MINSI, x[0].low, x[1].low),
                   if_either(b, OP_MINSI, x[0].high, x[1].high)};
  case OP_MAXSI:
    return (Range){if_either(b, OP_MAXSI, x[0].low, x[1].low),
                   if_both(b, OP_MAXSI, x[0].high, x[1].high)};
  case OP_MULI: return product(b, x[0], x[1]);
  case OP_DIVSI:
  case OP_DIVUI: return quotient(b, x[0], x[1]);
  case OP_REMSI: {
    MlirValue most = if_both(b, OP_MAXSI, x[1].high, x[1].low.ptr ? ir_neg(b, x[1].low) : NO_VALUE);
    return most.ptr ? (Range){ir_neg(b, most), most} : UNBOUNDED;
  }
  case OP_INDEX_CAST:
    return (Range){x[0].low.ptr ? ir_cast(b, OP_INDEX_CAST, x[0].low, type) : NO_VALUE,
                   x[0].high.ptr ? ir_cast(b, OP_INDEX_CAST, x[0].high, type) : NO_VALUE};
  default: return UNBOUNDED;
  }
}
