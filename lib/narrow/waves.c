#include "lib/narrow/waves.h"

#include <math.h>

enum { MAX_DEPTH = 8 };

// slope * counter + start. A constant has no counter, and what is no line has a start of NaN.
typedef struct {
  MlirValue counter;
  long double slope, start;
} Line;

#define NO_LINE ((Line){.start = NAN})

static Line scaled(Line x, long double factor) {
  return (Line){x.counter, x.slope * factor, x.start * factor};
}

static Line sum_of(Line x, Line y) {
  if (x.slope != 0 && y.slope != 0 && !mlirValueEqual(x.counter, y.counter))
    return NO_LINE;
  return (Line){x.slope != 0 ? x.counter : y.counter, x.slope + y.slope, x.start + y.start};
}

static Line line_of(MlirValue value, int depth) {
  Scalar constant;
  if (constant_scalar(value, &constant))
    return (Line){.start = constant.re};
  MlirOperation op = defining_op(value);
  OpKind kind = op_kind(op);
  if (kind == OP_SITOFP)
    return (Line){.counter = operand(op, 0), .slope = 1};
  if (kind == OP_NEGF && depth > 0)
    return scaled(line_of(operand(op, 0), depth - 1), -1);
  if (depth == 0 || (kind != OP_ADDF && kind != OP_SUBF && kind != OP_MULF && kind != OP_DIVF))
    return NO_LINE;
  Line x = line_of(operand(op, 0), depth - 1);
  Line y = line_of(operand(op, 1), depth - 1);
  if (kind == OP_ADDF || kind == OP_SUBF)
    return sum_of(x, scaled(y, kind == OP_ADDF ? 1 : -1));
  if (y.slope == 0)
    return scaled(x, kind == OP_MULF ? y.start : 1 / y.start);
  return kind == OP_MULF && x.slope == 0 ? scaled(y, x.start) : NO_LINE;
}

bool is_wave(MlirValue x) {
  MlirOperation op = defining_op(x);
  OpKind kind = op_kind(op);
  if (kind != OP_SIN && kind != OP_COS && kind != OP_EXP)
    return false;
  Line phase = line_of(operand(op, 0), MAX_DEPTH);
  return kind == OP_EXP ? phase.slope == 0 && phase.start == 0
                        : phase.slope != 0 && isfinite(phase.slope) && isfinite(phase.start);
}

static MlirValue as_turns(Builder *b, long double radians) {
  long double turns = ldexpl(remainderl(radians / (2 * M_PIl), 1), 64);
  return ir_integer(b, element_type(b->context, DSP_I64),
                    turns < 0x1p63L ? llrintl(turns) : INT64_MIN);
}

MlirValue wave_in_single(Builder *b, MlirValue x) {
  MlirOperation op = defining_op(x);
  MlirType f32 = element_type(b->context, DSP_F32);
  if (op_kind(op) == OP_EXP)
    return ir_number(b, f32, 1);
  Line phase = line_of(operand(op, 0), MAX_DEPTH);
  MlirValue counter = ir_cast(b, OP_EXTSI, phase.counter, element_type(b->context, DSP_I64));
  MlirValue turns =
      ir_add(b, ir_mul(b, counter, as_turns(b, phase.slope)), as_turns(b, phase.start));
  MlirValue high = ir_binary(b, OP_SHRSI, turns, ir_like(b, turns, 32));
  MlirValue angle = ir_convert(b, ir_convert(b, high, DSP_I64, DSP_I32), DSP_I32, DSP_F32);
  return ir_unary(b, op_kind(op), ir_mul(b, angle, ir_number(b, f32, ldexp(M_PI, -31))));
}
