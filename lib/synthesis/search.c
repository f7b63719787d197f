// Descends one family at a time: each of its packings is tried with the others as they are, and is
// judged by the cost of the whole code, so that a layout that suits its readers wins.
#include "lib/synthesis/packer.h"

#include <math.h>

enum { MAX_SWEEPS = 2, MAX_TRANSPOSED = 64, LONGEST_SHORT_ROW = 32, MAX_TILE = 24 };
// LLVM takes about a second for so many steps. Fewer terms than this are never cut into pieces.
enum { MAX_WRITTEN_STEPS = 3000, MIN_ISOLATED_TERMS = 256 };
enum { WORK_PER_KERNEL = 1 << 20, WORK_PER_TERM = 2000 };

typedef struct {
  const Families *families;
  Code *code;
  int widest;
  Packing *best; // stb_ds array, by family
  double cost;
  int64_t work;
} Search;

static double cost_with(Search *search, const Packing *packings) {
  if (search->work <= 0)
    return INFINITY;
  pack_kernel(search->families, packings, search->code);
  search->work -= search->families->term_count + arrlen(search->code->steps);
  CodeCost cost = code_cost(search->code);
  return written_steps(search->code) > MAX_WRITTEN_STEPS ? INFINITY : cost.work + cost.waiting;
}

static void try_packing(Search *search, int family, Packing packing) {
  Packing former = search->best[family];
  search->best[family] = packing;
  double cost = cost_with(search, search->best);
  if (cost < search->cost)
    search->cost = cost;
  else
    search->best[family] = former;
}

static bool may_isolate(const Search *search) {
  return !search->families->has_stages && search->families->term_count >= MIN_ISOLATED_TERMS;
}

// Of those in a tile.
static int vectors_per_row(Packing packing) {
  return packing.is_by_strips ? 1 : (packing.row + packing.lanes - 1) / packing.lanes;
}

// Whole rows, in about half of the registers.
static Packing with_usual_tile(const Search *search, Packing packing) {
  int per_row = vectors_per_row(packing);
  int room = search->code->target.vector_registers / 2 + (packing.is_by_strips ? -2 : 1);
  packing.is_isolated = may_isolate(search);
  packing.tile = !packing.is_isolated ? 2 : per_row > room ? room - 1 : room - room % per_row;
  return packing;
}

// That of the result, if the family is all of it.
static int natural_row(const Search *search, const Family *family) {
  const KernelPort *ports = search->families->kernel->ports;
  int count = (int)arrlen(family->members);
  return family->port != NONE && ports[family->port].size == count ? ports[family->port].row
                                                                   : count;
}

static void try_alignments(Search *search, int index, Packing packing) {
  bool has_choice = packing.lanes > 1 && search->families->at[index].most_terms > 1;
  int count =
      search->families->kernel->is_complex || !may_isolate(search) ? ALIGNMENT_COUNT : CROSSED;
  for (int alignment = 0; alignment < (has_choice ? count : 1); alignment++) {
    packing.alignment = (Alignment)alignment;
    packing.flip = search->best[index].flip;
    packing.is_halved = search->best[index].is_halved;
    try_packing(search, index, with_usual_tile(search, packing));
  }
}

static void try_rows(Search *search, int index, int lanes, int row) {
  const Family *family = &search->families->at[index];
  int count = (int)arrlen(family->members);
  int left = row > lanes ? row % lanes : 0;
  bool has_strips = may_isolate(search) && family->kind == OP_ADDF && row >= lanes &&
                    natural_row(search, family) < count && row < count &&
                    !is_in_registers(search->code, family->port);
  for (int tail = 0; tail < (left ? TAIL_COUNT : 1); tail++) {
    Packing packing = {.lanes = lanes, .row = row, .tail = (Tail)tail};
    bool is_exact = (left & (left - 1)) == 0;
    if (tail == OVERLAPPING_TAIL && is_exact)
      continue;
    try_alignments(search, index, packing);
    packing.is_by_strips = true;
    if (has_strips && (tail != PADDED_TAIL || is_exact))
      try_alignments(search, index, packing);
  }
  if (row < count && count <= MAX_TRANSPOSED)
    try_alignments(search, index, (Packing){.lanes = lanes, .row = row, .is_transposed = true});
}

static bool can_spread(const Search *search, const Family *family, int lanes) {
  int parts = search->families->kernel->is_complex ? 2 : 1;
  bool can = lanes > parts && arrlen(family->members) % parts == 0;
  for (ptrdiff_t i = 0; can && i < arrlen(family->members); i++)
    can = arrlen(search->families->terms[family->members[i]]) >= lanes;
  return can;
}

static void try_layouts(Search *search, int index, int lanes) {
  const Family *family = &search->families->at[index];
  int count = (int)arrlen(family->members);
  if (can_spread(search, family, lanes))
    try_alignments(search, index, (Packing){.lanes = lanes, .row = count, .is_spread = true});
  if (lanes >= 2 * count)
    return;
  int natural = natural_row(search, family);
  for (int row = 2; lanes > 1 && row < count; row++)
    if (natural < count ? row == natural : count % row == 0 && row <= LONGEST_SHORT_ROW)
      try_rows(search, index, lanes, row);
  try_rows(search, index, lanes, count);
}

static void try_tiles(Search *search, int index) {
  Packing packing = search->best[index];
  int count = (int)arrlen(search->families->at[index].members);
  int per_row = packing.row < count ? vectors_per_row(packing) : 1;
  int vectors = packing.row < count ? count / packing.row * per_row : count / packing.lanes + 1;
  for (packing.tile = 1; packing.tile <= MAX_TILE && packing.tile <= vectors; packing.tile++) {
    bool is_whole = packing.tile % per_row == 0 || per_row % packing.tile == 0;
    for (int isolates = may_isolate(search); is_whole && isolates >= 0; isolates--) {
      packing.is_isolated = isolates;
      try_packing(search, index, packing);
    }
  }
}

static void refine(Search *search, int index) {
  if (search->families->at[index].most_terms < 2)
    return;
  try_tiles(search, index);
  for (int flip = 0; flip < FLIP_COUNT; flip++) {
    for (int halves = 0; halves < 2; halves++) {
      Packing packing = search->best[index];
      packing.flip = (Flip)flip;
      packing.is_halved = halves;
      try_packing(search, index, packing);
    }
  }
}

// A layout rarely pays unless its neighbours have the same width, so all start from one.
static void descend_from(Search *search, int lanes) {
  const Families *families = search->families;
  for (ptrdiff_t i = 0; i < arrlen(families->at); i++) {
    Packing packing = {.lanes = lanes, .row = natural_row(search, &families->at[i])};
    arrput(search->best, with_usual_tile(search, packing));
  }
  search->cost = cost_with(search, search->best);
  // A kernel that fills many vectors gains nothing from much narrower ones.
  int narrowest = may_isolate(search) ? search->widest / 2 : 1;
  for (int sweep = 0; sweep < (may_isolate(search) ? 1 : MAX_SWEEPS); sweep++) {
    double before = search->cost;
    for (int i = 0; i < arrlen(families->at); i++) {
      for (int width = search->widest; width >= narrowest; width /= 2)
        try_layouts(search, i, width);
      refine(search, i);
    }
    if (search->cost == before)
      break;
  }
}

bool search_packings(const Families *families, Code *code, int64_t *work) {
  code->kernel = families->kernel;
  int widest = widest_lanes(code);
  int starts[] = {widest, 1, widest / 2, widest / 4};
  int start_count = !families->has_stages ? 1 : widest == MOST_LANES ? 4 : widest > 2 ? 3 : 2;
  int64_t allowed = (int64_t)WORK_PER_TERM * families->term_count;
  allowed = allowed < WORK_PER_KERNEL / start_count ? allowed : WORK_PER_KERNEL / start_count;
  Search winner = {.cost = INFINITY};
  for (int i = 0; i < start_count && *work > 0; i++) {
    Search next = {.families = families, .code = code, .widest = widest, .work = allowed};
    descend_from(&next, starts[i]);
    *work -= allowed - next.work;
    if (next.cost < winner.cost) {
      arrfree(winner.best);
      winner = next;
    } else {
      arrfree(next.best);
    }
  }
  if (winner.best)
    pack_kernel(families, winner.best, code);
  arrfree(winner.best);
  return isfinite(winner.cost);
}
