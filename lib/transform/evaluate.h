// The folding of dsp-evaluate, for passes that make constants of their own.
#ifndef DSP_TRANSFORM_EVALUATE_H
#define DSP_TRANSFORM_EVALUATE_H

#include <mlir-c/IR.h>

// Folds the scalars, lengths and branches in a block that depend only on constants.
void fold_scalars(MlirBlock block);
// The same with arrays and loops too, whatever the settings say.
void fold_arrays(MlirBlock block);

#endif
