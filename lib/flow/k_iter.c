// The least period of any K-periodic schedule is an upper bound, and is the largest ratio of length
// to height among the cycles of the event graph. A cycle's ratio is also a lower bound if each of
// its actors has a K that covers whole iterations of those actors alone. Each round raises the
// period from the lower bound to the slowest cycle's, and then K on the cycles that it met.
#include "lib/flow/k_iter.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"

#include <stdlib.h>
#include <string.h>

enum {
  SMALL_EVENT_GRAPH = 2000, // in arcs; it is not worth a second round
  WORK_FOR_AN_ARC = 60,     // about what one round spends on it
  MAX_SPECULATIVE_ARCS = MAX_EVENT_ARCS / 3,
};

// The actors of a cycle that is slower than the lower bound.
typedef struct {
  Ratio period;
  int *actors;
  int count;
  int64_t rounds;  // of their own iteration in one of the net
  int64_t growth;  // in firings, if K is raised for them
  bool is_rounded; // some of its heights are too small
} Suspect;

typedef struct {
  Arena *arena;
  Unfolding *unfolding;
  KIterGoal goal;
  Ratio limit;
  Bracket bracket;
  Arena round;
  Suspect *suspects; // stb_ds array
  bool *is_listed;   // for each actor, and all false between uses
} Search;

int64_t total_time(const Net *net) {
  int64_t total = 0;
  for (const NetActor *actor = net->actors; actor < net->actors + net->actor_count; actor++)
    total = saturated_sum(total, saturated_product(actor->cycles, actor->time->cycle.sum));
  return total;
}

static int64_t raised_k(const Unfolding *unfolding, const Suspect *suspect, int actor) {
  return common_multiple(unfolding->k[actor],
                         unfolding->net->actors[actor].cycles / suspect->rounds);
}

// A unit in which its heights need no rounding.
static int64_t unit_for(const Unfolding *unfolding, const Suspect *suspect) {
  int64_t unit = 1;
  for (int i = 0; i < suspect->count; i++)
    unit = common_multiple(unit, repeats_of(unfolding, suspect->actors[i]));
  return unit;
}

static Suspect suspect_of(Arena *arena, const Unfolding *unfolding, const Starts *starts,
                          const SlowCycle *cycle, const Arc **arcs, bool *is_listed) {
  const Net *net = unfolding->net;
  Suspect suspect = {.actors = ARENA_NEW(arena, int, lesser(arrlen(arcs), net->actor_count))};
  for (ptrdiff_t i = 0; i < arrlen(arcs); i++) {
    int actor = arcs[i]->channel < 0 ? ~arcs[i]->channel : net->channels[arcs[i]->channel].from;
    suspect.is_rounded |= arcs[i]->height == MAX_HEIGHT;
    if (is_listed[actor])
      continue;
    is_listed[actor] = true;
    suspect.actors[suspect.count++] = actor;
    suspect.rounds = common_divisor(net->actors[actor].cycles, suspect.rounds);
  }
  for (int i = 0; i < suspect.count; i++) {
    int actor = suspect.actors[i];
    int64_t more = raised_k(unfolding, &suspect, actor) - unfolding->k[actor];
    suspect.growth = saturated_sum(suspect.growth, more * phases_of(&net->actors[actor]));
    is_listed[actor] = false;
  }
  suspect.period = ratio_of(cycle->length * starts->events->unit, cycle->height);
  suspect.is_rounded |= starts->events->unit % unit_for(unfolding, &suspect) != 0;
  return suspect;
}

static bool raise_k(Unfolding *unfolding, const Suspect *suspect) {
  bool changes = false;
  for (int i = 0; i < suspect->count; i++) {
    int64_t k = raised_k(unfolding, suspect, suspect->actors[i]);
    changes |= k != unfolding->k[suspect->actors[i]];
    unfolding->k[suspect->actors[i]] = k;
  }
  return changes;
}

// Raises each K only to the iteration that an actor has with its neighbours on the cycle, as few of
// them as make a difference. What slows a long cycle is often local, and this is far smaller.
static bool raise_k_locally(Unfolding *unfolding, const Suspect *suspect) {
  enum { MAX_NEIGHBOURS = 16 };
  bool changes = false;
  for (int reach = 2; !changes && reach < suspect->count && reach <= MAX_NEIGHBOURS; reach *= 2) {
    for (int first = 0; first < suspect->count; first++) {
      int actors[MAX_NEIGHBOURS];
      Suspect stretch = {.actors = actors, .count = reach};
      for (int i = 0; i < reach; i++) {
        actors[i] = suspect->actors[(first + i) % suspect->count];
        stretch.rounds = common_divisor(unfolding->net->actors[actors[i]].cycles, stretch.rounds);
      }
      changes |= raise_k(unfolding, &stretch);
    }
  }
  return changes;
}

static bool raise_unit(Unfolding *unfolding, const Suspect *suspect) {
  int64_t exact = common_multiple(unfolding->exact, unit_for(unfolding, suspect));
  if (exact == unfolding->exact || exact > NET_LIMIT)
    return false;
  unfolding->exact = exact;
  return true;
}

// `size` is that of the present event graph.
static bool refine(Unfolding *unfolding, const Suspect *suspect, int64_t size) {
  bool may_be_rounding = suspect->growth == 0 || suspect->period.below == 0;
  return (suspect->is_rounded && may_be_rounding && raise_unit(unfolding, suspect)) ||
         (suspect->growth > size && raise_k_locally(unfolding, suspect)) ||
         raise_k(unfolding, suspect);
}

bool refine_for(Unfolding *unfolding, const Starts *starts, const SlowCycle *cycle) {
  Arena arena = {0};
  const Arc **arcs = NULL;
  list_arcs(starts, cycle, &arcs);
  Suspect suspect = suspect_of(&arena, unfolding, starts, cycle, arcs,
                               ARENA_NEW(&arena, bool, unfolding->net->actor_count));
  bool changes = refine(unfolding, &suspect, count_arcs(unfolding));
  arrfree(arcs);
  arena_free(&arena);
  return changes;
}

static FlowCycle channels_of(Search *search, const Arc **arcs) {
  const Net *net = search->unfolding->net;
  int *channels = ARENA_NEW(search->arena, int, lesser(arrlen(arcs), net->channel_count));
  int length = 0;
  Arena arena = {0};
  bool *is_listed = ARENA_NEW(&arena, bool, net->channel_count);
  for (ptrdiff_t i = arrlen(arcs) - 1; i >= 0; i--) {
    int c = arcs[i]->channel;
    if (c >= 0 && !is_listed[c]) {
      is_listed[c] = true;
      channels[length++] = net->channels[c].origin;
    }
  }
  arena_free(&arena);
  return (FlowCycle){channels, length};
}

// Raises the lower bound to the cycle's period, or makes it a suspect. Returns that period.
static Ratio judge(Search *search, const Starts *starts, const SlowCycle *cycle, int64_t *work) {
  const Arc **arcs = NULL;
  list_arcs(starts, cycle, &arcs);
  *work -= 2 * arrlen(arcs) + WORK_FOR_AN_ARC;
  Suspect suspect =
      suspect_of(&search->round, search->unfolding, starts, cycle, arcs, search->is_listed);
  if (suspect.growth > 0 || suspect.is_rounded) {
    arrput(search->suspects, suspect);
  } else if (ratio_exceeds(suspect.period, search->bracket.lower)) {
    search->bracket.lower = suspect.period;
    search->bracket.critical = channels_of(search, arcs);
  }
  arrfree(arcs);
  return suspect.period;
}

static bool is_answered(const Search *search) {
  const Bracket *bracket = &search->bracket;
  if (!search->unfolding->is_timed)
    return bracket->lower.below == 0 || bracket->upper.below != 0;
  return !ratio_exceeds(bracket->upper, ratio_max(bracket->lower, search->limit)) ||
         (search->goal == DECIDE_LIMIT && ratio_exceeds(bracket->lower, search->limit));
}

// False if it could not be finished.
static bool play_round(Search *search, int64_t *work) {
  Events events;
  StartsOutcome outcome = STARTS_UNKNOWN;
  if (build_events(&events, search->unfolding, work)) {
    Starts starts = starts_of(&events);
    // Without time, this is more than any cycle of positive height can need.
    Ratio period = search->unfolding->is_timed ? ratio_max(search->bracket.lower, search->limit)
                                               : RATIO_OF((Wide)events.node_count * events.unit);
    do {
      outcome = find_starts(&starts, period, work);
      for (ptrdiff_t i = 0; outcome == STARTS_TOO_SLOW && i < arrlen(starts.cycles); i++)
        period = ratio_max(period, judge(search, &starts, &starts.cycles[i], work));
    } while (outcome == STARTS_TOO_SLOW && period.below != 0 && !is_answered(search));
    if (outcome == STARTS_FOUND && ratio_exceeds(search->bracket.upper, period))
      search->bracket.upper = period;
    arrfree(starts.cycles);
  }
  arena_free(&events.arena);
  return outcome != STARTS_UNKNOWN;
}

// The slowest first, and of those the cheapest.
static int compare_suspects(const void *a, const void *b) {
  const Suspect *first = a, *second = b;
  int order =
      ratio_exceeds(second->period, first->period) - ratio_exceeds(first->period, second->period);
  return order ? order : (first->growth > second->growth) - (first->growth < second->growth);
}

// K must rise on the slowest cycle. Raising it on others too saves rounds, while that is cheap.
static bool refine_suspects(Search *search, int64_t *work) {
  Unfolding *unfolding = search->unfolding;
  const Net *net = unfolding->net;
  size_t bytes = sizeof *unfolding->k * (size_t)net->actor_count;
  if (!search->suspects)
    return false;
  qsort(search->suspects, arrlenu(search->suspects), sizeof(Suspect), compare_suspects);
  int64_t *kept = arena_copy(&search->round, unfolding->k, bytes);
  int64_t size = count_arcs(unfolding), allowance = size < MAX_SPECULATIVE_ARCS ? size / 16 : 0;
  bool changes = false;
  Ratio floor = ratio_max(search->bracket.lower, search->limit);
  for (ptrdiff_t i = 0; i < arrlen(search->suspects) && *work > 0; i++) {
    const Suspect *suspect = &search->suspects[i];
    if (!ratio_exceeds(suspect->period, floor))
      break;
    if (changes && suspect->growth > 0 && suspect->growth <= allowance) {
      allowance -= raise_k(unfolding, suspect) ? suspect->growth : 0;
    } else if (!changes && refine(unfolding, suspect, size)) {
      *work -= (int64_t)net->channel_count * 16;
      changes = count_arcs(unfolding) <= lesser(MAX_EVENT_ARCS, *work / WORK_FOR_AN_ARC * 2);
      if (!changes)
        memcpy(unfolding->k, kept, bytes);
    }
  }
  return changes;
}

// Unfolds the whole iteration, which ends the search, if that is no dearer than it has been so far.
static bool unfold_all(Search *search, int64_t spent, int64_t work) {
  Unfolding whole = *search->unfolding;
  const Net *net = whole.net;
  size_t bytes = sizeof *whole.k * (size_t)net->actor_count;
  whole.k = arena_alloc(&search->round, bytes);
  for (int a = 0; a < net->actor_count; a++)
    whole.k[a] = net->actors[a].cycles;
  int64_t affordable = lesser(MAX_EVENT_ARCS, lesser(spent, work) / WORK_FOR_AN_ARC);
  if (memcmp(whole.k, search->unfolding->k, bytes) == 0 ||
      count_arcs(&whole) > greater(affordable, SMALL_EVENT_GRAPH))
    return false;
  memcpy(search->unfolding->k, whole.k, bytes);
  return true;
}

// An actor that fires once at a time needs the time of all its firings.
static void bound_by_loads(Search *search) {
  const Net *net = search->unfolding->net;
  for (int a = 0; a < net->actor_count; a++) {
    Ratio load = RATIO_OF((Wide)net->actors[a].cycles * net->actors[a].time->cycle.sum);
    int turn = search->unfolding->turn[a];
    if (turn == DSP_NONE || load.above <= search->bracket.lower.above)
      continue;
    search->bracket.lower = load;
    search->bracket.critical =
        (FlowCycle){arena_copy(search->arena, &net->channels[turn].origin, sizeof(int)), 1};
  }
}

Bracket k_iter(Arena *arena, Unfolding *unfolding, KIterGoal goal, Ratio limit, int64_t *work) {
  Search search = {.arena = arena,
                   .unfolding = unfolding,
                   .goal = goal,
                   .limit = limit,
                   .bracket = {.lower = RATIO_OF(0), .upper = INFINITE_RATIO},
                   .is_listed = ARENA_NEW(arena, bool, unfolding->net->actor_count)};
  if (unfolding->is_timed)
    bound_by_loads(&search);
  int64_t budget = *work;
  for (bool goes_on = true; goes_on;) {
    goes_on = play_round(&search, work) && !is_answered(&search) &&
              (unfold_all(&search, budget - *work, *work) || refine_suspects(&search, work));
    arrfree(search.suspects);
    arena_free(&search.round);
  }
  return search.bracket;
}
