// The constant intervals in which the integers of a function lie, whatever its arguments and its
// data are. It works before and after lowering. An array on tensors stands for its first length.
#ifndef DSP_RANGES_RANGES_H
#define DSP_RANGES_RANGES_H

#include "dialect/ir/arith.h"
#include "dialect/ir/interval.h"

// A value where an operation runs, so with all that the checks and branches before it have shown.
typedef struct {
  MlirOperation at;
  MlirValue value;
} Question;

typedef struct Ranges Ranges;

// Follows only what the questions, an stb_ds array, depend on.
Ranges *ranges_create(MlirOperation function, const Question *questions);
void ranges_destroy(Ranges *ranges);

// Both are signed. The answer to one of the questions is empty if that place is never reached.
Interval interval_at(const Ranges *ranges, Question question);
// Of everything that a value can be; the whole of its type if no question depends on it.
Interval interval_of(const Ranges *ranges, MlirValue value);

// An integer that lies in a signed interval, clamped to it so that any later analysis sees that.
MlirValue ir_limit(Builder *b, MlirValue x, Interval limits);

// A count that may be larger than this has no limit but its type's, which is no useful bound.
enum { MAX_USEFUL_COUNT = 1 << 26 };

#endif
