// Single elements of a filter's output or of a transform, each as a sum of its own.
#ifndef DSP_TRANSFORM_ELEMENTS_H
#define DSP_TRANSFORM_ELEMENTS_H

#include "dialect/dsp/ops.h"

MlirValue filter_element(Builder *b, Upfirdn filter, MlirValue index);

// Of a one-dimensional transform other than "irfft".
MlirValue transform_bin(Builder *b, Dft dft, MlirValue bin);
// Up to how many bins that costs less than the whole transform.
int64_t affordable_bins(Dft dft);

#endif
