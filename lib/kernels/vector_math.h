// sin, cos, exp, the logarithms, pow, tanh and the arctangents on vectors of f32 or f64, within a
// few units in the last place. They are built inline, so they fuse with their loop and need no
// vector library.
#ifndef DSP_KERNELS_VECTOR_MATH_H
#define DSP_KERNELS_VECTOR_MATH_H

#include "dialect/dsp/settings.h"
#include "lib/lower/number.h"

bool has_vector_form(OpKind kind);
// The result is accurate to `precision`, f32 or the type of `x`.
MlirValue vector_math(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                      DspElement precision);
// The same for pow and atan2, accurate to the type of the operands.
MlirValue vector_math_of_two(const Builder *b, const Target *target, OpKind kind, MlirValue x,
                             MlirValue y);
// cos x + i sin x
Number vector_phasor(const Builder *b, const Target *target, MlirValue x, DspElement precision);

// Any function of scalars, by the C library.
MlirValue scalar_math(Builder *b, OpKind kind, Values operands);

#endif
