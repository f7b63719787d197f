// Operations that undo one another.
#include "dialect/theorems/theorems.h"

// The operation of this kind that gives the first operand; null if there is none.
static MlirOperation preceding(const Match *match, OpKind kind) {
  return defined_by(without_casts(operand(match->op, 0)), kind);
}

// `x`, as complex numbers if `like` has them.
static MlirValue with_elements_like(Builder *b, MlirValue x, MlirValue like) {
  if (element_of(x) == element_of(like))
    return x;
  Extents extents = extents_of(b, x);
  Nest nest = nest_begin(b, &extents, VALUES(x));
  return map_end(b, &nest, ir_convert(b, nest.elements[0], element_of(x), element_of(like)));
}

bool inverse_transform(Match *match) {
  MlirOperation before = preceding(match, OP_DFT);
  if (!before.ptr || match->settings.strict_fp)
    return false;
  Dft first = dft_of(before);
  Dft second = dft_of(match->op);
  if (first.kind == IRFFT && second.kind == RFFT)
    return misses(match, "irfft drops the imaginary parts of the edge bins, and rfft cannot "
                         "restore them");
  bool opposite = (first.kind == FFT && second.kind == IFFT) ||
                  (first.kind == IFFT && second.kind == FFT) ||
                  (first.kind == RFFT && second.kind == IRFFT);
  if (!opposite)
    return false;
  if (first.kind == RFFT && !linear_equal(linear_of(first.points), linear_of(second.points)))
    return misses(match, "irfft may give another length; pass n = len(x)");
  if (first.norm != second.norm)
    return misses(match, "the two transforms are scaled differently");
  return fires(match, "a transform followed by its inverse is nothing: removing both") &&
         replace_with(match, with_elements_like(&match->b, first.x, result(match->op, 0)));
}

bool double_reverse(Match *match) {
  MlirOperation before = preceding(match, OP_REVERSE);
  return before.ptr && fires(match, "reversing twice is nothing: removing both") &&
         replace_with(match, operand(before, 0));
}

bool double_transpose(Match *match) {
  MlirOperation before = preceding(match, OP_TRANSPOSE);
  if (!before.ptr)
    return false;
  for (int axis = 0; axis < rank_of(result(before, 0)); axis++)
    if (transposed_axis(before, transposed_axis(match->op, axis)) != axis)
      return false;
  return fires(match, "the second transpose undoes the first: removing both") &&
         replace_with(match, operand(before, 0));
}

bool resample_pair(Match *match) {
  MlirOperation up = preceding(match, OP_UPSAMPLE);
  if (!up.ptr)
    return false;
  if (linear_equal(linear_of(operand(up, 1)), linear_of(operand(match->op, 1))))
    return fires(match,
                 "downsampling drops just the zeros that upsampling put in: removing both") &&
           replace_with(match, operand(up, 0));

  int64_t up_factor = 0;
  int64_t down_factor = 0;
  if (!constant_integer(operand(up, 1), &up_factor) ||
      !constant_integer(operand(match->op, 1), &down_factor))
    return misses(match, "the factors are known only at run time");
  if (down_factor < 1 || up_factor % down_factor != 0)
    return misses(match, "the downsampling factor does not divide the upsampling factor");
  Builder *b = &match->b;
  return fires(match, "downsampling drops only zeros: upsampling by the quotient instead") &&
         replace_with(match, dsp_upsample(b, operand(up, 0), ir_index(b, up_factor / down_factor)));
}
