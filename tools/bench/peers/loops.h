// Small loops that several peers need, inline so that each is vectorised where it is used.
#ifndef DSP_BENCH_LOOPS_H
#define DSP_BENCH_LOOPS_H

#include <stddef.h>
#include <string.h>

static inline size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline void interleave(float *restrict pairs, const float *first, const float *second,
                              size_t count) {
  for (size_t i = 0; i < count; i++) {
    pairs[2 * i] = first[i];
    pairs[2 * i + 1] = second[i];
  }
}

static inline void separate(const float *pairs, float *restrict first, float *restrict second,
                            size_t count) {
  for (size_t i = 0; i < count; i++) {
    first[i] = pairs[2 * i];
    second[i] = pairs[2 * i + 1];
  }
}

// Copies x[from], x[from + 1], ... to `window`, with zeros for what lies outside x.
static inline void copy_padded(float *window, size_t count, const float *x, size_t length,
                               ptrdiff_t from) {
  size_t before = from < 0 ? smaller((size_t)-from, count) : 0;
  size_t start = smaller(from < 0 ? 0 : (size_t)from, length);
  size_t inside = smaller(count - before, length - start);
  memset(window, 0, before * sizeof *x);
  memcpy(window + before, x + start, inside * sizeof *x);
  memset(window + before + inside, 0, (count - before - inside) * sizeof *x);
}

#endif
