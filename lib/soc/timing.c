// How long a firing takes: the time of the chain that it matches, or else the actor's own at the
// speed of its core. Placement reckons with the same.
#include "lib/soc/design.h"
#include "lib/soc/steps.h"

// One of a member's rates, or its time, as it adds up in a firing of the whole.
static void add_term(const Design *d, Timing *timing, const FlowCluster *unit, int member,
                     FlowSequence sequence) {
  static const DspRun once = {1, 1};
  if (unit->count > 1)
    sequence = (FlowSequence){.cycle = {&once, 1},
                              .scale = cluster_total(&d->compiled->graph, unit, member, &sequence)};
  APPEND(d->arena, timing->terms, timing->term_count, sequence);
}

static Timing chain_timing(const Design *d, const PlatformChain *chain, const FlowCluster *unit) {
  const FlowGraph *whole = &d->compiled->graph;
  Timing timing = {chain->per_firing, .weight = chain->per_token};
  for (PortDirection way = INPUTS; way <= OUTPUTS && timing.term_count == 0; way++)
    for (const FlowChannel *c = whole->channels; c < whole->channels + whole->channel_count; c++)
      if (end_of(c, way)->actor == unit->members[0] && c->from.actor != c->to.actor)
        add_term(d, &timing, unit, unit->members[0], end_of(c, way)->rate);
  return timing;
}

Timing timing_of(const Design *d, int actor) {
  const FlowGraph *whole = &d->compiled->graph;
  const PlatformCore *core = d->sites[d->site_of[actor]].core;
  int index = d->unit_of[actor];
  FlowCluster unit = index < whole->actor_count ? (FlowCluster){&index, .count = 1}
                                                : d->compiled->clusters[index - whole->actor_count];
  const char **operations = ARENA_NEW(d->arena, const char *, unit.count);
  for (int i = 0; i < unit.count; i++)
    operations[i] = whole->actors[unit.members[i]].operation;
  const PlatformChain *chain = find_chain(core, operations, unit.count);
  if (chain)
    return chain_timing(d, chain, &unit);
  Timing timing = {.weight = is_programmable(core) ? 1 / core->speed : 1};
  for (int i = 0; i < unit.count; i++)
    add_term(d, &timing, &unit, unit.members[i], whole->actors[unit.members[i]].time);
  return timing;
}

double firing_time(const Timing *timing, int64_t firing, const int64_t *values) {
  double cycles = timing->fixed;
  for (int i = 0; i < timing->term_count; i++)
    cycles += timing->weight * (double)sequence_at(&timing->terms[i], firing, values);
  return cycles;
}
