// A place where control flow passes an array on is given the word, by packing what goes in and
// unpacking what comes out. The new packs are treated in turn, until each meets an unpack.
#include "lib/tables/registers.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "dialect/ir/uses.h"

// The values that are whichever of some operands control came from.
typedef struct {
  MlirValue values[2];
  Use sources[2];
  int value_count, source_count;
} Junction;

static Use yield_of(MlirOperation op, intptr_t region, intptr_t index) {
  return (Use){mlirBlockGetTerminator(body_of(op, region)), index};
}

static Junction junction_at(MlirValue value) {
  bool is_result = mlirValueIsAOpResult(value);
  MlirOperation op = owner_of(value);
  intptr_t i = place_in_owner(value);
  switch (op_kind(op)) {
  case OP_IF: return (Junction){{value}, {yield_of(op, 0, i), yield_of(op, 1, i)}, 1, 2};
  case OP_FOR:
    i -= is_result ? 0 : FOR_COUNTERS;
    return (Junction){{carried_at(op, i).argument, result(op, i)},
                      {{op, FOR_BOUNDS + i}, yield_of(op, 0, i)},
                      2,
                      2};
  case OP_WHILE:
    if (mlirBlockEqual(defining_block(value), body_of(op, 0)))
      return (Junction){{value}, {{op, i}, yield_of(op, 1, i)}, 1, 2};
    return (Junction){{argument(body_of(op, 1), i), result(op, i)}, {yield_of(op, 0, 1 + i)}, 2, 1};
  default: return (Junction){0};
  }
}

// Whether a pack or an unpack covers all of an array of bits.
static bool is_whole(MlirOperation op) {
  MlirValue array = operand(op, op_kind(op) == OP_UNPACK);
  return element_of(array) == DSP_BOOL && rank_of(array) == 1 &&
         length_of(array, 0) == packed_count(op);
}

// Null unless the array is nothing but the bits of a word.
static MlirValue word_behind(MlirValue array) {
  MlirOperation unpack = defined_by(without_casts(array), OP_UNPACK);
  return unpack.ptr && is_whole(unpack) ? operand(unpack, 0) : NO_VALUE;
}

static bool may_come_from_word(MlirValue array, IndexMap **seen) {
  if (word_behind(array).ptr)
    return true;
  if (index_map_get(*seen, array.ptr) != ABSENT)
    return false;
  index_map_put(seen, array.ptr, 0);
  Junction junction = junction_at(array);
  for (int i = 0; i < junction.source_count; i++)
    if (may_come_from_word(used_value(junction.sources[i]), seen))
      return true;
  return false;
}

static void retype_as_word(MlirValue array) {
  MlirOperation op = defining_op(array);
  Builder b = builder_before(op.ptr ? mlirOperationGetNextInBlock(op)
                                    : mlirBlockGetFirstOperation(defining_block(array)));
  int count = (int)length_of(array, 0);
  Extents extents = one_axis(ir_index(&b, count));
  MlirValue blank = dsp_blank(&b, &extents, scalar_type_of(type_of(array)));
  MlirValue zero = ir_index(&b, 0);
  MlirValue unpacked = dsp_unpack(&b, array, blank, &zero, count);
  mlirValueReplaceAllUsesOfWith(array, unpacked);
  mlirOperationSetOperand(defining_op(unpacked), 0, array);
  mlirValueSetType(array, element_type(b.context, DSP_I64));
}

static void carry_word(Junction junction, MlirOperation **packs) {
  for (int i = 0; i < junction.value_count; i++)
    retype_as_word(junction.values[i]);
  for (int i = 0; i < junction.source_count; i++) {
    Use source = junction.sources[i];
    Builder b = builder_before(source.user);
    MlirValue array = used_value(source);
    MlirValue zero = ir_index(&b, 0);
    MlirValue word = dsp_pack(&b, array, &zero, (int)length_of(array, 0));
    mlirOperationSetOperand(source.user, source.index, word);
    arrput(*packs, defining_op(word));
  }
}

static void resolve(MlirOperation pack, MlirOperation **packs) {
  IndexMap *seen = NULL;
  MlirValue array = operand(pack, 0);
  if (!word_behind(array).ptr && may_come_from_word(array, &seen))
    carry_word(junction_at(array), packs);
  index_map_free(&seen);
  MlirValue word = word_behind(operand(pack, 0));
  if (word.ptr)
    replace_op(pack, VALUES(word));
}

void keep_registers_packed(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  MlirOperation *packs = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_PACK && is_whole(ops[i]))
      arrput(packs, ops[i]);
  while (arrlen(packs) > 0)
    resolve(arrpop(packs), &packs);
  arrfree(packs);
  arrfree(ops);
}
