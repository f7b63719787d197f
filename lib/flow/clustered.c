// The graph in which each cluster is one actor with one phase.
#include "lib/flow/cluster.h"

#include "dialect/flow/ops.h"
#include "dialect/support/integers.h"
#include "lib/flow/product.h"

static FlowSequence steady(Arena *arena, DspProduct value) {
  Phased phased = steady_phases(arena, 1, value);
  return (FlowSequence){.cycle = phased.phases, .scale = phased.scale};
}

// Its time is that at the largest values of the parameters.
static FlowActor merged_actor(const FlowClusters *c, const FlowCluster *cluster) {
  const FlowGraph *graph = c->graph;
  FlowActor merged = {.name = cluster_name(c->arena, graph, cluster),
                      .location = graph->actors[cluster->members[0]].location,
                      .reads = cluster_reads(graph, cluster)};
  int64_t cycles = 0;
  for (const int *member = cluster->members; member < cluster->members + cluster->count; member++) {
    const FlowActor *actor = &graph->actors[*member];
    DspProduct time = cluster_total(graph, cluster, *member, &actor->time);
    cycles = saturated_sum(cycles, dsp_product_at(&time, largest_values(c->arena, graph)));
    merged.state_bytes += actor->state_bytes;
    merged.pin = merged.pin ? merged.pin : actor->pin;
    merged.has_effects |= actor->has_effects;
  }
  merged.time = steady(c->arena, DSP_PRODUCT_OF(cycles));
  return merged;
}

static FlowEnd moved_end(const FlowClusters *c, FlowEnd end, const int *places) {
  int cluster = cluster_of(c, end.actor);
  if (cluster != DSP_NONE) {
    end.port = arena_format(c->arena, "%s.%s", c->graph->actors[end.actor].name, end.port);
    end.rate = steady(c->arena, cluster_total(c->graph, &c->all[cluster], end.actor, &end.rate));
  }
  end.actor = places[end.actor];
  return end;
}

// Of the channels within a cluster, one self-loop remains.
static int move_channels(const FlowClusters *c, const int *places, FlowChannel *channels) {
  int count = 0;
  for (int i = 0; i < c->graph->channel_count; i++) {
    FlowChannel channel = c->graph->channels[i];
    int cluster = cluster_of(c, channel.from.actor);
    bool is_inner = cluster != DSP_NONE && places[channel.from.actor] == places[channel.to.actor];
    if (is_inner && !(channel.is_implicit && channel.from.actor == c->all[cluster].members[0]))
      continue;
    channel.from = moved_end(c, channel.from, places);
    channel.to = moved_end(c, channel.to, places);
    if (is_inner)
      channel.from.rate = channel.to.rate = steady(c->arena, DSP_PRODUCT_OF(1));
    channels[count++] = channel;
  }
  return count;
}

FlowGraph clustered_graph(const FlowClusters *c, const int **places) {
  const FlowGraph *graph = c->graph;
  FlowGraph merged = *graph;
  int *moved = ARENA_NEW(c->arena, int, graph->actor_count);
  FlowActor *actors = ARENA_NEW(c->arena, FlowActor, graph->actor_count);
  merged.actor_count = 0;
  for (int i = 0; i < graph->actor_count; i++) {
    int place = cluster_of(c, i);
    const FlowCluster *cluster =
        place == DSP_NONE ? &(FlowCluster){.members = &i, .count = 1} : &c->all[place];
    if (cluster->members[0] != i)
      continue;
    for (int k = 0; k < cluster->count; k++)
      moved[cluster->members[k]] = merged.actor_count;
    actors[merged.actor_count++] = place == DSP_NONE ? graph->actors[i] : merged_actor(c, cluster);
  }
  FlowChannel *channels = ARENA_NEW(c->arena, FlowChannel, graph->channel_count);
  merged.channel_count = move_channels(c, moved, channels);
  FlowParameter *parameters = ARENA_NEW(c->arena, FlowParameter, graph->parameter_count);
  for (int i = 0; i < graph->parameter_count; i++) {
    parameters[i] = graph->parameters[i];
    int cluster = cluster_of(c, parameters[i].modifier);
    if (cluster != DSP_NONE)
      parameters[i].period =
          product_quotient(&c->all[cluster].repetitions, &c->analysis->updates[i]);
    parameters[i].modifier = moved[parameters[i].modifier];
  }
  merged.actors = actors;
  merged.channels = channels;
  merged.parameters = parameters;
  *places = moved;
  return merged;
}
