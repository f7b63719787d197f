// The operations that have kernels of their own.
#ifndef DSP_KERNELS_KERNELS_H
#define DSP_KERNELS_KERNELS_H

#include "lib/lower/lower.h"

void lower_conv(Lowering *l, MlirOperation op);
void lower_upfirdn(Lowering *l, MlirOperation op);
void lower_iir(Lowering *l, MlirOperation op);
void lower_lms(Lowering *l, MlirOperation op);
void lower_dft(Lowering *l, MlirOperation op);

#endif
