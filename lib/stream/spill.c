#include "lib/stream/spill.h"

#include "dialect/ir/blocks.h"
#include "lib/runtime/frame.h"

#include <stddef.h>

static bool is_address(MlirType type) {
  return mlirTypeIsAMemRef(type) || mlirTypeEqual(type, pointer_type(mlirTypeGetContext(type)));
}

static MlirValue origin_of(Builder *b, MlirValue frame) {
  return ir_pointer_load(b, element_type(b->context, DSP_I64), frame, offsetof(DspFrame, origin));
}

void store_in_frame(Builder *b, MlirValue value, MlirValue frame, size_t place) {
  if (is_address(type_of(value))) {
    MlirValue pointer = is_buffer(value) ? ir_buffer_to_pointer(b, value) : value;
    value = ir_sub(b, ir_address_of(b, pointer), origin_of(b, frame));
  }
  ir_store_value(b, value, frame, place);
}

MlirValue load_from_frame(Builder *b, MlirType type, MlirValue frame, size_t place) {
  if (!is_address(type))
    return ir_load_value(b, type, frame, place);
  MlirValue origin = origin_of(b, frame);
  MlirValue pointer =
      ir_pointer_at(b, ir_add(b, origin, ir_pointer_load(b, type_of(origin), frame, place)));
  return mlirTypeIsAMemRef(type) ? ir_pointer_to_buffer(b, pointer, type) : pointer;
}

typedef struct {
  MlirBlock *predecessors; // stb_ds array
  bool is_resumption;
  const void *visitor; // the last value whose search passed through
} Node;

typedef struct {
  MlirBlock entry;
  IndexMap *places; // of each block in `nodes`
  Node *nodes;      // stb_ds array
  IndexMap *recomputable;
} Spiller;

static Node *node_of(const Spiller *s, MlirBlock block) {
  return &s->nodes[index_map_get(s->places, block.ptr)];
}

static void describe_blocks(Spiller *s, const MlirBlock *blocks, const MlirBlock *resumptions) {
  for (ptrdiff_t i = 0; i < arrlen(blocks); i++) {
    index_map_put(&s->places, blocks[i].ptr, i);
    arrput(s->nodes, (Node){0});
  }
  for (ptrdiff_t i = 0; i < arrlen(blocks); i++) {
    MlirOperation last = mlirBlockGetTerminator(blocks[i]);
    for (intptr_t k = 0; k < mlirOperationGetNumSuccessors(last); k++)
      arrput(node_of(s, mlirOperationGetSuccessor(last, k))->predecessors, blocks[i]);
  }
  for (ptrdiff_t i = 0; i < arrlen(resumptions); i++)
    node_of(s, resumptions[i])->is_resumption = true;
}

static MlirBlock block_of_use(MlirOpOperand use) {
  return mlirOperationGetBlock(mlirOpOperandGetOwner(use));
}

// Searches back from the uses to the definition.
static bool is_live_at_resumption(const Spiller *s, MlirValue value) {
  MlirBlock *pending = NULL;
  FOR_EACH_USE (use, value)
    arrput(pending, block_of_use(use));
  bool is_live = false;
  while (!is_live && arrlen(pending) > 0) {
    MlirBlock block = arrpop(pending);
    Node *node = node_of(s, block);
    if (node->visitor == value.ptr || mlirBlockEqual(block, defining_block(value)))
      continue;
    node->visitor = value.ptr;
    is_live = node->is_resumption;
    for (ptrdiff_t i = 0; i < arrlen(node->predecessors); i++)
      arrput(pending, node->predecessors[i]);
  }
  arrfree(pending);
  return is_live;
}

// Whether it follows cheaply, and without any risk of a trap, from the function's arguments.
static bool is_recomputable(Spiller *s, MlirValue value) {
  MlirOperation op = defining_op(value);
  if (mlirBlockEqual(defining_block(value), s->entry) || op_kind(op) == OP_ALLOCA)
    return true;
  if (!op_kind_has(op_kind(op), TRAIT_PURE) || op_kind_has(op_kind(op), TRAIT_COSTLY))
    return false;
  if (index_map_get(s->recomputable, op.ptr) == ABSENT) {
    bool all = true;
    for (intptr_t i = 0; all && i < operand_count(op); i++)
      all = is_recomputable(s, operand(op, i));
    index_map_put(&s->recomputable, op.ptr, all);
  }
  return index_map_get(s->recomputable, op.ptr);
}

static void move_to_entry(const Spiller *s, MlirValue value) {
  if (mlirBlockEqual(defining_block(value), s->entry))
    return;
  MlirOperation op = defining_op(value);
  for (intptr_t i = 0; i < operand_count(op); i++)
    move_to_entry(s, operand(op, i));
  mlirOperationMoveBefore(op, mlirBlockGetTerminator(s->entry));
}

// Enough for a word or a descriptor, and a power of two, so that it serves as the alignment too.
static size_t room_for(MlirValue value) {
  MlirType type = type_of(value);
  if (is_address(type) || is_supported_type(type))
    return sizeof(int64_t);
  size_t room = BUFFER_ALIGNMENT;
  while (room < (size_t)lanes_of(value) * sizeof(int64_t))
    room *= 2;
  return room;
}

static void keep_in_frame(MlirValue value, MlirValue frame, size_t *frame_size) {
  size_t room = room_for(value);
  size_t place = (*frame_size + room - 1) / room * room;
  *frame_size = place + room;

  MlirBlock home = defining_block(value);
  MlirOpOperand *uses = NULL;
  FOR_EACH_USE (use, value)
    if (!mlirBlockEqual(block_of_use(use), home))
      arrput(uses, use);
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    MlirOperation user = mlirOpOperandGetOwner(uses[i]);
    Builder b = builder_before(user);
    mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(uses[i]),
                            load_from_frame(&b, type_of(value), frame, place));
  }
  Builder b = builder_before(mlirBlockGetTerminator(home));
  store_in_frame(&b, value, frame, place);
  arrfree(uses);
}

static MlirValue *values_within(const MlirBlock *blocks) {
  MlirValue *values = NULL;
  for (ptrdiff_t i = 1; i < arrlen(blocks); i++) {
    for (intptr_t k = 0; k < argument_count(blocks[i]); k++)
      arrput(values, argument(blocks[i], k));
    FOR_EACH_OP (op, blocks[i])
      for (intptr_t k = 0; k < result_count(op); k++)
        arrput(values, result(op, k));
  }
  return values;
}

void spill_live_values(MlirOperation function, const MlirBlock *resumptions, MlirValue frame,
                       size_t *frame_size) {
  MlirBlock *blocks = blocks_of(function);
  Spiller s = {.entry = blocks[0]};
  describe_blocks(&s, blocks, resumptions);
  MlirValue *values = values_within(blocks);
  MlirValue *kept = NULL;
  for (ptrdiff_t i = 0; i < arrlen(values); i++) {
    if (!defined_by(values[i], OP_ALLOCA).ptr && !is_live_at_resumption(&s, values[i]))
      continue;
    if (is_recomputable(&s, values[i]))
      move_to_entry(&s, values[i]);
    else
      arrput(kept, values[i]);
  }
  for (ptrdiff_t i = 0; i < arrlen(kept); i++)
    keep_in_frame(kept[i], frame, frame_size);

  for (ptrdiff_t i = 0; i < arrlen(s.nodes); i++)
    arrfree(s.nodes[i].predecessors);
  arrfree(s.nodes);
  index_map_free(&s.places);
  index_map_free(&s.recomputable);
  arrfree(kept);
  arrfree(values);
  arrfree(blocks);
}
