// The limits on a program that comes as MLIR. Its parser and its inliner have none of their own.
#ifndef DSP_API_IR_LIMITS_H
#define DSP_API_IR_LIMITS_H

#include "dsl/diagnostics.h"

#include <mlir-c/IR.h>

// Before parsing: nesting, and the sizes of shapes. Both return false after reporting.
bool check_ir_text(Diagnostics *diagnostics, const Source *source);
// Before inlining.
bool check_ir_growth(MlirOperation module);

#endif
