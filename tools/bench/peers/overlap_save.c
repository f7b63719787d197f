// Fast convolution on FFTW and VOLK. Of each circular convolution, what has not wrapped is kept.
#include "tools/bench/peers/blocks.h"
#include "tools/bench/peers/fftw.h"
#include "tools/bench/peers/loops.h"

#include <string.h>
#include <volk/volk.h>

// A history of whole cache lines keeps the windows as aligned as the signal, so that FFTW can read
// them where they are.
enum { LINE_FLOATS = 16 };

typedef struct {
  Transform *transform;
  void *response; // the taps' spectrum, over the transform's length
} Convolver;

static void multiply_and_invert(const Convolver *convolver) {
  const Transform *transform = convolver->transform;
  void *bins = transform->bins;
  volk_32fc_x2_multiply_32fc(bins, bins, convolver->response, (unsigned)transform->bin_count);
  fftwf_execute(transform->inverse);
}

static void run_single(const BlockFilter *self, const float *x, float *y) {
  const Convolver *convolver = self->state;
  const Transform *transform = convolver->transform;
  void *window = (float *)x - self->history;
  if (transform->bin_count < transform->length)
    fftwf_execute_dft_r2c(transform->forward, window, transform->bins);
  else
    fftwf_execute_dft(transform->forward, window, transform->bins);
  multiply_and_invert(convolver);
  memcpy(y, transform->restored + self->history, self->block * sizeof *y);
}

static void run_paired(const BlockFilter *self, const float *x, float *y) {
  const Convolver *convolver = self->state;
  const Transform *transform = convolver->transform;
  size_t half = self->block / 2;
  const float *window = x - self->history;
  interleave(transform->samples, window, window + half, transform->length);
  fftwf_execute(transform->forward);
  multiply_and_invert(convolver);
  separate(transform->restored + 2 * self->history, y, y + half, half);
}

static void *response_of(Scope *scope, Signal taps, const Transform *transform, size_t parts) {
  size_t tap_parts = parts_of(taps.element);
  for (size_t i = 0; i < taps.length * tap_parts; i++)
    transform->samples[i / tap_parts * parts + i % tap_parts] =
        (float)(number_at(taps, i) / (double)transform->length);
  fftwf_execute(transform->forward);
  Signal response = make_zeros(scope, transform->bin_count, CF32);
  return memcpy(response.data, transform->bins, bytes_of(response));
}

BlockFilter overlap_save(Scope *scope, Signal taps, Element element, size_t size, bool is_paired) {
  Element transformed = is_paired ? CF32 : element;
  Convolver *convolver = scope_allocate(scope, 1, sizeof *convolver);
  convolver->transform = plan_transform(scope, size, transformed);
  add_inverse(scope, convolver->transform);
  convolver->response = response_of(scope, taps, convolver->transform, parts_of(transformed));

  size_t parts = parts_of(element);
  size_t history = ((taps.length - 1) * parts + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
  BlockFilter filter = {
      .method = scope_format(scope, "%zu points%s", size, is_paired ? ", paired" : ""),
      .size = size,
      .is_paired = is_paired,
      .history = history,
      .block = (size * parts - history) * (is_paired ? 2 : 1),
      .run = is_paired ? run_paired : run_single,
      .state = convolver,
  };
  return with_staging(scope, filter);
}
