// An operation that fits becomes sext(op(trunc(x), trunc(y))), and the casts between two such
// cancel. LLVM narrows the rest: addresses, and what branches and loops only pass on.
#include "lib/narrow/narrow.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"
#include "lib/ranges/ranges.h"

static bool is_wide(MlirValue value) {
  MlirType type = type_of(value);
  return mlirTypeIsAIndex(type) || (mlirTypeIsAInteger(type) && bits_of(element_of(value)) == 64);
}

static bool lies_within(Interval x, int64_t low, int64_t high) {
  return !is_empty(x) && x.low >= low && x.high <= high;
}

static Interval operand_interval(const Ranges *ranges, MlirOperation op, intptr_t index) {
  return interval_at(ranges, (Question){op, operand(op, index)});
}

// The low bits of its result follow from the low bits of its operands.
static bool is_modular(OpKind kind) {
  return kind == OP_ADDI || kind == OP_SUBI || kind == OP_MULI || kind == OP_ANDI ||
         kind == OP_ORI || kind == OP_XORI || kind == OP_SELECT;
}

// Sign extension keeps the unsigned order, so comparisons are not among these.
static bool is_unsigned(OpKind kind) {
  return kind == OP_DIVUI || kind == OP_REMUI || kind == OP_SHRUI || kind == OP_UITOFP;
}

static bool is_shift(OpKind kind) {
  return kind == OP_SHLI || kind == OP_SHRSI || kind == OP_SHRUI;
}

static bool is_candidate(MlirOperation op) {
  OpKind kind = op_kind(op);
  return op_kind_has(kind, TRAIT_SCALAR) && kind != OP_INDEX_CAST && kind != OP_TRUNCI &&
         kind != OP_BITCAST && is_wide(operand(op, operand_count(op) - 1));
}

// The least number is left out, since its quotient by -1 does not fit.
static bool arithmetic_fits(const Ranges *ranges, MlirOperation op) {
  OpKind kind = op_kind(op);
  bool fits = !is_wide(result(op, 0)) ||
              lies_within(interval_of(ranges, result(op, 0)), INT32_MIN, INT32_MAX);
  for (intptr_t i = 0; !is_modular(kind) && i < operand_count(op); i++)
    fits &=
        lies_within(operand_interval(ranges, op, i), is_unsigned(kind) ? 0 : -INT32_MAX, INT32_MAX);
  return fits && (!is_shift(kind) || lies_within(operand_interval(ranges, op, 1), 0, 31));
}

// The step past the end must fit too.
static bool counter_fits(const Ranges *ranges, MlirOperation loop) {
  Interval step = operand_interval(ranges, loop, 2);
  return lies_within(step, 1, INT32_MAX) &&
         lies_within(operand_interval(ranges, loop, 0), INT32_MIN, INT32_MAX) &&
         lies_within(operand_interval(ranges, loop, 1), INT32_MIN,
                     INT32_MAX - (int64_t)step.high + 1);
}

static Question *questions_about(const MlirOperation *ops) {
  Question *questions = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    MlirOperation op = ops[i];
    intptr_t count = op_kind(op) == OP_FOR     ? FOR_BOUNDS
                     : op_kind(op) == OP_CHECK ? 1
                     : is_candidate(op)        ? operand_count(op)
                                               : 0;
    for (intptr_t k = 0; k < count; k++)
      arrput(questions, ((Question){op, operand(op, k)}));
    if (is_candidate(op))
      arrput(questions, ((Question){mlirOperationGetNextInBlock(op), result(op, 0)}));
  }
  return questions;
}

static MlirValue narrowed(Builder *b, MlirValue x) {
  MlirType i32 = element_type(b->context, DSP_I32);
  MlirOperation cast = defining_op(x);
  if (op_kind(cast) == OP_INDEX_CAST || op_kind(cast) == OP_EXTSI) {
    MlirValue source = operand(cast, 0);
    if (mlirTypeEqual(type_of(source), i32))
      return source;
    if (is_wide(source))
      return narrowed(b, source);
  }
  return ir_cast(b, mlirTypeIsAIndex(type_of(x)) ? OP_INDEX_CAST : OP_TRUNCI, x, i32);
}

static void narrow_operands(MlirOperation op, intptr_t count) {
  Builder b = builder_before(op);
  for (intptr_t i = 0; i < count; i++)
    if (is_wide(operand(op, i)))
      mlirOperationSetOperand(op, i, narrowed(&b, operand(op, i)));
}

// Its users get it extended again, from before `next`.
static void narrow_value(MlirValue value, MlirOperation next) {
  Builder b = builder_before(next);
  MlirType wide = type_of(value);
  mlirValueSetType(value, element_type(b.context, DSP_I32));
  MlirValue extended = ir_cast(&b, mlirTypeIsAIndex(wide) ? OP_INDEX_CAST : OP_EXTSI, value, wide);
  mlirValueReplaceAllUsesExcept(value, extended, 1, (MlirOperation[]){defining_op(extended)});
}

// An index that a C function takes is a length, and so a size_t.
static void narrow_lengths(MlirOperation call) {
  Builder b = builder_before(call);
  for (intptr_t i = 0; i < operand_count(call); i++)
    if (mlirTypeIsAIndex(type_of(operand(call, i))))
      mlirOperationSetOperand(call, i, narrowed(&b, operand(call, i)));
}

static bool can_narrow(const Ranges *ranges, MlirOperation op) {
  switch (op_kind(op)) {
  case OP_CALL:
  case OP_LLVM_ASSEMBLY: return true; // what ir_opaque hides is only ever part of an address
  case OP_CHECK: return !interval_holds(operand_interval(ranges, op, 0), (Interval){0, 0}, 1);
  case OP_FOR: return is_wide(operand(op, 0)) && counter_fits(ranges, op);
  default: return is_candidate(op) && arithmetic_fits(ranges, op);
  }
}

static void narrow(MlirOperation op) {
  if (op_kind(op) == OP_CALL) {
    narrow_lengths(op);
  } else if (op_kind(op) == OP_CHECK) { // it cannot fail
    mlirOperationDestroy(op);
  } else if (op_kind(op) == OP_FOR) {
    narrow_operands(op, FOR_BOUNDS);
    narrow_value(argument(body_of(op, 0), 0), mlirBlockGetFirstOperation(body_of(op, 0)));
  } else {
    narrow_operands(op, operand_count(op));
    if (is_wide(result(op, 0)))
      narrow_value(result(op, 0), mlirOperationGetNextInBlock(op));
  }
}

// Loops come first, so that their bodies find the counters narrow.
void narrow_integers(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  Question *questions = questions_about(ops);
  Ranges *ranges = ranges_create(function, questions);
  MlirOperation *chosen = NULL;
  for (int takes_loops = 1; takes_loops >= 0; takes_loops--)
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      if ((op_kind(ops[i]) == OP_FOR) == takes_loops && can_narrow(ranges, ops[i]))
        arrput(chosen, ops[i]);
  for (ptrdiff_t i = 0; i < arrlen(chosen); i++)
    narrow(chosen[i]);
  erase_dead_ops(function, true);
  ranges_destroy(ranges);
  arrfree(chosen);
  arrfree(questions);
  arrfree(ops);
}
