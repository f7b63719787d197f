// Structural equality and linear forms. Both give up past a budget, because expressions are graphs
// whose trees can be exponentially large.
#include "dialect/ir/linear.h"

enum { VISIT_BUDGET = 256 };

typedef struct {
  int budget;
  MlirBlock left, right; // the bodies under comparison, whose arguments correspond
} Comparison;

static bool equal_values(Comparison *comparison, MlirValue a, MlirValue b);

static bool equal_attributes(MlirOperation a, MlirOperation b) {
  intptr_t count = mlirOperationGetNumAttributes(a);
  if (count != mlirOperationGetNumAttributes(b))
    return false;
  for (intptr_t i = 0; i < count; i++) {
    MlirNamedAttribute left = mlirOperationGetAttribute(a, i);
    MlirNamedAttribute right = mlirOperationGetAttribute(b, i);
    if (!mlirIdentifierEqual(left.name, right.name) ||
        !mlirAttributeEqual(left.attribute, right.attribute))
      return false;
  }
  return true;
}

static bool equal_ops(Comparison *comparison, MlirOperation a, MlirOperation b) {
  if (op_kind(a) != op_kind(b) || operand_count(a) != operand_count(b) || !equal_attributes(a, b))
    return false;
  for (intptr_t i = 0; i < operand_count(a); i++)
    if (!equal_values(comparison, operand(a, i), operand(b, i)))
      return false;
  if (mlirOperationGetNumRegions(a) == 0)
    return true;

  Comparison inner = {comparison->budget, body_of(a, 0), body_of(b, 0)};
  bool equal =
      equal_ops(&inner, mlirBlockGetTerminator(inner.left), mlirBlockGetTerminator(inner.right));
  comparison->budget = inner.budget;
  return equal;
}

static bool equal_values(Comparison *comparison, MlirValue a, MlirValue b) {
  if (mlirValueEqual(a, b))
    return true;
  if (comparison->budget-- <= 0 || !mlirTypeEqual(type_of(a), type_of(b)))
    return false;
  MlirOperation left = defining_op(a);
  MlirOperation right = defining_op(b);
  if (!left.ptr && !right.ptr)
    return mlirBlockEqual(defining_block(a), comparison->left) &&
           mlirBlockEqual(defining_block(b), comparison->right) &&
           mlirBlockArgumentGetArgNumber(a) == mlirBlockArgumentGetArgNumber(b);
  return left.ptr && right.ptr && op_kind_has(op_kind(left), TRAIT_PURE) &&
         mlirOpResultGetResultNumber(a) == mlirOpResultGetResultNumber(b) &&
         equal_ops(comparison, left, right);
}

bool same_value(MlirValue a, MlirValue b) {
  return equal_values(&(Comparison){.budget = VISIT_BUDGET}, a, b);
}

static int64_t wrapping_mul_add(int64_t x, int64_t y, int64_t z) {
  return (int64_t)((uint64_t)x * (uint64_t)y + (uint64_t)z);
}

void linear_add_term(Linear *sum, LinearTerm term) {
  for (int i = 0; i < sum->count; i++) {
    LinearTerm *like = &sum->terms[i];
    if (like->axis == term.axis && same_value(like->value, term.value)) {
      like->factor = wrapping_mul_add(1, term.factor, like->factor);
      if (like->factor == 0)
        *like = sum->terms[--sum->count];
      return;
    }
  }
  if (sum->count == MAX_LINEAR_TERMS)
    sum->too_complex = true;
  else if (term.factor != 0)
    sum->terms[sum->count++] = term;
}

static void decompose(Linear *sum, MlirValue value, int64_t factor, LinearLeaf *is_leaf,
                      int *budget) {
  int64_t constant = 0;
  if (constant_integer(value, &constant)) {
    sum->constant = wrapping_mul_add(constant, factor, sum->constant);
    return;
  }
  MlirOperation op = defining_op(value);
  bool stays = (*budget)-- <= 0 || (is_leaf && is_leaf(value));
  OpKind kind = stays ? OP_UNKNOWN : op_kind(op);

  if (kind == OP_INDEX_CAST && element_of(operand(op, 0)) == DSP_I64) {
    decompose(sum, operand(op, 0), factor, is_leaf, budget);
  } else if (kind == OP_ADDI || kind == OP_SUBI) {
    decompose(sum, operand(op, 0), factor, is_leaf, budget);
    decompose(sum, operand(op, 1), wrapping_mul_add(kind == OP_ADDI ? 1 : -1, factor, 0), is_leaf,
              budget);
  } else if (kind == OP_MULI && constant_integer(operand(op, 1), &constant)) {
    decompose(sum, operand(op, 0), wrapping_mul_add(constant, factor, 0), is_leaf, budget);
  } else if (kind == OP_MULI && constant_integer(operand(op, 0), &constant)) {
    decompose(sum, operand(op, 1), wrapping_mul_add(constant, factor, 0), is_leaf, budget);
  } else if (kind == OP_DIM && constant_integer(operand(op, 1), &constant)) {
    linear_add_term(sum, (LinearTerm){operand(op, 0), (int)constant, factor});
  } else {
    linear_add_term(sum, (LinearTerm){value, NO_AXIS, factor});
  }
}

void linear_add(Linear *sum, MlirValue value, int64_t factor, LinearLeaf *is_leaf) {
  int budget = VISIT_BUDGET;
  decompose(sum, value, factor, is_leaf, &budget);
}

void linear_add_sum(Linear *sum, const Linear *other, int64_t factor) {
  for (int i = 0; i < other->count; i++) {
    LinearTerm term = other->terms[i];
    term.factor = wrapping_mul_add(term.factor, factor, 0);
    linear_add_term(sum, term);
  }
  sum->constant = wrapping_mul_add(other->constant, factor, sum->constant);
  sum->too_complex |= other->too_complex;
}

Linear linear_of(MlirValue value) {
  Linear sum = {0};
  linear_add(&sum, value, 1, NULL);
  return sum;
}

bool linear_difference(Linear a, Linear b, int64_t *difference) {
  linear_add_sum(&a, &b, -1);
  *difference = a.constant;
  return a.count == 0 && !a.too_complex;
}

bool linear_equal(Linear a, Linear b) {
  int64_t difference = 0;
  return linear_difference(a, b, &difference) && difference == 0;
}
