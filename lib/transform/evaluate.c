// dsp-evaluate: replaces what depends only on constants by its value. Scalars, lengths and branches
// fold at every level, because sizes and errors must not depend on it. Arrays and loops, which is
// to say filter designs, fold only as the optimisation `partial-eval`.
#include "lib/transform/evaluate.h"

#include "dialect/dsp/remarks.h"
#include "lib/eval/evaluator.h"
#include "lib/passes.h"
#include "lib/transform/specialize.h"

// A kernel is so much faster than the evaluator that a long filtering is better left to it.
enum { STEPS_PER_KERNEL = 1 << 21, STEPS_PER_UNROLLING = 1 << 19, STEPS_PER_MODULE = 1 << 25 };

typedef struct {
  bool folds_arrays;
  int64_t steps_left;
  IndexMap *folded; // the constants that were made
  bool failed;
} Folder;

static bool has_constant_operands(MlirOperation op) {
  Scalar scalar;
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (!constant_scalar(operand(op, i), &scalar) && !constant_array(operand(op, i)).ptr)
      return false;
  return true;
}

static int64_t allowance(const Folder *folder, OpKind kind) {
  bool is_kernel = kind == OP_CONV || kind == OP_UPFIRDN || kind == OP_IIR || kind == OP_LMS;
  int64_t most = is_kernel ? STEPS_PER_KERNEL : MAX_STEPS_PER_OP;
  return folder->steps_left < most ? folder->steps_left : most;
}

static void charge(Folder *folder, int64_t allowed, const Budget *budget) {
  folder->steps_left -= allowed - (budget->steps > 0 ? budget->steps : 0);
}

static bool fold_whole(Folder *folder, MlirOperation op) {
  OpKind kind = op_kind(op);
  bool is_scalar =
      op_kind_has(kind, TRAIT_SCALAR) || kind == OP_EXTRACT || kind == OP_FROM_ELEMENTS;
  if (result_count(op) == 0 || kind == OP_CONSTANT || kind == OP_COMPLEX_CONSTANT ||
      kind == OP_CAST || kind == OP_RATE || kind == OP_POISON ||
      !(is_scalar || folder->folds_arrays) || !has_constant_operands(op))
    return false;

  int64_t allowed = is_scalar ? MAX_STEPS_PER_OP : allowance(folder, kind);
  Budget budget = {allowed, MAX_FOLDED_ELEMENTS};
  Builder b = builder_before(op);
  MlirValue *constants = NULL;
  bool done = evaluate(op, &budget, &b, &constants);
  charge(folder, allowed, &budget);
  for (ptrdiff_t i = 0; !is_scalar && i < arrlen(constants); i++)
    index_map_put(&folder->folded, without_casts(constants[i]).ptr, kind);
  if (done)
    replace_op(op, values_of(constants));
  arrfree(constants);
  return done;
}

// A check that must fail is an error now, unless it might never be reached.
static void fold_check(Folder *folder, MlirOperation check) {
  if (is_integer_constant(operand(check, 0), 1)) {
    mlirOperationDestroy(check);
  } else if (is_integer_constant(operand(check, 0), 0) && !folder->failed &&
             op_kind(mlirOperationGetParentOperation(check)) == OP_FUNC &&
             has_constant_operands(check)) {
    Arena arena = {0};
    MlirValue *operands = operands_of(check);
    Values details = {operands + 1, arrlen(operands) - 1};
    error_at(check, "%s", check_text(&arena, check_message(check), details));
    folder->failed = true;
    arrfree(operands);
    arena_free(&arena);
  }
}

static void fold_length(MlirOperation dim) {
  int64_t axis = 0;
  if (!constant_integer(operand(dim, 1), &axis) || axis < 0 || axis >= rank_of(operand(dim, 0)))
    return;
  Builder b = builder_before(dim);
  replace_op(dim, VALUES(extent_of(&b, operand(dim, 0), (int)axis)));
}

// Puts the contents of the arm that is taken in the place of the branch.
static void take_arm(MlirOperation branch, MlirBlock arm) {
  MlirValue *results = NULL;
  if (arm.ptr) {
    for (MlirOperation op; mlirOperationGetNextInBlock(op = mlirBlockGetFirstOperation(arm)).ptr;)
      mlirOperationMoveBefore(op, branch);
    results = operands_of(mlirBlockGetTerminator(arm));
  }
  replace_op(branch, values_of(results));
  arrfree(results);
}

// Returns where folding goes on: at the turns of the loop if it was unrolled, or else after it.
static MlirOperation specialize(Folder *folder, MlirOperation loop) {
  Builder b = builder_before(loop);
  MlirOperation mark = defining_op(ir_index(&b, 0));
  int64_t allowed = allowance(folder, OP_FOR);
  if (allowed > 0 && unroll_for_constants(loop)) {
    folder->steps_left -= STEPS_PER_UNROLLING;
    return mark;
  }
  Budget budget = {allowed, MAX_FOLDED_ELEMENTS};
  tabulate_constants(loop, &budget);
  charge(folder, allowed, &budget);
  return mlirOperationGetNextInBlock(loop);
}

static void fold_block(Folder *folder, MlirBlock block) {
  for (MlirOperation op = mlirBlockGetFirstOperation(block), next; op.ptr; op = next) {
    next = mlirOperationGetNextInBlock(op);
    OpKind kind = op_kind(op);
    int64_t condition = 0;
    bool is_decided =
        (kind == OP_IF || kind == OP_SELECT) && constant_integer(operand(op, 0), &condition);
    if (is_decided && kind == OP_IF) {
      MlirBlock arm = body_of(op, !condition);
      if (arm.ptr && mlirOperationGetNextInBlock(mlirBlockGetFirstOperation(arm)).ptr)
        next = mlirBlockGetFirstOperation(arm);
      take_arm(op, arm);
    } else if (is_decided) {
      replace_op(op, VALUES(operand(op, condition ? 1 : 2)));
    } else if (kind == OP_TENSOR_CAST && is_array(operand(op, 0)) && is_array(result(op, 0))) {
      Builder b = builder_before(op);
      replace_op(op, VALUES(ir_retype(&b, operand(op, 0), type_of(result(op, 0)))));
    } else if (kind == OP_CHECK) {
      fold_check(folder, op);
    } else if (kind == OP_DIM) {
      fold_length(op);
    } else if (!fold_whole(folder, op)) {
      for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
        if (body_of(op, i).ptr)
          fold_block(folder, body_of(op, i));
      if (kind == OP_FOR && folder->folds_arrays)
        next = specialize(folder, op);
    }
  }
}

void fold_scalars(MlirBlock block) {
  fold_block(&(Folder){0}, block);
}

bool pass_fold_lengths(MlirOperation module) {
  fold_scalars(body_of(module, 0));
  return true;
}

void fold_arrays(MlirBlock block) {
  Folder folder = {.folds_arrays = true, .steps_left = STEPS_PER_MODULE};
  fold_block(&folder, block);
  index_map_free(&folder.folded);
}

// Only the tables and the results of loops that the program still uses are worth a remark.
static void explain(const Folder *folder, MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    intptr_t source = op_kind(ops[i]) == OP_CONSTANT
                          ? index_map_get(folder->folded, result(ops[i], 0).ptr)
                          : ABSENT;
    MlirAttribute dense = source == ABSENT ? NO_ATTRIBUTE : constant_array(result(ops[i], 0));
    if (dense.ptr && !mlirDenseElementsAttrIsSplat(dense))
      remark(ops[i], PARTIAL_EVAL, "this depends only on constants: computed its %lld values now",
             (long long)mlirElementsAttrGetNumElements(dense));
    else if (!dense.ptr && (source == OP_FOR || source == OP_WHILE || source == OP_REDUCE))
      remark(ops[i], PARTIAL_EVAL, "this depends only on constants: computed its value now");
  }
  arrfree(ops);
}

bool pass_evaluate(MlirOperation module) {
  Settings settings = settings_of(module);
  Folder folder = {.folds_arrays = is_enabled(&settings, PARTIAL_EVAL),
                   .steps_left = STEPS_PER_MODULE};
  fold_block(&folder, body_of(module, 0));
  erase_dead_ops(module, !folder.folds_arrays);
  explain(&folder, module);
  index_map_free(&folder.folded);
  return !folder.failed;
}
