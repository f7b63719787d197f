// Exact fractions that are not negative.
#ifndef DSP_FLOW_RATIO_H
#define DSP_FLOW_RATIO_H

#include "dialect/support/arena.h"

#include <stdbool.h>

__extension__ typedef __int128 Wide;

// In lowest terms. A denominator of 0 is infinity.
typedef struct {
  Wide above, below;
} Ratio;

#define RATIO_OF(whole) ((Ratio){(whole), 1})
#define INFINITE_RATIO ((Ratio){1, 0})

// Infinite unless `below` is positive.
Ratio ratio_of(Wide above, Wide below);
// False on overflow, which leaves `ratio` as it was.
bool ratio_multiply(Ratio *ratio, Ratio by);
bool ratio_exceeds(Ratio a, Ratio b);
Ratio ratio_max(Ratio a, Ratio b);
double ratio_value(Ratio ratio);
// Such as "13/2" or "12".
const char *ratio_text(Arena *arena, Ratio ratio);

// The divisor is positive.
static inline Wide divide_down(Wide dividend, Wide divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

static inline Wide divide_up(Wide dividend, Wide divisor) {
  return -divide_down(-dividend, divisor);
}

#endif
