// The theorems that remove a Fourier transform: Parseval's, and sharing one between its users.
#include "dialect/theorems/theorems.h"

// If `value` is some t * t, the operation of this kind that computes t.
static MlirOperation squared_op(MlirValue value, OpKind kind) {
  MlirOperation product = element_op(value, OP_MULF);
  if (!product.ptr)
    return product;
  MlirOperation left = element_op(operand(product, 0), kind);
  MlirOperation right = element_op(operand(product, 1), kind);
  bool same = left.ptr && right.ptr &&
              same_value(element_source(operand(left, 0)), element_source(operand(right, 0)));
  return same ? left : (MlirOperation){0};
}

static MlirValue array_under(MlirOperation part) {
  MlirValue source = part.ptr ? element_source(operand(part, 0)) : NO_VALUE;
  return source.ptr && is_array(source) ? source : NO_VALUE;
}

// Whether `value` is re(a)^2 + im(b)^2, in either order, for arrays a and b.
static bool is_sum_of_squared_parts(MlirValue value, MlirValue *a, MlirValue *b) {
  MlirOperation sum = element_op(value, OP_ADDF);
  for (int first = 0; sum.ptr && first < 2; first++) {
    *a = array_under(squared_op(operand(sum, first), OP_COMPLEX_RE));
    *b = array_under(squared_op(operand(sum, 1 - first), OP_COMPLEX_IM));
    if (a->ptr && b->ptr)
      return true;
  }
  return false;
}

// re(z * conj(z)), in either order.
static MlirValue conjugate_product_source(MlirValue value) {
  MlirOperation re = element_op(value, OP_COMPLEX_RE);
  MlirOperation product = re.ptr ? element_op(operand(re, 0), OP_COMPLEX_MUL) : re;
  for (int first = 0; product.ptr && first < 2; first++) {
    MlirValue z = array_under(element_op(operand(product, first), OP_COMPLEX_CONJ));
    if (z.ptr && same_value(z, element_source(operand(product, 1 - first))))
      return z;
  }
  return NO_VALUE;
}

MlirValue squared_magnitude_source(MlirValue value) {
  MlirValue a;
  MlirValue b;
  if (is_sum_of_squared_parts(value, &a, &b))
    return same_value(a, b) ? a : NO_VALUE;
  MlirValue z = array_under(squared_op(value, OP_COMPLEX_ABS));
  return z.ptr ? z : conjugate_product_source(value);
}

static MlirValue sum_of_squares(Builder *b, MlirValue x) {
  Extents extents = extents_of(b, x);
  Nest nest = nest_begin(b, &extents, VALUES(x));
  return reduce_end(b, &nest, REDUCE_ADD, ir_squared_magnitude(b, nest.elements[0]));
}

bool parseval(Match *match) {
  if (reduction_of(match->op) != REDUCE_ADD || nest_input_count(match->op) == 0)
    return false;
  MlirValue term = yielded(body_of(match->op, 0), 0);
  MlirValue spectrum = squared_magnitude_source(term);
  if (!spectrum.ptr) {
    MlirValue a;
    MlirValue b;
    return is_sum_of_squared_parts(term, &a, &b) && defined_by(a, OP_DFT).ptr &&
           misses(match, "the real and imaginary parts come from different transforms");
  }
  if (!defined_by(spectrum, OP_DFT).ptr)
    return false;
  Dft dft = dft_of(defining_op(spectrum));
  if (dft.kind == RFFT)
    return misses(match, "rfft gives only half of the bins, which do not sum to the energy");
  if (!fires(match, "the energy of a spectrum is that of its signal: summing without a transform"))
    return false;

  // Unscaled, sum |X|^2 = N sum |x|^2; each 1 / sqrt(N) of scaling divides that by N.
  Builder *b = &match->b;
  MlirValue energy = sum_of_squares(b, dft.x);
  MlirValue points = ir_to_real(b, ir_max(b, dft.points, ir_index(b, 1)), element_of(energy));
  if (dft_scaling(&dft) != 1)
    energy = dft_scaling(&dft) == 0 ? ir_mul(b, energy, points) : ir_div(b, energy, points);
  return replace_with(match, energy);
}

static bool is_same_transform(MlirOperation a, MlirOperation b) {
  Dft first = dft_of(a);
  Dft second = dft_of(b);
  return first.kind == second.kind && first.norm == second.norm && same_value(first.x, second.x) &&
         linear_equal(linear_of(first.points), linear_of(second.points));
}

// An equal transform that has run whenever `op` does.
static MlirOperation earlier_twin(MlirOperation op) {
  for (MlirOperation level = op; op_kind(level) != OP_FUNC && mlirOperationGetBlock(level).ptr;
       level = mlirOperationGetParentOperation(level)) {
    FOR_EACH_OP (other, mlirOperationGetBlock(level)) {
      if (mlirOperationEqual(other, level))
        break;
      if (op_kind(other) == OP_DFT && is_same_transform(other, op))
        return other;
    }
  }
  return (MlirOperation){0};
}

bool dft_fusion(Match *match) {
  MlirOperation twin = earlier_twin(match->op);
  return twin.ptr &&
         fires(match,
               "an earlier transform of the same input gives both parts: computing it once") &&
         replace_with(match, result(twin, 0));
}
