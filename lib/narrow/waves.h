// The sine or cosine of a phase that grows evenly with an integer, as in cos(w * i + phi), in f32.
// The phase is counted in 2^-64 turns, so whole turns drop out exactly however large i is.
#ifndef DSP_NARROW_WAVES_H
#define DSP_NARROW_WAVES_H

#include "dialect/ir/arith.h"

// Also exp(0 * i), which is the size of a complex wave.
bool is_wave(MlirValue x);
MlirValue wave_in_single(Builder *b, MlirValue x);

#endif
