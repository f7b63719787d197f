// FFTW's transforms in f32, with their buffers.
#ifndef DSP_BENCH_FFTW_H
#define DSP_BENCH_FFTW_H

#include "tools/bench/signals.h"

#include <fftw3.h>

// Out of place, aligned, and planned with FFTW_MEASURE.
typedef struct {
  size_t length;
  size_t bin_count; // length / 2 + 1 for real samples; the other bins are their conjugates
  float *samples;   // zeros at first
  fftwf_complex *bins;
  fftwf_plan forward; // leaves the samples alone
  fftwf_plan inverse; // NULL until it is added
  float *restored;    // what the inverse gives: `length` times the samples
} Transform;

Transform *plan_transform(Scope *scope, size_t length, Element element);

void add_inverse(Scope *scope, Transform *transform);

static inline float power(const fftwf_complex bin) {
  return bin[0] * bin[0] + bin[1] * bin[1];
}

#endif
