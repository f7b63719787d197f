// Interval arithmetic whose ends are values of the IR, so that they can follow a call's arguments.
#ifndef DSP_INTERFACE_RANGE_H
#define DSP_INTERFACE_RANGE_H

#include "dialect/ir/builder.h"

// A null end is unbounded. A value that is known exactly has one and the same value at both ends.
typedef struct {
  MlirValue low, high;
} Range;

static inline bool is_exact(Range range) {
  return range.low.ptr && mlirValueEqual(range.low, range.high);
}

#define UNBOUNDED ((Range){0})

static inline Range exact_range(MlirValue value) {
  return (Range){value, value};
}

Range hull(Builder *b, Range x, Range y);
Range choose(Builder *b, Range condition, Range x, Range y);
// The range of a stock operation on these. Integers of under 64 bits are exact or else anything.
Range interval_rule(Builder *b, MlirOperation op, const Range *x);

#endif
