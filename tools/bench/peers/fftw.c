// FFTW's plans, and FFTW alone as a peer.
#include "tools/bench/peers/fftw.h"

#include "tools/bench/peers/peers.h"

#include <math.h>
#include <string.h>

static void destroy_single(void *plan) {
  fftwf_destroy_plan(plan);
}

static void destroy_double(void *plan) {
  fftw_destroy_plan(plan);
}

Transform *plan_transform(Scope *scope, size_t length, Element element) {
  size_t bin_count = element == F32 ? length / 2 + 1 : length;
  Signal samples = make_zeros(scope, length, element);
  fftwf_complex *bins = scope_allocate(scope, bin_count, sizeof *bins);
  fftwf_plan plan =
      element == F32
          ? fftwf_plan_dft_r2c_1d((int)length, samples.data, bins, FFTW_MEASURE)
          : fftwf_plan_dft_1d((int)length, samples.data, bins, FFTW_FORWARD, FFTW_MEASURE);
  scope_defer(scope, destroy_single, plan);
  // Planning writes to the arrays.
  memset(samples.data, 0, bytes_of(samples));
  Transform *transform = scope_allocate(scope, 1, sizeof *transform);
  *transform = (Transform){length, bin_count, samples.data, bins, plan, NULL, NULL};
  return transform;
}

void add_inverse(Scope *scope, Transform *transform) {
  bool is_real = transform->bin_count < transform->length;
  int length = (int)transform->length;
  void *restored = make_zeros(scope, transform->length, is_real ? F32 : CF32).data;
  unsigned flags = FFTW_MEASURE | FFTW_DESTROY_INPUT;
  transform->restored = restored;
  transform->inverse =
      is_real ? fftwf_plan_dft_c2r_1d(length, transform->bins, restored, flags)
              : fftwf_plan_dft_1d(length, transform->bins, restored, FFTW_BACKWARD, flags);
  scope_defer(scope, destroy_single, transform->inverse);
}

static int run_single(Contender *self) {
  fftwf_execute(self->state);
  return 0;
}

static int run_double(Contender *self) {
  fftw_execute(self->state);
  return 0;
}

static Contender plan_single(Scope *scope, Signal input) {
  fftwf_forget_wisdom();
  const Transform *transform = plan_transform(scope, input.length, input.element);
  memcpy(transform->samples, input.data, bytes_of(input));
  Signal bins = {transform->bins, transform->bin_count, CF32};
  return make_contender(FFTW, run_single, transform->forward, input, bins);
}

static Contender plan_double(Scope *scope, Signal input) {
  fftw_forget_wisdom();
  Signal samples = make_zeros(scope, input.length, CF64);
  Signal bins = make_zeros(scope, input.length, CF64);
  fftw_plan plan =
      fftw_plan_dft_1d((int)input.length, samples.data, bins.data, FFTW_FORWARD, FFTW_MEASURE);
  scope_defer(scope, destroy_double, plan);
  memcpy(samples.data, input.data, bytes_of(input));
  return make_contender(FFTW, run_double, plan, input, bins);
}

// The planner's measurements are short, so one disturbance can leave it with a poor plan.
Contender fftw_transform(Scope *scope, Signal input, size_t plans) {
  Contender *variants = scope_allocate(scope, plans, sizeof *variants);
  for (size_t i = 0; i < plans; i++)
    variants[i] = (input.element == CF64 ? plan_double : plan_single)(scope, input);
  return fastest_of(variants, plans);
}

static fftwl_complex *exact_transform(Scope *scope, Signal input) {
  fftwl_complex *bins = scope_allocate(scope, input.length, sizeof *bins);
  fftwl_plan plan = fftwl_plan_dft_1d((int)input.length, bins, bins, FFTW_FORWARD, FFTW_ESTIMATE);
  size_t parts = parts_of(input.element);
  for (size_t i = 0; i < input.length * parts; i++)
    bins[i / parts][i % parts] = number_at(input, i);
  fftwl_execute(plan);
  fftwl_destroy_plan(plan);
  return bins;
}

double transform_error(const Contender *transform) {
  Scope scope = {0};
  fftwl_complex *exact = exact_transform(&scope, transform->input);
  long double error = 0;
  long double norm = 0;
  for (size_t i = 0; i < 2 * transform->outputs[0].length; i++) {
    long double value = exact[i / 2][i % 2];
    long double difference = number_at(transform->outputs[0], i) - value;
    error += difference * difference;
    norm += value * value;
  }
  scope_close(&scope);
  return (double)sqrtl(error / norm);
}
