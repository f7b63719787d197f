// A prime radix pairs x[j] with x[radix - j]. Any other splits in two, by the prime-factor mapping
// if the parts are coprime, which needs no twiddles, and otherwise as Cooley and Tukey do.
#include "lib/fft/butterfly.h"

#include "lib/eval/fourier.h"

#include <math.h>

static int common_divisor(int a, int b) {
  return b ? common_divisor(b, a % b) : a;
}

// The smaller of the two parts; 1 for a prime.
static int split_of(int radix) {
  int balanced = 1;
  for (int part = 2; part * part <= radix; part++) {
    if (radix % part == 0 && common_divisor(part, radix / part) == 1)
      return part;
    balanced = radix % part == 0 ? part : balanced;
  }
  return balanced;
}

static Number scaled(Builder *b, Number x, double factor) {
  MlirValue constant = ir_like(b, x.re, factor);
  return (Number){ir_mul(b, x.re, constant), ir_mul(b, x.im, constant)};
}

static Number times_minus_j(Builder *b, Number x) {
  return (Number){x.im, ir_neg(b, x.re)};
}

// x * exp(-2 pi j k / n)
static Number rotated(Builder *b, Number x, int k, int n) {
  for (k *= 4; k >= n; k -= n)
    x = times_minus_j(b, x);
  if (k == 0)
    return x;
  if (2 * k == n)
    return scaled(b, number_add(b, x, times_minus_j(b, x)), M_SQRT1_2);
  Scalar root = root_of_unity(k, 4 * (int64_t)n);
  return number_mul(b, x, (Number){ir_like(b, x.re, root.re), ir_like(b, x.re, root.im)});
}

static void odd_prime(Builder *b, Number *x, int radix) {
  int pairs = radix / 2;
  Number first = x[0];
  Number sums[MAX_RADIX / 2];
  Number differences[MAX_RADIX / 2];
  for (int j = 1; j <= pairs; j++) {
    sums[j] = number_add(b, x[j], x[radix - j]);
    differences[j] = number_sub(b, x[j], x[radix - j]);
    x[0] = number_add(b, x[0], sums[j]);
  }
  for (int k = 1; k <= pairs; k++) {
    Number even = first;
    Number odd = {0};
    for (int j = 1; j <= pairs; j++) {
      Scalar root = root_of_unity(j * k % radix, radix);
      even = number_add(b, even, scaled(b, sums[j], root.re));
      Number term = scaled(b, differences[j], -root.im);
      odd = j == 1 ? term : number_add(b, odd, term);
    }
    x[k] = number_add(b, even, times_minus_j(b, odd));
    x[radix - k] = number_sub(b, even, times_minus_j(b, odd));
  }
}

// Stores and loads numbers, at an address that LLVM cannot tell to be the same.
static void set_aside(Builder *b, Number *x, int count) {
  int lanes = lanes_of(x->re);
  MlirValue space = ir_alloc(b, scalar_type_of(type_of(x->re)), ir_index(b, 2L * count * lanes));
  MlirValue start = ir_opaque(b, ir_index(b, 0));
  for (int64_t i = 0; i < 2L * count; i++)
    ir_store(b, i % 2 ? x[i / 2].im : x[i / 2].re, space, ir_index(b, i * lanes));
  for (int64_t i = 0; i < 2L * count; i++)
    *(i % 2 ? &x[i / 2].im : &x[i / 2].re) = ir_load(b, space, ir_plus(b, start, i * lanes), lanes);
}

static void composite(Builder *b, Number *x, int columns, int rows, int registers, LegReader *read,
                      const void *data) {
  int radix = columns * rows;
  bool is_coprime = common_divisor(columns, rows) == 1;
  Number grid[MAX_RADIX][MAX_RADIX / 2]; // by the bin of the first transforms, and by column
  for (int column = 0; column < columns; column++) {
    Number part[MAX_RADIX] = {0};
    for (int row = 0; row < rows; row++)
      part[row] = read(data, (column * (is_coprime ? rows : 1) + row * columns) % radix);
    butterfly(b, part, rows);
    if (2 * radix >= registers && lanes_of(part->re) > 1 && column < columns - 1)
      set_aside(b, part, rows);
    for (int bin = 0; bin < rows; bin++)
      grid[bin][column] = is_coprime ? part[bin] : rotated(b, part[bin], bin * column, radix);
  }
  for (int bin = 0; bin < rows; bin++) {
    butterfly(b, grid[bin], columns);
    for (int k = bin; k < radix; k += rows)
      x[k] = grid[bin][is_coprime ? k % columns : k / rows];
  }
}

static void prime(Builder *b, Number *x, int radix) {
  if (radix == 2) {
    Number sum = number_add(b, x[0], x[1]);
    x[1] = number_sub(b, x[0], x[1]);
    x[0] = sum;
  } else if (radix > 2) {
    odd_prime(b, x, radix);
  }
}

void butterfly_within(Builder *b, Number *x, int radix, int registers, LegReader *read,
                      const void *data) {
  int part = split_of(radix);
  if (part > 1) {
    composite(b, x, part, radix / part, registers, read, data);
    return;
  }
  for (int leg = 0; leg < radix; leg++)
    x[leg] = read(data, leg);
  prime(b, x, radix);
}

static Number listed_leg(const void *list, int leg) {
  return ((const Number *)list)[leg];
}

void butterfly(Builder *b, Number *x, int radix) {
  butterfly_within(b, x, radix, INT32_MAX, listed_leg, x);
}

int butterfly_operations(int radix) {
  int part = split_of(radix);
  if (part == 1)
    return radix == 2 ? 4 : (radix - 1) * (radix + 3);
  int other = radix / part;
  int twiddles = common_divisor(part, other) == 1 ? 0 : (part - 1) * (other - 1);
  return part * butterfly_operations(other) + other * butterfly_operations(part) +
         (radix % 4 ? 4 * twiddles : 3 * (twiddles - 1));
}
