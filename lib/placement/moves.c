// Improves a placement by random moves: an actor goes anywhere, or to a neighbour, or takes a
// neighbour along, or changes places with another.
#include "lib/placement/search.h"

#include "dialect/support/containers.h"

#include <math.h>
#include <string.h>

// How many actors a move finds new places for, once it has broken up their chains.
enum { MAX_REHOMED = 6 };
// Work is counted in loads looked at. Placing or dropping an actor costs about this for itself, and
// for each of its channels.
enum { TOUCH_WORK = 8 };

// Beside a share of the period: passing a limit outweighs it, and the rest only nudges.
static const double excess_weight = 4, nudge = 0.01;
static const double last_heat = 0.01; // of the first

typedef struct {
  const Option *option;
  bool is_taken;
} Change;

typedef struct {
  Tally *tally;
  uint64_t *seed;
  int64_t work;
  Change *changes; // stb_ds array: the present move
  Totals before;
} Mover;

// Knuth's linear congruential generator, of which the upper bits are good.
static double random_share(const Mover *m) {
  *m->seed = (*m->seed * 6364136223846793005U) + 1442695040888963407U;
  return (double)(*m->seed >> 11) * 0x1p-53;
}

static int random_below(const Mover *m, ptrdiff_t count) {
  return (int)(random_share(m) * (double)count);
}

static void change(Mover *m, const Option *option, bool is_taken) {
  const int *first = m->tally->problem->incidence.first;
  for (const int *a = option->members; a < option->members + option->count; a++)
    m->work -= (int64_t)TOUCH_WORK * (1 + first[*a + 1] - first[*a]);
  (is_taken ? take_option : drop_option)(m->tally, option);
  arrput(m->changes, ((Change){option, is_taken}));
}

static void force(Mover *m, const Option *option) {
  for (int i = 0; option && i < option->count; i++)
    if (m->tally->chosen[option->members[i]])
      change(m, m->tally->chosen[option->members[i]], false);
  if (option)
    change(m, option, true);
}

// One of the actor's options on that core, or on any with DSP_NONE. NULL if it has none.
static const Option *random_option(Mover *m, int actor, int core) {
  const Option **options = m->tally->problem->actors[actor].options;
  ptrdiff_t count = arrlen(options), start = random_below(m, count);
  for (ptrdiff_t i = 0; i < count; i++, m->work--)
    if (core == DSP_NONE || options[(start + i) % count]->core == core)
      return options[(start + i) % count];
  return NULL;
}

static int random_neighbour(const Mover *m, int actor) {
  const Problem *p = m->tally->problem;
  int first = p->incidence.first[actor], count = p->incidence.first[actor + 1] - first;
  return count > 0
             ? other_end(&p->net.channels[p->incidence.channels[first + random_below(m, count)]],
                         actor)
             : actor;
}

static int core_of(const Mover *m, int actor) {
  return m->tally->chosen[actor] ? m->tally->chosen[actor]->core : DSP_NONE;
}

static void rehome(Mover *m) {
  int count = 0;
  for (ptrdiff_t i = 0; i < arrlen(m->changes); i++) {
    const Option *option = m->changes[i].option;
    for (int k = 0; k < option->count; k++)
      if (!m->tally->chosen[option->members[k]] && count++ < MAX_REHOMED)
        force(m, random_option(m, option->members[k], DSP_NONE));
  }
}

static void make_move(Mover *m) {
  enum { ANYWHERE, TO_NEIGHBOUR, WITH_NEIGHBOUR, SWAP, KINDS };
  int count = m->tally->problem->graph->actor_count;
  int kind = random_below(m, KINDS), actor = random_below(m, count);
  int other = kind == SWAP ? random_below(m, count) : random_neighbour(m, actor);
  int home = core_of(m, actor);
  arrsetlen(m->changes, 0);
  m->before = m->tally->totals;
  m->work -= TOUCH_WORK;
  const Option *option =
      random_option(m, actor, kind == SWAP || kind == TO_NEIGHBOUR ? core_of(m, other) : DSP_NONE);
  if (!option || option == m->tally->chosen[actor])
    return;
  force(m, option);
  if (kind == SWAP || kind == WITH_NEIGHBOUR)
    force(m, random_option(m, other, kind == SWAP ? home : option->core));
  rehome(m);
}

static void undo_move(Mover *m) {
  for (ptrdiff_t i = arrlen(m->changes); i-- > 0;)
    (m->changes[i].is_taken ? drop_option : take_option)(m->tally, m->changes[i].option);
  m->tally->totals = m->before;
}

static void settle(Mover *m) {
  recount(m->tally);
  m->work -= m->tally->load_count;
}

static double energy_of(const Totals *totals, const Totals *start) {
  return (excess_weight * totals->excess) + sqrt(sqrt(sqrt(fmax(totals->power, 0)))) +
         (nudge * ((totals->cycles / (start->cycles + 1)) +
                   (totals->traffic / (start->traffic + totals->traffic + 1))));
}

static Score quick_score(const Totals *totals) {
  return (Score){totals->excess, totals->peak, totals->cycles, totals->traffic};
}

void anneal(Tally *tally, double heat, int64_t work, uint64_t *seed) {
  Arena arena = {0};
  int count = tally->problem->graph->actor_count;
  size_t bytes = (size_t)count * sizeof *tally->chosen;
  const Option **best = arena_copy(&arena, (const void *)tally->chosen, bytes);
  tally->scale = fmax(tally->totals.peak, 1);
  recount(tally);
  const Totals start = tally->totals;
  Score least = quick_score(&start);
  Mover m = {tally, seed, .work = work};
  while (m.work > 0) {
    make_move(&m);
    if (arrlen(m.changes) == 0)
      continue;
    double rise = energy_of(&tally->totals, &start) - energy_of(&m.before, &start);
    // The heat falls with the cube of the work that is left, and so lingers where it is low.
    double left = (double)m.work / (double)work;
    if (rise > -heat * (last_heat + (left * left * left)) * log(1 - random_share(&m))) {
      undo_move(&m);
      continue;
    }
    settle(&m);
    if (is_better(quick_score(&tally->totals), least)) {
      least = quick_score(&tally->totals);
      memcpy((void *)best, (const void *)tally->chosen, bytes);
      m.work -= count / TOUCH_WORK;
    }
  }
  set_placement(tally, best);
  arrfree(m.changes);
  arena_free(&arena);
}

void polish(Tally *tally, double floor, int64_t work, uint64_t *seed) {
  const FlowGraph *graph = tally->problem->graph;
  const Totals *totals = &tally->totals;
  Score least = {totals->excess, fmax(totals->peak, floor), latency_of(tally), totals->traffic};
  Mover m = {tally, seed, .work = work};
  while (m.work > 0) {
    make_move(&m);
    if (arrlen(m.changes) == 0)
      continue;
    settle(&m);
    Score score = {totals->excess, fmax(totals->peak, floor), 0, totals->traffic};
    if (is_better(score, least)) {
      score.latency = latency_of(tally);
      m.work -= (int64_t)2 * (graph->actor_count + graph->channel_count);
    }
    if (is_better(score, least))
      least = score;
    else
      undo_move(&m);
  }
  arrfree(m.changes);
}
