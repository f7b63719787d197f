// Linear algebra over GF(2), and logic on bits.
#include "lib/tables/bits.h"

const Bit ZERO_BIT = {.plus_one = false};
const Bit ONE_BIT = {.plus_one = true};
const Bit WIDE_BIT = {.rest = ABSENT};

Sum sum_of_one(int input) {
  Sum sum = {0};
  sum.words[input / WORD_BITS] = UINT64_C(1) << (input % WORD_BITS);
  return sum;
}

static void sum_add(Sum *sum, const Sum *other) {
  for (int i = 0; i < COUNT_OF(sum->words); i++)
    sum->words[i] ^= other->words[i];
}

int sum_pivot(const Sum *sum) {
  for (int i = 0; i < COUNT_OF(sum->words); i++)
    if (sum->words[i])
      return i * WORD_BITS + __builtin_ctzll(sum->words[i]);
  return ABSENT;
}

Sum span_reduce(const Span *span, Sum sum) {
  for (int i = 0; i < span->rank; i++)
    if (sum_has(&sum, span->pivots[i]))
      sum_add(&sum, &span->basis[i]);
  return sum;
}

bool span_add(Span *span, Sum sum, int limit) {
  sum = span_reduce(span, sum);
  int pivot = sum_pivot(&sum);
  if (pivot == ABSENT || span->rank >= limit)
    return pivot == ABSENT;
  for (int i = 0; i < span->rank; i++)
    if (sum_has(&span->basis[i], pivot))
      sum_add(&span->basis[i], &sum);
  int place = span->rank++;
  for (; place > 0 && span->pivots[place - 1] > pivot; place--) {
    span->pivots[place] = span->pivots[place - 1];
    span->basis[place] = span->basis[place - 1];
  }
  span->pivots[place] = pivot;
  span->basis[place] = sum;
  return true;
}

bool span_join(Span *span, const Span *other, int limit) {
  for (int i = 0; other && i < other->rank; i++)
    if (!span_add(span, other->basis[i], limit))
      return false;
  return true;
}

static const Bit *new_bit(Algebra *algebra, Bit bit) {
  if (!bit.rest && sum_pivot(&bit.sum) == ABSENT)
    return bit.plus_one ? &ONE_BIT : &ZERO_BIT;
  return arena_copy(&algebra->arena, &bit, sizeof bit);
}

// `bit` with a new rest, which the rests of a and b determine, and if `takes_sums` their sums.
static const Bit *with_new_rest(Algebra *algebra, Bit bit, const Bit *a, const Bit *b,
                                bool takes_sums) {
  int limit = algebra->key_limit;
  Span span = a->span ? *a->span : (Span){0};
  if (!(a->span == b->span || span_join(&span, b->span, limit)) ||
      (takes_sums && !(span_add(&span, a->sum, limit) && span_add(&span, b->sum, limit)))) {
    algebra->exceeded_limit = true;
    return &WIDE_BIT;
  }
  bit.rest = ++algebra->rest_count;
  bool has_grown = !a->span || span.rank > a->span->rank;
  bit.span = has_grown ? arena_copy(&algebra->arena, &span, sizeof span) : a->span;
  return new_bit(algebra, bit);
}

const Bit *bit_input(Algebra *algebra, int input) {
  return new_bit(algebra, (Bit){.sum = sum_of_one(input)});
}

const Bit *bit_function(Algebra *algebra, const Bit *a, const Bit *b) {
  if (a == &WIDE_BIT || b == &WIDE_BIT)
    return &WIDE_BIT;
  return with_new_rest(algebra, ZERO_BIT, a, b, true);
}

const Bit *bit_xor(Algebra *algebra, const Bit *a, const Bit *b) {
  if (a == &ZERO_BIT || b == &WIDE_BIT)
    return b;
  if (b == &ZERO_BIT || a == &WIDE_BIT)
    return a;
  Bit bit = {.sum = a->sum, .plus_one = a->plus_one != b->plus_one};
  sum_add(&bit.sum, &b->sum);
  if (a->rest == b->rest)
    return new_bit(algebra, bit);
  if (a->rest && b->rest)
    return with_new_rest(algebra, bit, a, b, false);
  bit.rest = a->rest + b->rest;
  bit.span = a->rest ? a->span : b->span;
  return new_bit(algebra, bit);
}

const Bit *bit_not(Algebra *algebra, const Bit *a) {
  return bit_xor(algebra, a, &ONE_BIT);
}

static bool differ_by_constant(const Bit *a, const Bit *b) {
  Sum difference = a->sum;
  sum_add(&difference, &b->sum);
  return a != &WIDE_BIT && a->rest == b->rest && sum_pivot(&difference) == ABSENT;
}

const Bit *bit_and(Algebra *algebra, const Bit *a, const Bit *b) {
  if (a == &ZERO_BIT || b == &ONE_BIT)
    return a;
  if (b == &ZERO_BIT || a == &ONE_BIT)
    return b;
  if (differ_by_constant(a, b))
    return a->plus_one == b->plus_one ? a : &ZERO_BIT;
  return bit_function(algebra, a, b);
}

const Bit *bit_or(Algebra *algebra, const Bit *a, const Bit *b) {
  if (a == &ZERO_BIT || b == &ZERO_BIT)
    return a == &ZERO_BIT ? b : a;
  return bit_not(algebra, bit_and(algebra, bit_not(algebra, a), bit_not(algebra, b)));
}

// if_zero + condition * (if_one + if_zero), which is affine where the two differ by a constant.
const Bit *bit_choose(Algebra *algebra, const Bit *condition, const Bit *if_one,
                      const Bit *if_zero) {
  if (is_constant_bit(condition) || if_one == if_zero)
    return condition == &ONE_BIT ? if_one : if_zero;
  return bit_xor(algebra, if_zero, bit_and(algebra, condition, bit_xor(algebra, if_one, if_zero)));
}
