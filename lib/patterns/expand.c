// dsp-expand-patterns: patterns become the nests and loops that the other passes know, from the
// inside out. A row is read where it lies, wherever only its elements are asked for.
#include "lib/passes.h"

#include "lib/backend/target.h"
#include "lib/patterns/expansion.h"

#include <string.h>

int64_t lanes_of_body(const Expansion *e, MlirBlock block) {
  size_t narrowest = sizeof(double);
  for (intptr_t i = 0; i < operand_count(mlirBlockGetTerminator(block)); i++) {
    size_t size = dsp_element_size(component_of(element_of(yielded(block, i))));
    narrowest = size < narrowest ? size : narrowest;
  }
  return e->vector_bytes / (int64_t)(narrowest < sizeof(float) ? sizeof(float) : narrowest);
}

static MlirValue element_of_row(Builder *b, MlirValue x, MlirValue row, const MlirValue *indices) {
  MlirValue position[DSP_MAX_RANK] = {row};
  memcpy(position + 1, indices, (size_t)(rank_of(x) - 1) * sizeof *position);
  return ir_extract(b, x, position);
}

// Lets the reads of single elements and of lengths of `view` pass to the array of a dsp.row.
static void forward_reads(MlirValue view, MlirOperation row) {
  MlirOperation *users = NULL;
  FOR_EACH_USE (use, view)
    arrput(users, mlirOpOperandGetOwner(use));
  for (ptrdiff_t i = 0; i < arrlen(users); i++) {
    Builder b = builder_before(users[i]);
    MlirValue *operands = op_kind(users[i]) == OP_EXTRACT ? operands_of(users[i]) : NULL;
    if (operands)
      replace_op(users[i],
                 VALUES(element_of_row(&b, operand(row, 0), operand(row, 1), operands + 1)));
    else if (op_kind(users[i]) == OP_CAST)
      forward_reads(result(users[i], 0), row);
    arrfree(operands);
  }
  arrfree(users);
}

static MlirValue rows_of(Builder *b, MlirValue x, Extents extents, Share share) {
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue row = ir_plus(b, ir_times(b, nest.indices[0], share.stride), share.first);
  return map_end(b, &nest, element_of_row(b, x, row, nest.indices + 1));
}

static MlirValue expand_row(Builder *b, MlirOperation row) {
  MlirValue x = operand(row, 0);
  if (rank_of(x) == 1)
    return ir_extract(b, x, (MlirValue[]){operand(row, 1)});
  forward_reads(result(row, 0), row);
  Extents extents = extents_of(b, result(row, 0));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, element_of_row(b, x, operand(row, 1), nest.indices));
}

static Values expand_deal(const Expansion *e) {
  MlirValue *pieces = ARENA_NEW(e->arena, MlirValue, result_count(e->op));
  for (intptr_t i = 0; i < result_count(e->op); i++)
    pieces[i] = rows_of(e->b, operand(e->op, 0), extents_of(e->b, result(e->op, i)),
                        share_of_piece(dealing_of(e->op), i));
  return (Values){pieces, result_count(e->op)};
}

static MlirValue expand_collect(Builder *b, MlirOperation collect) {
  Extents all = extents_of(b, result(collect, 0));
  MlirValue whole = dsp_blank(b, &all, scalar_type_of(type_of(result(collect, 0))));
  for (intptr_t i = 0; i < operand_count(collect); i++) {
    Share share = share_of_piece(dealing_of(collect), i);
    Extents extents = extents_of(b, operand(collect, i));
    Nest nest = nest_begin(b, &extents, NO_VALUES);
    MlirValue position[DSP_MAX_RANK];
    memcpy(position, nest.indices, sizeof position);
    position[0] = ir_plus(b, ir_times(b, position[0], share.stride), share.first);
    whole =
        scatter_end(b, &nest, whole, ir_extract(b, operand(collect, i), nest.indices), position);
  }
  return whole;
}

static bool may_span_time(MlirOperation op) {
  for (; op.ptr; op = mlirOperationGetParentOperation(op))
    if (op_kind(op) == OP_CAUSAL)
      return true;
  return false;
}

static Values expanded(const Expansion *e) {
  switch (op_kind(e->op)) {
  case OP_EACH: return expand_each(e);
  case OP_FOLD: return expand_fold(e);
  case OP_DEAL: return expand_deal(e);
  default:
    return joined_lists(
        e->arena, VALUES((op_kind(e->op) == OP_ROW ? expand_row : expand_collect)(e->b, e->op)),
        NO_VALUES);
  }
}

static void expand(MlirOperation op, int vector_bytes) {
  Arena arena = {0};
  Builder b = builder_before(op);
  Values results = expanded(&(Expansion){&b, &arena, op, vector_bytes});
  MlirValue *typed = ARENA_NEW(&arena, MlirValue, results.count);
  for (intptr_t i = 0; i < results.count; i++)
    typed[i] = ir_retype(&b, results.at[i], type_of(result(op, i)));
  replace_op(op, (Values){typed, results.count});
  arena_free(&arena);
}

// The rows of a block come last, once the patterns in it read their elements.
static void expand_within(MlirBlock block, const Settings *settings) {
  MlirOperation *ops = ops_of(block);
  MlirOperation *rows = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    for (intptr_t k = 0; k < mlirOperationGetNumRegions(ops[i]); k++)
      if (body_of(ops[i], k).ptr)
        expand_within(body_of(ops[i], k), settings);
    OpKind kind = op_kind(ops[i]);
    if (kind == OP_ROW)
      arrput(rows, ops[i]);
    else if (is_pattern(ops[i]))
      erase_dead_ops(ops[i], false); // which would hide that its body is plain
    if (kind != OP_ROW && op_kind_has(kind, TRAIT_PATTERN))
      expand(ops[i], is_enabled(settings, VECTORIZE) && !may_span_time(ops[i])
                         ? settings->target.vector_bytes
                         : 0);
  }
  while (arrlen(rows) > 0)
    expand(arrpop(rows), 0);
  arrfree(rows);
  arrfree(ops);
}

bool pass_expand_patterns(MlirOperation module) {
  Settings settings = settings_of(module);
  settings.target = target_or_host(settings.target);
  if (holds_pattern(module))
    expand_within(body_of(module, 0), &settings);
  return true;
}
