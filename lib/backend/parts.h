// Cuts very long functions into parts. With every call inlined a program is one function, and many
// of LLVM's passes take quadratic time in the size of a function.
#ifndef DSP_BACKEND_PARTS_H
#define DSP_BACKEND_PARTS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// The passes that cutting needs first. A buffer that is passed to a part could no longer become
// registers, and a part cannot hold a return.
#define BEFORE_CUTTING "function(instsimplify,adce,sroa,mergereturn)"

bool has_long_function(LLVMModuleRef module);
void cut_long_functions(LLVMModuleRef module);

#endif
