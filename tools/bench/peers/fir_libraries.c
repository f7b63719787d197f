// FIR filtering by VOLK and by liquid-dsp.
#include "tools/bench/peers/peers.h"

#include <liquid/liquid.h>
#include <string.h>
#include <volk/volk.h>

typedef struct {
  float *padded; // the signal, after a history of zeros
  float *reversed_taps;
  unsigned tap_count;
} VolkFilter;

static int run_volk(const Contender *self) {
  const VolkFilter *filter = self->state;
  float *y = self->outputs[0].data;
  for (size_t i = 0; i < self->input.length; i++)
    volk_32f_x2_dot_prod_32f(&y[i], &filter->padded[i], filter->reversed_taps, filter->tap_count);
  return 0;
}

Contender volk_fir(Scope *scope, Input input, Taps taps) {
  VolkFilter *filter = scope_allocate(scope, 1, sizeof *filter);
  filter->padded = scope_allocate(scope, taps.count - 1 + input.length, sizeof(float));
  memcpy(filter->padded + taps.count - 1, input.signal, input.length * sizeof(float));
  filter->reversed_taps = scope_allocate(scope, taps.count, sizeof(float));
  for (size_t k = 0; k < taps.count; k++)
    filter->reversed_taps[k] = taps.values[taps.count - 1 - k];
  filter->tap_count = (unsigned)taps.count;
  return (Contender){"VOLK", run_volk, filter, input, {make_output(scope, input.length, false)}, 0};
}

// liquid-dsp only reads the taps and the signal, but does not declare them const.
static int run_liquid(const Contender *self) {
  firfilt_rrrf_reset(self->state);
  return firfilt_rrrf_execute_block(self->state, (float *)self->input.signal,
                                    (unsigned)self->input.length, self->outputs[0].data);
}

static void destroy_liquid(void *filter) {
  firfilt_rrrf_destroy(filter);
}

Contender liquid_fir(Scope *scope, Input input, Taps taps) {
  firfilt_rrrf filter = firfilt_rrrf_create((float *)taps.values, (unsigned)taps.count);
  scope_defer(scope, destroy_liquid, filter);
  Output output = make_output(scope, input.length, false);
  return (Contender){"liquid-dsp", run_liquid, filter, input, {output}, 0};
}
