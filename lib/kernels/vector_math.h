// sin, cos, exp and the logarithms on vectors of f32 or f64, within a few units in the last place.
// They are built inline, so they fuse with their loop and need no vector library.
#ifndef DSP_KERNELS_VECTOR_MATH_H
#define DSP_KERNELS_VECTOR_MATH_H

#include "dialect/dsp/settings.h"
#include "dialect/ir/builder.h"

bool has_vector_form(OpKind kind);
// The result is accurate to `precision`, f32 or the type of `x`.
MlirValue vector_math(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                      DspElement precision);

#endif
