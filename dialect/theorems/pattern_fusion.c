// The rules of Lift that leave less to do: fusion, cancellation, and the parting of iterations.
#include "dialect/theorems/theorems.h"

#include "dialect/dsp/patterns.h"
#include "dialect/ir/lists.h"

enum { MAX_DECOMPOSED_STEPS = 32 };

static bool has_observable_effect(MlirOperation op) {
  return holds_op(op, OP_PRINT) || holds_op(op, OP_EXTERN);
}

// Appends the rows of `array` that `consumer` reads at its own index, and returns whether nothing
// else uses it.
static bool find_rows(MlirValue array, MlirOperation consumer, MlirOperation **rows) {
  bool is_private = true;
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (op_kind(user) == OP_CAST)
      is_private &= find_rows(result(user, 0), consumer, rows);
    else if (is_own_row(user, consumer))
      arrput(*rows, user);
    else
      is_private = false;
  }
  return is_private;
}

static bool has_decided_lengths(MlirOperation each) {
  for (intptr_t i = 0; i < operand_count(each); i++)
    if (defined_by(operand(each, i), OP_POISON).ptr)
      return false;
  return true;
}

static void inline_producer(Match *match, MlirOperation producer, const MlirOperation *rows) {
  Arena arena = {0};
  MlirBlock body = body_of(match->op, 0);
  Builder b = builder_before(mlirBlockGetFirstOperation(body));
  b.rewriter = match->b.rewriter;
  Values made = copy_block(&b, &arena, body_of(producer, 0), VALUES(argument(body, 0)));
  for (ptrdiff_t i = 0; i < arrlen(rows); i++) {
    MlirValue row = made.at[mlirOpResultGetResultNumber(without_casts(operand(rows[i], 0)))];
    b.before = rows[i];
    b.block = mlirOperationGetBlock(rows[i]);
    row = ir_retype(&b, row, type_of(result(rows[i], 0)));
    mlirRewriterBaseReplaceOpWithValues(b.rewriter, rows[i], 1, &row);
  }
  arena_free(&arena);
}

static void erase_with_casts(MlirRewriterBase rewriter, MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    while (!is_unused(result(op, i)))
      erase_with_casts(rewriter, mlirOpOperandGetOwner(mlirValueGetFirstUse(result(op, i))));
  mlirRewriterBaseEraseOp(rewriter, op);
}

static bool fuse_producer(Match *match, MlirOperation producer, const char *what) {
  MlirOperation *rows = NULL;
  bool is_private = true;
  for (intptr_t i = 0; i < result_count(producer); i++)
    is_private &= find_rows(result(producer, i), match->op, &rows);
  bool fuses = false;
  if (!mlirBlockEqual(mlirOperationGetBlock(producer), mlirOperationGetBlock(match->op)))
    misses(match, "the map before lies outside a loop or a branch, and would be repeated in it");
  else if (!is_private)
    misses(match, "the result of the map before is also used elsewhere");
  else if (has_observable_effect(producer) || !has_decided_lengths(producer))
    misses(match, "the map before has effects, or rows whose lengths only it can tell");
  else
    fuses = fires(match, what);
  if (fuses) {
    inline_producer(match, producer, rows);
    erase_with_casts(match->b.rewriter, producer);
  }
  arrfree(rows);
  return fuses;
}

static bool fuse_any_producer(Match *match, const char *what) {
  FOR_EACH_OP (op, body_of(match->op, 0)) {
    MlirOperation producer = is_own_row(op, match->op)
                                 ? defined_by(without_casts(operand(op, 0)), OP_EACH)
                                 : (MlirOperation){0};
    if (producer.ptr && fuse_producer(match, producer, what))
      return true;
  }
  return false;
}

bool map_fusion(Match *match) {
  return fuse_any_producer(match, "a map of a map is one map");
}

bool map_into_reduce(Match *match) {
  return fuse_any_producer(match,
                           "this reduction computes the map before it, with no array between");
}

// Both have as many elements, so one axis need not be compared unless another may be empty.
static bool has_shape_of(MlirValue a, MlirValue b) {
  bool same = rank_of(a) == rank_of(b);
  bool may_be_empty = false;
  for (int axis = 1; same && axis < rank_of(a); axis++) {
    same = linear_equal(linear_extent(a, axis), linear_extent(b, axis));
    may_be_empty |= known_extent(a, axis) < 1;
  }
  return same && (!may_be_empty || linear_equal(linear_extent(a, 0), linear_extent(b, 0)));
}

bool double_reshape(Match *match) {
  MlirOperation before = defined_by(without_casts(operand(match->op, 0)), OP_RESHAPE);
  if (!before.ptr || !has_shape_of(result(match->op, 0), operand(before, 0)))
    return false;
  return fires(match, "a split and a join undo one another: removing both") &&
         replace_with(match, operand(before, 0));
}

bool deal_of_collect(Match *match) {
  MlirOperation before = defined_by(without_casts(operand(match->op, 0)), OP_COLLECT);
  if (!before.ptr || operand_count(before) != result_count(match->op) ||
      dealing_of(before).is_interleaved != dealing_of(match->op).is_interleaved ||
      !fires(match, "pieces that are joined and split again stay apart"))
    return false;
  Arena arena = {0};
  replace_all_with(match, operand_list(&arena, before));
  arena_free(&arena);
  return true;
}

static bool changes_lengths(MlirOperation fold) {
  for (intptr_t i = 0; i < result_count(fold); i++) {
    Shape shape = shape_of(result(fold, i));
    if (shape_size(&shape) == DYNAMIC)
      return true;
  }
  return false;
}

// iterate(1 + n, f) = iterate(n, f) after f, for as long as n is above 0.
bool iterate_decomposition(Match *match) {
  MlirOperation fold = match->op;
  bool is_iterate = operand_count(mlirBlockGetTerminator(body_of(fold, 0))) == 0 &&
                    !mlirOperationGetNextInBlock(mlirBlockGetFirstOperation(body_of(fold, 0))).ptr;
  bool is_shared = match->settings.cores > 1 &&
                   op_kind(mlirOperationGetParentOperation(fold)) == OP_FUNC &&
                   (holds_op(fold, OP_EACH) || holds_op(fold, OP_ROW));
  int64_t count = 0;
  if (!is_iterate || (!changes_lengths(fold) && !is_shared))
    return false;
  if (!constant_integer(operand(fold, 0), &count) || count > MAX_DECOMPOSED_STEPS)
    return misses(match, "the steps are too many, or not known at compile time");
  if (!fires(match, is_shared ? "each step is written out, so that cores can share it"
                              : "each step is written out, with lengths of its own"))
    return false;
  Arena arena = {0};
  Values state = list_from(operand_list(&arena, fold), 1);
  for (int64_t step = 0; step < count; step++)
    state = copy_block(&match->b, &arena, body_of(fold, 1), state);
  replace_all_with(match, state);
  arena_free(&arena);
  return true;
}
