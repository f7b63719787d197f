// Look-ups in the table of operations, and navigation of the IR.
#include "dialect/ir/ops.h"

#include "dialect/support/containers.h"

#include <mlir-c/BuiltinTypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  int traits;
} OpInfo;

static const OpInfo op_table[] = {
#define X(id, name, traits) {name, traits},
    OPS(X)
#undef X
        {"", 0}};

static int compare_names(const void *name, const void *info) {
  return strcmp(name, ((const OpInfo *)info)->name);
}

OpKind op_kind(MlirOperation op) {
  // Identifiers are interned with a terminating NUL.
  return op.ptr ? op_kind_named(mlirIdentifierStr(mlirOperationGetName(op)).data) : OP_UNKNOWN;
}

OpKind op_kind_named(const char *name) {
  const OpInfo *info = bsearch(name, op_table, OP_UNKNOWN, sizeof *info, compare_names);
  return info ? (OpKind)(info - op_table) : OP_UNKNOWN;
}

const char *op_kind_name(OpKind kind) {
  return op_table[kind].name;
}

bool op_kind_has(OpKind kind, int trait) {
  return (op_table[kind].traits & trait) == trait;
}

bool is_stock_arithmetic(MlirOperation op) {
  const char *name = mlirIdentifierStr(mlirOperationGetName(op)).data;
  return strncmp(name, "arith.", strlen("arith.")) == 0 ||
         strncmp(name, "math.", strlen("math.")) == 0;
}

bool op_is_pure(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind != OP_IF && kind != OP_FOR && kind != OP_WHILE && kind != OP_AFFINE_FOR &&
      kind != OP_EACH && kind != OP_FOLD)
    return op_kind_has(kind, TRAIT_PURE) || (kind == OP_UNKNOWN && is_stock_arithmetic(op));
  for (intptr_t region = 0; region < mlirOperationGetNumRegions(op); region++) {
    MlirBlock block = body_of(op, region);
    if (!block.ptr)
      continue;
    FOR_EACH_OP (inner, block)
      if (mlirOperationGetNextInBlock(inner).ptr && !op_is_pure(inner))
        return false;
  }
  return true;
}

MlirOperation defining_op(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetOwner(value) : (MlirOperation){0};
}

MlirOperation defined_by(MlirValue value, OpKind kind) {
  MlirOperation op = defining_op(value);
  return op_kind(op) == kind ? op : (MlirOperation){0};
}

MlirValue without_casts(MlirValue array) {
  while (defined_by(array, OP_CAST).ptr)
    array = operand(defining_op(array), 0);
  return array;
}

MlirBlock defining_block(MlirValue value) {
  MlirOperation op = defining_op(value);
  return op.ptr ? mlirOperationGetBlock(op) : mlirBlockArgumentGetOwner(value);
}

bool is_unused(MlirValue value) {
  return !mlirValueGetFirstUse(value).ptr;
}

bool has_one_use(MlirValue value) {
  MlirOpOperand use = mlirValueGetFirstUse(value);
  return use.ptr && !mlirOpOperandGetNextUse(use).ptr;
}

MlirOperation ancestor_in(MlirBlock block, MlirOperation op) {
  while (op.ptr && !mlirBlockEqual(mlirOperationGetBlock(op), block))
    op = mlirOperationGetParentOperation(op);
  return op;
}

bool is_defined_inside(MlirValue value, MlirOperation op) {
  MlirOperation parent = mlirBlockGetParentOperation(defining_block(value));
  while (parent.ptr && !mlirOperationEqual(parent, op))
    parent = mlirOperationGetParentOperation(parent);
  return parent.ptr;
}

// Never NULL, so that a place in it can be taken even when it is empty.
static MlirValue *new_values(intptr_t count) {
  MlirValue *values = stbds_arrgrowf(NULL, sizeof *values, 0, (size_t)count + 1);
  stbds_header(values)->length = (size_t)count;
  return values;
}

MlirValue *operands_of(MlirOperation op) {
  MlirValue *values = new_values(operand_count(op));
  for (intptr_t i = 0; i < operand_count(op); i++)
    values[i] = operand(op, i);
  return values;
}

MlirValue *results_of(MlirOperation op) {
  MlirValue *values = new_values(result_count(op));
  for (intptr_t i = 0; i < result_count(op); i++)
    values[i] = result(op, i);
  return values;
}

MlirValue *arguments_of(MlirBlock block) {
  MlirValue *values = new_values(argument_count(block));
  for (intptr_t i = 0; i < argument_count(block); i++)
    values[i] = argument(block, i);
  return values;
}

MlirOperation *ops_of(MlirBlock block) {
  MlirOperation *ops = NULL;
  FOR_EACH_OP (op, block)
    arrput(ops, op);
  return ops;
}

static MlirWalkResult collect(MlirOperation op, void *list) {
  MlirOperation **ops = list;
  arrput(*ops, op);
  return MlirWalkResultAdvance;
}

MlirOperation *ops_within(MlirOperation root) {
  MlirOperation *ops = NULL;
  mlirOperationWalk(root, collect, (void *)&ops, MlirWalkPostOrder);
  return ops;
}

static bool is_dead(MlirOperation op, bool scalars_only) {
  if (scalars_only && mlirOperationGetNumRegions(op) > 0)
    return false;
  for (intptr_t i = 0; i < result_count(op); i++) {
    bool is_array = mlirTypeIsARankedTensor(mlirValueGetType(result(op, i)));
    if (!is_unused(result(op, i)) || (scalars_only && is_array && op_kind(op) != OP_CONSTANT))
      return false;
  }
  return op_is_pure(op);
}

void erase_dead_ops(MlirOperation root, bool scalars_only) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(root); i++) {
    MlirBlock block = body_of(root, i);
    MlirOperation *ops = block.ptr ? ops_of(block) : NULL;
    for (ptrdiff_t last = arrlen(ops) - 1; last >= 0; last--) {
      if (is_dead(ops[last], scalars_only))
        mlirOperationDestroy(ops[last]);
      else
        erase_dead_ops(ops[last], scalars_only);
    }
    arrfree(ops);
  }
}

void replace_op(MlirOperation op, Values replacements) {
  for (intptr_t i = 0; i < replacements.count; i++)
    mlirValueReplaceAllUsesOfWith(result(op, i), replacements.at[i]);
  mlirOperationDestroy(op);
}

bool holds_op(MlirOperation root, OpKind kind) {
  MlirOperation *ops = ops_within(root);
  bool found = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    found |= op_kind(ops[i]) == kind;
  arrfree(ops);
  return found;
}
