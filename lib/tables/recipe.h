// How to compute a word from the carriers of a circuit: as the xor of a constant, of moves and of
// lookups.
#ifndef DSP_TABLES_RECIPE_H
#define DSP_TABLES_RECIPE_H

#include "lib/tables/circuit.h"

// (carrier << shift) & mask, where a negative shift goes to the right.
typedef struct {
  int carrier, shift;
  uint64_t mask;
  bool needs_mask;
} Move;

typedef struct Lookup Lookup;

// It lives in the circuit's arena.
typedef struct {
  uint64_t constant;
  const Move *moves; // those with the same shift and mask are adjacent, and share them
  int move_count;
  const Lookup *lookups; // a list
  double cost;           // in the units of cost_of
  int64_t bytes;
} Recipe;

struct Lookup {
  Recipe key;
  int key_bits;
  uint64_t mask; // the bits of the word that it adds to
  int entry_bytes;
  // Either key bit k adds columns[k], or it is the sum span->basis[k] and the evaluator gives the
  // entries.
  const uint64_t *columns;
  const Span *span;
  const Lookup *next;
};

static inline bool moves_alike(const Move *a, const Move *b) {
  return a->shift == b->shift && a->mask == b->mask;
}

// 1, 2, 4 or 8.
int bytes_to_hold(uint64_t mask);
// An integer entry has the bits of `mask` from this one on.
int entry_shift(uint64_t mask);
// `entry_bytes` may be 0 for integers.
void add_lookup(Circuit *circuit, Recipe *recipe, Lookup lookup);
// Of the word whose bit i is rows[i]. Bits beyond `width` may be anything.
Recipe linear_recipe(Circuit *circuit, const Sum *rows, int count, int width);
// No bit of `value` is wide.
Recipe find_recipe(Circuit *circuit, MlirValue value);

#endif
