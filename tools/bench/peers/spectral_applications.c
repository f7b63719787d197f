// The three spectral applications in C, on FFTW's transform of real input.
#include "tools/bench/peers/fftw.h"
#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// The defaults of audio_compression.dsp.
static const float FAINT = 2;
static const float LEVELS = 1024;
static const float LIMIT = 512;

// A plan leaves its input alone, so the signal needs no copy.
static const Transform *transform_signal(const Contender *self) {
  const Transform *transform = self->state;
  fftwf_execute_dft_r2c(transform->forward, self->input.data, transform->bins);
  return transform;
}

static int run_energy(Contender *self) {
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

Contender glued_energy(Scope *scope, Signal input) {
  Transform *transform = plan_transform(scope, input.length, F32);
  return make_contender(GLUED_C, run_energy, transform, input, make_zeros(scope, 1, F32));
}

// Fills the upper half of a whole spectrum from the lower.
static void mirror(float *spectrum, size_t length, float sign) {
  const float *restrict lower = spectrum + 1;
  float *restrict upper = spectrum + length / 2 + 1;
  size_t count = (length - 1) / 2;
  for (size_t k = 0; k < count; k++)
    upper[k] = sign * lower[count - 1 - k];
}

static int run_spectral_analysis(Contender *self) {
  const Transform *transform = self->state;
  memcpy(transform->samples, self->input.data, self->input.length * sizeof(float));
  fftwf_execute(transform->forward);
  float *spectrum = self->outputs[0].data;
  for (size_t k = 0; k <= transform->length / 2; k++)
    spectrum[k] = power(transform->bins[k]) * power(transform->bins[k]);
  mirror(spectrum, transform->length, 1);
  return 0;
}

Contender plain_spectral_analysis(Scope *scope, Signal input) {
  size_t length = 2 * input.length - 1;
  Transform *transform = plan_transform(scope, length, F32);
  return make_contender(PLAIN_C, run_spectral_analysis, transform, input,
                        make_zeros(scope, length, F32));
}

typedef struct {
  Transform *correlation; // of a length that FFTW is fast at
  Transform *spectrum;
} Analyser;

static int run_correlation_and_spectrum(Contender *self) {
  const Analyser *analyser = self->state;
  const Transform *correlation = analyser->correlation;
  size_t length = self->input.length;
  memcpy(correlation->samples, self->input.data, bytes_of(self->input));
  fftwf_execute(correlation->forward);
  float scale = 1 / (float)correlation->length;
  for (size_t k = 0; k < correlation->bin_count; k++) {
    correlation->bins[k][0] = scale * power(correlation->bins[k]);
    correlation->bins[k][1] = 0;
  }
  fftwf_execute(correlation->inverse);

  // The negative lags have wrapped to the end.
  const Transform *spectrum = analyser->spectrum;
  const float *lags = correlation->restored;
  memcpy(spectrum->samples, lags + correlation->length - (length - 1), (length - 1) * sizeof *lags);
  memcpy(spectrum->samples + length - 1, lags, length * sizeof *lags);
  fftwf_execute(spectrum->forward);
  float *powers = self->outputs[0].data;
  for (size_t k = 0; k < spectrum->bin_count; k++)
    powers[k] = power(spectrum->bins[k]);
  mirror(powers, spectrum->length, 1);
  return 0;
}

// The least power of two, or three or five times one, that is long enough.
static size_t fast_length(size_t least) {
  size_t best = SIZE_MAX;
  for (size_t odd = 1; odd <= 5; odd += 2) {
    size_t length = odd;
    while (length < least)
      length *= 2;
    best = smaller(best, length);
  }
  return best;
}

Contender glued_spectral_analysis(Scope *scope, Signal input) {
  size_t length = 2 * input.length - 1;
  Analyser *analyser = scope_allocate(scope, 1, sizeof *analyser);
  analyser->correlation = plan_transform(scope, fast_length(length), F32);
  add_inverse(scope, analyser->correlation);
  analyser->spectrum = plan_transform(scope, length, F32);
  return make_contender(GLUED_C, run_correlation_and_spectrum, analyser, input,
                        make_zeros(scope, length, F32));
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

static int run_audio_compression(Contender *self) {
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

Contender glued_audio_compression(Scope *scope, Signal input) {
  Contender contender =
      make_contender(GLUED_C, run_audio_compression, plan_transform(scope, input.length, F32),
                     input, make_zeros(scope, 2 * input.length, F32));
  contender.outputs[1] = make_zeros(scope, 2 * input.length, F32);
  return contender;
}
