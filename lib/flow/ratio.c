// Fractions of 128-bit integers.
#include "lib/flow/ratio.h"

Ratio ratio_of(Wide above, Wide below) {
  if (below <= 0)
    return INFINITE_RATIO;
  Wide common = below;
  for (Wide rest = above % below; rest != 0;) {
    Wide next = common % rest;
    common = rest;
    rest = next;
  }
  return (Ratio){above / common, below / common};
}

bool ratio_multiply(Ratio *ratio, Ratio by) {
  Ratio first = ratio_of(ratio->above, by.below), second = ratio_of(by.above, ratio->below),
        product;
  if (__builtin_mul_overflow(first.above, second.above, &product.above) ||
      __builtin_mul_overflow(first.below, second.below, &product.below))
    return false;
  *ratio = product;
  return true;
}

// By their continued fractions, since the cross products may not fit.
bool ratio_exceeds(Ratio a, Ratio b) {
  if (a.below == 0 || b.below == 0)
    return b.below != 0;
  Wide whole_a = a.above / a.below, whole_b = b.above / b.below;
  if (whole_a != whole_b)
    return whole_a > whole_b;
  return ratio_exceeds((Ratio){b.below, b.above % b.below}, (Ratio){a.below, a.above % a.below});
}

Ratio ratio_max(Ratio a, Ratio b) {
  return ratio_exceeds(b, a) ? b : a;
}

double ratio_value(Ratio ratio) {
  return (double)ratio.above / (double)ratio.below;
}

static const char *wide_text(Arena *arena, Wide number) {
  return arena_format(arena, "%s%d", number >= 10 ? wide_text(arena, number / 10) : "",
                      (int)(number % 10));
}

const char *ratio_text(Arena *arena, Ratio ratio) {
  const char *above = wide_text(arena, ratio.above);
  return ratio.below == 1 ? above
                          : arena_format(arena, "%s/%s", above, wide_text(arena, ratio.below));
}
