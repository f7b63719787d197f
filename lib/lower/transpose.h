// Transposing a square of numbers that is held in vectors.
#ifndef DSP_LOWER_TRANSPOSE_H
#define DSP_LOWER_TRANSPOSE_H

#include "lib/lower/number.h"

// In place. There are as many rows as each has lanes, which is a power of two.
void transpose_lanes(Builder *b, Number *rows);

#endif
