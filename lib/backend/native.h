// From the LLVM dialect to machine code: in memory, or as the bytes of an object file.
#ifndef DSP_BACKEND_NATIVE_H
#define DSP_BACKEND_NATIVE_H

#include "dialect/support/arena.h"
#include "dialect/support/embedded.h"
#include "lib/runtime/program.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/TargetMachine.h>
#include <mlir-c/IR.h>

// A function that fails returns false or NULL, and leaves the reason in `problem`.
typedef struct {
  Arena *arena;
  LLVMTargetMachineRef machine;
  bool is_freestanding; // it may call only memcpy, memset and libm
  LLVMContextRef context;
  LLVMModuleRef module;
  const char *problem;
  const char **externs; // stb_ds array: the C functions of the program that it calls
} Native;

bool native_translate(Native *native, MlirOperation module);
void native_free(Native *native);

bool native_calls(const Native *native, const char *function);
LLVMValueRef native_declare(const Native *native, const char *function, LLVMTypeRef type);
void native_add_attribute(const Native *native, LLVMValueRef function, LLVMAttributeIndex place,
                          const char *name);
// Promises that the function's pointers do not overlap where it writes through them.
void native_assume_no_overlap(const Native *native, const char *function);
// Gives the module private copies of the functions that it calls: those in some bitcode, or the
// runtime's support functions.
bool native_link(Native *native, const EmbeddedFile *bitcode);
bool native_link_support(Native *native);
// Defines the function of this name that frees what the support functions keep between calls.
void native_define_destroy(const Native *native, const char *name);
// Gives the declared forks their bodies. This follows optimisation, which must not depend on them.
void native_define_forks(const Native *native, bool uses_threads);
// Gives a body to `i32 NAME(state, frames, frame)`, which is dsp_step_sections for these sections.
// `steps` names the DspStep of each.
void native_define_pipeline(const Native *native, const char *name, const DspProgram *program,
                            const char *const *steps, int threads);
// Defines `dsp_program`. `entries` names its function, or the step of each section, and `firings`
// the code of each unit of a graph.
void native_define_program(const Native *native, const DspProgram *program,
                           const char *const *entries, const char *const *firings);

// Gives the program's C functions their names, and lists them. This follows optimisation too.
bool native_name_externs(Native *native);

bool native_optimize(Native *native, int level);
// After that, adapts the module to the C code and the libraries of its target.
bool native_follow_conventions(Native *native);
LLVMMemoryBufferRef native_emit(Native *native, LLVMCodeGenFileType type);
// Loads the module into `*jit`, which the caller disposes of. `externs` has the address of each.
bool native_load(Native *native, LLVMOrcLLJITRef *jit, void *const *externs);
// A function of a loaded module, to be cast to its own type.
typedef void NativeFunction(void);
NativeFunction *native_find(Native *native, LLVMOrcLLJITRef jit, const char *name);

#endif
