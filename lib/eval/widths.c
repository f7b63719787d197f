// Evaluates an expression on intervals.
#include "lib/eval/widths.h"

#include "dialect/ir/control.h"
#include "dialect/ir/interval.h"

enum { VISIT_BUDGET = 256 };

static Interval interval_of_expression(MlirValue value, int *budget) {
  int64_t constant = 0;
  if (constant_integer(value, &constant))
    return (Interval){constant, constant};
  MlirOperation op = defining_op(value);
  if ((*budget)-- <= 0 || !op_kind_has(op_kind(op), TRAIT_SCALAR) ||
      is_floating(element_of(operand(op, 0))))
    return (Interval){0, ((Wide)1 << recorded_width(value)) - 1};
  Interval operands[MAX_SCALAR_OPERANDS] = {0};
  for (intptr_t i = 0; i < operand_count(op); i++)
    operands[i] = interval_of_expression(operand(op, i), budget);
  return interval_apply(scalar_op_of(op), operands);
}

int used_width(MlirValue integer) {
  Interval interval = interval_of_expression(integer, &(int){VISIT_BUDGET});
  return bit_length((uint64_t)as_unsigned(interval, bits_of(element_of(integer))).high);
}
