// Each value has a column that holds one stretch of the rows.
#include "lib/eval/batch.h"

#include "dialect/support/arena.h"

#include <string.h>

enum { STRETCH = 128 };

typedef struct {
  ScalarOp op;
  MlirAttribute table; // null unless it reads a constant array
  const Scalar **operands;
  Scalar *column;
} Step;

typedef struct {
  Arena arena;
  MlirBlock block;
  IndexMap *columns;
  Step *steps; // stb_ds array
} Batch;

static Scalar *add_column(Batch *batch, MlirValue value) {
  Scalar *column = ARENA_NEW(&batch->arena, Scalar, STRETCH);
  pointer_map_put(&batch->columns, value.ptr, column);
  return column;
}

static const Scalar *decode(Batch *batch, MlirValue value) {
  const Scalar *known = pointer_map_get(batch->columns, value.ptr);
  if (known)
    return known;
  Step step = {.column = add_column(batch, value)};
  if (constant_scalar(value, step.column))
    for (int row = 1; row < STRETCH; row++)
      step.column[row] = step.column[0];
  MlirOperation op = defining_op(value);
  if (op_kind(op) == OP_EXTRACT)
    step.table = constant_array(operand(op, 0));
  if (!mlirBlockEqual(defining_block(value), batch->block) ||
      !(step.table.ptr || op_kind_has(op_kind(op), TRAIT_SCALAR)))
    return step.column;

  if (!step.table.ptr)
    step.op = scalar_op_of(op);
  step.operands = ARENA_NEW(&batch->arena, const Scalar *, operand_count(op) + MAX_SCALAR_OPERANDS);
  for (intptr_t i = step.table.ptr ? 1 : 0; i < operand_count(op); i++)
    step.operands[i] = decode(batch, operand(op, i));
  arrput(batch->steps, step);
  return step.column;
}

static void read_table(const Step *step, int rows) {
  Shape shape = shape_of_type(mlirAttributeGetType(step->table));
  for (int row = 0; row < rows; row++) {
    uint64_t position = 0;
    bool exists = true;
    for (int axis = 0; axis < shape.rank; axis++) {
      uint64_t index = (uint64_t)step->operands[1 + axis][row].integer;
      exists &= index < (uint64_t)shape.lengths[axis];
      position = position * (uint64_t)shape.lengths[axis] + index;
    }
    step->column[row] =
        exists ? dense_element(step->table, (int64_t)position) : (Scalar){.re = 0, .im = 0};
  }
}

static void run_steps(const Batch *batch, int rows) {
  for (ptrdiff_t i = 0; i < arrlen(batch->steps); i++) {
    const Step *step = &batch->steps[i];
    if (step->table.ptr)
      read_table(step, rows);
    else
      scalar_apply_each(step->op, step->operands, rows, step->column);
  }
}

bool evaluate_each(MlirValue value, const Input *inputs, intptr_t input_count, int64_t rows,
                   Budget *budget, Scalar *out) {
  Batch batch = {.block = defining_block(value)};
  Scalar **given = ARENA_NEW(&batch.arena, Scalar *, input_count);
  for (intptr_t i = 0; i < input_count; i++)
    given[i] = add_column(&batch, inputs[i].value);
  const Scalar *column = decode(&batch, value);
  bool fits = rows * arrlen(batch.steps) <= budget->steps;
  budget->steps -= fits ? rows * arrlen(batch.steps) : 0;
  for (int64_t first = 0; fits && first < rows; first += STRETCH) {
    int count = rows - first < STRETCH ? (int)(rows - first) : STRETCH;
    for (intptr_t i = 0; i < input_count; i++) {
      DspElement element = element_of(inputs[i].value);
      for (int row = 0; row < count; row++)
        given[i][row] = scalar_narrow(element, (Scalar){.integer = inputs[i].column[first + row]});
    }
    run_steps(&batch, count);
    memcpy(out + first, column, (size_t)count * sizeof *out);
  }
  arrfree(batch.steps);
  index_map_free(&batch.columns);
  arena_free(&batch.arena);
  return fits;
}
