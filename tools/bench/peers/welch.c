// Welch's method on FFTW and VOLK, a segment or two at a time.
#include "tools/bench/peers/fftw.h"
#include "tools/bench/peers/peers.h"

#include <math.h>
#include <string.h>
#include <volk/volk.h>

typedef struct {
  const Transform *transform;
  float *window;
  float window_energy;
  float *sums; // of the squares of each bin's two parts
} Estimator;

static float mean_of(const float *x, size_t length) {
  float sum = 0;
  for (size_t i = 0; i < length; i++)
    sum += x[i];
  return sum / (float)length;
}

static void taper(float *restrict tapered, const float *x, const float *window, size_t length) {
  float mean = mean_of(x, length);
  for (size_t i = 0; i < length; i++)
    tapered[i] = (x[i] - mean) * window[i];
}

// `weight` is 0 where there is no second segment.
static void taper_pair(float *restrict pairs, const float *first, const float *second, float weight,
                       const float *window, size_t length) {
  float first_mean = mean_of(first, length);
  float second_mean = mean_of(second, length);
  for (size_t i = 0; i < length; i++) {
    pairs[2 * i] = (first[i] - first_mean) * window[i];
    pairs[2 * i + 1] = (second[i] - second_mean) * window[i] * weight;
  }
}

static void add_spectrum(const Estimator *estimator) {
  const Transform *transform = estimator->transform;
  fftwf_execute(transform->forward);
  const float *parts = (const float *)transform->bins;
  float *restrict sums = estimator->sums;
  for (size_t i = 0; i < 2 * transform->bin_count; i++)
    sums[i] += parts[i] * parts[i];
}

static float summed_power(const Estimator *estimator, size_t bin) {
  return estimator->sums[2 * bin] + estimator->sums[2 * bin + 1];
}

// With two segments as the parts of z, |A[k]|^2 + |B[k]|^2 = (|Z[k]|^2 + |Z[-k]|^2) / 2.
static int run_welch(Contender *self) {
  const Estimator *estimator = self->state;
  const Transform *transform = estimator->transform;
  size_t length = transform->length;
  size_t hop = length / 2;
  size_t segments = self->input.length / hop - 1;
  bool is_paired = transform->bin_count == length;
  memset(estimator->sums, 0, 2 * transform->bin_count * sizeof(float));
  for (size_t i = 0; i < segments; i += is_paired ? 2 : 1) {
    const float *x = (const float *)self->input.data + i * hop;
    bool has_next = i + 1 < segments;
    if (is_paired)
      taper_pair(transform->samples, x, has_next ? x + hop : x, has_next, estimator->window,
                 length);
    else
      taper(transform->samples, x, estimator->window, length);
    add_spectrum(estimator);
  }
  float *density = self->outputs[0].data;
  for (size_t k = 0; k <= hop; k++) {
    density[k] = summed_power(estimator, k);
    if (k > 0 && k < hop)
      density[k] += summed_power(estimator, is_paired ? length - k : k);
  }
  float scale = 1 / (estimator->window_energy * (float)segments);
  volk_32f_s32f_multiply_32f(density, density, scale, (unsigned)hop + 1);
  return 0;
}

static Contender make_estimator(Scope *scope, Signal input, size_t segment, Element transformed) {
  Estimator *estimator = scope_allocate(scope, 1, sizeof *estimator);
  estimator->transform = plan_transform(scope, segment, transformed);
  estimator->sums = make_zeros(scope, segment, CF32).data;
  float *window = estimator->window = make_zeros(scope, segment, F32).data;
  for (size_t i = 0; i < segment; i++) {
    window[i] = (float)(0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)segment));
    estimator->window_energy += window[i] * window[i];
  }
  return make_contender(GLUED_C, run_welch, estimator, input,
                        make_zeros(scope, segment / 2 + 1, F32));
}

Contender glued_welch(Scope *scope, Signal input, size_t segment) {
  Contender variants[] = {
      as_variant(make_estimator(scope, input, segment, F32), "real transforms"),
      as_variant(make_estimator(scope, input, segment, CF32), "paired segments"),
  };
  return fastest_of(variants, COUNT_OF(variants));
}
