// Moves a gain into the loop of the adaptive filter before it. The gain scales each output as it is
// stored, which equals scaling the desired signal but is exact. It must not scale the step size:
// that filter converges to d rather than to G * d, or diverges.
#include "dialect/theorems/theorems.h"

bool lms_gain(Match *match) {
  MlirBlock body = body_of(match->op, 0);
  MlirOperation product = defining_op(yielded(body, 0));
  if (op_kind(product) != OP_MULF && op_kind(product) != OP_COMPLEX_MUL)
    return false;

  for (int side = 0; side < 2; side++) {
    MlirValue output = element_source(operand(product, side));
    MlirOperation filter = defined_by(output, OP_LMS);
    if (!filter.ptr || !mlirValueEqual(output, result(filter, 0)))
      continue;
    Lms lms = lms_of(filter);
    MlirValue gain = element_source(operand(product, 1 - side));
    if (!is_uniform(gain))
      return misses(match, "the gain is not one scalar");
    if (!serves_only(output, result(match->op, 0)) || !is_unused(result(filter, 1)))
      return misses(match, "the filter's results are also used without the gain");
    if (!mlirBlockEqual(mlirOperationGetBlock(filter), mlirOperationGetBlock(match->op)))
      return misses(match, "the gain is applied in a loop or a branch, and the filter is not");
    if (is_defined_inside(gain, match->op) ||
        (match->settings.strict_fp && !is_real_constant(lms.gain, 1)) ||
        !fires(match, "the output is linear in the desired signal: the gain moves into the "
                      "filter's loop"))
      return false;
    lms.gain = ir_mul(&match->b, lms.gain, gain);
    return replace_with(match, result(dsp_lms(&match->b, lms), 0));
  }
  return false;
}
