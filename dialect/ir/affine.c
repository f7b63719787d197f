// From linear forms to affine maps.
#include "dialect/ir/affine.h"

#include "dialect/ir/linear.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

static bool is_dimension(MlirValue value) {
  return mlirValueIsABlockArgument(value) && mlirBlockArgumentGetArgNumber(value) == 0 &&
         op_kind(mlirBlockGetParentOperation(defining_block(value))) == OP_AFFINE_FOR;
}

static bool is_symbol(MlirValue value) {
  return mlirTypeIsAIndex(type_of(value)) &&
         op_kind(mlirBlockGetParentOperation(defining_block(value))) == OP_FUNC;
}

MlirAttribute affine_map_of(MlirValue index, MlirValue **operands) {
  Linear sum = {0};
  linear_add(&sum, index, 1, is_symbol);
  // The affine passes multiply coefficients without checking for overflow.
  bool is_affine = !sum.too_complex && sum.constant == (int32_t)sum.constant;
  for (int i = 0; i < sum.count; i++) {
    LinearTerm term = sum.terms[i];
    is_affine &=
        term.factor == (int32_t)term.factor && (is_dimension(term.value) || is_symbol(term.value));
  }
  if (!is_affine)
    return NO_ATTRIBUTE;

  MlirContext context = mlirValueGetContext(index);
  MlirAffineExpr expression = mlirAffineConstantExprGet(context, sum.constant);
  intptr_t counts[2] = {0}; // of dimensions, which come first, and of symbols
  for (int symbols = 0; symbols < 2; symbols++) {
    for (int i = 0; i < sum.count; i++) {
      if (is_symbol(sum.terms[i].value) != symbols)
        continue;
      intptr_t position = counts[symbols]++;
      MlirAffineExpr term = symbols ? mlirAffineSymbolExprGet(context, position)
                                    : mlirAffineDimExprGet(context, position);
      term = mlirAffineMulExprGet(term, mlirAffineConstantExprGet(context, sum.terms[i].factor));
      expression = mlirAffineAddExprGet(expression, term);
      arrput(*operands, sum.terms[i].value);
    }
  }
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, counts[0], counts[1], 1, &expression));
}
