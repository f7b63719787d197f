// Walks over an LLVM module.
#ifndef DSP_BACKEND_INSTRUCTIONS_H
#define DSP_BACKEND_INSTRUCTIONS_H

#include "dialect/support/containers.h"

#include <llvm-c/Core.h>

#define FOR_EACH_FUNCTION(f, module)                                                               \
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; (f) = LLVMGetNextFunction(f))

// As an stb_ds array, which stays valid while they are replaced.
static inline LLVMValueRef *instructions_of(LLVMValueRef function) {
  LLVMValueRef *instructions = NULL;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef op = LLVMGetFirstInstruction(block); op; op = LLVMGetNextInstruction(op))
      arrput(instructions, op);
  return instructions;
}

static inline const char *value_name(LLVMValueRef value) {
  return LLVMGetValueName2(value, &(size_t){0});
}

#endif
