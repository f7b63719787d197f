// LLVM's target machine, and what kernels need to know of it.
#include "lib/backend/target.h"

#include "dialect/glue/shims.h"
#include "dialect/support/containers.h"

#include <llvm-c/Core.h>
#include <string.h>
#include <threads.h>

typedef struct {
  const char *name;     // the first part of its triples
  const char *triple;   // what the name alone stands for
  const char *cpu;      // the usual one
  const char *features; // that the usual one has in practice, beyond LLVM's least
  const char *needed;   // features that tell its processors from the others of their family
} Architecture;

static const Architecture architectures[] = {
    {"x86_64", "x86_64-unknown-linux-gnu", "x86-64", "", "+64bit"},
    {"aarch64", "aarch64-unknown-linux-gnu", "generic", "", ""},
    {"thumbv7em", "thumbv7em-unknown-none-eabihf", "cortex-m4", "", "+mclass,+dsp,+vfp4d16sp"},
    {"riscv64", "riscv64-unknown-linux-gnu", "generic-rv64", "+m,+a,+f,+d,+c", "+64bit"},
    {"wasm32", "wasm32-unknown-unknown", "generic", "+simd128", ""},
};

static void initialize_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
#define INITIALIZE(name)                                                                           \
  LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(),                              \
      LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter()
  INITIALIZE(X86);
  INITIALIZE(AArch64);
  INITIALIZE(ARM);
  INITIALIZE(RISCV);
  INITIALIZE(WebAssembly);
#undef INITIALIZE
}

// Code for a system with a loader may become part of a shared library.
static LLVMTargetMachineRef machine_for(const char *triple, const char *cpu, const char *features,
                                        int level) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, initialize_llvm);
  LLVMTargetRef target = NULL;
  LLVMGetTargetFromTriple(triple, &target, NULL);
  bool is_placed = strncmp(triple, "thumb", strlen("thumb")) == 0 && !strstr(triple, "linux");
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, cpu, features, level ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
      is_placed || strncmp(triple, "wasm", strlen("wasm")) == 0 ? LLVMRelocStatic : LLVMRelocPIC,
      LLVMCodeModelDefault);
  shim_call_standard_names(machine);
  return machine;
}

static LLVMTargetMachineRef host_machine(const char *triple, int level) {
  char *cpu = LLVMGetHostCPUName();
  char *features = LLVMGetHostCPUFeatures();
  LLVMTargetMachineRef machine = machine_for(triple, cpu, features, level);
  LLVMDisposeMessage(cpu);
  LLVMDisposeMessage(features);
  return machine;
}

static bool share_architecture(const char *triple, const char *other) {
  size_t length = strcspn(triple, "-");
  return length == strcspn(other, "-") && strncmp(triple, other, length) == 0;
}

// NULL for one that is not in the table.
static const Architecture *architecture_of(const char *triple) {
  for (int i = 0; i < COUNT_OF(architectures); i++)
    if (share_architecture(triple, architectures[i].name))
      return &architectures[i];
  return NULL;
}

// NULL unless it is a processor of this architecture.
static LLVMTargetMachineRef named_machine(const char *triple, const char *cpu, int level) {
  const Architecture *architecture = architecture_of(triple);
  if (!architecture)
    return NULL;
  LLVMTargetMachineRef machine =
      machine_for(triple, architecture->cpu, architecture->features, level);
  if (!cpu || strcmp(cpu, "generic") == 0 || strcmp(cpu, architecture->cpu) == 0)
    return machine;
  bool is_known = shim_knows_cpu(machine, cpu, architecture->needed);
  LLVMDisposeTargetMachine(machine);
  return is_known ? machine_for(triple, cpu, "", level) : NULL;
}

// The caller disposes of it.
static char *full_triple(const char *given) {
  if (!given)
    return LLVMGetDefaultTargetTriple();
  const Architecture *architecture = architecture_of(given);
  return LLVMNormalizeTargetTriple(architecture && !strchr(given, '-') ? architecture->triple
                                                                       : given);
}

LLVMTargetMachineRef create_machine(Processor processor, int level) {
  char *host = full_triple(NULL);
  char *triple = full_triple(processor.triple);
  bool is_native = processor.cpu ? strcmp(processor.cpu, "native") == 0 : !processor.triple;
  LLVMTargetMachineRef machine = is_native && share_architecture(triple, host)
                                     ? host_machine(triple, level)
                                     : named_machine(triple, processor.cpu, level);
  LLVMDisposeMessage(host);
  LLVMDisposeMessage(triple);
  for (int i = 0; !machine && !processor.triple && i < COUNT_OF(architectures); i++)
    machine = named_machine(architectures[i].triple, processor.cpu, level);
  return machine;
}

static const char *architecture_names(Arena *arena) {
  const char *names = architectures[0].name;
  for (int i = 1; i < COUNT_OF(architectures); i++)
    names = arena_format(arena, "%s%s%s", names, i + 1 < COUNT_OF(architectures) ? ", " : " and ",
                         architectures[i].name);
  return names;
}

const char *processor_problem(Arena *arena, Processor processor) {
  if (processor.triple && !architecture_of(processor.triple))
    return arena_format(arena, "unknown target '%s'; the architectures are %s", processor.triple,
                        architecture_names(arena));
  if (processor.triple && !shim_is_elf_or_wasm(processor.triple))
    return arena_format(arena, "the objects of '%s' are neither ELF nor WebAssembly",
                        processor.triple);
  LLVMTargetMachineRef machine = create_machine(processor, 0);
  if (machine) {
    LLVMDisposeTargetMachine(machine);
    return NULL;
  }
  return processor.triple
             ? arena_format(arena,
                            "unknown processor '%s' for the target '%s'; 'llc -mtriple=%s "
                            "-mcpu=help' lists LLVM's names",
                            processor.cpu, processor.triple, processor.triple)
             : arena_format(arena, "unknown processor '%s'; LLVM's names for %s are known",
                            processor.cpu, architecture_names(arena));
}

bool has_architecture(LLVMTargetMachineRef machine, const char *prefix) {
  char *triple = LLVMGetTargetMachineTriple(machine);
  bool has = strncmp(triple, prefix, strlen(prefix)) == 0;
  LLVMDisposeMessage(triple);
  return has;
}

// What follows the vendor in a full triple.
static const char *system_of(const char *triple) {
  const char *vendor = strchr(triple, '-');
  const char *system = vendor ? strchr(vendor + 1, '-') : NULL;
  return system ? system : "";
}

bool is_foreign(LLVMTargetMachineRef machine) {
  char *host = LLVMGetDefaultTargetTriple();
  char *triple = LLVMGetTargetMachineTriple(machine);
  bool differs =
      !share_architecture(host, triple) || strcmp(system_of(host), system_of(triple)) != 0;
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

static Target describe_registers(LLVMTargetMachineRef machine) {
  if (shim_has_feature(machine, "+avx512f") || shim_has_feature(machine, "+zvl512b"))
    return (Target){.vector_bytes = 64, .vector_registers = 32, .has_fma = true};
  if (shim_has_feature(machine, "+neon") || shim_has_feature(machine, "+v"))
    return (Target){.vector_bytes = shim_has_feature(machine, "+zvl256b") ? 32 : 16,
                    .vector_registers = 32,
                    .has_fma = true};
  if (shim_has_feature(machine, "+sse2") || shim_has_feature(machine, "+simd128"))
    return (Target){.vector_bytes = shim_has_feature(machine, "+avx") ? 32 : 16,
                    .vector_registers = 16,
                    .has_fma = shim_has_feature(machine, "+fma")};
  return (Target){.vector_bytes = 16, .vector_registers = 32, .is_scalar = true};
}

Target describe_machine(LLVMTargetMachineRef machine) {
  Target target = describe_registers(machine);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  target.is_32_bit = LLVMPointerSize(layout) == sizeof(int32_t);
  LLVMDisposeTargetData(layout);
  target.is_tiny = shim_has_feature(machine, "+mclass");
  target.lacks_doubles = (target.is_tiny && !shim_has_feature(machine, "+fp64")) ||
                         (has_architecture(machine, "riscv") && !shim_has_feature(machine, "+d"));
  return target;
}

Target target_or_host(Target target) {
  bool is_usable =
      target.vector_bytes == 16 || target.vector_bytes == 32 || target.vector_bytes == 64;
  if (is_usable && target.vector_registers >= 8)
    return target;
  LLVMTargetMachineRef host = create_machine((Processor){0}, 0);
  target = describe_machine(host);
  LLVMDisposeTargetMachine(host);
  return target;
}
