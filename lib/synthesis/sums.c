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
  int place; // where lane 0 of the other factor lies, or would
  int turn;  // of all the rounds that are next in a tile, the one with the least goes first
} Round;

// The sum so far is `total`, but for the signs of the lanes in `flipped`.
typedef struct {
  Round *rounds; // stb_ds array
  int lanes;
  unsigned used, flipped;
  int done; // rounds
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
  Expr shared = round->shared == NONE ? (Expr){.kind = OP_UNKNOWN} : kernel->exprs[round->shared];
  if (shared.kind == OP_EXTRACT)
    round->column = shared.place % kernel->ports[shared.port].row;
  int lane = __builtin_ctz(round->used);
  int other = round->x[lane] == round->shared ? round->y[lane] : round->x[lane];
  round->place = kernel->exprs[other].place - lane;
}

static Chain align(const Kernel *kernel, const Sums *sums, Alignment alignment) {
  Chain chain = {.lanes = sums->lanes, .total = NONE, .before = NONE};
  for (int lane = 0; lane < sums->lanes; lane++) {
    const Term *terms = sums->terms[lane];
    for (ptrdiff_t i = 0; terms && i < arrlen(terms); i++) {
      bool swaps = alignment == CROSSED && lane % 2 && (i ^ 1) < arrlen(terms);
      Term term = terms[swaps ? i ^ 1 : i];
      bool is_by_factor = alignment == BY_FIRST_FACTOR || alignment == BY_SECOND_FACTOR;
      int factor = alignment == BY_FIRST_FACTOR ? term.x : term.y;
      bool multiplies = term.y != NONE;
      Round *round =
          round_for(&chain, lane, multiplies, multiplies && is_by_factor ? factor : NONE);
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

// The vectors of a strip take a column of the filter together, and in it each load goes to all that
// need it before the next is made. Any others just alternate.
static void set_turns(Chain *chain, bool is_by_strips) {
  int stage = 0;
  for (int i = 0; i < arrlen(chain->rounds); i++) {
    Round *round = &chain->rounds[i];
    stage += i > 0 && (round->used != round[-1].used || round->column != round[-1].column);
    round->turn = is_by_strips ? stage * 4 * MAX_KERNEL_ELEMENTS - round->place : i;
  }
}

// Moves the later half of the rounds to a chain of their own, if there is a gain in it.
static Chain split_off(Chain *chain, bool is_wanted) {
  Chain later = *chain;
  later.rounds = NULL;
  ptrdiff_t count = arrlen(chain->rounds);
  if (!is_wanted || count < 3 || chain->rounds[0].used != chain->used)
    return later;
  for (ptrdiff_t i = count / 2; i < count; i++)
    arrput(later.rounds, chain->rounds[i]);
  arrsetlen(chain->rounds, (size_t)count / 2);
  return later;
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

static void add_round(Packer *packer, Chain *chain, Flip flipped) {
  Code *code = packer->code;
  Round *round = &chain->rounds[chain->done++];
  int x = gather_lanes(packer, round->x, chain->lanes);
  int y = round->multiplies ? gather_lanes(packer, round->y, chain->lanes) : NONE;
  if (flipped != FLIP_TOTAL && (round->mixed || chain->total == NONE)) {
    int *factor = flipped == FLIP_SECOND_FACTOR && y != NONE ? &y : &x;
    *factor = flip(code, *factor, round->negative);
    round->negative = 0;
  }
  Step step = step_of(STEP_ACCUMULATE, chain->lanes, x, y);
  step.at[0] = match_signs(code, chain, round);
  step.operands[2] = chain->total;
  chain->total = y == NONE && chain->total == NONE ? x : code_add(code, step);
  if (chain->done == arrlen(chain->rounds) || round[1].used != round->used) {
    restore_idle_lanes(code, chain, round->used);
    chain->before = chain->total;
  }
}

// NULL once all are done.
static Chain *next_chain(Chain *chains) {
  Chain *next = NULL;
  for (Chain *chain = chains; chain < chains + arrlen(chains); chain++)
    if (chain->done < arrlen(chain->rounds) &&
        (!next || chain->rounds[chain->done].turn < next->rounds[next->done].turn))
      next = chain;
  return next;
}

// NONE for a chain without rounds.
static int finish(Code *code, Chain *chain) {
  arrfree(chain->rounds);
  return flip(code, chain->total, chain->flipped);
}

int add_vectors(Code *code, int x, int y) {
  Step step = step_of(STEP_ACCUMULATE, code->steps[x].lanes, x, NONE);
  step.operands[2] = y;
  return y == NONE ? x : code_add(code, step);
}

void compute_sums(Packer *packer, Sums *tile, int count, const Packing *packing) {
  Chain *chains = NULL;
  for (int i = 0; i < count; i++) {
    Chain first = align(packer->code->kernel, &tile[i], packing->alignment);
    Chain second = split_off(&first, packing->is_halved);
    arrput(chains, first);
    arrput(chains, second);
  }
  for (ptrdiff_t i = 0; i < arrlen(chains); i++)
    set_turns(&chains[i], packing->is_by_strips);
  for (Chain *chain; (chain = next_chain(chains));)
    add_round(packer, chain, packing->flip);
  for (ptrdiff_t i = 0; i < count; i++) {
    int first = finish(packer->code, &chains[2 * i]);
    tile[i].step = add_vectors(packer->code, first, finish(packer->code, &chains[2 * i + 1]));
  }
  arrfree(chains);
}
