// The cost of a pass is its instructions: loads and stores, arithmetic, and the spills of a
// butterfly that does not fit in the registers.
#include "lib/fft/factors.h"

#include "lib/fft/butterfly.h"

#include <math.h>

#define INSTRUCTIONS_PER_CYCLE 3.0

// Above this, only a prime or a first pass is worth its code.
enum { MAX_COMPOSITE_RADIX = 16, TEMPORARY_REGISTERS = 4 };

typedef struct {
  const Target *target;
  bool convolves;
} Search;

// Per vector of complex numbers.
static double pass_cycles(const Target *target, int radix, bool has_twiddles) {
  int needed = 2 * radix + TEMPORARY_REGISTERS * (has_twiddles ? 2 : 1);
  double spilled = fmax(needed - target->vector_registers, 0);
  double twiddles = has_twiddles ? 6.0 * (radix - 1) : 0;
  return (5 + (butterfly_operations(radix) + twiddles + spilled * spilled) / radix) /
         INSTRUCTIONS_PER_CYCLE;
}

static bool is_prime(int n) {
  for (int factor = 2; factor * factor <= n; factor++)
    if (n % factor == 0)
      return false;
  return true;
}

static int greatest_prime_factor(int64_t n) {
  int greatest = 1;
  for (int factor = 2; factor <= MAX_RADIX; factor++)
    for (; n % factor == 0; n /= factor)
      greatest = factor;
  return n == 1 ? greatest : MAX_RADIX + 1;
}

// Tries each way to write `rest` with radices from `least` on, in rising order: the last pass has
// no twiddles, and so should be the largest.
static void search(Search how, int64_t rest, int least, Factors *trial, Factors *best) {
  if (rest == 1 && trial->cycles < best->cycles)
    *best = *trial;
  double before = trial->cycles;
  for (int radix = least; radix <= MAX_RADIX && radix <= rest && before < best->cycles; radix++) {
    if (rest % radix != 0 || (radix > MAX_COMPOSITE_RADIX && !is_prime(radix)))
      continue;
    trial->radices[trial->count++] = radix;
    trial->cycles = before + pass_cycles(how.target, radix, radix < rest || how.convolves);
    search(how, rest / radix, radix, trial, best);
    trial->count--;
  }
  trial->cycles = before;
}

static Factors column_factors(Search how, int lanes, int64_t length) {
  Factors best = {.cycles = INFINITY};
  if (length > 0 && greatest_prime_factor(length) <= MAX_RADIX)
    search(how, length, 2, &(Factors){0}, &best);
  if (length == 1)
    best.radices[best.count++] = 1;
  best.lanes = lanes;
  best.cycles *= (double)length;
  return best;
}

Factors choose_column_factors(const Target *target, int lanes, int64_t length) {
  return column_factors((Search){target, false}, lanes, length);
}

static Factors starting_with(Search how, int lanes, int radix, int64_t length) {
  int64_t rest = length / radix;
  Factors factors = column_factors(how, lanes, rest);
  for (int i = factors.count++; i > 0; i--)
    factors.radices[i] = factors.radices[i - 1];
  factors.radices[0] = radix;

  double columns = ceil((double)radix / lanes);
  double shuffles = 2 * log2(lanes) * lanes * columns;
  double first = radix * pass_cycles(how.target, radix, true) + shuffles / 2;
  factors.cycles = factors.cycles * columns + first * ceil((double)rest / lanes);
  return factors;
}

static Factors best_factors(Search how, int most_lanes, int64_t length) {
  Factors best = {.cycles = INFINITY};
  for (int lanes = most_lanes; lanes >= 1; lanes /= 2) {
    for (int radix = lanes; radix <= MAX_RADIX && (int64_t)radix * lanes <= length; radix++) {
      if (length % radix != 0 || (radix == 1 && length > 1))
        continue;
      Factors factors = starting_with(how, lanes, radix, length);
      if (factors.cycles < best.cycles)
        best = factors;
    }
  }
  return best;
}

Factors choose_factors(const Target *target, int most_lanes, int64_t length) {
  return best_factors((Search){target, false}, most_lanes, length);
}

Factors choose_convolution_factors(const Target *target, int most_lanes, int64_t length) {
  return best_factors((Search){target, true}, most_lanes, length);
}

int64_t cheapest_length(const Target *target, int most_lanes, int64_t least) {
  static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 21, 25, 27};
  int64_t best = 0;
  double least_cycles = INFINITY;
  for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
    int64_t length = odd_parts[i];
    while (length < least)
      length *= 2;
    double cycles = choose_factors(target, most_lanes, length).cycles;
    best = cycles < least_cycles ? length : best;
    least_cycles = fmin(cycles, least_cycles);
  }
  return best;
}
