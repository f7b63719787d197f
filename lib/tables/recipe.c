// Gives the bits of a word that are not affine to tables. A key stands for all inputs with the same
// sums, and its entry is that of the one which has nothing but pivots. The others differ from it
// only by an affine part, which is added outside the table.
#include "lib/tables/recipe.h"

#include <math.h>

enum { SMALL_KEY_BITS = 8 };

typedef struct {
  Span span;
  uint64_t mask;
} Group;

// How bits are grouped.
typedef struct {
  int key_bits;    // up to which keys grow so that bits can share a table
  bool takes_sums; // the affine parts join the keys too
} Grouping;

static Recipe key_recipe(Circuit *circuit, const Span *span) {
  return linear_recipe(circuit, span->basis, span->rank, WORD_BITS);
}

static bool involves(const Span *span, int from, int to) {
  for (int input = from; input < to; input++)
    for (int i = 0; i < span->rank; i++)
      if (sum_has(&span->basis[i], input))
        return true;
  return false;
}

// The span of the single inputs that it involves, and with `fills_gaps` of those between them in
// their carriers. It has a larger table, but its key is simpler.
static bool widen(const Circuit *circuit, const Span *span, bool fills_gaps, Span *wider) {
  *wider = (Span){0};
  for (int input = 0; input < circuit->input_count; input++) {
    const Carrier *carrier = &circuit->carriers[circuit->carrier_of[input]];
    bool belongs = fills_gaps ? involves(span, carrier->first_input, input + 1) &&
                                    involves(span, input, carrier->first_input + carrier->width)
                              : involves(span, input, input + 1);
    if (belongs && !span_add(wider, sum_of_one(input), circuit->algebra.key_limit))
      return false;
  }
  return true;
}

static Lookup cheapest_lookup(Circuit *circuit, const Group *group, int entry_bytes) {
  Lookup best = {0};
  double least = INFINITY;
  for (int widening = 0; widening <= 2; widening++) {
    Span span = group->span;
    if (widening > 0 && !widen(circuit, &group->span, widening == 2, &span))
      break;
    Lookup lookup = {key_recipe(circuit, &span), span.rank, group->mask, entry_bytes,
                     .span = arena_copy(&circuit->algebra.arena, &span, sizeof span)};
    Recipe alone = {0};
    add_lookup(circuit, &alone, lookup);
    if (alone.cost < least) {
      least = alone.cost;
      best = lookup;
    }
  }
  return best;
}

static void join_group(Group **groups, const Span *span, int bit, int key_bits) {
  for (ptrdiff_t i = 0; i < arrlen(*groups); i++) {
    Group *group = &(*groups)[i];
    Span both = group->span;
    int limit = span->rank > key_bits ? span->rank : key_bits;
    if (span_join(&both, span, limit)) {
      *group = (Group){both, group->mask | UINT64_C(1) << bit};
      return;
    }
  }
  arrput(*groups, ((Group){*span, UINT64_C(1) << bit}));
}

// An stb_ds array. Later bits tend to depend on more, so they come first.
static Group *group_bits(const Circuit *circuit, const Word *word, Grouping grouping) {
  Group *groups = NULL;
  for (int i = WORD_BITS - 1; i >= 0; i--) {
    const Bit *bit = word->at[i];
    if (is_constant_bit(bit) || !(bit->rest || grouping.takes_sums))
      continue;
    Span span = bit->span ? *bit->span : (Span){0};
    if (grouping.takes_sums)
      span_add(&span, bit->sum, circuit->algebra.key_limit);
    join_group(&groups, &span, i, grouping.key_bits);
  }
  return groups;
}

static Recipe recipe_with(Circuit *circuit, const Word *word, DspElement element,
                          Grouping grouping) {
  Sum rows[WORD_BITS];
  uint64_t constant = 0;
  for (int i = 0; i < word->width; i++) {
    rows[i] = word->at[i]->sum;
    constant |= (uint64_t)word->at[i]->plus_one << i;
  }
  Group *groups = group_bits(circuit, word, grouping);
  Lookup *lookups = ARENA_NEW(&circuit->algebra.arena, Lookup, arrlen(groups));
  for (ptrdiff_t k = 0; k < arrlen(groups); k++) {
    int entry_bytes = is_floating(element) ? (int)dsp_element_size(element) : 0;
    lookups[k] = cheapest_lookup(circuit, &groups[k], entry_bytes);
    constant &= ~groups[k].mask;
    for (int i = 0; i < word->width; i++)
      if (groups[k].mask >> i & 1)
        rows[i] = span_reduce(lookups[k].span, rows[i]);
  }
  Recipe recipe = linear_recipe(circuit, rows, word->width, word->width);
  for (ptrdiff_t k = 0; k < arrlen(groups); k++)
    add_lookup(circuit, &recipe, lookups[k]);
  recipe.constant = constant;
  recipe.cost += constant != 0;
  arrfree(groups);
  return recipe;
}

Recipe find_recipe(Circuit *circuit, MlirValue value) {
  const Word *word = word_of(circuit, value);
  bool is_affine = true;
  for (int i = 0; i < word->width; i++)
    is_affine &= !word->at[i]->rest;
  int most = circuit->algebra.key_limit;
  const Grouping groupings[] = {
      {SMALL_KEY_BITS, false}, {SMALL_KEY_BITS, true}, {most, false}, {most, true}};
  Recipe best = {.cost = INFINITY};
  for (int i = 0; i < (is_affine ? 1 : COUNT_OF(groupings)); i++) {
    Recipe other = recipe_with(circuit, word, element_of(value), groupings[i]);
    best = other.cost < best.cost ? other : best;
  }
  return best;
}
