// Comparing values without running the program: structurally, and as sums of multiples.
#ifndef DSP_IR_LINEAR_H
#define DSP_IR_LINEAR_H

#include "dialect/ir/attributes.h"

// Whether two values are one, or come from equal pure operations on such values.
bool same_value(MlirValue a, MlirValue b);

enum { MAX_LINEAR_TERMS = 8, NO_AXIS = -1 };

// factor * value, or with an axis, factor * the length of that axis of the array `value`.
typedef struct {
  MlirValue value;
  int axis;
  int64_t factor;
} LinearTerm;

// constant + the terms, in 64-bit arithmetic that wraps. Starts as all zeros.
typedef struct {
  LinearTerm terms[MAX_LINEAR_TERMS];
  int count;
  int64_t constant;
  bool too_complex; // it no longer stands for anything
} Linear;

// Says which values are to stay terms rather than be taken apart.
typedef bool LinearLeaf(MlirValue value);

// Adds factor * value, an index or an i64. `is_leaf` may be NULL.
void linear_add(Linear *sum, MlirValue value, int64_t factor, LinearLeaf *is_leaf);
void linear_add_term(Linear *sum, LinearTerm term);
void linear_add_sum(Linear *sum, const Linear *other, int64_t factor);
Linear linear_of(MlirValue value);

// Whether a - b is known to be a constant, and which.
bool linear_difference(Linear a, Linear b, int64_t *difference);
bool linear_equal(Linear a, Linear b);

#endif
