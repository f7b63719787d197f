// LLVM's target machine, and what kernels need to know of it.
#include "lib/backend/target.h"

#include "dialect/glue/shims.h"
#include "dialect/support/containers.h"

#include <llvm-c/Core.h>
#include <string.h>
#include <threads.h>

// The architectures that kernels can be sized for, besides whatever the host is.
static const char *const triples[] = {"x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"};

static void initialize_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
#define INITIALIZE(name)                                                                           \
  LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(),                              \
      LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter()
  INITIALIZE(X86);
  INITIALIZE(AArch64);
#undef INITIALIZE
}

static LLVMTargetMachineRef machine_for(const char *triple, const char *cpu, const char *features,
                                        int level) {
  LLVMTargetRef target = NULL;
  LLVMGetTargetFromTriple(triple, &target, NULL);
  return LLVMCreateTargetMachine(target, triple, cpu, features,
                                 level ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                 LLVMRelocPIC, LLVMCodeModelDefault);
}

static LLVMTargetMachineRef host_machine(const char *triple, int level) {
  char *cpu = LLVMGetHostCPUName();
  char *features = LLVMGetHostCPUFeatures();
  LLVMTargetMachineRef machine = machine_for(triple, cpu, features, level);
  LLVMDisposeMessage(cpu);
  LLVMDisposeMessage(features);
  return machine;
}

// NULL unless it is a 64-bit processor of this architecture.
static LLVMTargetMachineRef named_machine(const char *triple, const char *cpu, int level) {
  LLVMTargetMachineRef generic = machine_for(triple, "generic", "", level);
  bool is_known = shim_knows_cpu(generic, cpu);
  bool needs_long_mode = shim_has_feature(generic, "+64bit");
  LLVMDisposeTargetMachine(generic);
  LLVMTargetMachineRef machine = is_known ? machine_for(triple, cpu, "", level) : NULL;
  if (machine && needs_long_mode && !shim_has_feature(machine, "+64bit")) {
    LLVMDisposeTargetMachine(machine);
    return NULL;
  }
  return machine;
}

LLVMTargetMachineRef create_machine(const char *cpu, int level) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, initialize_llvm);
  char *host = LLVMGetDefaultTargetTriple();
  LLVMTargetMachineRef machine = !cpu || strcmp(cpu, "native") == 0
                                     ? host_machine(host, level)
                                     : named_machine(host, cpu, level);
  LLVMDisposeMessage(host);
  for (int i = 0; !machine && i < COUNT_OF(triples); i++)
    machine = named_machine(triples[i], cpu, level);
  return machine;
}

bool is_foreign(LLVMTargetMachineRef machine) {
  char *host = LLVMGetDefaultTargetTriple();
  char *triple = LLVMGetTargetMachineTriple(machine);
  bool differs = strncmp(host, triple, strcspn(host, "-") + 1) != 0;
  LLVMDisposeMessage(host);
  LLVMDisposeMessage(triple);
  return differs;
}

// Processors also differ in instructions for the operating system, which no program here contains.
static bool may_be_generated(const char *feature) {
  static const char *const families[] = {
      "sse", "ssse",   "avx",   "fma", "xop",  "f16c", "gfni",    "bmi",      "tbm", "lzcnt",
      "adx", "popcnt", "movbe", "ndd", "egpr", "ccmp", "dotprod", "fullfp16", "sve"};
  for (int i = 0; i < COUNT_OF(families); i++)
    if (strncmp(feature, families[i], strlen(families[i])) == 0)
      return true;
  return false;
}

const char *missing_feature(Arena *arena, LLVMTargetMachineRef machine) {
  char *features = LLVMGetHostCPUFeatures(); // "+avx2,-avx512f,..."
  const char *missing = NULL;
  char *rest = NULL;
  for (char *word = strtok_r(features, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
    const char *name = word + 1;
    if (word[0] == '-' && may_be_generated(name) && (!missing || strlen(name) < strlen(missing)) &&
        shim_has_feature(machine, arena_format(arena, "+%s", name)))
      missing = arena_format(arena, "%s", name);
  }
  LLVMDisposeMessage(features);
  return missing;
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
