// dsp-wiener-khinchin: the transform of x convolved with its reverse is |X|^2, for x padded to the
// same 2N - 1 points, times a phase ramp. Where only its magnitude is used the ramp drops out, and
// the quadratic convolution is not needed at all.
#include "dialect/theorems/theorems.h"
#include "lib/passes.h"

// The transform that gives `spectrum`, if it is a forward, unscaled one of an autocorrelation.
static MlirOperation transform_of_autocorrelation(MlirValue spectrum) {
  MlirOperation op = spectrum.ptr ? defined_by(spectrum, OP_DFT) : (MlirOperation){0};
  if (!op.ptr)
    return op;
  Dft dft = dft_of(op);
  MlirOperation conv = defined_by(without_casts(dft.x), OP_CONV);
  bool matches =
      conv.ptr && conv_of(conv).autocorrelation && !is_inverse(dft.kind) && dft_scaling(&dft) == 0;
  return matches ? op : (MlirOperation){0};
}

// x and its reverse have the same magnitudes, so either operand of the convolution will do.
static MlirValue power_spectrum(Builder *b, Dft dft, bool squared) {
  MlirValue x = conv_of(defining_op(without_casts(dft.x))).x;
  MlirValue length = extent_of(b, x, 0);
  Extents extents = one_axis(dft.points);
  Nest padding = nest_begin(b, &extents, NO_VALUES);
  MlirValue exists = ir_compare(b, LESS, padding.indices[0], length);
  dft.x = map_end(b, &padding, extract_or_zero(b, exists, x, padding.indices));

  MlirValue spectrum = dsp_dft(b, dft);
  extents = extents_of(b, spectrum);
  Nest nest = nest_begin(b, &extents, VALUES(spectrum));
  MlirValue power = ir_squared_magnitude(b, nest.elements[0]);
  return map_end(b, &nest, squared ? ir_mul(b, power, power) : power);
}

static void rewrite_magnitude(MlirOperation map) {
  MlirValue array = result(map, 0);
  MlirOperation transform = transform_of_autocorrelation(squared_magnitude_source(array));
  bool squared = transform.ptr;
  MlirOperation magnitude = element_op(array, OP_COMPLEX_ABS);
  if (!squared && magnitude.ptr)
    transform = transform_of_autocorrelation(element_source(operand(magnitude, 0)));
  if (!transform.ptr ||
      !mlirBlockEqual(mlirOperationGetBlock(transform), mlirOperationGetBlock(map)))
    return;
  remark(map, WIENER_KHINCHIN,
         "the spectrum of an autocorrelation is the signal's power spectrum: transforming the "
         "signal instead");
  Builder b = builder_before(map);
  replace_op(map,
             VALUES(ir_retype(&b, power_spectrum(&b, dft_of(transform), squared), type_of(array))));
}

bool pass_wiener_khinchin(MlirOperation module) {
  Settings settings = settings_of(module);
  if (!is_enabled(&settings, WIENER_KHINCHIN))
    return true;
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_MAP)
      rewrite_magnitude(ops[i]);
  arrfree(ops);
  erase_dead_ops(module, false);
  return true;
}
