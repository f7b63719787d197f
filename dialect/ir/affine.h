// Recognises index arithmetic that the affine dialect can express.
#ifndef DSP_IR_AFFINE_H
#define DSP_IR_AFFINE_H

#include "dialect/ir/builder.h"

// If `index` is a linear function of the indices of affine loops and of values that are fixed for
// the whole function, returns that map and appends its operands to an stb_ds array. Otherwise null.
MlirAttribute affine_map_of(MlirValue index, MlirValue **operands);

#endif
