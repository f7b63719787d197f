// The loops of examples/kernels in C, each inlined once with constant sizes and once with open
// ones.
#include "tools/bench/peers/kernels.h"

#include <complex.h>
#include <math.h>
#include <stddef.h>

#define INLINED static inline __attribute__((always_inline))
#define IN const float *restrict
#define OUT float *restrict
#define SIZES __attribute__((unused)) const int *sizes

enum { LARGEST = 4 }; // side of the matrices that are kept on the stack

INLINED int convolution(IN x, IN h, OUT y, int rows, int columns, int height, int width) {
  for (int i = 0; i < rows + height - 1; i++) {
    for (int j = 0; j < columns + width - 1; j++) {
      float sum = 0;
      for (int u = 0; u < height; u++)
        for (int v = 0; v < width; v++)
          if (i - u >= 0 && i - u < rows && j - v >= 0 && j - v < columns)
            sum += x[(i - u) * columns + j - v] * h[u * width + v];
      y[i * (columns + width - 1) + j] = sum;
    }
  }
  return 0;
}

#define X(a, b, c, d)                                                                              \
  int fixed_convolution_##a##_##b##_##c##_##d(IN x, IN h, OUT y, SIZES) {                          \
    return convolution(x, h, y, a, b, c, d);                                                       \
  }
CONVOLUTIONS(X)
#undef X

int open_convolution(IN x, IN h, OUT y, SIZES) {
  return convolution(x, h, y, sizes[0], sizes[1], sizes[2], sizes[3]);
}

// Element (k, j) of b lies at k * down + j * across.
INLINED void strided_product(IN a, IN b, OUT c, int rows, int inner, int columns, int down,
                             int across) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++) {
      float sum = 0;
      for (int k = 0; k < inner; k++)
        sum += a[i * inner + k] * b[k * down + j * across];
      c[i * columns + j] = sum;
    }
  }
}

INLINED int product(IN a, IN b, OUT c, int rows, int inner, int columns) {
  strided_product(a, b, c, rows, inner, columns, columns, 1);
  return 0;
}

#define X(m, k, n)                                                                                 \
  int fixed_product_##m##_##k##_##n(IN a, IN b, OUT c, SIZES) {                                    \
    return product(a, b, c, m, k, n);                                                              \
  }
PRODUCTS(X)
#undef X

int open_product(IN a, IN b, OUT c, SIZES) {
  return product(a, b, c, sizes[0], sizes[1], sizes[2]);
}

INLINED int complex_product(IN a, IN x, OUT y, int n) {
  for (int i = 0; i < n; i++) {
    float complex sum = 0;
    for (int k = 0; k < n; k++)
      sum += ((const float complex *)a)[i * n + k] * ((const float complex *)x)[k];
    ((float complex *)y)[i] = sum;
  }
  return 0;
}

int fixed_complex_product(IN a, IN x, OUT y, SIZES) {
  return complex_product(a, x, y, 4);
}

int open_complex_product(IN a, IN x, OUT y, SIZES) {
  return complex_product(a, x, y, sizes[0]);
}

// Elements k to n of a line whose elements are `step` apart.
INLINED void reflect(OUT line, ptrdiff_t step, IN v, float scale, int k, int n) {
  float along = 0;
  for (int i = k; i < n; i++)
    along += v[i] * line[i * step];
  for (int i = k; i < n; i++)
    line[i * step] -= scale * along * v[i];
}

INLINED int qr(IN a, OUT q, OUT r, int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      r[i * n + j] = a[i * n + j];
      q[i * n + j] = i == j ? 1 : 0;
    }
  }
  for (int k = 0; k < n - 1; k++) {
    float v[LARGEST] = {0};
    float squares = 0;
    for (int i = k; i < n; i++) {
      v[i] = r[i * n + k];
      squares += v[i] * v[i];
    }
    float length = v[k] < 0 ? -sqrtf(squares) : sqrtf(squares);
    float scale = 1 / (squares + length * v[k]);
    v[k] += length;
    r[k * n + k] = -length;
    for (int i = k + 1; i < n; i++)
      r[i * n + k] = 0;
    for (int j = k + 1; j < n; j++)
      reflect(&r[j], n, v, scale, k, n);
    for (int j = 0; j < n; j++)
      reflect(&q[(ptrdiff_t)j * n], 1, v, scale, k, n);
  }
  return 0;
}

int fixed_qr_3(IN a, OUT q, OUT r, SIZES) {
  return qr(a, q, r, 3);
}

int fixed_qr_4(IN a, OUT q, OUT r, SIZES) {
  return qr(a, q, r, 4);
}

int open_qr(IN a, OUT q, OUT r, SIZES) {
  return qr(a, q, r, sizes[0]);
}

INLINED void cross(IN a, IN b, float gain, OUT c) {
  c[0] = gain * (a[1] * b[2] - a[2] * b[1]);
  c[1] = gain * (a[2] * b[0] - a[0] * b[2]);
  c[2] = gain * (a[0] * b[1] - a[1] * b[0]);
}

int fixed_quaternion(IN aq, IN at, IN bq, IN bt, OUT q, OUT t, SIZES) {
  q[0] = aq[3] * bq[0] + aq[0] * bq[3] + aq[1] * bq[2] - aq[2] * bq[1];
  q[1] = aq[3] * bq[1] + aq[1] * bq[3] + aq[2] * bq[0] - aq[0] * bq[2];
  q[2] = aq[3] * bq[2] + aq[2] * bq[3] + aq[0] * bq[1] - aq[1] * bq[0];
  q[3] = aq[3] * bq[3] - aq[0] * bq[0] - aq[1] * bq[1] - aq[2] * bq[2];
  float once[3];
  float twice[3];
  cross(aq, bt, 2, once);
  cross(aq, once, 1, twice);
  for (int i = 0; i < 3; i++)
    t[i] = at[i] + bt[i] + aq[3] * once[i] + twice[i];
  return 0;
}

// out = a + sign * out
INLINED void add_to(IN a, float sign, OUT out, int count) {
  for (int i = 0; i < count; i++)
    out[i] = a[i] + sign * out[i];
}

// With n states and two measurements.
INLINED int kalman(IN x, IN p, IN f, IN q, IN h, IN r, IN z, OUT next_x, OUT next_p, int n) {
  float predicted[LARGEST];
  float moved[LARGEST * LARGEST];
  float spread[LARGEST * LARGEST] = {0};
  product(f, x, predicted, n, n, 1);
  product(f, p, moved, n, n, n);
  strided_product(moved, f, spread, n, n, n, 1, n);
  add_to(q, 1, spread, n * n);

  float crossed[LARGEST * 2];
  float s[2 * 2];
  float gain[LARGEST * 2];
  strided_product(spread, h, crossed, n, n, 2, 1, n);
  product(h, crossed, s, 2, n, 2);
  add_to(r, 1, s, 2 * 2);
  float determinant = s[0] * s[3] - s[1] * s[2];
  float inverse[] = {s[3] / determinant, -s[1] / determinant, -s[2] / determinant,
                     s[0] / determinant};
  product(crossed, inverse, gain, n, 2, 2);

  float surprise[2];
  float seen[2 * LARGEST];
  product(h, predicted, surprise, 2, n, 1);
  add_to(z, -1, surprise, 2);
  product(gain, surprise, next_x, n, 2, 1);
  add_to(predicted, 1, next_x, n);
  product(h, spread, seen, 2, n, n);
  product(gain, seen, next_p, n, 2, n);
  add_to(spread, -1, next_p, n * n);
  return 0;
}

int fixed_kalman(IN x, IN p, IN f, IN q, IN h, IN r, IN z, OUT next_x, OUT next_p, SIZES) {
  return kalman(x, p, f, q, h, r, z, next_x, next_p, 4);
}

int open_kalman(IN x, IN p, IN f, IN q, IN h, IN r, IN z, OUT next_x, OUT next_p, SIZES) {
  return kalman(x, p, f, q, h, r, z, next_x, next_p, sizes[0]);
}

#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>

// A row of the result to a vector, whose fourth lane is spare. No access leaves its array.
static int expert_product(IN a, IN b, OUT c, SIZES) {
  __m128 b0 = _mm_loadu_ps(b);
  __m128 b1 = _mm_loadu_ps(b + 3);
  __m128 b2 = _mm_permute_ps(_mm_loadu_ps(b + 5), _MM_SHUFFLE(3, 3, 2, 1));
  __m128 top = _mm_mul_ps(_mm_broadcast_ss(a), b0);
  __m128 bottom = _mm_mul_ps(_mm_broadcast_ss(a + 3), b0);
  top = _mm_fmadd_ps(_mm_broadcast_ss(a + 1), b1, top);
  bottom = _mm_fmadd_ps(_mm_broadcast_ss(a + 4), b1, bottom);
  top = _mm_fmadd_ps(_mm_broadcast_ss(a + 2), b2, top);
  bottom = _mm_fmadd_ps(_mm_broadcast_ss(a + 5), b2, bottom);
  _mm_storeu_ps(c, top);
  _mm_storeu_si64(c + 3, _mm_castps_si128(bottom));
  _mm_store_ss(c + 5, _mm_movehl_ps(bottom, bottom));
  return 0;
}

Binary *const EXPERT_PRODUCT = expert_product;
#else
Binary *const EXPERT_PRODUCT = NULL;
#endif
