// dsp.dft, unscaled, as a call of the runtime's wrapper around FFTW.
#include "lib/kernels/kernels.h"
#include "lib/runtime/support.h"

void lower_dft(Lowering *l, MlirOperation op) {
  static const DspTransform transforms[] = {
      [FFT] = DSP_FFT, [IFFT] = DSP_IFFT, [RFFT] = DSP_RFFT, [IRFFT] = DSP_IRFFT};
  Builder *b = &l->b;
  Dft old = dft_of(op);
  Array x = old.kind == IRFFT ? take_array(l, op, 0) : *array_of(l, old.x); // which it overwrites
  Extents extents = x.extents;
  extents.lengths[extents.rank - 1] = scalar_of(l, operand(op, 2));
  Array y = array_alloc(b, element_of(result(op, 0)), &extents);

  MlirValue has_work = ir_compare(b, GREATER, extents_product(b, &extents), ir_index(b, 0));
  extents.rank--;
  MlirValue rows = extents_product(b, &extents);
  MlirValue points = scalar_of(l, old.points);
  MlirType i32 = element_type(b->context, DSP_I32);
  Branch branch = branch_begin(b, has_work);
  MlirValue status =
      dsp_call(b, bits_of(x.element) == 32 ? "dsp_fft_f32" : "dsp_fft_f64", i32,
               VALUES(ir_integer(b, i32, transforms[old.kind]), points, rows, x.buffer, y.buffer));
  dsp_check(b, ir_compare(b, EQUAL, status, ir_like(b, status, 0)),
            "FFTW cannot plan a transform of {} points", VALUES(points));
  branch_end(b, &branch, NO_VALUES);
  bind_array(l, result(op, 0), y);
}
