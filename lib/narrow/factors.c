// Products, quotients and roots have no cancellation, so in f32 each adds half a unit of error, as
// long as nothing leaves the range.
#include "lib/narrow/narrow.h"

#include "dialect/dsp/settings.h"
#include "lib/narrow/waves.h"

#include <float.h>
#include <math.h>

enum { MAX_DEPTH = 4, LENGTH_BITS = 48 };

static bool is_conversion(OpKind kind) {
  return kind == OP_SITOFP || kind == OP_UITOFP;
}

// A complex exponential has p == 0 ? p : r * sin(p), in case r is infinite.
static MlirValue without_guard(MlirValue x) {
  MlirOperation choice = defined_by(x, OP_SELECT);
  MlirOperation test = choice.ptr ? defined_by(operand(choice, 0), OP_CMPF) : choice;
  MlirOperation product = test.ptr ? defined_by(operand(choice, 2), OP_MULF) : test;
  MlirOperation sine = product.ptr ? defined_by(operand(product, 1), OP_SIN) : product;
  bool is_guard =
      sine.ptr && is_wave(operand(product, 0)) && scalar_op_of(test).predicate == CMPF_OEQ &&
      is_real_constant(operand(test, 1), 0) && mlirValueEqual(operand(test, 0), operand(sine, 0)) &&
      mlirValueEqual(operand(choice, 1), operand(sine, 0));
  return is_guard ? result(product, 0) : x;
}

static bool has_known_peak(MlirValue x) {
  return defined_by(x, OP_CONSTANT).ptr || is_wave(x);
}

// How many octaves from 1 any step of it may lie, zero aside. Infinite if it is no factor. A wave's
// error is relative to its peak, so only what keeps that peak known may scale it.
static double octaves_of(MlirValue x, int depth, bool takes_waves) {
  x = without_guard(x);
  Scalar constant;
  if (constant_scalar(x, &constant))
    return constant.re == 0 ? 0 : fabs(log2(fabs(constant.re)));
  MlirOperation op = defining_op(x);
  OpKind kind = op_kind(op);
  if (is_conversion(kind))
    return defined_by(operand(op, 0), OP_INDEX_CAST).ptr ? LENGTH_BITS
                                                         : bits_of(element_of(operand(op, 0)));
  if (takes_waves && is_wave(x))
    return 0;
  if (depth == 0)
    return INFINITY;
  if (kind == OP_SQRT || kind == OP_NEGF)
    return octaves_of(operand(op, 0), depth - 1, takes_waves && kind == OP_NEGF);
  if (kind != OP_MULF && kind != OP_DIVF)
    return INFINITY;
  MlirValue left = operand(op, 0);
  MlirValue right = operand(op, 1);
  bool scales_left =
      kind == OP_MULF ? has_known_peak(right) : defined_by(right, OP_CONSTANT).ptr != NULL;
  bool scales_right = kind == OP_MULF && has_known_peak(left);
  return octaves_of(left, depth - 1, takes_waves && scales_left) +
         octaves_of(right, depth - 1, takes_waves && scales_right);
}

static MlirValue in_single(Builder *b, MlirValue x) {
  x = without_guard(x);
  MlirType f32 = element_type(b->context, DSP_F32);
  Scalar constant;
  if (constant_scalar(x, &constant))
    return ir_number(b, f32, constant.re);
  MlirOperation op = defining_op(x);
  if (is_conversion(op_kind(op)))
    return ir_cast(b, op_kind(op), operand(op, 0), f32);
  if (is_wave(x))
    return wave_in_single(b, x);
  MlirValue first = in_single(b, operand(op, 0));
  return operand_count(op) == 1 ? ir_unary(b, op_kind(op), first)
                                : ir_binary(b, op_kind(op), first, in_single(b, operand(op, 1)));
}

void narrow_factors(MlirOperation module) {
  Settings settings = settings_of(module);
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_TRUNCF || lanes_of(result(ops[i], 0)) > 1 ||
        !(octaves_of(operand(ops[i], 0), MAX_DEPTH, is_enabled(&settings, OSCILLATOR)) <
          -FLT_MIN_EXP))
      continue;
    Builder b = builder_before(ops[i]);
    replace_op(ops[i], VALUES(in_single(&b, operand(ops[i], 0))));
  }
  arrfree(ops);
}
