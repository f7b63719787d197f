// Intervals of integers, and what the scalar operations make of them. Integers in the IR have no
// sign, so an interval stands for its numbers modulo 2^bits: [250, 260] of 8 bits is also [-6, 4].
#ifndef DSP_IR_INTERVAL_H
#define DSP_IR_INTERVAL_H

#include "dialect/ir/scalar.h"

// Holds the product of any two integers of the language.
__extension__ typedef __int128 Wide;

// Both ends belong to it.
typedef struct {
  Wide low, high;
} Interval;

#define NO_INTEGERS ((Interval){1, 0})

static inline bool is_empty(Interval x) {
  return x.low > x.high;
}

Interval any_integer(int bits);
// The same integers as numbers with a sign, or without; all of them if they would not be adjacent.
Interval as_signed(Interval x, int bits);
Interval as_unsigned(Interval x, int bits);

// These hold at least the union, and the intersection.
Interval interval_join(Interval x, Interval y, int bits);
Interval interval_meet(Interval x, Interval y, int bits);
bool interval_holds(Interval x, Interval part, int bits);

// Of an operation from integers to an integer. No operand is empty.
Interval interval_apply(ScalarOp op, const Interval *operands);

// The numbers of `x` that compare as `predicate` says with some number of `y`.
Interval interval_where(Interval x, int predicate, Interval y, int bits);
// The predicate of arith.cmpi that holds when this one does not, and with its operands swapped.
int opposite_predicate(int predicate);
int mirrored_predicate(int predicate);

#endif
