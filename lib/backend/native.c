// Translation, optimisation, code generation and loading, through the LLVM C API.
#include "lib/backend/native.h"

#include "dialect/dsp/ops.h"
#include "dialect/support/containers.h"
#include "dialect/support/embedded.h"
#include "lib/backend/instructions.h"
#include "lib/backend/parts.h"
#include "lib/backend/symbols.h"
#include "lib/backend/target.h"
#include "lib/runtime/support.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>
#include <string.h>

// lib/runtime/fft.c, pipeline.c, print.c and threads.c as bitcode, each before those that it
// calls.
extern const EmbeddedFile dsp_support_bitcode[];

// The first is the cause of any others.
static void keep_problem(Native *native, const char *message) {
  if (!native->problem)
    native->problem = arena_format(native->arena, "%s", message);
}

static bool succeeded(Native *native, LLVMErrorRef error) {
  if (error) {
    char *message = LLVMGetErrorMessage(error);
    keep_problem(native, message);
    LLVMDisposeErrorMessage(message);
  }
  return !error;
}

// Without these two LLVM would print its diagnostics, and exit after an error.
static void take_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *native) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *message = LLVMGetDiagInfoDescription(diagnostic);
  keep_problem(native, message);
  LLVMDisposeMessage(message);
}

static void take_jit_error(void *native, LLVMErrorRef error) {
  succeeded(native, error);
}

void native_add_attribute(const Native *native, LLVMValueRef function, LLVMAttributeIndex place,
                          const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAddAttributeAtIndex(function, place, LLVMCreateEnumAttribute(native->context, kind, 0));
}

// On most processors with 512-bit vectors, LLVM's own vectorisers would keep to half of that.
static void prefer_full_width(const Target *target, LLVMValueRef function) {
  if (target->vector_bytes == 64)
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
}

// Without vectors, nothing gains from more than an element's alignment, and a stack is small.
static void relax_alignment(LLVMValueRef function) {
  LLVMValueRef *ops = instructions_of(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (LLVMIsAAllocaInst(ops[i]))
      LLVMSetAlignment(ops[i], sizeof(int64_t));
  arrfree(ops);
}

bool native_translate(Native *native, MlirOperation module) {
  native->context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(native->context, take_diagnostic, native);
  native->module = mlirTranslateModuleToLLVMIR(module, native->context);
  if (!native->module) {
    native->problem = "the module cannot be translated to LLVM IR";
    return false;
  }
  char *triple = LLVMGetTargetMachineTriple(native->machine);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(native->machine);
  LLVMSetTarget(native->module, triple);
  LLVMSetModuleDataLayout(native->module, layout);
  LLVMDisposeTargetData(layout);
  LLVMDisposeMessage(triple);
  Target target = describe_machine(native->machine);
  FOR_EACH_FUNCTION (f, native->module) {
    native_add_attribute(native, f, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "nounwind");
    prefer_full_width(&target, f);
    if (native->is_freestanding) // loops that copy stay loops, and so none becomes a memmove
      LLVMAddTargetDependentFunctionAttr(f, "no-builtin-memcpy", "");
    if (target.is_scalar)
      relax_alignment(f);
    if (LLVMGetLinkage(f) == LLVMLinkOnceODRLinkage) // the helper for integer powers
      LLVMSetLinkage(f, LLVMInternalLinkage);
  }
  return true;
}

void native_free(Native *native) {
  if (native->module)
    LLVMDisposeModule(native->module);
  if (native->context)
    LLVMContextDispose(native->context);
  if (native->machine)
    LLVMDisposeTargetMachine(native->machine);
  arrfree(native->externs);
}

bool native_calls(const Native *native, const char *function) {
  return LLVMGetNamedFunction(native->module, function);
}

LLVMValueRef native_declare(const Native *native, const char *function, LLVMTypeRef type) {
  LLVMValueRef known = LLVMGetNamedFunction(native->module, function);
  return known ? known : LLVMAddFunction(native->module, function, type);
}

void native_assume_no_overlap(const Native *native, const char *function) {
  LLVMValueRef f = LLVMGetNamedFunction(native->module, function);
  for (unsigned i = 0; i < LLVMCountParams(f); i++)
    if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(f, i))) == LLVMPointerTypeKind)
      native_add_attribute(native, f, i + 1, "noalias");
}

bool native_name_externs(Native *native) {
  LLVMValueRef next = NULL;
  for (LLVMValueRef f = LLVMGetFirstFunction(native->module); f; f = next) {
    next = LLVMGetNextFunction(f);
    const char *name = extern_name(value_name(f));
    if (!name)
      continue;
    name = arena_format(native->arena, "%s", name);
    arrput(native->externs, name);
    LLVMValueRef namesake = LLVMGetNamedFunction(native->module, name);
    if (namesake && !LLVMIsDeclaration(namesake)) {
      native->problem = arena_format(
          native->arena, "'%s' is the name both of an 'extern def' and of a generated function",
          name);
      return false;
    }
    if (namesake) {
      LLVMReplaceAllUsesWith(f, namesake);
      LLVMDeleteFunction(f);
    } else {
      LLVMSetValueName2(f, name, strlen(name));
    }
  }
  return true;
}

static bool run_passes(Native *native, const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, true);
  LLVMPassBuilderOptionsSetSLPVectorization(options, true);
  bool done = succeeded(native, LLVMRunPasses(native->module, pipeline, native->machine, options));
  LLVMDisposePassBuilderOptions(options);
  return done;
}

// The names that `support` exports, as an stb_ds array; empty unless the module calls one.
static const char **needed_exports(const Native *native, LLVMModuleRef support) {
  const char **names = NULL;
  bool is_needed = false;
  FOR_EACH_FUNCTION (f, support) {
    if (LLVMIsDeclaration(f) || LLVMGetLinkage(f) != LLVMExternalLinkage)
      continue;
    arrput(names, arena_format(native->arena, "%s", value_name(f)));
    is_needed |= native_calls(native, arrlast(names));
  }
  if (!is_needed)
    arrfree(names);
  return names;
}

bool native_link(Native *native, const EmbeddedFile *bitcode) {
  bool linked = true;
  for (const EmbeddedFile *file = bitcode; linked && file->name; file++) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        (const char *)file->data, file->size, file->name, false);
    LLVMModuleRef support = NULL;
    linked = !LLVMParseBitcodeInContext2(native->context, buffer, &support);
    LLVMDisposeMemoryBuffer(buffer);
    const char **names = linked ? needed_exports(native, support) : NULL;
    if (names)
      linked = !LLVMLinkModules2(native->module, support);
    else if (support)
      LLVMDisposeModule(support);
    for (ptrdiff_t i = 0; linked && i < arrlen(names); i++)
      LLVMSetLinkage(LLVMGetNamedFunction(native->module, names[i]), LLVMInternalLinkage);
    arrfree(names);
  }
  if (!linked)
    native->problem = "the runtime's support functions cannot be linked in";
  return linked && run_passes(native, "globaldce");
}

bool native_link_support(Native *native) {
  return native_link(native, dsp_support_bitcode);
}

// The x86 backend turns a select back into a branch where that shortens a loop's critical path, on
// the assumption that it will be predicted. One that depends on a signal will not.
static void keep_selects(const Native *native, LLVMValueRef function) {
  static const char name[] = "unpredictable";
  unsigned kind = LLVMGetMDKindIDInContext(native->context, name, strlen(name));
  LLVMValueRef flag =
      LLVMMetadataAsValue(native->context, LLVMMDNodeInContext2(native->context, NULL, 0));
  LLVMValueRef *ops = instructions_of(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (LLVMIsASelectInst(ops[i]))
      LLVMSetMetadata(ops[i], kind, flag);
  arrfree(ops);
}

bool native_optimize(Native *native, int level) {
  if (level == 0)
    return true;
  if (has_long_function(native->module)) {
    if (!run_passes(native, BEFORE_CUTTING))
      return false;
    cut_long_functions(native->module);
  }
  bool done = run_passes(native, "default<O3>");
  FOR_EACH_FUNCTION (f, native->module)
    keep_selects(native, f);
  return done;
}

LLVMMemoryBufferRef native_emit(Native *native, LLVMCodeGenFileType type) {
  char *message = NULL;
  LLVMMemoryBufferRef buffer = NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer(native->machine, native->module, type, &message, &buffer))
    keep_problem(native, message);
  LLVMDisposeMessage(message);
  if (!native->problem)
    return buffer;
  LLVMDisposeMemoryBuffer(buffer);
  return NULL;
}

static LLVMErrorRef define_function(LLVMOrcLLJITRef jit, const char *name, uintptr_t address) {
  LLVMOrcCSymbolMapPair symbol = {
      LLVMOrcLLJITMangleAndIntern(jit, name),
      {address, {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
  return LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit),
                               LLVMOrcAbsoluteSymbols(&symbol, 1));
}

static LLVMErrorRef define_support(LLVMOrcLLJITRef jit) {
  const struct {
    const char *name;
    uintptr_t address;
  } functions[] = {{"dsp_reserve", (uintptr_t)dsp_reserve},
                   {"dsp_prepare_workers", (uintptr_t)dsp_prepare_workers},
                   {"dsp_offer_details", (uintptr_t)dsp_offer_details},
                   {"dsp_fork_join", (uintptr_t)dsp_fork_join},
                   {"dsp_print", (uintptr_t)dsp_print},
                   {"dsp_fft_f32", (uintptr_t)dsp_fft_f32},
                   {"dsp_fft_f64", (uintptr_t)dsp_fft_f64}};
  LLVMErrorRef error = NULL;
  for (int i = 0; !error && i < COUNT_OF(functions); i++)
    error = define_function(jit, functions[i].name, functions[i].address);
  return error;
}

// The JIT only links: it loads the same object that `build` would write.
bool native_load(Native *native, LLVMOrcLLJITRef *jit, void *const *externs) {
  if (!succeeded(native, LLVMOrcCreateLLJIT(jit, NULL)) || !succeeded(native, define_support(*jit)))
    return false;
  LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(*jit), take_jit_error,
                                          native);
  search_own_libraries(*jit);
  for (ptrdiff_t i = 0; i < arrlen(native->externs); i++)
    if (!succeeded(native, define_function(*jit, native->externs[i], (uintptr_t)externs[i])))
      return false;
  LLVMMemoryBufferRef object = native_emit(native, LLVMObjectFile);
  return object && succeeded(native, LLVMOrcLLJITAddObjectFile(
                                         *jit, LLVMOrcLLJITGetMainJITDylib(*jit), object));
}

NativeFunction *native_find(Native *native, LLVMOrcLLJITRef jit, const char *name) {
  LLVMOrcExecutorAddress address = 0;
  bool found = succeeded(native, LLVMOrcLLJITLookup(jit, &address, name));
  return found ? (NativeFunction *)address : NULL; // NOLINT(performance-no-int-to-ptr)
}
