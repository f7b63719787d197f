// How narrow the states of loops are.
#ifndef DSP_TABLES_STATES_H
#define DSP_TABLES_STATES_H

#include <mlir-c/IR.h>

// Records the widths of the arguments of each loop that works on bits.
void narrow_states(MlirOperation function);

#endif
