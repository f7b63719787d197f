#include "dialect/ir/blocks.h"

static MlirOperation build_branch(Builder *b, OpKind kind, Values operands,
                                  const MlirBlock *targets, intptr_t count) {
  MlirOperationState state = mlirOperationStateGet(string_ref(op_kind_name(kind)), b->location);
  if (operands.count)
    mlirOperationStateAddOperands(&state, operands.count, operands.at);
  mlirOperationStateAddSuccessors(&state, count, targets);
  return build_insert(b, mlirOperationCreate(&state));
}

void ir_branch(Builder *b, MlirBlock target, Values arguments) {
  build_branch(b, OP_BRANCH, arguments, &target, 1);
}

void ir_cond_branch(Builder *b, MlirValue condition, MlirBlock if_true, MlirBlock if_false) {
  Attribute segments = operand_segments(b, 3, (int32_t[]){1, 0, 0});
  set_attribute(
      build_branch(b, OP_COND_BRANCH, VALUES(condition), (MlirBlock[]){if_true, if_false}, 2),
      segments.name, segments.value);
}

MlirBlock split_after(MlirOperation op) {
  MlirBlock block = mlirOperationGetBlock(op);
  MlirBlock rest = mlirBlockCreate(0, NULL, NULL);
  mlirRegionInsertOwnedBlockAfter(mlirBlockGetParentRegion(block), block, rest);
  for (MlirOperation moved; (moved = mlirOperationGetNextInBlock(op)).ptr;) {
    mlirOperationRemoveFromParent(moved);
    mlirBlockAppendOwnedOperation(rest, moved);
  }
  return rest;
}

MlirBlock *blocks_of(MlirOperation function) {
  MlirBlock *blocks = NULL;
  arrput(blocks, body_of(function, 0));
  for (MlirBlock next; (next = mlirBlockGetNextInRegion(arrlast(blocks))).ptr;)
    arrput(blocks, next);
  return blocks;
}

void erase_unreachable_blocks(MlirOperation function) {
  IndexMap *reached = NULL;
  MlirBlock *pending = NULL;
  arrput(pending, body_of(function, 0));
  while (arrlen(pending) > 0) {
    MlirBlock block = arrpop(pending);
    if (index_map_get(reached, block.ptr) != ABSENT)
      continue;
    index_map_put(&reached, block.ptr, 0);
    MlirOperation last = mlirBlockGetTerminator(block);
    for (intptr_t i = 0; i < mlirOperationGetNumSuccessors(last); i++)
      arrput(pending, mlirOperationGetSuccessor(last, i));
  }
  // They may use each other's values, so they go together.
  MlirRegion doomed = mlirRegionCreate();
  MlirBlock *blocks = blocks_of(function);
  for (ptrdiff_t i = 0; i < arrlen(blocks); i++) {
    if (index_map_get(reached, blocks[i].ptr) == ABSENT) {
      mlirBlockDetach(blocks[i]);
      mlirRegionAppendOwnedBlock(doomed, blocks[i]);
    }
  }
  mlirRegionDestroy(doomed);
  arrfree(blocks);
  arrfree(pending);
  index_map_free(&reached);
}
