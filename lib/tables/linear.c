// Splits a matrix over GF(2), whose column c is what input c adds to a word. Columns on a few long
// diagonals become moves. The others go to tables, where equal columns may share a key bit. The
// cheapest of a few such splits wins.
#include "lib/tables/recipe.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_KEY_BITS = 8, MOST_KEY_BITS = 10, DIAGONALS = 2 * WORD_BITS };
enum { LEAST_TABLE_COST = 2, FIRST_CACHE_BYTES = 32 << 10 };

typedef struct {
  uint64_t columns[MAX_INPUT_BITS];
} Matrix;

typedef struct {
  int most_ones;       // of a column that is moved
  int least_length;    // of the diagonals that it lies on
  bool shares_columns; // among key bits
} Split;

int bytes_to_hold(uint64_t mask) {
  int bytes = 1;
  while (bit_length(mask) > 8 * bytes)
    bytes *= 2;
  return bytes;
}

int entry_shift(uint64_t mask) {
  int zeros = __builtin_ctzll(mask);
  return bytes_to_hold(mask >> zeros) < bytes_to_hold(mask) ? zeros : 0;
}

// The misses that a table causes rise quickly until it fills the first cache, and then slowly.
static double cache_cost(int64_t bytes) {
  double caches = (double)bytes / FIRST_CACHE_BYTES;
  return 6 * (caches < 1 ? caches : 1) + caches / 2;
}

void add_lookup(Circuit *circuit, Recipe *recipe, Lookup lookup) {
  int shift = entry_shift(lookup.mask);
  if (lookup.entry_bytes == 0)
    lookup.entry_bytes = bytes_to_hold(lookup.mask >> shift);
  int64_t bytes = (int64_t)lookup.entry_bytes << lookup.key_bits;
  bool is_first = !recipe->lookups && recipe->move_count == 0;
  recipe->cost += lookup.key.cost + 1 + !is_first + (shift > 0) + cache_cost(bytes);
  recipe->bytes += lookup.key.bytes + bytes;
  lookup.next = recipe->lookups;
  recipe->lookups = arena_copy(&circuit->algebra.arena, &lookup, sizeof lookup);
}

static int columns_left(const Matrix *matrix, int from, int to) {
  int count = 0;
  for (int input = from; input < to; input++)
    count += matrix->columns[input] != 0;
  return count;
}

static bool has_columns(const Carrier *carrier, const Matrix *matrix) {
  return carrier->first_input != ABSENT &&
         columns_left(matrix, carrier->first_input, carrier->first_input + carrier->width) > 0;
}

// masks[WORD_BITS + s] gets the ones that a shift by s brings from the carrier.
static void find_diagonals(const Carrier *carrier, const Matrix *matrix, int most_ones,
                           uint64_t *masks) {
  memset(masks, 0, DIAGONALS * sizeof *masks);
  for (int bit = 0; bit < carrier->width; bit++) {
    uint64_t ones = matrix->columns[carrier->first_input + bit];
    if (__builtin_popcountll(ones) <= most_ones)
      for (; ones; ones &= ones - 1)
        masks[WORD_BITS + __builtin_ctzll(ones) - bit] |= ones & -ones;
  }
}

static int compare_moves(const void *a, const void *b) {
  const Move *left = a;
  const Move *right = b;
  if (left->shift != right->shift)
    return left->shift - right->shift;
  if (left->mask != right->mask)
    return left->mask < right->mask ? -1 : 1;
  return left->carrier - right->carrier;
}

static Recipe by_moves(Circuit *circuit, const Matrix *matrix, int width) {
  Move *moves = NULL;
  for (int number = 0; number < arrlen(circuit->carriers); number++) {
    if (!has_columns(&circuit->carriers[number], matrix))
      continue;
    uint64_t masks[DIAGONALS];
    uint64_t all = low_ones(circuit->carriers[number].width);
    find_diagonals(&circuit->carriers[number], matrix, WORD_BITS, masks);
    for (int shift = 1 - WORD_BITS; shift < WORD_BITS; shift++) {
      uint64_t mask = masks[WORD_BITS + shift];
      if (!mask)
        continue;
      uint64_t brought = (shift < 0 ? all >> -shift : all << shift) & low_ones(width);
      arrput(moves, ((Move){number, shift, mask, brought != mask}));
    }
  }
  Recipe recipe = {.move_count = (int)arrlen(moves)};
  if (!moves)
    return recipe;
  qsort(moves, arrlenu(moves), sizeof *moves, compare_moves);
  for (int i = 0; i < recipe.move_count; i++) {
    bool is_shared = i > 0 && moves_alike(&moves[i - 1], &moves[i]);
    recipe.cost += (i > 0) + (is_shared ? 0 : (moves[i].shift != 0) + moves[i].needs_mask);
  }
  recipe.moves = arena_copy(&circuit->algebra.arena, moves, arrlenu(moves) * sizeof *moves);
  arrfree(moves);
  return recipe;
}

// Takes the columns that are to be moved out of `rest`.
static Matrix take_moved(const Circuit *circuit, Matrix *rest, Split split) {
  Matrix moved = {0};
  for (ptrdiff_t number = 0; number < arrlen(circuit->carriers); number++) {
    const Carrier *carrier = &circuit->carriers[number];
    if (!has_columns(carrier, rest))
      continue;
    uint64_t masks[DIAGONALS];
    find_diagonals(carrier, rest, split.most_ones, masks);
    for (int bit = 0; bit < carrier->width; bit++) {
      uint64_t *column = &rest->columns[carrier->first_input + bit];
      bool moves = __builtin_popcountll(*column) <= split.most_ones;
      for (uint64_t ones = *column; moves && ones; ones &= ones - 1)
        moves = __builtin_popcountll(masks[WORD_BITS + __builtin_ctzll(ones) - bit]) >=
                split.least_length;
      if (moves) {
        moved.columns[carrier->first_input + bit] = *column;
        *column = 0;
      }
    }
  }
  return moved;
}

// Takes the columns of one table out of `rest`, starting with that of `first`.
static Lookup take_table(Circuit *circuit, Matrix *rest, int first, bool shares_columns) {
  const Carrier *carrier = &circuit->carriers[circuit->carrier_of[first]];
  int end = carrier->first_input + carrier->width;
  bool is_scattered = columns_left(rest, first, end) < USUAL_KEY_BITS / 2;
  end = is_scattered ? circuit->input_count : end;
  int most = columns_left(rest, first, end) <= MOST_KEY_BITS ? MOST_KEY_BITS : USUAL_KEY_BITS;
  uint64_t *columns = ARENA_NEW(&circuit->algebra.arena, uint64_t, most);
  Lookup lookup = {.columns = columns};
  Matrix key = {0};
  for (int input = first; input < end && lookup.key_bits < most; input++) {
    uint64_t column = rest->columns[input];
    if (!column)
      continue;
    for (int equal = input; equal < (shares_columns ? circuit->input_count : input + 1); equal++) {
      if (rest->columns[equal] == column) {
        key.columns[equal] = UINT64_C(1) << lookup.key_bits;
        rest->columns[equal] = 0;
      }
    }
    columns[lookup.key_bits++] = column;
    lookup.mask |= column;
  }
  lookup.key = by_moves(circuit, &key, WORD_BITS);
  return lookup;
}

static Recipe split_matrix(Circuit *circuit, Matrix rest, int width, Split split) {
  Matrix moved = take_moved(circuit, &rest, split);
  Recipe recipe = by_moves(circuit, &moved, width);
  for (int input = 0; input < circuit->input_count; input++)
    if (rest.columns[input])
      add_lookup(circuit, &recipe, take_table(circuit, &rest, input, split.shares_columns));
  return recipe;
}

Recipe linear_recipe(Circuit *circuit, const Sum *rows, int count, int width) {
  static const Split splits[] = {{1, 4, true}, {1, 4, false}, {1, 1, true},
                                 {4, 4, true}, {0, 1, true},  {0, 1, false}};
  Matrix matrix = {0};
  for (int row = 0; row < count; row++)
    for (int k = 0; k < COUNT_OF(rows[row].words); k++)
      for (uint64_t ones = rows[row].words[k]; ones; ones &= ones - 1)
        matrix.columns[k * WORD_BITS + __builtin_ctzll(ones)] |= UINT64_C(1) << row;
  Recipe best = by_moves(circuit, &matrix, width);
  for (int i = 0; i < COUNT_OF(splits) && best.cost > LEAST_TABLE_COST; i++) {
    Recipe recipe = split_matrix(circuit, matrix, width, splits[i]);
    best = recipe.cost < best.cost ? recipe : best;
  }
  return best;
}
