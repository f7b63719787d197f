// Which values the questions depend on. The walk skips the regions that hold none of them, and
// seeks a fixed point only for those that loops carry.
#include "lib/ranges/analysis.h"

#include "dialect/ir/control.h"

static void mark_ancestors(Ranges *ranges, MlirOperation op) {
  for (; op.ptr && !is_relevant(ranges, op.ptr); op = mlirOperationGetParentOperation(op))
    index_map_put(&ranges->relevant, op.ptr, 0);
}

// What the regions of `op` from `first` on yield at an index.
static void append_yielded(MlirValue **values, MlirOperation op, intptr_t first, intptr_t index) {
  for (intptr_t region = first; region < mlirOperationGetNumRegions(op); region++) {
    MlirBlock block = body_of(op, region);
    if (block.ptr && index < operand_count(mlirBlockGetTerminator(block)))
      arrput(*values, yielded(block, index));
  }
}

static void append_argument_sources(MlirValue **values, MlirValue value) {
  MlirOperation op = mlirBlockGetParentOperation(defining_block(value));
  intptr_t index = mlirBlockArgumentGetArgNumber(value);
  bool is_first = mlirBlockEqual(defining_block(value), body_of(op, 0));
  if (op_kind(op) == OP_REPEAT) {
    append_values(values, VALUES(operand(op, index), argument(body_of(op, 0), index)));
    append_yielded(values, op, 0, index);
  } else if (op_kind(op) == OP_WHILE && !is_first) {
    arrput(*values, yielded(body_of(op, 0), 1 + index));
  } else if (op_kind(op) == OP_FOR || op_kind(op) == OP_WHILE) {
    if (op_kind(op) == OP_FOR)
      append_values(values, VALUES(operand(op, 0), operand(op, 1)));
    index -= op_kind(op) == OP_FOR ? FOR_COUNTERS : 0;
    if (index >= 0)
      append_values(values, VALUES(carried_at(op, index).initial, carried_at(op, index).next));
  }
}

static void append_result_sources(Ranges *ranges, MlirValue **values, MlirValue value) {
  MlirOperation op = defining_op(value);
  intptr_t index = mlirOpResultGetResultNumber(value);
  OpKind kind = op_kind(op);
  if (kind == OP_FOR) {
    arrput(*values, carried_at(op, index).argument);
  } else if (kind == OP_WHILE) {
    arrput(*values, yielded(body_of(op, 0), 1 + index));
  } else if (kind == OP_IF || kind == OP_ATTEMPT || kind == OP_GUARD || kind == OP_PIPE) {
    append_yielded(values, op, 0, index);
  } else if (kind == OP_RECALL) {
    for (ptrdiff_t i = 0; i < arrlen(ranges->keeps); i++) {
      if (variable_of(ranges->keeps[i]) == variable_of(op)) {
        mark_ancestors(ranges, ranges->keeps[i]);
        arrput(*values, operand(ranges->keeps[i], 0));
      }
    }
  } else if (kind != OP_EXTRACT && kind != OP_LOAD) {
    for (intptr_t i = 0; i < operand_count(op); i++)
      arrput(*values, operand(op, i));
  }
}

void find_relevant(Ranges *ranges, MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_KEEP)
      arrput(ranges->keeps, ops[i]);
  arrfree(ops);

  MlirValue *pending = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ranges->questions); i++) {
    mark_ancestors(ranges, ranges->questions[i].at);
    arrput(pending, ranges->questions[i].value);
  }
  while (arrlen(pending)) {
    MlirValue value = arrpop(pending);
    if (!is_countable(value) || is_relevant(ranges, value.ptr) ||
        (is_array(value) && length_of(value, 0) != DYNAMIC))
      continue;
    index_map_put(&ranges->relevant, value.ptr, 0);
    MlirOperation op = defining_op(value);
    mark_ancestors(ranges, op.ptr ? op : mlirBlockGetParentOperation(defining_block(value)));
    if (op.ptr)
      append_result_sources(ranges, &pending, value);
    else
      append_argument_sources(&pending, value);
  }
  arrfree(pending);
}
