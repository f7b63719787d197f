// Short transforms as straight-line code, on scalars or on vectors.
#ifndef DSP_FFT_BUTTERFLY_H
#define DSP_FFT_BUTTERFLY_H

#include "lib/lower/number.h"

enum { MAX_RADIX = 32 };

// Replaces `radix` complex numbers by their forward transform.
void butterfly(Builder *b, Number *x, int radix);

// Builds the code for one input of a butterfly.
typedef Number LegReader(const void *data, int leg);

// The same for a butterfly that has work on both sides, and so may want more registers than there
// are. It reads each leg only when it needs it, and sets its first results aside in memory: LLVM
// would spill twice as many.
void butterfly_within(Builder *b, Number *x, int radix, int registers, LegReader *read,
                      const void *data);

// About how many additions and multiply-adds that takes.
int butterfly_operations(int radix);

#endif
