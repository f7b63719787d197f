// Code and constants are read off the object's sections. LLVM tells the size of a frame only by
// warning that it is above a limit, so that limit is set to nothing.
#include "lib/backend/footprint.h"

#include "lib/backend/instructions.h"
#include "lib/backend/target.h"

#include <llvm-c/Object.h>
#include <stdlib.h>
#include <string.h>

// What a frame of x86-64 leaves out: the return address, and the zone below the stack pointer.
enum { X86_RETURN_ADDRESS = 8, X86_RED_ZONE = 128 };

typedef struct {
  const Native *native;
  LLVMDiagnosticHandler usual_handler;
  void *usual_data;
  IndexMap *frames, *depths; // bytes, by function
} Stacks;

// "...: stack frame size (96) exceeds limit (0) in function 'f'"
static void note_frame(LLVMDiagnosticInfoRef diagnostic, void *data) {
  Stacks *stacks = data;
  stacks->usual_handler(diagnostic, stacks->usual_data);
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  const char *size = strstr(text, "stack frame size (");
  char *name = size ? strchr(size, '\'') : NULL;
  if (name) {
    *strrchr(name, '\'') = '\0';
    index_map_put(&stacks->frames, LLVMGetNamedFunction(stacks->native->module, name + 1),
                  strtol(strchr(size, '(') + 1, NULL, 10));
  }
  LLVMDisposeMessage(text);
}

// A frame may lose as much again as the alignment of its buffers. Only the support for threads is
// recursive, and then there is no figure for the stack.
static intptr_t depth_of(Stacks *stacks, LLVMValueRef function) {
  intptr_t depth = index_map_get(stacks->depths, function);
  if (depth != ABSENT)
    return depth;
  index_map_put(&stacks->depths, function, 0);
  intptr_t below = 0;
  intptr_t slack = 0;
  LLVMValueRef *ops = instructions_of(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (LLVMIsAAllocaInst(ops[i]) && LLVMGetAlignment(ops[i]) > slack)
      slack = LLVMGetAlignment(ops[i]);
    LLVMValueRef callee = LLVMIsACallInst(ops[i]) ? LLVMGetCalledValue(ops[i]) : NULL;
    if (callee && LLVMIsAFunction(callee) && depth_of(stacks, callee) > below)
      below = depth_of(stacks, callee);
  }
  arrfree(ops);
  intptr_t frame = index_map_get(stacks->frames, function);
  depth = (frame == ABSENT ? 0 : frame) + slack + below +
          (has_architecture(stacks->native->machine, "x86") ? X86_RETURN_ADDRESS : 0);
  index_map_put(&stacks->depths, function, depth);
  return depth;
}

static int64_t deepest_stack(Stacks *stacks) {
  int64_t deepest = 0;
  FOR_EACH_FUNCTION (f, stacks->native->module)
    if (depth_of(stacks, f) > deepest)
      deepest = depth_of(stacks, f);
  return deepest + (has_architecture(stacks->native->machine, "x86") ? X86_RED_ZONE : 0);
}

static bool starts_with_any(const char *name, const char *const *prefixes) {
  while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
    prefixes++;
  return *prefixes;
}

static void measure_sections(LLVMMemoryBufferRef object, Footprint *footprint) {
  static const char *const code[] = {".text", "CODE", NULL};
  static const char *const constants[] = {".rodata", ".srodata", ".data.rel.ro", "DATA", NULL};
  char *problem = NULL;
  LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &problem);
  LLVMDisposeMessage(problem);
  LLVMSectionIteratorRef section = binary ? LLVMObjectFileCopySectionIterator(binary) : NULL;
  for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
       LLVMMoveToNextSection(section)) {
    const char *name = LLVMGetSectionName(section);
    if (name && starts_with_any(name, code))
      footprint->code += (int64_t)LLVMGetSectionSize(section);
    else if (name && starts_with_any(name, constants))
      footprint->constants += (int64_t)LLVMGetSectionSize(section);
  }
  LLVMDisposeSectionIterator(section);
  LLVMDisposeBinary(binary);
}

LLVMMemoryBufferRef emit_and_measure(Native *native, Footprint *footprint) {
  Stacks stacks = {.native = native,
                   .usual_handler = LLVMContextGetDiagnosticHandler(native->context),
                   .usual_data = LLVMContextGetDiagnosticContext(native->context)};
  FOR_EACH_FUNCTION (f, native->module)
    LLVMAddTargetDependentFunctionAttr(f, "warn-stack-size", "0");
  LLVMContextSetDiagnosticHandler(native->context, note_frame, &stacks);
  LLVMMemoryBufferRef object = native_emit(native, LLVMObjectFile);
  LLVMContextSetDiagnosticHandler(native->context, stacks.usual_handler, stacks.usual_data);
  *footprint = (Footprint){.stack = deepest_stack(&stacks)};
  if (object)
    measure_sections(object, footprint);
  index_map_free(&stacks.frames);
  index_map_free(&stacks.depths);
  return object;
}
