// Short transforms as straight-line code, on scalars or on vectors.
#ifndef DSP_FFT_BUTTERFLY_H
#define DSP_FFT_BUTTERFLY_H

#include "lib/lower/number.h"

enum { MAX_RADIX = 32 };

// Replaces `radix` complex numbers by their forward transform.
void butterfly(Builder *b, Number *x, int radix);
// About how many additions and multiply-adds that takes.
int butterfly_operations(int radix);

#endif
