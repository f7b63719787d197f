// FIR filtering by VOLK: a dot product for each output.
#include "tools/bench/peers/peers.h"

#include <string.h>
#include <volk/volk.h>

// The kernels finish with a scalar loop, which zeros that fill their last step avoid.
static const size_t STEPS[] = {1, 8, 16, 32};

typedef struct {
  void *padded; // the signal, after a history of zeros
  Signal reversed_taps;
} Filter;

static int run_real(Contender *self) {
  const Filter *filter = self->state;
  const float *x = filter->padded;
  float *y = self->outputs[0].data;
  Signal taps = filter->reversed_taps;
  for (size_t i = 0; i < self->input.length; i++)
    volk_32f_x2_dot_prod_32f_u(&y[i], &x[i], taps.data, (unsigned)taps.length);
  return 0;
}

static int run_complex(Contender *self) {
  const Filter *filter = self->state;
  const lv_32fc_t *x = filter->padded;
  lv_32fc_t *y = self->outputs[0].data;
  Signal taps = filter->reversed_taps;
  for (size_t i = 0; i < self->input.length; i++) {
    if (taps.element == F32)
      volk_32fc_32f_dot_prod_32fc_u(&y[i], &x[i], taps.data, (unsigned)taps.length);
    else
      volk_32fc_x2_dot_prod_32fc_u(&y[i], &x[i], taps.data, (unsigned)taps.length);
  }
  return 0;
}

static Contender padded_fir(Scope *scope, Signal input, Signal taps, size_t count) {
  Filter *filter = scope_allocate(scope, 1, sizeof *filter);
  Signal padded = make_zeros(scope, count - 1 + input.length, input.element);
  memcpy((char *)padded.data + bytes_of(padded) - bytes_of(input), input.data, bytes_of(input));
  *filter = (Filter){padded.data, make_zeros(scope, count, taps.element)};
  size_t parts = parts_of(taps.element);
  for (size_t i = 0; i < taps.length * parts; i++)
    set_number(filter->reversed_taps, (count - 1 - i / parts) * parts + i % parts,
               number_at(taps, i));
  return make_contender(VOLK, input.element == F32 ? run_real : run_complex, filter, input,
                        make_zeros(scope, input.length, input.element));
}

Contender volk_fir(Scope *scope, Signal input, Signal taps) {
  Contender variants[COUNT_OF(STEPS)];
  for (size_t i = 0; i < COUNT_OF(STEPS); i++)
    variants[i] =
        padded_fir(scope, input, taps, (taps.length + STEPS[i] - 1) / STEPS[i] * STEPS[i]);
  return fastest_of(variants, COUNT_OF(variants));
}
