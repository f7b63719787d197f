// Bodies of patterns as arithmetic on scalars, which can run in the lanes of vectors.
#ifndef DSP_PATTERNS_SCALARIZE_H
#define DSP_PATTERNS_SCALARIZE_H

#include "dialect/ir/lists.h"

// Whether it needs neither effects nor arrays of its own.
bool is_plain_arithmetic(MlirBlock block);
bool has_loop(MlirBlock block);

// A plain copy of a block, in which each small array that it takes or yields is its elements. The
// caller destroys it. Null if there can be none.
MlirBlock scalarized(Arena *arena, MlirBlock block);

// The elements of some scalars and small arrays, and the other way round for the types of `models`.
Values flattened(Builder *b, Arena *arena, Values values);
Values unflattened(Builder *b, Arena *arena, Values elements, Values models);

#endif
