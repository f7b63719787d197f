// The operations that have kernels of their own.
#ifndef DSP_KERNELS_KERNELS_H
#define DSP_KERNELS_KERNELS_H

#include "lib/lower/lower.h"

void lower_conv(Lowering *l, MlirOperation op);
void lower_upfirdn(Lowering *l, MlirOperation op);
void lower_iir(Lowering *l, MlirOperation op);
void lower_lms(Lowering *l, MlirOperation op);
void lower_dft(Lowering *l, MlirOperation op);
// Before the walk: moves each transform next to the maps that it will compute, and notes them.
void fuse_with_transforms(Lowering *l, MlirOperation function);

#endif
