// Products, quotients and roots have no cancellation, so in f32 each adds half a unit of error, as
// long as nothing leaves the range.
#include "lib/narrow/narrow.h"

#include <float.h>
#include <math.h>

enum { MAX_DEPTH = 4, LENGTH_BITS = 48 };

static bool is_conversion(OpKind kind) {
  return kind == OP_SITOFP || kind == OP_UITOFP;
}

// How many octaves from 1 any step of it may lie, zero aside. Infinite if it is no factor.
static double octaves_of(MlirValue x, int depth) {
  Scalar constant;
  if (constant_scalar(x, &constant))
    return constant.re == 0 ? 0 : fabs(log2(fabs(constant.re)));
  MlirOperation op = defining_op(x);
  OpKind kind = op_kind(op);
  if (is_conversion(kind))
    return defined_by(operand(op, 0), OP_INDEX_CAST).ptr ? LENGTH_BITS
                                                         : bits_of(element_of(operand(op, 0)));
  if (depth == 0)
    return INFINITY;
  if (kind == OP_SQRT || kind == OP_NEGF)
    return octaves_of(operand(op, 0), depth - 1);
  if (kind == OP_MULF || kind == OP_DIVF)
    return octaves_of(operand(op, 0), depth - 1) + octaves_of(operand(op, 1), depth - 1);
  return INFINITY;
}

static MlirValue in_single(Builder *b, MlirValue x) {
  MlirType f32 = element_type(b->context, DSP_F32);
  Scalar constant;
  if (constant_scalar(x, &constant))
    return ir_number(b, f32, constant.re);
  MlirOperation op = defining_op(x);
  if (is_conversion(op_kind(op)))
    return ir_cast(b, op_kind(op), operand(op, 0), f32);
  MlirValue first = in_single(b, operand(op, 0));
  return operand_count(op) == 1 ? ir_unary(b, op_kind(op), first)
                                : ir_binary(b, op_kind(op), first, in_single(b, operand(op, 1)));
}

void narrow_factors(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_TRUNCF || lanes_of(result(ops[i], 0)) > 1 ||
        !(octaves_of(operand(ops[i], 0), MAX_DEPTH) < -FLT_MIN_EXP))
      continue;
    Builder b = builder_before(ops[i]);
    replace_op(ops[i], VALUES(in_single(&b, operand(ops[i], 0))));
  }
  arrfree(ops);
}
