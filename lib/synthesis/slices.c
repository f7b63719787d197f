// A slice is a map that only reads: along its own axes, of which the first may be shifted, and at
// any fixed indices before those.
#include "lib/synthesis/slices.h"

static MlirOperation read_of(MlirOperation map) {
  return defined_by(yielded(body_of(map, 0), 0), OP_EXTRACT);
}

// What is added to the first counter, or else null.
static MlirValue shift_of(MlirOperation map, MlirValue index) {
  MlirOperation sum = defined_by(index, OP_ADDI);
  for (int side = 0; sum.ptr && side < 2; side++)
    if (mlirValueEqual(operand(sum, side), argument(body_of(map, 0), 0)) &&
        !is_defined_inside(operand(sum, !side), map))
      return operand(sum, !side);
  return NO_VALUE;
}

static bool is_unbroken(MlirOperation map, MlirOperation read) {
  MlirValue whole = operand(read, 0);
  int fixed = rank_of(whole) - nest_rank(map);
  bool is = fixed >= 0 && !is_defined_inside(whole, map);
  for (int axis = 0; is && axis < rank_of(whole); axis++) {
    MlirValue index = operand(read, 1 + axis);
    if (axis < fixed)
      is = !is_defined_inside(index, map);
    else if (mlirValueEqual(index, argument(body_of(map, 0), axis - fixed)))
      is = axis == fixed || known_extent(whole, axis) == known_extent(result(map, 0), axis - fixed);
    else
      is = axis == fixed && shift_of(map, index).ptr;
  }
  return is;
}

// An update in between could no longer be made in place.
static bool is_only_read_between(MlirValue whole, MlirOperation map, MlirOperation user) {
  FOR_EACH_USE (use, whole) {
    MlirOperation owner = mlirOpOperandGetOwner(use);
    MlirOperation level = ancestor_in(mlirOperationGetBlock(map), owner);
    if (op_kind(owner) != OP_EXTRACT && op_kind(owner) != OP_DIM && level.ptr &&
        mlirOperationIsBeforeInBlock(map, level) && mlirOperationIsBeforeInBlock(level, user))
      return false;
  }
  return true;
}

MlirValue whole_of_slice(MlirValue array, MlirOperation user) {
  MlirOperation map = defined_by(without_casts(array), OP_MAP);
  MlirOperation read = map.ptr ? read_of(map) : map;
  bool is_slice = read.ptr && mlirBlockEqual(mlirOperationGetBlock(read), body_of(map, 0)) &&
                  mlirBlockEqual(mlirOperationGetBlock(map), mlirOperationGetBlock(user)) &&
                  is_unbroken(map, read) && is_only_read_between(operand(read, 0), map, user);
  return is_slice ? operand(read, 0) : NO_VALUE;
}

MlirValue start_of_slice(Builder *b, MlirValue array) {
  MlirOperation map = defining_op(without_casts(array));
  MlirOperation read = read_of(map);
  MlirValue whole = operand(read, 0);
  MlirValue start = ir_index(b, 0);
  for (int axis = 0; axis < rank_of(whole); axis++) {
    MlirValue index = operand(read, 1 + axis);
    index = is_defined_inside(index, map) ? shift_of(map, index) : index;
    start = axis ? ir_mul(b, start, extent_of(b, whole, axis)) : start;
    start = index.ptr ? ir_add(b, start, index) : start;
  }
  return start;
}
