// Radix 2, decimation in time.
#include "lib/pictures/fourier.h"

#include <math.h>

void dsp_fourier_prepare(double complex *twiddles, int64_t size) {
  for (int64_t k = 0; k < size / 2; k++)
    twiddles[k] = cexp(-2 * M_PI * I * (double)k / (double)size);
}

static void reverse_bits(double complex *values, int64_t size) {
  for (int64_t i = 1, reversed = 0; i < size; i++) {
    int64_t bit = size / 2;
    for (; reversed & bit; bit /= 2)
      reversed ^= bit;
    reversed |= bit;
    if (i < reversed) {
      double complex value = values[i];
      values[i] = values[reversed];
      values[reversed] = value;
    }
  }
}

void dsp_fourier_transform(double complex *values, const double complex *twiddles, int64_t size) {
  reverse_bits(values, size);
  for (int64_t half = 1, stride = size / 2; half < size; half *= 2, stride /= 2) {
    for (double complex *even = values; even < values + size; even += 2 * half) {
      for (int64_t k = 0; k < half; k++) {
        double complex odd = even[half + k] * twiddles[k * stride];
        even[half + k] = even[k] - odd;
        even[k] += odd;
      }
    }
  }
}
