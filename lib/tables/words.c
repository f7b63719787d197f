// The scalar operations, bit by bit. Those that could never be affine are only known to depend on
// their operands. What is said here must hold of scalar_apply for all operands, since tables are
// filled from inputs that the program may never have.
#include "lib/tables/bits.h"

enum { MAX_PARTIAL_PRODUCTS = 8 };

typedef const Bit *Gate(Algebra *algebra, const Bit *a, const Bit *b);

static int width_of(DspElement element) {
  return is_floating(element) ? 1 : bits_of(element);
}

Word constant_word(DspElement element, uint64_t value) {
  Word word = {.width = width_of(element)};
  for (int i = 0; i < WORD_BITS; i++)
    word.at[i] = i < word.width && value >> i & 1 ? &ONE_BIT : &ZERO_BIT;
  return word;
}

int significant_width(const Word *word) {
  int width = word->width;
  while (width > 0 && word->at[width - 1] == &ZERO_BIT)
    width--;
  return width;
}

int count_of_bit(const Word *word, const Bit *bit) {
  int count = 0;
  for (int i = 0; i < word->width; i++)
    count += word->at[i] == bit;
  return count;
}

static bool is_constant_word(const Word *word, uint64_t *value) {
  *value = 0;
  for (int i = 0; i < word->width; i++)
    *value |= (uint64_t)(word->at[i] == &ONE_BIT) << i;
  return count_of_bit(word, &ZERO_BIT) + count_of_bit(word, &ONE_BIT) == word->width;
}

static const Bit *sign_of(const Word *word) {
  return word->at[word->width - 1];
}

Word word_function(Algebra *algebra, DspElement element, uint64_t possible, const Word *operands,
                   int count) {
  const Bit *all = &ZERO_BIT;
  for (int k = 0; k < count; k++)
    for (int i = 0; i < operands[k].width; i++)
      if (!is_constant_bit(operands[k].at[i]))
        all = bit_function(algebra, all, operands[k].at[i]);
  Word word = constant_word(element, 0);
  for (int i = 0; i < word.width; i++)
    if (possible >> i & 1 || is_floating(element))
      word.at[i] = bit_function(algebra, all, all);
  return word;
}

static Word each_bit(Algebra *algebra, Gate *gate, Word x, const Word *y) {
  for (int i = 0; i < x.width; i++)
    x.at[i] = gate(algebra, x.at[i], y->at[i]);
  return x;
}

static Word choose(Algebra *algebra, const Bit *condition, Word if_one, const Word *if_zero) {
  for (int i = 0; i < if_one.width; i++)
    if_one.at[i] = bit_choose(algebra, condition, if_one.at[i], if_zero->at[i]);
  return if_one;
}

// Bit i is bit i + first of x, which has zeros below it and `above` above.
static Word window(const Word *x, int first, int width, const Bit *above) {
  Word word = constant_word(DSP_I64, 0);
  word.width = width;
  for (int i = first < 0 ? -first : 0; i < width; i++)
    word.at[i] = i + first < x->width ? x->at[i + first] : above;
  return word;
}

// x - y = x + not y + 1.
static Word add(Algebra *algebra, Word x, const Word *y, bool subtracts) {
  const Bit *carry = subtracts ? &ONE_BIT : &ZERO_BIT;
  for (int i = 0; i < x.width; i++) {
    const Bit *own = x.at[i];
    const Bit *differ = bit_xor(algebra, own, subtracts ? bit_not(algebra, y->at[i]) : y->at[i]);
    x.at[i] = bit_xor(algebra, differ, carry);
    carry = bit_choose(algebra, differ, carry, own);
  }
  return x;
}

static int nonzero_count(const Word *word) {
  return word->width - count_of_bit(word, &ZERO_BIT);
}

static Word multiply(Algebra *algebra, DspElement element, const Word *x) {
  int sparser = nonzero_count(&x[1]) < nonzero_count(&x[0]);
  if (nonzero_count(&x[sparser]) > MAX_PARTIAL_PRODUCTS)
    return word_function(algebra, element,
                         low_ones(significant_width(&x[0]) + significant_width(&x[1])), x, 2);
  Word zero = constant_word(element, 0);
  Word total = zero;
  for (int i = 0; i < total.width; i++) {
    if (x[sparser].at[i] == &ZERO_BIT)
      continue;
    Word shifted = window(&x[!sparser], -i, total.width, &ZERO_BIT);
    Word term = choose(algebra, x[sparser].at[i], shifted, &zero);
    total = add(algebra, total, &term, false);
  }
  return total;
}

// One step for each bit of the amount, which must be less than 64.
static Word shift(Algebra *algebra, ScalarOp op, const Word *x) {
  if (significant_width(&x[1]) > bit_length(WORD_BITS - 1))
    return word_function(algebra, op.to, UINT64_MAX, x, 2);
  Word word = x[0];
  const Bit *above = op.kind == OP_SHRSI ? sign_of(&word) : &ZERO_BIT;
  for (int i = 0; i < significant_width(&x[1]); i++) {
    int first = op.kind == OP_SHLI ? -(1 << i) : 1 << i;
    word = choose(algebra, x[1].at[i], window(&word, first, word.width, above), &word);
  }
  return word;
}

// A remainder by 2^k has the last k bits of the dividend, whatever its sign.
static Word divide(Algebra *algebra, ScalarOp op, const Word *x) {
  bool is_remainder = op.kind == OP_REMSI || op.kind == OP_REMUI;
  bool is_signed = op.kind == OP_DIVSI || op.kind == OP_REMSI;
  bool is_natural = !is_signed || (sign_of(&x[0]) == &ZERO_BIT && sign_of(&x[1]) == &ZERO_BIT);
  uint64_t divisor = 0;
  bool is_power = is_constant_word(&x[1], &divisor) && __builtin_popcountll(divisor) == 1;
  int exponent = is_power ? __builtin_ctzll(divisor) : 0;
  if (is_power && is_natural && !is_remainder)
    return window(&x[0], exponent, x[0].width, &ZERO_BIT);
  int width = is_power ? exponent : significant_width(&x[is_remainder]);
  uint64_t possible = is_natural ? low_ones(width) : UINT64_MAX;
  int kept = is_remainder ? exponent : 0;
  Word word = is_power && is_natural ? constant_word(op.to, 0)
                                     : word_function(algebra, op.to, possible, x, 2);
  for (int i = 0; i < kept; i++)
    word.at[i] = x[0].at[i];
  return word;
}

// The highest bit in which they differ decides.
static const Bit *is_less(Algebra *algebra, const Word *x, const Word *y, bool is_signed) {
  const Bit *less = &ZERO_BIT;
  for (int i = 0; i < x->width; i++) {
    const Bit *verdict = is_signed && i == x->width - 1 ? x->at[i] : y->at[i];
    less = bit_choose(algebra, bit_xor(algebra, x->at[i], y->at[i]), verdict, less);
  }
  return less;
}

static const Bit *differ(Algebra *algebra, const Word *x, const Word *y) {
  const Bit *any = &ZERO_BIT;
  for (int i = 0; i < x->width; i++)
    any = bit_or(algebra, any, bit_xor(algebra, x->at[i], y->at[i]));
  return any;
}

static const Bit *compare(Algebra *algebra, int predicate, const Word *x, const Word *y) {
  bool is_signed = predicate < CMPI_ULT;
  switch (predicate) {
  case CMPI_EQ: return bit_not(algebra, differ(algebra, x, y));
  case CMPI_NE: return differ(algebra, x, y);
  case CMPI_SLT:
  case CMPI_ULT: return is_less(algebra, x, y, is_signed);
  case CMPI_SGT:
  case CMPI_UGT: return is_less(algebra, y, x, is_signed);
  case CMPI_SLE:
  case CMPI_ULE: return bit_not(algebra, is_less(algebra, y, x, is_signed));
  default: return bit_not(algebra, is_less(algebra, x, y, is_signed));
  }
}

static Word extreme(Algebra *algebra, OpKind kind, const Word *x) {
  int is_max = kind == OP_MAXSI || kind == OP_MAXUI;
  const Bit *less = is_less(algebra, &x[0], &x[1], kind == OP_MINSI || kind == OP_MAXSI);
  return choose(algebra, less, x[is_max], &x[!is_max]);
}

Word word_apply(Algebra *algebra, ScalarOp op, const Word *operands) {
  const Word *x = operands;
  int width = width_of(op.to);
  switch (is_floating(op.from) || is_floating(op.to) ? OP_UNKNOWN : op.kind) {
  case OP_XORI: return each_bit(algebra, bit_xor, x[0], &x[1]);
  case OP_ANDI: return each_bit(algebra, bit_and, x[0], &x[1]);
  case OP_ORI: return each_bit(algebra, bit_or, x[0], &x[1]);
  case OP_SELECT: return choose(algebra, x[0].at[0], x[1], &x[2]);
  case OP_EXTUI:
  case OP_TRUNCI: return window(&x[0], 0, width, &ZERO_BIT);
  case OP_EXTSI:
  case OP_INDEX_CAST: return window(&x[0], 0, width, sign_of(&x[0]));
  case OP_ADDI:
  case OP_SUBI: return add(algebra, x[0], &x[1], op.kind == OP_SUBI);
  case OP_MULI: return multiply(algebra, op.to, x);
  case OP_SHLI:
  case OP_SHRSI:
  case OP_SHRUI: return shift(algebra, op, x);
  case OP_DIVSI:
  case OP_DIVUI:
  case OP_REMSI:
  case OP_REMUI: return divide(algebra, op, x);
  case OP_MINSI:
  case OP_MAXSI:
  case OP_MINUI:
  case OP_MAXUI: return extreme(algebra, op.kind, x);
  case OP_CMPI: {
    Word word = constant_word(DSP_BOOL, 0);
    word.at[0] = compare(algebra, op.predicate, &x[0], &x[1]);
    return word;
  }
  default: return word_function(algebra, op.to, UINT64_MAX, x, MAX_SCALAR_OPERANDS);
  }
}
