// Variables are numbered from 1, by what they stand for.
#include "lib/synthesis/polynomial.h"

#include "lib/synthesis/hash.h"

#include <math.h>

// Beyond these, a sum is given up as rubbish.
enum { MAX_MONOMIALS = 1 << 23, MAX_TIMES = 1 << 29 };

typedef enum { OF_CONSTANT, OF_INPUT, OF_FUNCTION, OF_POLYNOMIAL } Meaning;

typedef struct {
  Meaning meaning;
  const void *data;
  size_t size;
  int number;
} Variable;

static int variable(Algebra *algebra, Meaning meaning, const void *data, size_t size) {
  const void *key = hash_key(
      (const void *[]){hash_key(data, size), hash_key(&meaning, sizeof meaning)}, 2 * sizeof key);
  const Variable *known = pointer_map_get(algebra->variables, key);
  if (known && known->meaning == meaning && known->size == size &&
      memcmp(known->data, data, size) == 0)
    return known->number;
  Variable made = {meaning, arena_copy(&algebra->arena, data, size), size,
                   ++algebra->variable_count};
  pointer_map_put(&algebra->variables, key, arena_copy(&algebra->arena, &made, sizeof made));
  return made.number;
}

static Polynomial single(Algebra *algebra, int x, int y, bool is_negative) {
  Monomial monomial = {x, y, is_negative, 1};
  return (Polynomial){arena_copy(&algebra->arena, &monomial, sizeof monomial), 1, true};
}

static int variable_for(Algebra *algebra, Polynomial p) {
  return variable(algebra, OF_POLYNOMIAL, p.at, sizeof(Monomial) * (size_t)p.count);
}

Polynomial polynomial_constant(Algebra *algebra, double value) {
  double size = fabs(value);
  Polynomial p = single(algebra, variable(algebra, OF_CONSTANT, &size, sizeof size), 0, value < 0);
  p.count = value != 0;
  return p;
}

Polynomial polynomial_input(Algebra *algebra, int port, int place) {
  int words[] = {port, place};
  return single(algebra, variable(algebra, OF_INPUT, words, sizeof words), 0, false);
}

Polynomial polynomial_opaque(Algebra *algebra, int kind, int predicate, const Polynomial *operands,
                             int count) {
  int applied = 0;
  for (int i = 0; i < count; i++) {
    if (!operands[i].is_known)
      return (Polynomial){0};
    int words[] = {kind, predicate, applied, variable_for(algebra, operands[i])};
    applied = variable(algebra, OF_FUNCTION, words, sizeof words);
  }
  return single(algebra, applied, 0, false);
}

static int compare(const Monomial *a, const Monomial *b) {
  return a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->is_negative - b->is_negative;
}

Polynomial polynomial_negated(Algebra *algebra, Polynomial p) {
  Monomial *at = ARENA_NEW(&algebra->arena, Monomial, p.count + 1);
  algebra->monomial_count += p.count;
  for (int i = 0; i < p.count; i++) {
    Monomial next = p.at[i];
    next.is_negative = !next.is_negative;
    bool overtakes = i > 0 && compare(&next, &at[i - 1]) < 0;
    at[i] = overtakes ? at[i - 1] : next;
    at[i - overtakes] = next;
  }
  return (Polynomial){at, p.count, p.is_known};
}

Polynomial polynomial_sum(Algebra *algebra, Polynomial p, Polynomial q) {
  algebra->monomial_count += p.count + q.count;
  if (!p.is_known || !q.is_known || algebra->monomial_count > MAX_MONOMIALS)
    return (Polynomial){0};
  Monomial *at = ARENA_NEW(&algebra->arena, Monomial, p.count + q.count + 1);
  int count = 0;
  for (int i = 0, j = 0; i < p.count || j < q.count; count++) {
    int order = i == p.count ? 1 : j == q.count ? -1 : compare(&p.at[i], &q.at[j]);
    at[count] = order <= 0 ? p.at[i++] : q.at[j++];
    at[count].times += order == 0 ? q.at[j++].times : 0;
    if (at[count].times > MAX_TIMES)
      return (Polynomial){0};
  }
  return (Polynomial){at, count, true};
}

// The variable that is `p` but for its sign.
static int factor_of(Algebra *algebra, Polynomial p, bool *is_negative) {
  bool has_sign = p.count > 0 && p.at[0].is_negative;
  *is_negative ^= has_sign;
  if (p.count == 1 && p.at[0].y == 0 && p.at[0].times == 1)
    return p.at[0].x;
  return variable_for(algebra, has_sign ? polynomial_negated(algebra, p) : p);
}

Polynomial polynomial_product(Algebra *algebra, Polynomial p, Polynomial q) {
  if (!p.is_known || !q.is_known)
    return (Polynomial){0};
  bool is_negative = false;
  int x = factor_of(algebra, p, &is_negative);
  int y = factor_of(algebra, q, &is_negative);
  return single(algebra, x < y ? x : y, x < y ? y : x, is_negative);
}

bool polynomial_equal(Polynomial p, Polynomial q) {
  return p.is_known && q.is_known && p.count == q.count &&
         memcmp(p.at, q.at, sizeof(Monomial) * (size_t)p.count) == 0;
}

void algebra_free(Algebra *algebra) {
  arena_free(&algebra->arena);
  index_map_free(&algebra->variables);
}
