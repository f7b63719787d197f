// Parting complex numbers takes one shuffle if no number leaves its 16 bytes of a vector, and a
// second to put the lanes in order. A nest that cannot tell its lanes apart does without that.
#ifndef DSP_LOWER_MIXED_LANES_H
#define DSP_LOWER_MIXED_LANES_H

#include "lib/lower/lower.h"

// Whether the last counter serves only to read runs of one complex type, and the nest reduces, or
// maps to that type.
bool can_mix_lanes(MlirOperation nest);

Number load_mixed(Builder *b, const Array *array, MlirValue position, int lanes);
void store_mixed(Builder *b, const Array *array, MlirValue position, Number value);

#endif
