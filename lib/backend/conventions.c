// What an optimised module still lacks, for the C code and the libraries of its target.
#include "dialect/glue/shims.h"
#include "dialect/support/embedded.h"
#include "lib/backend/instructions.h"
#include "lib/backend/native.h"
#include "lib/backend/target.h"

#include <string.h>

// lib/runtime/arithmetic.c
extern const EmbeddedFile dsp_thumb_bitcode[];

static bool is_integer_of(LLVMTypeRef type, unsigned bits) {
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == bits;
}

static bool is_float(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMFloatTypeKind;
}

static bool is_power_of_two(LLVMValueRef x) {
  return LLVMIsAConstantInt(x) && __builtin_popcountll(LLVMConstIntGetZExtValue(x)) == 1;
}

static const char *routine_for_intrinsic(const Native *native, const char *name) {
  static const struct {
    const char *intrinsic, *routine;
    const char *feature; // with which the processor needs none, if there is such
  } table[] = {{"llvm.roundeven.f32", "dsp_roundevenf", "+fp-armv8d16sp"},
               {"llvm.roundeven.f64", "dsp_roundeven", "+fp-armv8d16"},
               {"llvm.maximum.f64", "dsp_maximum", NULL},
               {"llvm.minimum.f64", "dsp_minimum", NULL}};
  for (int i = 0; i < COUNT_OF(table); i++)
    if (strcmp(name, table[i].intrinsic) == 0 &&
        !(table[i].feature && shim_has_feature(native->machine, table[i].feature)))
      return table[i].routine;
  return NULL;
}

// The function of arithmetic.h that stands in for an instruction, or NULL.
static const char *routine_for(const Native *native, LLVMValueRef op) {
  LLVMTypeRef to = LLVMTypeOf(op);
  LLVMTypeRef from = LLVMGetNumOperands(op) ? LLVMTypeOf(LLVMGetOperand(op, 0)) : to;
  bool divides =
      LLVMIsABinaryOperator(op) && is_integer_of(to, 64) && !is_power_of_two(LLVMGetOperand(op, 1));
  bool makes_float = is_integer_of(from, 64) && is_float(to);
  bool makes_integer = is_float(from) && is_integer_of(to, 64);
  switch (LLVMGetInstructionOpcode(op)) {
  case LLVMUDiv: return divides ? "dsp_udiv" : NULL;
  case LLVMURem: return divides ? "dsp_urem" : NULL;
  case LLVMSDiv: return divides ? "dsp_sdiv" : NULL;
  case LLVMSRem: return divides ? "dsp_srem" : NULL;
  case LLVMUIToFP: return makes_float ? "dsp_uitofp" : NULL;
  case LLVMSIToFP: return makes_float ? "dsp_sitofp" : NULL;
  case LLVMFPToUI: return makes_integer ? "dsp_fptoui" : NULL;
  case LLVMFPToSI: return makes_integer ? "dsp_fptosi" : NULL;
  case LLVMCall: return routine_for_intrinsic(native, value_name(LLVMGetCalledValue(op)));
  default: return NULL;
  }
}

static void call_instead(const Native *native, LLVMBuilderRef builder, LLVMValueRef op,
                         const char *routine) {
  unsigned count =
      LLVMIsACallInst(op) ? LLVMGetNumArgOperands(op) : (unsigned)LLVMGetNumOperands(op);
  LLVMValueRef arguments[] = {LLVMGetOperand(op, 0), LLVMGetOperand(op, count - 1)};
  LLVMTypeRef types[] = {LLVMTypeOf(arguments[0]), LLVMTypeOf(arguments[1])};
  LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(op), types, count, false);
  LLVMPositionBuilderBefore(builder, op);
  LLVMValueRef callee = native_declare(native, routine, type);
  LLVMReplaceAllUsesWith(op, LLVMBuildCall2(builder, type, callee, arguments, count, ""));
  LLVMInstructionEraseFromParent(op);
}

static bool supply_arithmetic(Native *native) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(native->context);
  FOR_EACH_FUNCTION (f, native->module) {
    LLVMValueRef *ops = instructions_of(f);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      if (routine_for(native, ops[i]))
        call_instead(native, builder, ops[i], routine_for(native, ops[i]));
    arrfree(ops);
  }
  LLVMDisposeBuilder(builder);
  return native_link(native, dsp_thumb_bitcode);
}

// RISC-V passes 32-bit integers with their sign extended, whether they have one or not.
static void extend_words(const Native *native, LLVMValueRef function) {
  LLVMTypeRef type = LLVMGlobalGetValueType(function);
  if (LLVMGetIntrinsicID(function))
    return;
  if (is_integer_of(LLVMGetReturnType(type), 32))
    native_add_attribute(native, function, LLVMAttributeReturnIndex, "signext");
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (is_integer_of(LLVMTypeOf(LLVMGetParam(function, i)), 32))
      native_add_attribute(native, function, i + 1, "signext");
}

bool native_follow_conventions(Native *native) {
  if (has_architecture(native->machine, "riscv"))
    FOR_EACH_FUNCTION (f, native->module)
      extend_words(native, f);
  return !has_architecture(native->machine, "thumb") || supply_arithmetic(native);
}
