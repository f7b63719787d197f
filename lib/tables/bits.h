// What is proved of one bit of a computation: it is a sum over GF(2) of some of the input bits, of
// 1, and of a rest. All that is known of a rest is which sums of inputs determine it.
#ifndef DSP_TABLES_BITS_H
#define DSP_TABLES_BITS_H

#include "dialect/dsp/ops.h"
#include "dialect/support/arena.h"

enum { MAX_INPUT_BITS = 256, MAX_KEY_BITS = 18 };

// A sum of input bits.
typedef struct {
  uint64_t words[MAX_INPUT_BITS / WORD_BITS];
} Sum;

static inline bool sum_has(const Sum *sum, int input) {
  return sum->words[input / WORD_BITS] >> (input % WORD_BITS) & 1;
}

Sum sum_of_one(int input);
// The first input; ABSENT if there is none.
int sum_pivot(const Sum *sum);

// All sums of some sums. The basis is in order of its pivots, none of which another member has.
typedef struct {
  int rank;
  int pivots[MAX_KEY_BITS];
  Sum basis[MAX_KEY_BITS];
} Span;

// What is left of `sum` without the pivots, by adding members of the span.
Sum span_reduce(const Span *span, Sum sum);
// Both return false, and leave `span` unfinished, if its rank would exceed `limit`.
bool span_add(Span *span, Sum sum, int limit);
bool span_join(Span *span, const Span *other, int limit);

typedef struct {
  Sum sum;
  bool plus_one;
  int rest;         // 0 if there is none; equal numbers stand for equal rests
  const Span *span; // of the rest
} Bit;

// A wide bit depends on more than a key can hold, and nothing is known of it.
extern const Bit ZERO_BIT, ONE_BIT, WIDE_BIT;

static inline bool is_constant_bit(const Bit *bit) {
  return bit == &ZERO_BIT || bit == &ONE_BIT;
}

typedef struct {
  Arena arena;
  int key_limit;
  int rest_count;
  bool exceeded_limit;
} Algebra;

const Bit *bit_input(Algebra *algebra, int input);
const Bit *bit_xor(Algebra *algebra, const Bit *a, const Bit *b);
const Bit *bit_and(Algebra *algebra, const Bit *a, const Bit *b);
const Bit *bit_or(Algebra *algebra, const Bit *a, const Bit *b);
const Bit *bit_not(Algebra *algebra, const Bit *a);
const Bit *bit_choose(Algebra *algebra, const Bit *condition, const Bit *if_one,
                      const Bit *if_zero);
// Some function of these bits, which is not taken for any other.
const Bit *bit_function(Algebra *algebra, const Bit *a, const Bit *b);

// An integer, lowest bit first, with zeros beyond its width. A float is one bit that stands for all
// of it.
typedef struct {
  int width;
  const Bit *at[WORD_BITS];
} Word;

Word constant_word(DspElement element, uint64_t value);
// Without the zeros at its top.
int significant_width(const Word *word);
int count_of_bit(const Word *word, const Bit *bit);
Word word_apply(Algebra *algebra, ScalarOp op, const Word *operands);
// Some function of the operands, which can have ones only where `possible` has.
Word word_function(Algebra *algebra, DspElement element, uint64_t possible, const Word *operands,
                   int count);

#endif
