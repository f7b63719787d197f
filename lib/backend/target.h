// The processor that code is generated for.
#ifndef DSP_BACKEND_TARGET_H
#define DSP_BACKEND_TARGET_H

#include "dialect/dsp/settings.h"

#include <llvm-c/TargetMachine.h>

// For the host's architecture. A NULL cpu is the host's own; an unknown one gives NULL.
LLVMTargetMachineRef create_machine(const char *cpu, int level);
Target describe_machine(LLVMTargetMachineRef machine);
// `target` if it describes one that kernels can be sized for, and otherwise the host.
Target target_or_host(Target target);

#endif
