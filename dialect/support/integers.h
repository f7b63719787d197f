// Arithmetic on the compiler's own integers.
#ifndef DSP_SUPPORT_INTEGERS_H
#define DSP_SUPPORT_INTEGERS_H

#include <stdint.h>

static inline int64_t common_divisor(int64_t a, int64_t b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

static inline int64_t lesser(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// Of counts, which are not negative: INT64_MAX stands for all that is more.
static inline int64_t saturated_sum(int64_t a, int64_t b) {
  return __builtin_add_overflow(a, b, &a) ? INT64_MAX : a;
}

static inline int64_t saturated_product(int64_t a, int64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a;
}

// Of positive numbers. Saturates.
static inline int64_t common_multiple(int64_t a, int64_t b) {
  return saturated_product(a / greater(common_divisor(a, b), 1), b);
}

#endif
