// Where code that is loaded into this process finds the functions of libm and libc.
#ifndef DSP_BACKEND_SYMBOLS_H
#define DSP_BACKEND_SYMBOLS_H

#include <llvm-c/LLJIT.h>

// By itself the JIT sees only global symbols, and so misses libm when a host without it has opened
// this library with dlopen.
void search_own_libraries(LLVMOrcLLJITRef jit);

#endif
