// Makes nets, and splits them into strongly connected components by Tarjan's method.
#include "lib/flow/net.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"

// Long sequences that share their runs share their rate too.
static const Rate *shared_rate(Arena *arena, IndexMap **rates, const FlowSequence *sequence,
                               const int64_t *values) {
  enum { LONG_SEQUENCE = 16 };
  if (sequence->cycle.run_count < LONG_SEQUENCE || sequence->start.run_count > 0 ||
      !dsp_product_is_constant(&sequence->scale))
    return rate_of(arena, sequence, values);
  const Rate *rate = pointer_map_get(*rates, sequence->cycle.runs);
  if (!rate || rate->cycle.phases != dsp_phase_count(sequence->cycle)) {
    rate = rate_of(arena, sequence, values);
    pointer_map_put(rates, sequence->cycle.runs, rate);
  }
  return rate;
}

static void give_values(Arena *arena, Net *net, const FlowGraph *graph,
                        const DspProduct *repetitions, const int64_t *values) {
  IndexMap *rates = NULL;
  net->rounds = 1;
  for (NetActor *actor = net->actors; actor < net->actors + net->actor_count; actor++) {
    actor->cycles = dsp_product_at(&repetitions[actor->origin], values);
    actor->time = shared_rate(arena, &rates, &graph->actors[actor->origin].time, values);
  }
  for (int c = 0; c < net->channel_count; c++) {
    const FlowChannel *origin = &graph->channels[net->channels[c].origin];
    net->channels[c].made = shared_rate(arena, &rates, &origin->from.rate, values);
    net->channels[c].taken = shared_rate(arena, &rates, &origin->to.rate, values);
  }
  index_map_free(&rates);
}

static void shorten_iteration(Net *net) {
  int64_t common = 0;
  for (int a = 0; a < net->actor_count; a++)
    common = common_divisor(net->actors[a].cycles, common);
  for (int a = 0; a < net->actor_count; a++)
    net->actors[a].cycles /= common;
  net->rounds *= common;
}

Net net_of(Arena *arena, const FlowGraph *graph, const DspProduct *repetitions,
           const int64_t *values) {
  Net net = {ARENA_NEW(arena, NetActor, graph->actor_count),
             ARENA_NEW(arena, NetChannel, graph->channel_count), graph->actor_count,
             graph->channel_count, 1};
  for (int a = 0; a < net.actor_count; a++)
    net.actors[a].origin = a;
  for (int c = 0; c < net.channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    net.channels[c] =
        (NetChannel){c, channel->from.actor, channel->to.actor, .tokens = channel->tokens};
  }
  give_values(arena, &net, graph, repetitions, values);
  return net;
}

Net net_at(Arena *arena, const Net *shape, const FlowGraph *graph, const DspProduct *repetitions,
           const int64_t *values) {
  Net net = *shape;
  net.actors = arena_copy(arena, net.actors, sizeof(NetActor) * (size_t)net.actor_count);
  net.channels = arena_copy(arena, net.channels, sizeof(NetChannel) * (size_t)net.channel_count);
  give_values(arena, &net, graph, repetitions, values);
  shorten_iteration(&net);
  return net;
}

bool has_start_up(const Net *net) {
  for (int a = 0; a < net->actor_count; a++)
    if (net->actors[a].time->start.phases > 0)
      return true;
  return false;
}

Incidence incidence_of(Arena *arena, const Net *net, Direction direction, const bool *kept) {
  int *first = ARENA_NEW(arena, int, net->actor_count + 1);
  int *channels = ARENA_NEW(arena, int, 2 * net->channel_count);
  for (int c = 0; c < net->channel_count; c++) {
    const NetChannel *channel = &net->channels[c];
    if (channel->from == channel->to || (kept && !kept[c]))
      continue;
    first[channel->to] += (direction & INCOMING) != 0;
    first[channel->from] += (direction & OUTGOING) != 0;
  }
  for (int a = 0; a < net->actor_count; a++)
    first[a + 1] += first[a];
  for (int c = net->channel_count - 1; c >= 0; c--) {
    const NetChannel *channel = &net->channels[c];
    if (channel->from == channel->to || (kept && !kept[c]))
      continue;
    if (direction & INCOMING)
      channels[--first[channel->to]] = c;
    if (direction & OUTGOING)
      channels[--first[channel->from]] = c;
  }
  return (Incidence){first, channels};
}

// For each actor, the first-visited actor of its component.
static int *find_leaders(Arena *arena, const Net *net, const bool *kept) {
  Incidence outputs = incidence_of(arena, net, OUTGOING, kept);
  int count = net->actor_count, visits = 0, open_count = 0;
  int *leader = ARENA_NEW(arena, int, count), *open = ARENA_NEW(arena, int, count);
  struct {
    int number, lowest, next, caller;
  } *seen = arena_alloc(arena, sizeof *seen * (size_t)count);
  for (int root = 0; root < count; root++) {
    if (seen[root].number)
      continue;
    seen[root].caller = DSP_NONE;
    for (int a = root; a != DSP_NONE;) {
      if (!seen[a].number) {
        seen[a].number = seen[a].lowest = ++visits;
        seen[a].next = outputs.first[a];
        leader[a] = DSP_NONE;
        open[open_count++] = a;
      }
      if (seen[a].next == outputs.first[a + 1]) {
        while (seen[a].lowest == seen[a].number && leader[a] == DSP_NONE)
          leader[open[--open_count]] = a;
        a = seen[a].caller;
        continue;
      }
      int to = net->channels[outputs.channels[seen[a].next]].to;
      if (!seen[to].number) { // the channel is looked at again on the way back
        seen[to].caller = a;
        a = to;
        continue;
      }
      if (leader[to] == DSP_NONE && seen[to].lowest < seen[a].lowest)
        seen[a].lowest = seen[to].lowest;
      seen[a].next++;
    }
  }
  return leader;
}

NetParts cyclic_parts(Arena *arena, const Net *net, const bool *kept) {
  const int *leader = find_leaders(arena, net, kept);
  Net *nets = ARENA_NEW(arena, Net, net->actor_count); // at first, by leader
  int *place = ARENA_NEW(arena, int, net->actor_count);
  for (int a = 0; a < net->actor_count; a++)
    place[a] = nets[leader[a]].actor_count++;
  for (int c = 0; c < net->channel_count; c++)
    if (kept[c] && leader[net->channels[c].from] == leader[net->channels[c].to])
      nets[leader[net->channels[c].to]].channel_count++;
  for (Net *part = nets; part < nets + net->actor_count; part++)
    *part =
        (Net){ARENA_NEW(arena, NetActor, part->actor_count),
              ARENA_NEW(arena, NetChannel, part->channel_count), part->actor_count, 0, net->rounds};
  for (int a = 0; a < net->actor_count; a++)
    nets[leader[a]].actors[place[a]] = net->actors[a];
  for (int c = 0; c < net->channel_count; c++) {
    NetChannel channel = net->channels[c];
    if (!kept[c] || leader[channel.from] != leader[channel.to])
      continue;
    Net *part = &nets[leader[channel.to]];
    channel.from = place[channel.from];
    channel.to = place[channel.to];
    part->channels[part->channel_count++] = channel;
  }
  NetParts parts = {nets, 0};
  for (int a = 0; a < net->actor_count; a++) {
    if (nets[a].channel_count == 0)
      continue;
    shorten_iteration(&nets[a]);
    nets[parts.count++] = nets[a];
  }
  return parts;
}
