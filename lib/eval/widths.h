// How many bits of an integer can be other than 0.
#ifndef DSP_EVAL_WIDTHS_H
#define DSP_EVAL_WIDTHS_H

#include <mlir-c/IR.h>

// From the nearest operations that lead to it, and from what the loops around them record.
int used_width(MlirValue integer);

#endif
