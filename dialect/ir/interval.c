#include "dialect/ir/interval.h"

static Wide least(Wide x, Wide y) {
  return x < y ? x : y;
}

static Wide most(Wide x, Wide y) {
  return x > y ? x : y;
}

static Wide power_of_two(Wide exponent) {
  return (Wide)1 << exponent;
}

// As numbers from `start` to before start + 2^bits.
static Interval in_window(Interval x, Wide start, int bits) {
  if (is_empty(x))
    return x;
  Wide mask = power_of_two(bits) - 1;
  Wide low = start + ((x.low - start) & mask);
  return x.high - x.low > start + mask - low ? (Interval){start, start + mask}
                                             : (Interval){low, low + (x.high - x.low)};
}

Interval any_integer(int bits) {
  return (Interval){-power_of_two(bits - 1), power_of_two(bits - 1) - 1};
}

Interval as_signed(Interval x, int bits) {
  return in_window(x, -power_of_two(bits - 1), bits);
}

Interval as_unsigned(Interval x, int bits) {
  return in_window(x, 0, bits);
}

static Interval narrower(Interval x, Interval y) {
  return y.high - y.low < x.high - x.low ? y : x;
}

static Interval wrapped(Interval x, int bits) {
  return narrower(as_signed(x, bits), as_unsigned(x, bits));
}

static Interval hull(Interval x, Interval y) {
  if (is_empty(x) || is_empty(y))
    return is_empty(x) ? y : x;
  return (Interval){least(x.low, y.low), most(x.high, y.high)};
}

static Interval overlap(Interval x, Interval y) {
  return (Interval){most(x.low, y.low), least(x.high, y.high)};
}

Interval interval_join(Interval x, Interval y, int bits) {
  return narrower(hull(as_signed(x, bits), as_signed(y, bits)),
                  hull(as_unsigned(x, bits), as_unsigned(y, bits)));
}

Interval interval_meet(Interval x, Interval y, int bits) {
  return narrower(overlap(as_signed(x, bits), as_signed(y, bits)),
                  overlap(as_unsigned(x, bits), as_unsigned(y, bits)));
}

bool interval_holds(Interval x, Interval part, int bits) {
  return is_empty(part) || (!is_empty(x) && in_window(part, x.low, bits).high <= x.high);
}

static Interval product(Interval x, Interval y) {
  Wide corners[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
  return (Interval){least(least(corners[0], corners[1]), least(corners[2], corners[3])),
                    most(most(corners[0], corners[1]), most(corners[2], corners[3]))};
}

static Wide magnitude(Interval x) {
  return most(-x.low, x.high);
}

// A division by 0 is never reached.
static Interval quotient(Interval x, Interval y) {
  if (y.low < 0 || y.high == 0)
    return (Interval){-magnitude(x), magnitude(x)};
  y.low = most(y.low, 1);
  return (Interval){least(x.low / y.low, x.low / y.high), most(x.high / y.low, x.high / y.high)};
}

static Interval truncated_remainder(Interval x, Interval y) {
  if (x.low >= 0 && x.high < y.low)
    return x;
  Wide limit = most(magnitude(y) - 1, 0);
  return overlap(hull(x, (Interval){0, 0}), (Interval){-limit, limit});
}

static Interval shifted_right(Interval x, Interval by) {
  return (Interval){least(x.low >> by.low, x.low >> by.high),
                    most(x.high >> by.low, x.high >> by.high)};
}

// A shift by the width or more has no value, so a program never uses one.
static Interval shifted(OpKind kind, Interval x, Interval by, int bits) {
  by = as_unsigned(by, bits);
  by = (Interval){least(by.low, bits - 1), least(by.high, bits - 1)};
  if (kind == OP_SHLI)
    return product(as_signed(x, bits), (Interval){power_of_two(by.low), power_of_two(by.high)});
  return shifted_right(kind == OP_SHRSI ? as_signed(x, bits) : as_unsigned(x, bits), by);
}

// Of operands without a sign.
static Interval bitwise(OpKind kind, Interval x, Interval y) {
  if (kind == OP_ANDI)
    return (Interval){0, least(x.high, y.high)};
  Wide ones = 0;
  while (ones < most(x.high, y.high))
    ones = 2 * ones + 1;
  return (Interval){kind == OP_ORI ? most(x.low, y.low) : 0, least(ones, x.high + y.high)};
}

static Interval comparison(int predicate, Interval x, Interval y, int bits) {
  return (Interval){is_empty(interval_where(x, opposite_predicate(predicate), y, bits)),
                    !is_empty(interval_where(x, predicate, y, bits))};
}

static Interval apply_binary(ScalarOp op, Interval left, Interval right) {
  int bits = bits_of(op.from);
  bool is_unsigned = op.kind == OP_DIVUI || op.kind == OP_REMUI || op.kind == OP_MINUI ||
                     op.kind == OP_MAXUI || op.kind == OP_ANDI || op.kind == OP_ORI ||
                     op.kind == OP_XORI;
  Interval x = is_unsigned ? as_unsigned(left, bits) : as_signed(left, bits);
  Interval y = is_unsigned ? as_unsigned(right, bits) : as_signed(right, bits);
  switch (op.kind) {
  case OP_ADDI: return (Interval){left.low + right.low, left.high + right.high};
  case OP_SUBI: return (Interval){left.low - right.high, left.high - right.low};
  case OP_MULI: return product(x, y);
  case OP_DIVSI:
  case OP_DIVUI: return quotient(x, y);
  case OP_REMSI:
  case OP_REMUI: return truncated_remainder(x, y);
  case OP_MINSI:
  case OP_MINUI: return (Interval){least(x.low, y.low), least(x.high, y.high)};
  case OP_MAXSI:
  case OP_MAXUI: return (Interval){most(x.low, y.low), most(x.high, y.high)};
  case OP_ANDI:
  case OP_ORI:
  case OP_XORI: return bitwise(op.kind, x, y);
  case OP_SHLI:
  case OP_SHRSI:
  case OP_SHRUI: return shifted(op.kind, left, right, bits);
  case OP_CMPI: return comparison(op.predicate, left, right, bits);
  default: return any_integer(bits_of(op.to));
  }
}

Interval interval_apply(ScalarOp op, const Interval *operands) {
  int bits = bits_of(op.to);
  switch (op.kind) {
  case OP_EXTUI: return as_unsigned(operands[0], bits_of(op.from));
  case OP_EXTSI:
  case OP_INDEX_CAST: return wrapped(as_signed(operands[0], bits_of(op.from)), bits);
  case OP_BITCAST:
  case OP_TRUNCI: return wrapped(operands[0], bits);
  case OP_SELECT: return interval_join(operands[1], operands[2], bits);
  default: return wrapped(apply_binary(op, operands[0], operands[1]), bits);
  }
}

static Interval without_end(Interval x, Interval point, int bits) {
  if (point.low != point.high)
    return x;
  return (Interval){x.low + interval_holds(point, (Interval){x.low, x.low}, bits),
                    x.high - interval_holds(point, (Interval){x.high, x.high}, bits)};
}

Interval interval_where(Interval x, int predicate, Interval y, int bits) {
  if (predicate == CMPI_EQ)
    return interval_meet(x, y, bits);
  if (predicate == CMPI_NE)
    return without_end(x, y, bits);
  bool is_unsigned = predicate >= CMPI_ULT;
  Interval allowed = is_unsigned ? as_unsigned(any_integer(bits), bits) : any_integer(bits);
  y = in_window(y, allowed.low, bits);
  switch (is_unsigned ? predicate - CMPI_ULT + CMPI_SLT : predicate) {
  case CMPI_SLT: allowed.high = y.high - 1; break;
  case CMPI_SLE: allowed.high = y.high; break;
  case CMPI_SGT: allowed.low = y.low + 1; break;
  default: allowed.low = y.low;
  }
  return interval_meet(x, allowed, bits);
}

int opposite_predicate(int predicate) {
  static const int opposites[] = {CMPI_NE,  CMPI_EQ,  CMPI_SGE, CMPI_SGT, CMPI_SLE,
                                  CMPI_SLT, CMPI_UGE, CMPI_UGT, CMPI_ULE, CMPI_ULT};
  return opposites[predicate];
}

int mirrored_predicate(int predicate) {
  static const int mirrors[] = {CMPI_EQ,  CMPI_NE,  CMPI_SGT, CMPI_SGE, CMPI_SLT,
                                CMPI_SLE, CMPI_UGT, CMPI_UGE, CMPI_ULT, CMPI_ULE};
  return mirrors[predicate];
}
