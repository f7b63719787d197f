// The one analysis of signals. Theorems ask it for facts instead of matching sequences of
// operations, so they hold for any window, any scaling and literal taps alike.
#ifndef DSP_DSP_PROPERTIES_H
#define DSP_DSP_PROPERTIES_H

#include "dialect/dsp/ops.h"

// Exact, not within rounding. Only one-dimensional arrays have one.
Symmetry symmetry_of(MlirValue array);
// Whether a constant array would be symmetric but for its last few bits.
bool is_nearly_symmetric(MlirValue array);
// Whether the imaginary parts are zero, by type or by construction.
bool is_real(MlirValue array);
// Whether it depends on no array that arrives at run time, as a filter design does.
bool is_design(MlirValue array);

// A chain of elementwise maps reads as one scalar expression, whether it has been fused or not.
// Given an array or a scalar in a map's body, this returns what computes the same element: a scalar
// operation's result, a value from outside the maps, or an array that no map defines.
MlirValue element_source(MlirValue value);
// The scalar operation behind `value` if it is of this kind, otherwise null.
MlirOperation element_op(MlirValue value, OpKind kind);
// Whether a result of element_source is a scalar that is the same for every element.
bool is_uniform(MlirValue source);
// Whether the arrays between `array` and `source`, and `source` itself, serve nothing else.
bool serves_only(MlirValue source, MlirValue array);

#endif
