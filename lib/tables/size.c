// Counts the steps of an operation.
#include "lib/tables/size.h"

#include "dialect/stream/ops.h"
#include "lib/tables/plan.h"

// A longer loop is better taken some turns at a time than unrolled.
enum { MAX_UNROLLED_TURNS = 64, ASSUMED_TURNS = 8, NARROW_BITS = 16 };

int64_t turn_count(MlirOperation op) {
  if (is_nest(op)) {
    Extents extents = nest_extents(op);
    Shape shape = shape_from(&extents);
    return shape_size(&shape);
  }
  int64_t step = 0;
  int64_t length = 0;
  if (op_kind(op) != OP_FOR || !constant_integer(operand(op, 2), &step) || step < 1 ||
      !linear_difference(linear_of(operand(op, 1)), linear_of(operand(op, 0)), &length))
    return DYNAMIC;
  return length > 0 ? (length - 1) / step + 1 : 0;
}

static bool works_on_bits(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_SHLI:
  case OP_SHRSI:
  case OP_SHRUI: return true;
  case OP_ANDI:
  case OP_ORI: return element_of(result(op, 0)) != DSP_BOOL;
  case OP_XORI:
    return element_of(result(op, 0)) != DSP_BOOL || !is_integer_constant(operand(op, 1), 1);
  case OP_REMSI:
  case OP_REMUI: return defined_by(operand(op, 1), OP_CONSTANT).ptr;
  case OP_EXTRACT: return bits_of(element_of(result(op, 0))) <= NARROW_BITS;
  case OP_EXTSI:
  case OP_EXTUI:
  case OP_SITOFP:
  case OP_UITOFP: return bits_of(element_of(operand(op, 0))) <= NARROW_BITS;
  case OP_TAKE: return bits_of(element_of(result(op, 0))) <= NARROW_BITS;
  default: return false;
  }
}

void size_add(Size *size, Size other, double times) {
  size->steps += times * other.steps;
  size->bit_steps += times * other.bit_steps;
  size->is_traceable &= other.is_traceable && size->steps <= MAX_TRACED_STEPS;
  size->has_loop |= other.has_loop;
  size->has_array |= other.has_array;
}

Size size_of_block(MlirBlock block) {
  Size size = {.is_traceable = true};
  FOR_EACH_OP (op, block)
    size_add(&size, size_of(op), 1);
  return size;
}

// Whether only the counters of short loops and constants determine it, as in `for k in 0..j`.
static bool unrolls_to_constant(MlirValue bound) {
  Linear sum = linear_of(bound);
  for (int i = 0; i < sum.count; i++) {
    MlirValue term = sum.terms[i].value;
    MlirOperation owner = mlirBlockGetParentOperation(defining_block(term));
    if (defining_op(term).ptr || op_kind(owner) != OP_FOR || turn_count(owner) == DYNAMIC)
      return false;
  }
  return true;
}

static bool can_unroll(MlirOperation op, int64_t turns) {
  if (is_nest(op))
    return turns != DYNAMIC;
  if (op_kind(op) == OP_FOR && turns == DYNAMIC)
    return unrolls_to_constant(operand(op, 0)) && unrolls_to_constant(operand(op, 1));
  return turns <= MAX_UNROLLED_TURNS;
}

Size size_of(MlirOperation op) {
  OpKind kind = op_kind(op);
  Size size = {.steps = 1,
               .bit_steps = works_on_bits(op),
               .is_traceable = is_traceable(op),
               .has_loop = kind == OP_FOR || kind == OP_WHILE,
               .has_array = kind == OP_MAP || kind == OP_FROM_ELEMENTS};
  double times = 1;
  if (size.has_loop || is_nest(op)) {
    int64_t turns = turn_count(op);
    size.is_traceable &= can_unroll(op, turns) && table_wish(op) != TABLE_FORBIDDEN;
    times = turns == DYNAMIC ? ASSUMED_TURNS : (double)turns;
  }
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr)
      size_add(&size, size_of_block(body_of(op, i)), times);
  return size;
}
