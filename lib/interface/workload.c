// Every turn of a loop is taken to cost what its first does, and a length that comes from data is
// guessed. The estimate decides only how many threads are worth starting.
#include "lib/interface/workload.h"

#include "dialect/ir/control.h"

enum { GUESSED_LENGTH = 16 };

static const double simple_cycles = 0.4;
static const double costly_cycles = 10;
static const double call_cycles = 100;

typedef struct {
  Builder *b;
  MlirOperation loop;
  ValueMap first_values;
} Estimate;

static MlirValue first_value(Estimate *e, MlirValue value);

// The copy runs ahead of the checks that guard the original, so it must not trap.
static MlirValue repeat_arithmetic(Estimate *e, MlirValue value) {
  Builder *b = e->b;
  MlirOperation op = defining_op(value);
  OpKind kind = op_kind(op);
  int64_t known = GUESSED_LENGTH;
  switch (kind) {
  case OP_ADDI:
  case OP_SUBI:
  case OP_MULI:
  case OP_ANDI:
  case OP_MINSI:
  case OP_MAXSI:
    return ir_binary(b, kind, first_value(e, operand(op, 0)), first_value(e, operand(op, 1)));
  case OP_DIVSI:
  case OP_DIVUI:
  case OP_REMSI:
  case OP_REMUI: {
    MlirValue divisor = ir_max(b, first_value(e, operand(op, 1)), ir_like(b, value, 1));
    return ir_binary(b, kind, first_value(e, operand(op, 0)), divisor);
  }
  case OP_SELECT: return ir_max(b, first_value(e, operand(op, 1)), first_value(e, operand(op, 2)));
  case OP_INDEX_CAST: return ir_cast(b, kind, first_value(e, operand(op, 0)), type_of(value));
  default: constant_integer(value, &known); return ir_integer(b, type_of(value), known);
  }
}

static bool is_counter(MlirValue value) {
  return mlirValueIsABlockArgument(value) && mlirBlockArgumentGetArgNumber(value) == 0 &&
         op_kind(mlirBlockGetParentOperation(defining_block(value))) == OP_FOR;
}

// About what an integer is on the first turn of every loop around it.
static MlirValue first_value(Estimate *e, MlirValue value) {
  MlirValue first = value_map_get(&e->first_values, value);
  if (!is_defined_inside(first, e->loop))
    return first;
  first = is_counter(value)
              ? first_value(e, operand(mlirBlockGetParentOperation(defining_block(value)), 0))
              : repeat_arithmetic(e, value);
  value_map_put(&e->first_values, value, first);
  return first;
}

static MlirValue cycles_of(const Estimate *e, double cycles) {
  return ir_number(e->b, element_type(e->b->context, DSP_F64), cycles);
}

static MlirValue block_cycles(Estimate *e, MlirBlock block);

static MlirValue loop_cycles(Estimate *e, MlirOperation loop) {
  Builder *b = e->b;
  MlirValue from = first_value(e, operand(loop, 0));
  MlirValue to = first_value(e, operand(loop, 1));
  MlirValue step = ir_max(b, first_value(e, operand(loop, 2)), ir_like(b, from, 1));
  MlirValue turns = ir_to_real(b, count_turns(b, from, to, step), DSP_F64);
  int64_t stated = integer_or(parallel_mark(loop), ESTIMATED_CYCLES);
  return ir_mul(b, turns,
                stated == ESTIMATED_CYCLES ? block_cycles(e, body_of(loop, 0))
                                           : cycles_of(e, (double)stated));
}

// Of two arms, the slower is usually a fallback. A single one is taken half of the time.
static MlirValue branch_cycles(Estimate *e, MlirOperation branch) {
  MlirValue taken = block_cycles(e, body_of(branch, 0));
  return body_of(branch, 1).ptr ? ir_min(e->b, taken, block_cycles(e, body_of(branch, 1)))
                                : ir_mul(e->b, taken, cycles_of(e, 0.5));
}

static MlirValue while_cycles(Estimate *e, MlirOperation loop) {
  MlirValue test = block_cycles(e, body_of(loop, 0));
  MlirValue turn = ir_add(e->b, test, block_cycles(e, body_of(loop, 1)));
  return ir_mul(e->b, turn, cycles_of(e, GUESSED_LENGTH));
}

static MlirValue block_cycles(Estimate *e, MlirBlock block) {
  MlirValue nested = cycles_of(e, 0);
  double plain = 0;
  FOR_EACH_OP (op, block) {
    switch (op_kind(op)) {
    case OP_FOR: nested = ir_add(e->b, nested, loop_cycles(e, op)); break;
    case OP_IF: nested = ir_add(e->b, nested, branch_cycles(e, op)); break;
    case OP_WHILE: nested = ir_add(e->b, nested, while_cycles(e, op)); break;
    case OP_CALL: plain += call_cycles; break;
    case OP_CONSTANT: break;
    default: plain += op_kind_has(op_kind(op), TRAIT_COSTLY) ? costly_cycles : simple_cycles;
    }
  }
  return ir_add(e->b, nested, cycles_of(e, plain));
}

MlirValue count_turns(Builder *b, MlirValue from, MlirValue to, MlirValue step) {
  MlirValue span = ir_max(b, ir_sub(b, to, from), ir_like(b, from, 0));
  return ir_div(b, ir_add(b, span, ir_plus(b, step, -1)), step);
}

MlirValue estimate_cycles(Builder *b, MlirOperation loop) {
  Estimate estimate = {.b = b, .loop = loop};
  MlirValue cycles = loop_cycles(&estimate, loop);
  value_map_free(&estimate.first_values);
  return cycles;
}
