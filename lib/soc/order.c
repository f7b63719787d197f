// Orders a part by the loose interdependence of Bhattacharyya, Buck, Ha and Lee: the greatest
// common divisor of its counts becomes a loop, channels with tokens for a whole round are ignored,
// and the rest is cut in two where the fewest bytes cross. A parameter is an actor of the wired
// graph, and is read in the outermost loop that it lasts for. A tight cycle cannot be cut, and a
// short round is better played out, so both go to interleave.c if their actors share a core.
#include "lib/soc/order.h"

#include "dialect/support/integers.h"
#include "lib/flow/net.h"

#include <math.h>

// A larger part is cut in its middle half, which bounds the depth of the recursion.
enum { MOST_CUT_ANYWHERE = 16 };

typedef struct {
  const Design *design;
  const FlowGraph *wired;
  Arena *arena;
  Order order;
  int *place; // for each actor, in the part that is being cut
} Orderer;

static void order_part(Orderer *o, Part part, Steps *steps);

DspProduct iteration_firings(const Design *design, int actor) {
  DspProduct firings = design->analysis.repetitions[actor];
  firings.factor *= dsp_phase_count(design->analysis.wired->actors[actor].time.cycle);
  return firings;
}

// The most that pass in a round.
static int64_t round_tokens(const Orderer *o, const Part *part, const FlowChannel *channel) {
  const Design *d = o->design;
  DspProduct cycles =
      product_quotient(&d->analysis.repetitions[channel->from.actor], &part->rounds);
  DspProduct cycle = cycle_total(&channel->from.rate);
  return saturated_product(dsp_product_at(&cycles, d->largest), dsp_product_at(&cycle, d->largest));
}

// For each actor of the part, the place of its strongly connected component in an order that the
// channels allow. Those that are ready sooner come first.
static int *rank_components(Orderer *o, const Part *part, int *count) {
  Net net = {ARENA_NEW(o->arena, NetActor, part->actor_count),
             ARENA_NEW(o->arena, NetChannel, part->channel_count), part->actor_count,
             part->channel_count, 1};
  int *leader = ARENA_NEW(o->arena, int, net.actor_count);
  bool *binds = ARENA_NEW(o->arena, bool, net.channel_count);
  for (int a = 0; a < net.actor_count; a++) {
    net.actors[a] = (NetActor){a, .cycles = 1};
    leader[a] = o->place[part->actors[a]] = a;
  }
  for (int c = 0; c < net.channel_count; c++) {
    const FlowChannel *channel = &o->wired->channels[part->channels[c]];
    net.channels[c] =
        (NetChannel){.from = o->place[channel->from.actor], .to = o->place[channel->to.actor]};
    binds[c] = channel->tokens < round_tokens(o, part, channel);
  }
  NetParts cycles = cyclic_parts(o->arena, &net, binds);
  for (const Net *cycle = cycles.nets; cycle < cycles.nets + cycles.count; cycle++)
    for (int a = 0; a < cycle->actor_count; a++)
      leader[cycle->actors[a].origin] = cycle->actors[0].origin;

  int *awaited = ARENA_NEW(o->arena, int, net.actor_count);
  for (int c = 0; c < net.channel_count; c++) {
    NetChannel *channel = &net.channels[c];
    *channel = (NetChannel){.from = leader[channel->from], .to = leader[channel->to]};
    awaited[channel->to] += binds[c] && channel->from != channel->to;
  }
  Incidence outputs = incidence_of(o->arena, &net, OUTGOING, binds);
  int *ready = ARENA_NEW(o->arena, int, net.actor_count);
  int *ranks = ARENA_NEW(o->arena, int, net.actor_count);
  *count = 0;
  for (int a = 0; a < net.actor_count; a++)
    if (leader[a] == a && awaited[a] == 0)
      ready[(*count)++] = a;
  for (int rank = 0; rank < *count; rank++) {
    ranks[ready[rank]] = rank;
    for (int i = outputs.first[ready[rank]]; i < outputs.first[ready[rank] + 1]; i++)
      if (--awaited[net.channels[outputs.channels[i]].to] == 0)
        ready[(*count)++] = net.channels[outputs.channels[i]].to;
  }
  for (int a = 0; a < net.actor_count; a++)
    ranks[a] = ranks[leader[a]];
  return ranks;
}

// The first rank of the second half.
static int cheapest_cut(const Orderer *o, const Part *part, const int *ranks, int count) {
  double *change = ARENA_NEW(o->arena, double, count);
  for (int c = 0; c < part->channel_count; c++) {
    const FlowChannel *channel = &o->wired->channels[part->channels[c]];
    int from = ranks[o->place[channel->from.actor]], to = ranks[o->place[channel->to.actor]];
    double bytes = (double)round_tokens(o, part, channel) * (double)channel->token_size;
    change[lesser(from, to)] += bytes;
    change[greater(from, to)] -= bytes;
  }
  int margin = count > MOST_CUT_ANYWHERE ? count / 4 : 1, best = margin;
  double bytes = 0, least = INFINITY;
  for (int cut = 1; cut <= count - margin; cut++) {
    bytes += change[cut - 1];
    if (cut >= margin && bytes < least) {
      least = bytes;
      best = cut;
    }
  }
  return best;
}

static void make_room(Orderer *o, const Part *part, int c) {
  const FlowChannel *channel = &o->wired->channels[c];
  o->order.room[c] = saturated_sum(channel->tokens, round_tokens(o, part, channel));
}

static void order_halves(Orderer *o, const Part *part, const int *ranks, int cut, Steps *steps) {
  Part empty = {.rounds = part->rounds, .known = part->known};
  Part halves[] = {empty, empty};
  for (int a = 0; a < part->actor_count; a++) {
    Part *half = &halves[ranks[a] >= cut];
    APPEND(o->arena, half->actors, half->actor_count, part->actors[a]);
  }
  for (const int *c = part->channels; c < part->channels + part->channel_count; c++) {
    Part *half = &halves[ranks[o->place[o->wired->channels[*c].from.actor]] >= cut];
    if (half == &halves[ranks[o->place[o->wired->channels[*c].to.actor]] >= cut])
      APPEND(o->arena, half->channels, half->channel_count, *c);
    else
      make_room(o, part, *c);
  }
  order_part(o, halves[0], steps);
  order_part(o, halves[1], steps);
}

static bool shares_a_core(const Design *d, const Part *part) {
  bool *is_taken = ARENA_NEW(d->arena, bool, d->site_count);
  for (const int *a = part->actors; a < part->actors + part->actor_count; a++) {
    if (!runs_on_core(d, *a))
      continue;
    if (is_taken[d->site_of[*a]])
      return true;
    is_taken[d->site_of[*a]] = true;
  }
  return false;
}

// Actors on different cores need no order: their tokens give them one.
static void order_spread_cycle(Orderer *o, const Part *part, Steps *steps) {
  for (int c = 0; c < part->channel_count; c++)
    make_room(o, part, part->channels[c]);
  for (int *a = part->actors; a < part->actors + part->actor_count; a++)
    order_part(o, (Part){a, NULL, 1, 0, part->rounds, part->known}, steps);
}

static Part sorted_by_rank(Arena *arena, const Part *part, const int *ranks, int count) {
  Part sorted = *part;
  sorted.actors = ARENA_NEW(arena, int, part->actor_count);
  for (int rank = 0, next = 0; rank < count; rank++)
    for (int a = 0; a < part->actor_count; a++)
      if (ranks[a] == rank)
        sorted.actors[next++] = part->actors[a];
  return sorted;
}

static void order_round(Orderer *o, const Part *part, Steps *steps) {
  if (part->actor_count == 1) {
    add_firings(o->arena, steps, part->actors[0], DSP_PRODUCT_OF(1));
    return;
  }
  int count = 0;
  const int *ranks = rank_components(o, part, &count);
  if (shares_a_core(o->design, part) && (count == 1 || is_short_and_static(o->design, part))) {
    Part sorted = sorted_by_rank(o->arena, part, ranks, count);
    interleave(o->design, &sorted, &o->order, steps);
  } else if (count > 1) {
    order_halves(o, part, ranks, cheapest_cut(o, part, ranks, count), steps);
  } else {
    order_spread_cycle(o, part, steps);
  }
}

// The parameters that the part uses and has not read.
static uint32_t unread(const Design *d, const Part *part) {
  uint32_t used = 0;
  for (int a = 0; a < part->actor_count; a++)
    used |= parameters_used_by(d, part->actors[a]);
  return used & ~part->known;
}

// How often its innermost loop can run in an iteration. A parameter that is read further in counts
// those rounds, so they must not mention another that changes meanwhile.
static DspProduct most_rounds(const Design *d, const Part *part) {
  const DspProduct *updates = d->analysis.updates;
  DspProduct rounds = iteration_firings(d, part->actors[0]);
  for (int a = 0; part->actor_count > 1 && a < part->actor_count; a++)
    rounds = product_gcd(&rounds, &d->analysis.repetitions[part->actors[a]]);
  uint32_t awaited = unread(d, part);
  for (DspProduct before = {0}; !product_equals(&before, &rounds);) {
    before = rounds;
    for (int p = 0; p < d->graph.parameter_count; p++) {
      bool is_further_in = has_parameter(awaited, p) && !product_divides(&updates[p], &rounds);
      for (int x = 0; is_further_in && x < d->graph.parameter_count; x++)
        if (!product_divides(&updates[x], &updates[p]))
          rounds.powers[x] = part->rounds.powers[x];
    }
  }
  return rounds;
}

// The rarest of the parameters that are set outside the part and last for whole rounds, or
// DSP_NONE.
static int next_to_read(const Design *d, const Part *part, const DspProduct *most) {
  const DspProduct *updates = d->analysis.updates;
  uint32_t awaited = unread(d, part);
  for (int a = 0; a < part->actor_count; a++)
    if (part->actors[a] >= d->graph.actor_count)
      awaited &= ~(UINT32_C(1) << (part->actors[a] - d->graph.actor_count));
  int rarest = DSP_NONE;
  for (int p = 0; p < d->graph.parameter_count; p++)
    if (has_parameter(awaited, p) && product_divides(&updates[p], most) &&
        (rarest == DSP_NONE || product_is_rarer(&updates[p], &updates[rarest])))
      rarest = p;
  return rarest;
}

static void order_loops(Orderer *o, Part part, const DspProduct *most, Steps *steps) {
  int parameter = next_to_read(o->design, &part, most);
  DspProduct count = product_quotient(most, &part.rounds);
  Steps body = {0};
  if (parameter == DSP_NONE) {
    part.rounds = *most;
    order_round(o, &part, &body);
  } else {
    const DspProduct *updates = &o->design->analysis.updates[parameter];
    DspProduct common = product_gcd(updates, &part.rounds);
    add_step(o->arena, &body,
             (Step){STEP_POP, parameter, product_quotient(&part.rounds, &common),
                    .queue = o->order.queue_count++});
    count = product_quotient(updates, &common);
    dsp_product_multiply(&part.rounds, &count); // divides `most`
    part.known |= UINT32_C(1) << parameter;
    order_loops(o, part, most, &body);
  }
  add_step(o->arena, steps, (Step){STEP_REPEAT, .count = count, .body = body});
}

static void order_part(Orderer *o, Part part, Steps *steps) {
  DspProduct most = most_rounds(o->design, &part);
  order_loops(o, part, &most, steps);
}

Order find_order(const Design *design) {
  const FlowGraph *wired = design->analysis.wired;
  Arena *arena = design->arena;
  Orderer o = {design,
               wired,
               arena,
               {.room = ARENA_NEW(arena, int64_t, wired->channel_count)},
               ARENA_NEW(arena, int, wired->actor_count)};
  Part whole = {.rounds = DSP_PRODUCT_OF(1)};
  for (int a = 0; a < wired->actor_count; a++)
    APPEND(arena, whole.actors, whole.actor_count, a);
  for (int c = 0; c < wired->channel_count; c++) {
    if (wired->channels[c].from.actor == wired->channels[c].to.actor)
      o.order.room[c] = design->analysis.bounds[c];
    else
      APPEND(arena, whole.channels, whole.channel_count, c);
  }
  if (whole.actor_count > 0)
    order_part(&o, whole, &o.order.steps);
  return o.order;
}
