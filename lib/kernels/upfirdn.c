// dsp.upfirdn: each output is a sum over one phase of the taps.
#include "lib/kernels/kernels.h"

typedef struct {
  Array x, taps, out;
  MlirValue up, down, offset;
} Resampling;

static void resample_plainly(Builder *b, const Resampling *r) {
  int parts = part_count(r->x.element);
  Loop outputs = loop_over(b, r->out.extents.lengths[0]);
  MlirValue time = ir_add(b, r->offset, ir_mul(b, outputs.index, r->down));
  MlirValue reach = ir_sub(b, ir_add(b, time, r->up), r->taps.extents.lengths[0]);
  MlirValue oldest = ir_div(b, ir_max(b, reach, ir_index(b, 0)), r->up);
  MlirValue end = ir_min(b, ir_plus(b, ir_div(b, time, r->up), 1), r->x.extents.lengths[0]);

  Number sum = number_constant(b, element_type(b->context, r->x.element), (Scalar){.re = 0});
  Loop terms = loop_begin(b, oldest, end, 1, number_parts(&sum));
  Number tap = array_load(b, &r->taps, ir_sub(b, time, ir_mul(b, terms.index, r->up)), NO_VALUE, 1);
  sum = number_add(b, number_from_arguments(body_of(terms.op, 0), FOR_COUNTERS, parts),
                   number_mul(b, tap, array_load(b, &r->x, terms.index, NO_VALUE, 1)));
  sum = number_from_results(loop_end(b, &terms, number_parts(&sum)), 0, parts);
  array_store(b, &r->out, outputs.index, NO_VALUE, sum);
  loop_end(b, &outputs, NO_VALUES);
}

void lower_upfirdn(Lowering *l, MlirOperation op) {
  Upfirdn old = upfirdn_of(op);
  Extents extents = one_axis(scalar_of(l, old.length));
  Resampling r = {.x = *array_of(l, old.x),
                  .taps = *array_of(l, old.taps),
                  .out = array_alloc(&l->b, element_of(old.x), &extents),
                  .up = scalar_of(l, old.up),
                  .down = scalar_of(l, old.down),
                  .offset = scalar_of(l, old.offset)};
  resample_plainly(&l->b, &r);
  bind_array(l, result(op, 0), r.out);
}
