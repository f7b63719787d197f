// The small functions that join generated code to the runtime's support functions.
//
// A fork (lib/interface/forks.h) packs its arguments into a structure on its stack, and hands
// dsp_fork_join a task that unpacks them and calls the part.
#include "lib/backend/native.h"

#include "lib/backend/instructions.h"
#include "lib/interface/forks.h"

#include <llvm-c/Core.h>
#include <string.h>

typedef struct {
  const Native *native;
  LLVMBuilderRef builder;
  LLVMValueRef fork, part;
  LLVMTypeRef packed; // the fork's arguments
  LLVMTypeRef status, count, pointer;
} ForkStub;

static void begin_body(const ForkStub *stub, LLVMValueRef function) {
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(stub->builder,
                           LLVMAppendBasicBlockInContext(stub->native->context, function, ""));
}

static void return_call(const ForkStub *stub, LLVMValueRef callee, LLVMValueRef *arguments) {
  LLVMBuildRet(stub->builder, LLVMBuildCall2(stub->builder, LLVMGlobalGetValueType(callee), callee,
                                             arguments, LLVMCountParams(callee), ""));
}

// A DspTask.
static LLVMValueRef define_task(const ForkStub *stub) {
  LLVMTypeRef parameters[] = {stub->pointer, stub->count, stub->count};
  LLVMTypeRef type = LLVMFunctionType(stub->status, parameters, COUNT_OF(parameters), false);
  LLVMValueRef task = LLVMAddFunction(stub->native->module, "dsp.task", type);
  begin_body(stub, task);
  LLVMValueRef *arguments = NULL;
  arrput(arguments, LLVMGetParam(task, 1));
  arrput(arguments, LLVMGetParam(task, 2));
  for (unsigned i = FORK_SHARES; i < LLVMCountParams(stub->fork); i++) {
    LLVMValueRef field =
        LLVMBuildStructGEP2(stub->builder, stub->packed, LLVMGetParam(task, 0), i, "");
    arrput(arguments,
           LLVMBuildLoad2(stub->builder, LLVMStructGetTypeAtIndex(stub->packed, i), field, ""));
  }
  return_call(stub, stub->part, arguments);
  arrfree(arguments);
  return task;
}

static LLVMValueRef declare_fork_join(const ForkStub *stub) {
  LLVMTypeRef parameters[] = {stub->pointer, stub->pointer, stub->count, stub->count};
  return native_declare(stub->native, "dsp_fork_join",
                        LLVMFunctionType(stub->status, parameters, COUNT_OF(parameters), false));
}

static void define_fork(ForkStub *stub) {
  unsigned count = LLVMCountParams(stub->fork);
  LLVMTypeRef *fields = ARENA_NEW(stub->native->arena, LLVMTypeRef, count);
  LLVMGetParamTypes(LLVMGlobalGetValueType(stub->fork), fields);
  stub->packed = LLVMStructTypeInContext(stub->native->context, fields, count, false);
  LLVMValueRef task = define_task(stub);

  begin_body(stub, stub->fork);
  LLVMValueRef shared = LLVMBuildAlloca(stub->builder, stub->packed, "");
  for (unsigned i = 0; i < count; i++)
    LLVMBuildStore(stub->builder, LLVMGetParam(stub->fork, i),
                   LLVMBuildStructGEP2(stub->builder, stub->packed, shared, i, ""));
  return_call(stub, declare_fork_join(stub),
              (LLVMValueRef[]){task, shared, LLVMGetParam(stub->fork, FORK_WORKERS),
                               LLVMGetParam(stub->fork, FORK_SHARES)});
}

static void define_plain_call(const ForkStub *stub) {
  LLVMValueRef *arguments =
      ARENA_NEW(stub->native->arena, LLVMValueRef, LLVMCountParams(stub->part));
  LLVMGetParams(stub->fork, arguments + PART_SHARES - FORK_SHARES);
  arguments[PART_WORKER] = arguments[PART_SHARE] = LLVMConstNull(stub->count);
  begin_body(stub, stub->fork);
  return_call(stub, stub->part, arguments);
}

void native_define_forks(const Native *native, bool uses_threads) {
  ForkStub stub = {.native = native,
                   .builder = LLVMCreateBuilderInContext(native->context),
                   .status = LLVMInt32TypeInContext(native->context),
                   .count = LLVMInt64TypeInContext(native->context),
                   .pointer = LLVMPointerTypeInContext(native->context, 0)};
  FOR_EACH_FUNCTION (f, native->module) {
    const char *name = value_name(f);
    if (strncmp(name, PART_PREFIX, strlen(PART_PREFIX)) == 0)
      LLVMSetLinkage(f, LLVMInternalLinkage);
    if (!part_of_fork(name))
      continue;
    stub.fork = f;
    stub.part = LLVMGetNamedFunction(native->module, part_of_fork(name));
    if (uses_threads)
      define_fork(&stub);
    else
      define_plain_call(&stub);
  }
  LLVMDisposeBuilder(stub.builder);
}

void native_define_destroy(const Native *native, const char *name) {
  static const char *const cleanups[][2] = {{"dsp_fft_f32", "dsp_fft_forget_f32"},
                                            {"dsp_fft_f64", "dsp_fft_forget_f64"}};
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(native->context), NULL, 0, false);
  LLVMValueRef destroy = LLVMAddFunction(native->module, name, type);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(native->context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(native->context, destroy, ""));
  for (int i = 0; i < COUNT_OF(cleanups); i++)
    if (native_calls(native, cleanups[i][0]))
      LLVMBuildCall2(builder, type, LLVMAddFunction(native->module, cleanups[i][1], type), NULL, 0,
                     "");
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
}
