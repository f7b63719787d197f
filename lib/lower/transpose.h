// Reordering the lanes of vectors, in the ways that processors do cheaply.
#ifndef DSP_LOWER_TRANSPOSE_H
#define DSP_LOWER_TRANSPOSE_H

#include "lib/lower/number.h"

// Transposes a square in place. There are as many rows as each has lanes, which is a power of two.
void transpose_lanes(Builder *b, Number *rows);
// The same for pairs of lanes, such as complex numbers as they lie in memory, in half as many rows.
void transpose_pairs(Builder *b, MlirValue *rows);

// Separating the parts of complex numbers is cheapest if they may come out in another order. This
// is which of the numbers a lane then holds.
int separated_lane(DspElement part, int lanes, int lane);
// From the natural order to that one, and back. Each cancels the slow half of a load or a store.
Number to_separated_order(Builder *b, Number x);
Number from_separated_order(Builder *b, Number x);

#endif
