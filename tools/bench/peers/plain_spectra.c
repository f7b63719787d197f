// The three spectral applications in plain C, on FFTW's transform of real input.
#include "tools/bench/peers/peers.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

// The defaults of audio_compression.dsp.
static const float FAINT = 2;
static const float LEVELS = 1024;
static const float LIMIT = 512;

typedef struct {
  fftwf_plan plan;
  size_t length;
  float *samples;
  fftwf_complex *bins; // the first length / 2 + 1; the others are their conjugates
} Transform;

static void destroy_plan(void *plan) {
  fftwf_destroy_plan(plan);
}

static Transform *plan_transform(Scope *scope, size_t length) {
  float *samples = scope_allocate(scope, length, sizeof *samples);
  fftwf_complex *bins = scope_allocate(scope, length / 2 + 1, sizeof *bins);
  fftwf_plan plan = fftwf_plan_dft_r2c_1d((int)length, samples, bins, FFTW_MEASURE);
  scope_defer(scope, destroy_plan, plan);
  // Planning writes to the arrays, and padding relies on zeros.
  memset(samples, 0, length * sizeof *samples);
  Transform *transform = scope_allocate(scope, 1, sizeof *transform);
  *transform = (Transform){plan, length, samples, bins};
  return transform;
}

// Such a plan leaves its input alone, so the signal needs no copy.
static const Transform *transform_signal(const Contender *self) {
  const Transform *transform = self->state;
  fftwf_execute_dft_r2c(transform->plan, (float *)self->input.signal, transform->bins);
  return transform;
}

static float power(const fftwf_complex bin) {
  return bin[0] * bin[0] + bin[1] * bin[1];
}

static int run_energy(const Contender *self) {
  const Transform *transform = transform_signal(self);
  size_t length = transform->length;
  float paired = 0;
  for (size_t k = 1; k < (length + 1) / 2; k++)
    paired += power(transform->bins[k]);
  float nyquist = length % 2 == 0 ? power(transform->bins[length / 2]) : 0;
  float *energy = self->outputs[0].data;
  *energy = (power(transform->bins[0]) + 2 * paired + nyquist) / (float)length;
  return 0;
}

Contender plain_energy(Scope *scope, Input input) {
  Transform *transform = plan_transform(scope, input.length);
  return plain_contender(run_energy, transform, input, make_output(scope, 1, false));
}

// Fills the upper half of a whole spectrum from the lower.
static void mirror(float *spectrum, size_t length, float sign) {
  const float *restrict lower = spectrum + 1;
  float *restrict upper = spectrum + length / 2 + 1;
  size_t count = (length - 1) / 2;
  for (size_t k = 0; k < count; k++)
    upper[k] = sign * lower[count - 1 - k];
}

static int run_spectral_analysis(const Contender *self) {
  const Transform *transform = self->state;
  memcpy(transform->samples, self->input.signal, self->input.length * sizeof(float));
  fftwf_execute(transform->plan);
  float *spectrum = self->outputs[0].data;
  for (size_t k = 0; k <= transform->length / 2; k++)
    spectrum[k] = power(transform->bins[k]) * power(transform->bins[k]);
  mirror(spectrum, transform->length, 1);
  return 0;
}

Contender plain_spectral_analysis(Scope *scope, Input input) {
  size_t length = 2 * input.length - 1;
  Transform *transform = plan_transform(scope, length);
  return plain_contender(run_spectral_analysis, transform, input,
                         make_output(scope, length, false));
}

static void quantise_audible(float *values, size_t length) {
  float step = 2 * LIMIT / LEVELS;
  for (size_t k = 0; k < length; k++) {
    float audible = fabsf(values[k]) > FAINT ? values[k] : 0;
    values[k] = step * truncf((audible + LIMIT) / step) - LIMIT;
  }
}

// In place: the runs' values replace the values, and their lengths follow in as many elements
// again.
static void encode_runs(float *values, size_t length) {
  float *run_lengths = values + length;
  size_t runs = 0;
  for (size_t start = 0, end = 0; start < length; start = end) {
    do
      end++;
    while (end < length && values[end] == values[start]);
    values[runs] = values[start];
    run_lengths[runs++] = (float)(int)(end - start);
  }
  memset(values + runs, 0, (length - runs) * sizeof *values);
  memset(run_lengths + runs, 0, (length - runs) * sizeof *values);
}

static int run_audio_compression(const Contender *self) {
  const Transform *transform = transform_signal(self);
  size_t length = transform->length;
  for (size_t part = 0; part < 2; part++) {
    float *values = self->outputs[part].data;
    for (size_t k = 0; k <= length / 2; k++)
      values[k] = transform->bins[k][part];
    mirror(values, length, part == 0 ? 1 : -1);
    quantise_audible(values, length);
    encode_runs(values, length);
  }
  return 0;
}

Contender plain_audio_compression(Scope *scope, Input input) {
  Contender contender = plain_contender(run_audio_compression, plan_transform(scope, input.length),
                                        input, make_output(scope, 2 * input.length, false));
  contender.outputs[1] = make_output(scope, 2 * input.length, false);
  return contender;
}
