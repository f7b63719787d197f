// A small array keeps its copy, which lies in registers.
#include "lib/lower/moves.h"

// Whether the index is the nest's counter plus `start`, which is null for 0.
static bool is_run(MlirOperation nest, MlirValue index, MlirValue *start) {
  MlirValue counter = argument(body_of(nest, 0), 0);
  MlirOperation sum = defined_by(index, OP_ADDI);
  *start = NO_VALUE;
  if (!sum.ptr)
    return mlirValueEqual(index, counter);
  int side = mlirValueEqual(operand(sum, 0), counter);
  *start = operand(sum, side);
  return mlirValueEqual(operand(sum, !side), counter) && !is_defined_inside(*start, nest);
}

// The read that a nest of one axis yields, if it does nothing else; otherwise null.
static MlirOperation copied_read(MlirOperation nest) {
  bool is_plain = nest_rank(nest) == 1 && rank_of(result(nest, 0)) == 1;
  FOR_EACH_OP (op, body_of(nest, 0))
    is_plain &= op_kind(op) == OP_ADDI || op_kind(op) == OP_EXTRACT || op_kind(op) == OP_YIELD;
  return is_plain ? defined_by(yielded(body_of(nest, 0), 0), OP_EXTRACT) : (MlirOperation){0};
}

static bool is_small(const Lowering *l, MlirValue slice) {
  int64_t length = length_of(slice, 0);
  return length != DYNAMIC && length * (int64_t)dsp_element_size(element_of(slice)) <=
                                  (int64_t)SMALL_ARRAY_VECTORS * vector_bytes(l);
}

// Whether the scatter moves a run of its target, and from where to where.
static bool is_move(const Lowering *l, MlirOperation scatter, MlirValue *from, MlirValue *to) {
  MlirOperation store = copied_read(scatter);
  MlirOperation map = store.ptr ? defined_by(operand(store, 0), OP_MAP) : store;
  MlirOperation read = map.ptr ? copied_read(map) : map;
  MlirOperation yield = mlirBlockGetTerminator(body_of(scatter, 0));
  return l->settings.level >= 2 && read.ptr && has_one_use(result(map, 0)) &&
         !is_small(l, result(map, 0)) && operand_count(yield) == 2 &&
         mlirBlockEqual(mlirOperationGetBlock(map), mlirOperationGetBlock(scatter)) &&
         mlirValueEqual(operand(read, 0), operand(scatter, 0)) &&
         mlirValueEqual(operand(store, 1), argument(body_of(scatter, 0), 0)) &&
         is_run(map, operand(read, 1), from) && is_run(scatter, operand(yield, 1), to);
}

bool is_moved_slice(const Lowering *l, MlirOperation map) {
  if (!has_one_use(result(map, 0)))
    return false;
  MlirOperation user = mlirOpOperandGetOwner(mlirValueGetFirstUse(result(map, 0)));
  MlirOperation scatter = mlirOperationGetParentOperation(user);
  MlirValue from;
  MlirValue to;
  return op_kind(scatter) == OP_SCATTER && is_move(l, scatter, &from, &to) &&
         mlirOperationEqual(user, copied_read(scatter));
}

bool lower_move(Lowering *l, MlirOperation scatter, const Array *out) {
  MlirValue from;
  MlirValue to;
  if (!is_move(l, scatter, &from, &to))
    return false;
  MlirValue zero = ir_index(&l->b, 0);
  array_move(&l->b, out, to.ptr ? scalar_of(l, to) : zero, from.ptr ? scalar_of(l, from) : zero,
             scalar_of(l, operand(scatter, 1)), vector_bytes(l));
  return true;
}
