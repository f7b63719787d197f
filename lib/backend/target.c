// LLVM's target machine, and what kernels need to know of it.
#include "lib/backend/target.h"

#include "dialect/glue/shims.h"

#include <llvm-c/Core.h>
#include <string.h>
#include <threads.h>

static void initialize_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
}

static LLVMTargetMachineRef machine_for(const char *cpu, const char *features, int level) {
  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetRef target = NULL;
  LLVMGetTargetFromTriple(triple, &target, NULL);
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, cpu, features, level ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
      LLVMRelocPIC, LLVMCodeModelDefault);
  LLVMDisposeMessage(triple);
  return machine;
}

LLVMTargetMachineRef create_machine(const char *cpu, int level) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, initialize_llvm);
  char *host_cpu = LLVMGetHostCPUName();
  char *host_features = LLVMGetHostCPUFeatures();
  LLVMTargetMachineRef machine = machine_for(host_cpu, host_features, level);
  LLVMDisposeMessage(host_cpu);
  LLVMDisposeMessage(host_features);
  if (!cpu || strcmp(cpu, "native") == 0)
    return machine;

  bool is_known = shim_knows_cpu(machine, cpu);
  bool needs_long_mode = shim_has_feature(machine, "+64bit");
  LLVMDisposeTargetMachine(machine);
  machine = is_known ? machine_for(cpu, "", level) : NULL;
  if (machine && needs_long_mode && !shim_has_feature(machine, "+64bit")) {
    LLVMDisposeTargetMachine(machine);
    return NULL;
  }
  return machine;
}

Target describe_machine(LLVMTargetMachineRef machine) {
  if (shim_has_feature(machine, "+avx512f"))
    return (Target){.vector_bytes = 64, .vector_registers = 32, .has_fma = true};
  if (shim_has_feature(machine, "+neon"))
    return (Target){.vector_bytes = 16, .vector_registers = 32, .has_fma = true};
  return (Target){.vector_bytes = shim_has_feature(machine, "+avx") ? 32 : 16,
                  .vector_registers = 16,
                  .has_fma = shim_has_feature(machine, "+fma")};
}

Target target_or_host(Target target) {
  bool is_usable =
      target.vector_bytes == 16 || target.vector_bytes == 32 || target.vector_bytes == 64;
  if (is_usable && target.vector_registers >= 8)
    return target;
  LLVMTargetMachineRef host = create_machine(NULL, 0);
  target = describe_machine(host);
  LLVMDisposeTargetMachine(host);
  return target;
}
