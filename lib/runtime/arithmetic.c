// What a Cortex-M4 has no instruction for. An object gets private copies of those that it needs,
// through LLVM bitcode, in place of calls to a compiler's own library or to a recent libm.
#include "lib/runtime/arithmetic.h"

#include <stdbool.h>

static uint64_t magnitude(int64_t x) {
  return x < 0 ? -(uint64_t)x : (uint64_t)x;
}

static int64_t with_sign(uint64_t x, bool is_negative) {
  return (int64_t)(is_negative ? -x : x);
}

uint64_t dsp_udiv(uint64_t x, uint64_t y) {
  if (x < y)
    return 0;
  if (x <= UINT32_MAX)
    return (uint32_t)x / (uint32_t)y;
  int shift = __builtin_clzll(y) - __builtin_clzll(x);
  uint64_t quotient = 0;
  for (y <<= shift; shift >= 0; shift--, y >>= 1) {
    quotient = 2 * quotient + (x >= y);
    x -= x >= y ? y : 0;
  }
  return quotient;
}

uint64_t dsp_urem(uint64_t x, uint64_t y) {
  return x - dsp_udiv(x, y) * y;
}

int64_t dsp_sdiv(int64_t x, int64_t y) {
  return with_sign(dsp_udiv(magnitude(x), magnitude(y)), (x < 0) != (y < 0));
}

int64_t dsp_srem(int64_t x, int64_t y) {
  return with_sign(dsp_urem(magnitude(x), magnitude(y)), x < 0);
}

// The bits that are shifted out stick to the last place, so that the number is rounded only once.
float dsp_uitofp(uint64_t x) {
  float scale = 1;
  for (; x > UINT32_MAX; x = x >> 1 | (x & 1))
    scale *= 2;
  return (float)(uint32_t)x * scale;
}

float dsp_sitofp(int64_t x) {
  float size = dsp_uitofp(magnitude(x));
  return x < 0 ? -size : size;
}

uint64_t dsp_fptoui(float x) {
  uint32_t high = (uint32_t)(x * 0x1p-32F);
  return (uint64_t)high << 32 | (uint32_t)(x - (float)high * 0x1p32F);
}

int64_t dsp_fptosi(float x) {
  return with_sign(dsp_fptoui(__builtin_fabsf(x)), x < 0);
}

// From 2^23 on, the last place of a float is 1.
float dsp_roundevenf(float x) {
  float size = __builtin_fabsf(x);
  return size < 0x1p23F ? __builtin_copysignf(size + 0x1p23F - 0x1p23F, x) : x;
}

double dsp_roundeven(double x) {
  double size = __builtin_fabs(x);
  return size < 0x1p52 ? __builtin_copysign(size + 0x1p52 - 0x1p52, x) : x;
}

// A NaN wins, and 0 is above -0.
double dsp_maximum(double x, double y) {
  bool is_first = __builtin_isunordered(x, y) ? x != x : x > y || (x == y && __builtin_signbit(y));
  return is_first ? x : y;
}

double dsp_minimum(double x, double y) {
  return -dsp_maximum(-x, -y);
}
