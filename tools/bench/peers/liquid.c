// liquid-dsp's filters, through their block interfaces where they have them.
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/peers.h"

#include <liquid/liquid.h>

// In version 1.5, a misplaced attribute marks the declaration after a deprecated one instead.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Its objects have the same verbs, but each has its own type.
#define DEFINE_DESTROY(type)                                                                       \
  static void destroy_##type(void *object) {                                                       \
    type##_destroy(object);                                                                        \
  }

// For those whose block is so many samples in, and the same out.
#define DEFINE_FILTER(type)                                                                        \
  DEFINE_DESTROY(type)                                                                             \
  static int run_##type(Contender *self) {                                                         \
    type##_reset(self->state);                                                                     \
    return type##_execute_block(self->state, self->input.data, (unsigned)self->input.length,       \
                                self->outputs[0].data);                                            \
  }

DEFINE_FILTER(firfilt_rrrf)
DEFINE_FILTER(firfilt_crcf)
DEFINE_FILTER(firfilt_cccf)
DEFINE_FILTER(iirfilt_rrrf)
DEFINE_DESTROY(eqlms_rrrf)
DEFINE_DESTROY(firdecim_rrrf)
DEFINE_DESTROY(rresamp_rrrf)

static Contender adopt(Scope *scope, void *object, int (*run)(Contender *), void (*destroy)(void *),
                       Signal input, size_t outputs) {
  // liquid-dsp has said why.
  if (!object)
    return (Contender){0};
  scope_defer(scope, destroy, object);
  return make_contender(LIQUID, run, object, input, make_zeros(scope, outputs, input.element));
}

#define CREATE(scope, type, input, outputs, ...)                                                   \
  adopt(scope, type##_create(__VA_ARGS__), run_##type, destroy_##type, input, outputs)

Contender liquid_fir(Scope *scope, Signal input, Signal taps) {
  unsigned count = (unsigned)taps.length;
  if (input.element == F32)
    return CREATE(scope, firfilt_rrrf, input, input.length, taps.data, count);
  if (taps.element == F32)
    return CREATE(scope, firfilt_crcf, input, input.length, taps.data, count);
  return CREATE(scope, firfilt_cccf, input, input.length, taps.data, count);
}

Contender liquid_iir(Scope *scope, Signal input, Signal sections) {
  enum { HALF = SECTION_WIDTH / 2 };
  size_t count = sections.length / SECTION_WIDTH;
  float *halves[] = {make_zeros(scope, count * HALF, F32).data,
                     make_zeros(scope, count * HALF, F32).data};
  for (size_t i = 0; i < sections.length; i++)
    halves[i / HALF % 2][i / SECTION_WIDTH * HALF + i % HALF] = (float)number_at(sections, i);
  return adopt(scope, iirfilt_rrrf_create_sos(halves[0], halves[1], (unsigned)count),
               run_iirfilt_rrrf, destroy_iirfilt_rrrf, input, input.length);
}

typedef struct {
  eqlms_rrrf filter;
  const float *desired;
} Adaptation;

static int run_lms(Contender *self) {
  const Adaptation *adaptation = self->state;
  eqlms_rrrf filter = adaptation->filter;
  const float *x = self->input.data;
  float *y = self->outputs[0].data;
  eqlms_rrrf_reset(filter);
  for (size_t i = 0; i < self->input.length; i++) {
    eqlms_rrrf_push(filter, x[i]);
    eqlms_rrrf_execute(filter, &y[i]);
    eqlms_rrrf_step(filter, adaptation->desired[i], y[i]);
  }
  return 0;
}

Contender liquid_lms(Scope *scope, Signal input, Signal desired, double step, size_t taps) {
  eqlms_rrrf filter = eqlms_rrrf_create(make_zeros(scope, taps, F32).data, (unsigned)taps);
  eqlms_rrrf_set_bw(filter, (float)(step * (double)taps));
  Contender contender = adopt(scope, filter, run_lms, destroy_eqlms_rrrf, input, input.length);
  Adaptation *adaptation = scope_allocate(scope, 1, sizeof *adaptation);
  *adaptation = (Adaptation){filter, desired.data};
  contender.state = adaptation;
  return contender;
}

static int run_firdecim_rrrf(Contender *self) {
  firdecim_rrrf_reset(self->state);
  Signal output = self->outputs[0];
  return firdecim_rrrf_execute_block(self->state, self->input.data, (unsigned)output.length,
                                     output.data);
}

static int run_rresamp_rrrf(Contender *self) {
  rresamp_rrrf_reset(self->state);
  unsigned periods = (unsigned)self->input.length / rresamp_rrrf_get_decim(self->state);
  rresamp_rrrf_execute_block(self->state, self->input.data, periods, self->outputs[0].data);
  return 0;
}

Contender liquid_resampler(Scope *scope, Signal input, Signal taps, RateChange change) {
  size_t outputs = input.length / change.down * change.up;
  unsigned up = (unsigned)change.up;
  unsigned down = (unsigned)change.down;
  unsigned count = (unsigned)taps.length;
  if (up == 1)
    return CREATE(scope, firdecim_rrrf, input, outputs, down, taps.data, count);
  return CREATE(scope, rresamp_rrrf, input, outputs, up, down, count / (2 * up), taps.data);
}
