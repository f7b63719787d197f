// The processor that code is generated for.
#ifndef DSP_BACKEND_TARGET_H
#define DSP_BACKEND_TARGET_H

#include "dialect/dsp/settings.h"
#include "dialect/support/arena.h"

#include <llvm-c/TargetMachine.h>

// For any processor of x86-64 or AArch64. A NULL cpu is the host's own; an unknown one gives NULL.
LLVMTargetMachineRef create_machine(const char *cpu, int level);
// Whether its architecture is not the host's.
bool is_foreign(LLVMTargetMachineRef machine);
// A set of instructions that it has and the host lacks, the one of the shortest name; or NULL.
const char *missing_feature(Arena *arena, LLVMTargetMachineRef machine);
Target describe_machine(LLVMTargetMachineRef machine);
// `target` if it describes one that kernels can be sized for, and otherwise the host.
Target target_or_host(Target target);

#endif
