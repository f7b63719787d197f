// Arithmetic on the compiler's own integers.
#ifndef DSP_SUPPORT_INTEGERS_H
#define DSP_SUPPORT_INTEGERS_H

#include <stdint.h>

static inline int64_t common_divisor(int64_t a, int64_t b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

#endif
