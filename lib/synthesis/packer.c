// Cuts each family into vectors, and computes those a tile at a time.
#include "lib/synthesis/packer.h"

#include "dialect/support/arena.h"

// The members that share a vector, or NONE.
typedef struct {
  int lanes;
  int at[MOST_LANES];
  int place; // among the members, if it is part of one row
} Pack;

static int lanes_for(int count) {
  return 1 << bit_length((uint64_t)count - 1);
}

static int member_at(const Family *family, const Packing *packing, int index) {
  int rows = (int)arrlen(family->members) / packing->row;
  return family->members[packing->is_transposed ? index % packing->row * rows + index / packing->row
                                                : index];
}

// Each row takes a power of two of lanes.
static Pack *cut_short_rows(const Family *family, const Packing *packing) {
  int count = (int)arrlen(family->members);
  int room = lanes_for(packing->row);
  Pack *packs = NULL;
  for (int first = 0; first < count; first += packing->lanes / room * packing->row) {
    int needed = lanes_for((count - first) / packing->row * room);
    Pack pack = {.lanes = needed < packing->lanes ? needed : packing->lanes};
    for (int lane = 0; lane < pack.lanes; lane++) {
      int index = first + lane / room * packing->row + lane % room;
      bool exists = lane % room < packing->row && index < count;
      pack.at[lane] = exists ? member_at(family, packing, index) : NONE;
    }
    arrput(packs, pack);
  }
  return packs;
}

static Pack *cut_long_rows(const Family *family, const Packing *packing) {
  Pack *packs = NULL;
  for (int row = 0; row < arrlen(family->members); row += packing->row) {
    for (int column = 0; column < packing->row; column += packing->lanes) {
      int left = packing->row - column;
      bool is_wide = left >= packing->lanes || packing->tail == WIDE_TAIL;
      Pack pack = {.lanes = is_wide ? packing->lanes : lanes_for(left)};
      int first =
          left < pack.lanes && packing->tail != PADDED_TAIL ? packing->row - pack.lanes : column;
      pack.place = row + first;
      for (int lane = 0; lane < pack.lanes; lane++)
        pack.at[lane] =
            first + lane < packing->row ? member_at(family, packing, row + first + lane) : NONE;
      arrput(packs, pack);
    }
  }
  return packs;
}

static void settle(Packer *packer, const Pack *pack, int step) {
  for (int lane = 0; lane < pack->lanes; lane++)
    if (pack->at[lane] != NONE)
      packer->homes[pack->at[lane]] = (Home){step, lane};
}

static void compute_opaque(Packer *packer, const Pack *pack) {
  const Expr *exprs = packer->code->kernel->exprs;
  const Expr *first = &exprs[pack->at[0]];
  Step step = step_of(STEP_OPAQUE, pack->lanes, NONE, NONE);
  step.at[0] = (int)first->kind;
  step.at[1] = first->predicate;
  for (int i = 0; i < MAX_OPERANDS && first->operands[i] != NONE; i++) {
    int wanted[MOST_LANES];
    for (int lane = 0; lane < pack->lanes; lane++)
      wanted[lane] = pack->at[lane] == NONE ? NONE : exprs[pack->at[lane]].operands[i];
    step.operands[i] = gather_lanes(packer, wanted, pack->lanes);
  }
  settle(packer, pack, code_add(packer->code, step));
}

static void compute_tile(Packer *packer, const Pack *packs, int count, const Packing *packing) {
  Sums *tile = NULL;
  for (int i = 0; i < count; i++) {
    Sums sums = {.lanes = packs[i].lanes};
    for (int lane = 0; lane < sums.lanes; lane++)
      if (packs[i].at[lane] != NONE)
        sums.terms[lane] = packer->families->terms[packs[i].at[lane]];
    arrput(tile, sums);
  }
  compute_sums(packer, tile, count, packing);
  for (int i = 0; i < count; i++)
    settle(packer, &packs[i], tile[i].step);
  arrfree(tile);
}

// Adds lanes that are `distance` apart: those of `x` into the lower of the two, and those of `y`
// into the upper.
static int fold_pair(Code *code, int x, int y, int distance) {
  int lanes = code->steps[x].lanes;
  int halves[2];
  for (int half = 0; half < 2; half++) {
    int picks[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
      picks[lane] = (lane ^ half * distance) + (y != NONE && lane & distance ? lanes : 0);
    halves[half] = add_shuffle(code, x, y, lanes, picks);
  }
  return add_vectors(code, halves[0], halves[1]);
}

// Each number gets a vector, over which its terms are dealt out. Those of a complex one come in
// pairs. The search has made sure that every lane gets some.
static void compute_spread(Packer *packer, const Pack *pack, const Packing *packing) {
  int parts = packer->code->kernel->is_complex ? 2 : 1;
  Sums tile[MOST_LANES];
  Term *dealt[MOST_LANES][MOST_LANES] = {0};
  int count = 0;
  for (; count * parts < pack->lanes && pack->at[(ptrdiff_t)count * parts] != NONE; count++) {
    tile[count].lanes = packing->lanes;
    for (int part = 0; part < parts; part++) {
      const Term *terms = packer->families->terms[pack->at[count * parts + part]];
      for (int i = 0; i < arrlen(terms); i++)
        arrput(dealt[count][(i - i % parts) % packing->lanes + part], terms[i]);
    }
    for (int lane = 0; lane < packing->lanes; lane++)
      tile[count].terms[lane] = dealt[count][lane];
  }
  compute_sums(packer, tile, count, packing);
  for (int i = 0; i < count; i++)
    for (int lane = 0; lane < packing->lanes; lane++)
      arrfree(dealt[i][lane]);
  for (int distance = parts; distance < packing->lanes; distance *= 2, count = (count + 1) / 2)
    for (int i = 0; i < count; i += 2)
      tile[i / 2].step =
          fold_pair(packer->code, tile[i].step, i + 1 < count ? tile[i + 1].step : NONE, distance);
  settle(packer, pack, tile[0].step);
}

// The family is a whole result, and each vector is full, so it can be stored at once.
static void pack_by_strips(Packer *packer, const Family *family, const Packing *packing) {
  Pack *packs = cut_long_rows(family, packing);
  ptrdiff_t strips = (packing->row + packing->lanes - 1) / packing->lanes;
  ptrdiff_t rows = arrlen(packs) / strips;
  for (ptrdiff_t strip = 0; strip < strips; strip++) {
    for (ptrdiff_t top = 0; top < rows; top += packing->tile) {
      Pack *tile = NULL;
      for (ptrdiff_t row = top; row < rows && row < top + packing->tile; row++)
        arrput(tile, packs[row * strips + strip]);
      compute_tile(packer, tile, (int)arrlen(tile), packing);
      for (ptrdiff_t i = 0; i < arrlen(tile); i++)
        add_store(packer->code, family->port, tile[i].place, packer->homes[tile[i].at[0]].step);
      packer->code->piece += packing->is_isolated;
      arrfree(tile);
    }
  }
  packer->stored[family->port] = (int)arrlen(family->members);
  arrfree(packs);
}

static void pack_in_order(Packer *packer, const Family *family, const Packing *packing) {
  Pack *packs = packing->row < packing->lanes ? cut_short_rows(family, packing)
                                              : cut_long_rows(family, packing);
  int tile = family->kind == OP_ADDF && !packing->is_spread ? packing->tile : 1;
  for (int first = 0; first < arrlen(packs); first += tile) {
    int left = (int)arrlen(packs) - first;
    if (family->kind != OP_ADDF)
      compute_opaque(packer, &packs[first]);
    else if (packing->is_spread)
      compute_spread(packer, &packs[first], packing);
    else
      compute_tile(packer, &packs[first], left < tile ? left : tile, packing);
    if (packing->is_isolated || (family->port != NONE && !packer->families->has_stages))
      store_ready(packer);
    packer->code->piece += packing->is_isolated;
  }
  arrfree(packs);
}

void pack_kernel(const Families *families, const Packing *packings, Code *code) {
  code_free(code);
  *code = (Code){.kernel = families->kernel, .target = code->target};
  Arena arena = {0};
  Packer packer = {.families = families,
                   .code = code,
                   .homes = ARENA_NEW(&arena, Home, arrlen(families->kernel->exprs)),
                   .stored = ARENA_NEW(&arena, int, arrlen(families->kernel->ports))};
  for (ptrdiff_t i = 0; i < arrlen(families->kernel->exprs); i++)
    packer.homes[i] = (Home){NONE, NONE};
  for (ptrdiff_t i = 0; i < arrlen(families->at); i++)
    (packings[i].is_by_strips ? pack_by_strips : pack_in_order)(&packer, &families->at[i],
                                                                &packings[i]);
  store_ready(&packer);
  roll_pieces(code);
  arena_free(&arena);
}
