// Decimation in time by the least factor, which shares nothing with the generated transforms.
#include "lib/eval/fourier.h"

#include "dialect/support/arena.h"

#include <math.h>

Scalar root_of_unity(int64_t k, int64_t n) {
  int64_t quarters = (8 * k + n) / (2 * n);
  long double angle = M_PI_2l * (long double)(4 * k - quarters * n) / (long double)n;
  Scalar root = {.re = (double)cosl(angle), .im = (double)(0 - sinl(angle))};
  for (; quarters > 0; quarters--)
    root = (Scalar){.re = root.im, .im = 0 - root.re};
  return root;
}

static int64_t least_factor(int64_t n) {
  for (int64_t factor = 2; factor * factor <= n; factor++)
    if (n % factor == 0)
      return factor;
  return n;
}

// out = the transform of x[0], x[stride], ..., from those of its interleaved parts. The n-th roots
// of unity are roots[0], roots[stride], ... `spare` is as long as `out`.
static void transform(const Scalar *x, const Scalar *roots, int64_t n, int64_t stride, Scalar *out,
                      Scalar *spare) {
  int64_t parts = least_factor(n);
  int64_t length = n / parts;
  for (int64_t part = 0; part < parts; part++) {
    spare[part * length] = x[part * stride];
    if (length > 1)
      transform(x + part * stride, roots, length, stride * parts, spare + part * length, out);
  }
  for (int64_t k = 0; k < n; k++) {
    out[k] = spare[k % length];
    for (int64_t part = 1; part < parts; part++) {
      Scalar term = spare[part * length + k % length];
      Scalar root = roots[part * k % n * stride];
      out[k].re += term.re * root.re - term.im * root.im;
      out[k].im += term.re * root.im + term.im * root.re;
    }
  }
}

void fourier_transform(Scalar *x, int64_t n, bool is_inverse) {
  Arena arena = {0};
  Scalar *roots = ARENA_NEW(&arena, Scalar, n);
  for (int64_t k = 0; k < n; k++)
    roots[k] = root_of_unity(is_inverse ? (n - k) % n : k, n);
  if (n > 1)
    transform(arena_copy(&arena, x, (size_t)n * sizeof *x), roots, n, 1, x,
              ARENA_NEW(&arena, Scalar, n));
  arena_free(&arena);
}

int64_t fourier_steps(int64_t n) {
  int64_t factors = 0;
  for (int64_t rest = n; rest > 1; rest /= least_factor(rest))
    factors += least_factor(rest);
  return n * factors;
}
