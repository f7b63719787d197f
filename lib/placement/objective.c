#include "lib/placement/objective.h"

#include <math.h>
#include <string.h>

enum { EAST, WEST, SOUTH, NORTH, WAYS };
// Each kind of load but the last has one for each core.
enum { WORKING, SENDING, RECEIVING, LINKS };

static int load_at(const Platform *platform, int kind, int index) {
  return (kind * platform->core_count) + index;
}

Tally empty_tally(Arena *arena, const Problem *problem, Loops loops) {
  const Platform *platform = problem->platform;
  int actor_count = problem->graph->actor_count;
  int load_count =
      loops.count +
      (platform->is_shared_memory
           ? platform->core_count
           : load_at(platform, LINKS, platform->mesh.width * platform->mesh.height * WAYS));
  return (Tally){problem,
                 loops,
                 .scale = 1,
                 .chosen = ARENA_NEW(arena, const Option *, actor_count),
                 .uses = ARENA_NEW(arena, CoreUse, platform->core_count),
                 .loads = ARENA_NEW(arena, double, load_count),
                 .load_count = load_count,
                 .totals = {.excess = actor_count},
                 .finishes = ARENA_NEW(arena, double, actor_count),
                 .free_from = ARENA_NEW(arena, double, platform->core_count)};
}

const char *load_name(Arena *arena, const Problem *problem, int load) {
  static const char *const kinds[] = {
      [WORKING] = "core", [SENDING] = "the link from", [RECEIVING] = "the link to"};
  const Platform *platform = problem->platform;
  int link = load - load_at(platform, LINKS, 0);
  if (link < 0)
    return arena_format(arena, "%s '%s'", kinds[load / platform->core_count],
                        platform->cores[load % platform->core_count].name);
  int way = link % WAYS, x = link / WAYS % platform->mesh.width,
      y = link / WAYS / platform->mesh.width;
  return arena_format(arena, "the link from [%d, %d] to [%d, %d]", x, y,
                      x + (way == EAST) - (way == WEST), y + (way == SOUTH) - (way == NORTH));
}

double limit_of(const PlatformCore *core, Use use) {
  const int64_t limits[] = {[USE_MEMORY] = core->memory,
                            [USE_INPUTS] = core->limits.inputs,
                            [USE_OUTPUTS] = core->limits.outputs,
                            [USE_CONFIGURATIONS] = core->limits.configurations};
  return limits[use] == UNLIMITED ? INFINITY : (double)limits[use];
}

// It starts with a step, so that one byte too many is not taken for rounding.
static double excess_of(const Tally *t, int core, Use use) {
  double used = t->uses[core].of[use], limit = limit_of(&t->problem->platform->cores[core], use);
  return used > limit ? 1 - (0.75 * limit / used) : 0;
}

static void add_use(Tally *t, int core, Use use, double amount) {
  t->totals.excess -= excess_of(t, core, use);
  t->uses[core].of[use] += amount;
  t->totals.excess += excess_of(t, core, use);
}

static double power_of(const Tally *t, double load) {
  double square = load * load / (t->scale * t->scale);
  return (square * square) * (square * square);
}

static void add_load(Tally *t, int index, double cycles) {
  double *load = &t->loads[index];
  t->totals.power += power_of(t, *load + cycles) - power_of(t, *load);
  *load += cycles;
  t->totals.peak = *load > t->totals.peak ? *load : t->totals.peak;
}

static void load_route(Tally *t, const PlatformCore *from, const PlatformCore *to, double cycles) {
  const Platform *platform = t->problem->platform;
  for (int x = from->x, y = from->y; x != to->x || y != to->y;) {
    int way = x != to->x ? (x < to->x ? EAST : WEST) : (y < to->y ? SOUTH : NORTH);
    add_load(t, load_at(platform, LINKS, (((y * platform->mesh.width) + x) * WAYS) + way), cycles);
    x += (way == EAST) - (way == WEST);
    y += (way == SOUTH) - (way == NORTH);
  }
}

// `sign` is 1 to add, and -1 to take away.
static void count_channel(Tally *t, int channel, int sign) {
  const Problem *p = t->problem;
  const Platform *platform = p->platform;
  const Option *from = t->chosen[p->net.channels[channel].from],
               *to = t->chosen[p->net.channels[channel].to];
  if (!from || !to || from->core == to->core)
    return;
  double cycles = sign * p->transfers[channel].cycles;
  t->totals.traffic +=
      sign * p->transfers[channel].bytes * hops_between(platform, from->core, to->core);
  add_use(t, from->core, USE_OUTPUTS, sign);
  add_use(t, to->core, USE_INPUTS, sign);
  add_load(t, load_at(platform, platform->is_shared_memory ? WORKING : SENDING, from->core),
           cycles);
  add_load(t, load_at(platform, platform->is_shared_memory ? WORKING : RECEIVING, to->core),
           cycles);
  load_route(t, &platform->cores[from->core], &platform->cores[to->core], cycles);
}

// A channel counts from when its second end is placed, until its first is dropped.
static void count_option(Tally *t, const Option *option, int sign) {
  const Problem *p = t->problem;
  add_load(t, option->core, sign * option->cycles);
  add_use(t, option->core, USE_CONFIGURATIONS, sign * option->configurations);
  t->totals.cycles += sign * option->cycles;
  t->totals.excess -= sign * option->count;
  for (int k = 0; k < option->count; k++) {
    int actor = option->members[k];
    t->chosen[actor] = option;
    t->uses[option->core].actors += p->graph->actors[actor].kind == FLOW_ACTOR ? sign : 0;
    add_use(t, option->core, USE_MEMORY, sign * p->actors[actor].memory);
    for (int i = p->incidence.first[actor]; i < p->incidence.first[actor + 1]; i++)
      count_channel(t, p->incidence.channels[i], sign);
    for (int i = 0; i < t->loops.count; i++)
      add_load(t, t->load_count - 1 - i,
               sign * t->loops.weights[i][actor] * actor_cycles(p, option, actor));
    t->chosen[actor] = sign > 0 ? option : NULL;
  }
}

void take_option(Tally *tally, const Option *option) {
  count_option(tally, option, 1);
}

void drop_option(Tally *tally, const Option *option) {
  count_option(tally, option, -1);
}

bool is_open(const Tally *tally, const Option *option) {
  for (int i = 0; i < option->count; i++)
    if (tally->chosen[option->members[i]])
      return false;
  return true;
}

void set_placement(Tally *t, const Option *const *placement) {
  int count = t->problem->graph->actor_count;
  memset((void *)t->chosen, 0, (size_t)count * sizeof *t->chosen);
  memset(t->uses, 0, (size_t)t->problem->platform->core_count * sizeof *t->uses);
  memset(t->loads, 0, (size_t)t->load_count * sizeof *t->loads);
  t->totals = (Totals){.excess = count};
  for (int a = 0; placement && a < count; a++)
    if (placement[a] && !t->chosen[a])
      take_option(t, placement[a]);
  recount(t);
}

void recount(Tally *t) {
  t->totals.peak = t->totals.power = 0;
  for (const double *load = t->loads; load < t->loads + t->load_count; load++) {
    t->totals.peak = *load > t->totals.peak ? *load : t->totals.peak;
    t->totals.power += power_of(t, *load);
  }
  t->totals.excess = is_less(0, t->totals.excess) ? t->totals.excess : 0;
}

static double arrival_at(const Tally *t, int actor) {
  const Problem *p = t->problem;
  double arrival = 0;
  for (int i = p->incidence.first[actor]; i < p->incidence.first[actor + 1]; i++) {
    int c = p->incidence.channels[i];
    const NetChannel *channel = &p->net.channels[c];
    if (channel->to != actor || channel->tokens > 0 || !t->chosen[channel->from])
      continue;
    int hops = hops_between(p->platform, t->chosen[channel->from]->core, t->chosen[actor]->core);
    double delay = hops > 0 ? p->transfers[c].cycles + (hops * p->platform->mesh.per_hop) : 0;
    arrival = fmax(arrival, t->finishes[channel->from] + delay);
  }
  return arrival;
}

double latency_of(const Tally *t) {
  const Problem *p = t->problem;
  memset(t->finishes, 0, (size_t)p->graph->actor_count * sizeof(double));
  memset(t->free_from, 0, (size_t)p->platform->core_count * sizeof(double));
  double latency = 0;
  for (const int *actor = p->order; actor < p->order + p->graph->actor_count; actor++) {
    const Option *option = t->chosen[*actor];
    if (!option)
      continue;
    double *core = &t->free_from[option->core], finish = arrival_at(t, *actor);
    if (p->graph->actors[*actor].kind == FLOW_ACTOR)
      finish = *core = fmax(finish, *core) + actor_cycles(p, option, *actor);
    t->finishes[*actor] = finish;
    latency = fmax(latency, finish);
  }
  return latency;
}

bool is_less(double a, double b) {
  return a + (1e-9 * fabs(a)) + 1e-6 < b;
}

bool is_better(Score a, Score b) {
  const double first[] = {a.excess, a.period, a.latency, a.traffic},
               second[] = {b.excess, b.period, b.latency, b.traffic};
  for (size_t i = 0; i < sizeof first / sizeof *first; i++)
    if (is_less(first[i], second[i]) || is_less(second[i], first[i]))
      return first[i] < second[i];
  return false;
}
