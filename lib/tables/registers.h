// Short arrays of bits that loops and branches carry as words.
#ifndef DSP_TABLES_REGISTERS_H
#define DSP_TABLES_REGISTERS_H

#include <mlir-c/IR.h>

// Where an array is packed whole that was unpacked whole, passes the word on instead.
void keep_registers_packed(MlirOperation module);

#endif
