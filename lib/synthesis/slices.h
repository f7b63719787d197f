// Lets a kernel read a slice such as x[t] where it lies. Loads from a fresh copy would have to wait
// for the stores that made it.
#ifndef DSP_SYNTHESIS_SLICES_H
#define DSP_SYNTHESIS_SLICES_H

#include "dialect/dsp/ops.h"

// The array of which `array` is one unbroken stretch, and which is still as it was when `user`
// runs. Null if there is none.
MlirValue whole_of_slice(MlirValue array, MlirOperation user);
// Where such a slice starts, in elements.
MlirValue start_of_slice(Builder *b, MlirValue array);

#endif
