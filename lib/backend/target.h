// The processor that code is generated for.
#ifndef DSP_BACKEND_TARGET_H
#define DSP_BACKEND_TARGET_H

#include "dialect/dsp/settings.h"
#include "dialect/support/arena.h"

#include <llvm-c/TargetMachine.h>

// As LLVM names it. With no triple the cpu decides the architecture, with no cpu the triple's usual
// one is meant, and with neither the host's own.
typedef struct {
  const char *triple, *cpu;
} Processor;

// Why there is no code for it, or NULL.
const char *processor_problem(Arena *arena, Processor processor);
// For one that has no problem.
LLVMTargetMachineRef create_machine(Processor processor, int level);

// Whether its triple starts with this.
bool has_architecture(LLVMTargetMachineRef machine, const char *prefix);
// Whether its architecture or its operating system is not the host's.
bool is_foreign(LLVMTargetMachineRef machine);
// A set of instructions that it has and the host lacks, the one of the shortest name; or NULL.
const char *missing_feature(Arena *arena, LLVMTargetMachineRef machine);
Target describe_machine(LLVMTargetMachineRef machine);
// `target` if it describes one that kernels can be sized for, and otherwise the host.
Target target_or_host(Target target);

#endif
