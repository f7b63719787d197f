// Computes vectors of sums, a round of terms at a time. A lane that has no term in some round is
// not multiplied by zero, which would make a NaN of an infinity: it computes rubbish, and a blend
// restores it. Rounds with the same lanes follow one another, and share that blend.
#include "lib/synthesis/packer.h"

#include <stdlib.h>

// At most one term for each lane. The masks have a bit per lane.
typedef struct {
  int x[MOST_LANES], y[MOST_LANES];
  unsigned used, negative;
  bool multiplies;
  int shared;     // the factor that all its terms have, or NONE
  unsigned mixed; // the lanes whose sign is not that of the first
  int column, number;
} Round;

// The sum so far is `total`, but for the signs of the lanes in `flipped`.
typedef struct {
  Round *rounds; // stb_ds array
  int lanes;
  unsigned used, flipped;
  int total;
  int before; // the total before the rounds that use the current lanes
} Chain;

static Round *round_for(Chain *chain, int lane, bool multiplies, int shared) {
  for (Round *round = chain->rounds; round < chain->rounds + arrlen(chain->rounds); round++)
    if (round->shared == shared && round->multiplies == multiplies && !(round->used >> lane & 1))
      return round;
  Round round = {.multiplies = multiplies, .shared = shared, .number = (int)arrlen(chain->rounds)};
  for (int i = 0; i < MOST_LANES; i++)
    round.x[i] = round.y[i] = NONE;
  arrput(chain->rounds, round);
  return &arrlast(chain->rounds);
}

// Few lanes come first, and mixed signs, so that the last rounds need neither blend nor flip. Going
// down the columns of a filter lets the rows of a tile share what they load.
static int compare_rounds(const void *a, const void *b) {
  const Round *x = a;
  const Round *y = b;
  int differences[] = {__builtin_popcount(x->used) - __builtin_popcount(y->used),
                       (int)x->used - (int)y->used,
                       (int)y->mixed - (int)x->mixed,
                       x->multiplies - y->multiplies,
                       x->column - y->column,
                       x->number - y->number};
  for (int i = 0; i < COUNT_OF(differences); i++)
    if (differences[i])
      return differences[i];
  return 0;
}

static void rank_round(const Kernel *kernel, Round *round) {
  bool starts_negative = round->negative >> __builtin_ctz(round->used) & 1;
  round->mixed = starts_negative ? round->used & ~round->negative : round->negative;
  const Expr *shared = round->shared == NONE ? NULL : &kernel->exprs[round->shared];
  if (shared && shared->kind == OP_EXTRACT)
    round->column = shared->place % kernel->ports[shared->port].row;
}

static Chain align(const Kernel *kernel, const Sums *sums, Alignment alignment) {
  Chain chain = {.lanes = sums->lanes, .total = NONE, .before = NONE};
  for (int lane = 0; lane < sums->lanes; lane++) {
    for (ptrdiff_t i = 0; i < arrlen(sums->terms[lane]); i++) {
      Term term = sums->terms[lane][i];
      int factor = alignment == BY_FIRST_FACTOR ? term.x : term.y;
      bool multiplies = term.y != NONE;
      Round *round =
          round_for(&chain, lane, multiplies, multiplies && alignment != IN_ORDER ? factor : NONE);
      round->x[lane] = term.x;
      round->y[lane] = term.y;
      round->used |= 1U << lane;
      round->negative |= (unsigned)term.is_negative << lane;
      chain.used |= 1U << lane;
    }
  }
  for (ptrdiff_t i = 0; i < arrlen(chain.rounds); i++)
    rank_round(kernel, &chain.rounds[i]);
  if (chain.rounds)
    qsort(chain.rounds, arrlenu(chain.rounds), sizeof(Round), compare_rounds);
  return chain;
}

static int flip(Code *code, int vector, unsigned lanes) {
  if (!lanes)
    return vector;
  Step step = step_of(STEP_FLIP, code->steps[vector].lanes, vector, NONE);
  for (int lane = 0; lane < step.lanes; lane++)
    step.at[lane] = (int)(lanes >> lane & 1);
  return code_add(code, step);
}

// Rather than flip each term, the total takes on the signs of the round. Returns whether the round
// is then to be subtracted.
static bool match_signs(Code *code, Chain *chain, const Round *round) {
  unsigned differing = (chain->flipped ^ round->negative) & round->used;
  if (differing == round->used && chain->total != NONE)
    return true;
  if (chain->total != NONE)
    chain->total = flip(code, chain->total, differing);
  chain->flipped ^= differing;
  return false;
}

static void restore_idle_lanes(Code *code, Chain *chain, unsigned used) {
  int picks[MOST_LANES];
  for (int lane = 0; lane < chain->lanes; lane++)
    picks[lane] = (chain->used & ~used) >> lane & 1 ? chain->lanes + lane : lane;
  if (used == chain->used)
    return;
  int idle = chain->before == NONE ? code_add(code, step_of(STEP_ZERO, chain->lanes, NONE, NONE))
                                   : chain->before;
  chain->total = add_shuffle(code, chain->total, idle, chain->lanes, picks);
}

static void add_round(Packer *packer, Chain *chain, ptrdiff_t index) {
  Code *code = packer->code;
  const Round *round = &chain->rounds[index];
  int x = gather_lanes(packer, round->x, chain->lanes);
  int y = round->multiplies ? gather_lanes(packer, round->y, chain->lanes) : NONE;
  Step step = step_of(STEP_ACCUMULATE, chain->lanes, x, y);
  step.at[0] = match_signs(code, chain, round);
  step.operands[2] = chain->total;
  chain->total = y == NONE && chain->total == NONE ? x : code_add(code, step);
  if (index + 1 == arrlen(chain->rounds) || round[1].used != round->used) {
    restore_idle_lanes(code, chain, round->used);
    chain->before = chain->total;
  }
}

void compute_sums(Packer *packer, Sums *tile, int count, Alignment alignment) {
  Chain *chains = NULL;
  ptrdiff_t longest = 0;
  for (int i = 0; i < count; i++) {
    arrput(chains, align(packer->code->kernel, &tile[i], alignment));
    longest = arrlen(chains[i].rounds) > longest ? arrlen(chains[i].rounds) : longest;
  }
  for (ptrdiff_t round = 0; round < longest; round++)
    for (int i = 0; i < count; i++)
      if (round < arrlen(chains[i].rounds))
        add_round(packer, &chains[i], round);
  for (int i = 0; i < count; i++) {
    tile[i].step = flip(packer->code, chains[i].total, chains[i].flipped);
    arrfree(chains[i].rounds);
  }
  arrfree(chains);
}
