// The rewrite that dsp-expand makes of one operation.
#ifndef DSP_TRANSFORM_EXPAND_H
#define DSP_TRANSFORM_EXPAND_H

#include "dialect/ir/builder.h"

// The same value from kernels and from nests that read by index; null if it is one of those.
MlirValue expansion_of(Builder *b, MlirOperation op);
// Replaces each operation within `root` that has one, and `root` too, by its expansion.
void expand_all(MlirOperation root);

#endif
