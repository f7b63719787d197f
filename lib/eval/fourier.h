// The discrete Fourier transform at compile time, in double precision.
#ifndef DSP_EVAL_FOURIER_H
#define DSP_EVAL_FOURIER_H

#include "dialect/ir/scalar.h"

// exp(-2 pi j k / n) for 0 <= k < n, rounded once, and exact at the quarter turns.
Scalar root_of_unity(int64_t k, int64_t n);

// In place, unscaled.
void fourier_transform(Scalar *x, int64_t n, bool is_inverse);
// The number of complex multiplications in that.
int64_t fourier_steps(int64_t n);

#endif
