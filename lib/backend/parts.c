// Blocks lie in the order of the source, so a run of whole statements is a range with one entrance.
#include "lib/backend/parts.h"

#include "dialect/glue/shims.h"
#include "dialect/support/integers.h"
#include "lib/backend/instructions.h"

// In blocks. A function that is not long is optimised as a whole.
enum { LONG_FUNCTION = 3000, SHORTEST_PART = 50, USUAL_PART = 200, LONGEST_PART = 800 };

// The first and the last of the blocks that branch to one.
typedef struct {
  ptrdiff_t first, last;
} Sources;

static bool is_long(LLVMValueRef function) {
  return LLVMCountBasicBlocks(function) > LONG_FUNCTION;
}

// The block of a failed check lies at the end of the function, and only passes on a status.
static bool only_leaves(LLVMBasicBlockRef block) {
  LLVMValueRef op = LLVMGetFirstInstruction(block);
  return LLVMIsABranchInst(op) && !LLVMIsConditional(op) &&
         LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(LLVMGetSuccessor(op, 0)));
}

// An stb_ds array, in which such a block follows its check.
static LLVMBasicBlockRef *ordered_blocks(LLVMValueRef function) {
  LLVMBasicBlockRef *blocks = NULL;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block)) {
    arrput(blocks, block);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
      LLVMBasicBlockRef target = LLVMGetSuccessor(branch, i);
      if (only_leaves(target) && !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(target))))
        LLVMMoveBasicBlockAfter(target, block);
    }
  }
  return blocks;
}

static Sources *sources_of(LLVMBasicBlockRef *blocks) {
  IndexMap *places = NULL;
  Sources *sources = NULL;
  for (ptrdiff_t i = 0; i < arrlen(blocks); i++) {
    index_map_put(&places, blocks[i], i);
    arrput(sources, ((Sources){i, i}));
  }
  for (ptrdiff_t i = 0; i < arrlen(sources); i++) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks[i]);
    for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++) {
      Sources *target = &sources[index_map_get(places, LLVMGetSuccessor(branch, k))];
      *target = (Sources){lesser(target->first, i), greater(target->last, i)};
    }
  }
  index_map_free(&places);
  return sources;
}

// Where the part that begins at `start` ends. It holds all of a loop, unless it lies within one.
static ptrdiff_t end_of_part(LLVMBasicBlockRef *blocks, const Sources *sources, ptrdiff_t start) {
  ptrdiff_t end = start;
  ptrdiff_t last_source = start;
  ptrdiff_t limit = lesser(arrlen(blocks), start + LONGEST_PART);
  for (ptrdiff_t i = start; i < limit && end - start < USUAL_PART; i++) {
    if ((i > start && sources[i].first < start) ||
        LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(blocks[i])))
      break;
    last_source = greater(last_source, sources[i].last);
    end = last_source <= i ? i + 1 : end;
  }
  return end;
}

static void cut(LLVMValueRef function) {
  LLVMBasicBlockRef *blocks = ordered_blocks(function);
  Sources *sources = sources_of(blocks);
  FunctionPart *parts = NULL;
  // The first block holds the buffers on the stack.
  for (ptrdiff_t start = 1; start < arrlen(blocks);) {
    ptrdiff_t count = end_of_part(blocks, sources, start) - start;
    if (count >= SHORTEST_PART)
      arrput(parts, ((FunctionPart){blocks + start, (size_t)count}));
    start += count >= SHORTEST_PART ? count : 1;
  }
  shim_outline(function, parts, arrlenu(parts));
  arrfree(blocks);
  arrfree(sources);
  arrfree(parts);
}

bool has_long_function(LLVMModuleRef module) {
  bool found = false;
  FOR_EACH_FUNCTION (f, module)
    found |= is_long(f);
  return found;
}

void cut_long_functions(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (f, module)
    if (is_long(f))
      cut(f);
}
