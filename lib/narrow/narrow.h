// dsp-narrow-floats and dsp-narrow-integers fit lowered code to a small processor. The language's
// integers have 64 bits and its weak floats are f64 on every target, so a result never depends on
// the target; what can be shown not to need that width is computed without it.
#ifndef DSP_NARROW_NARROW_H
#define DSP_NARROW_NARROW_H

#include "dialect/ir/arith.h"

// What the C interface of a 32-bit target checks, and so what the analysis starts from: the length
// of an input along an axis, and that of any buffer. Sums of a few lengths still fit.
enum { MAX_NARROW_INPUT = 1 << 28, MAX_NARROW_LENGTH = (1 << 30) - 1 };
#define TOO_LONG_INPUT "an input is longer than 2^28, the limit on a 32-bit target"

// Computes in 32 bits the indices, counters and other integers whose intervals fit in them.
void narrow_integers(MlirOperation function);
// Computes in f32 the factors that follow from integers and constants, such as 1 / sqrt(len(x)).
void narrow_factors(MlirOperation module);
// Holds in f32 the tables and states that are of f64 but are only ever read as f32.
void narrow_storage(MlirOperation module);

#endif
