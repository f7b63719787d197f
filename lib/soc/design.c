#include "lib/soc/design.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"

// The simulator holds every memory, so even an unlimited one has an end.
#define MOST_MEMORY (INT64_C(1) << 32)

static const int *fuse(Design *d) {
  const CompiledGraph *compiled = d->compiled;
  FlowClusters clusters = {d->arena, &compiled->graph, &compiled->analysis, .all = NULL};
  for (int i = compiled->graph.actor_count; i < compiled->runtime.unit_count; i++)
    arrput(clusters.all, compiled->clusters[i - compiled->graph.actor_count]);
  const int *places = NULL;
  d->graph = clustered_graph(&clusters, &places);
  arrfree(clusters.all);
  d->analysis = analyze_graph(d->arena, &d->graph, false);
  while (d->graph.channel_count > 0 && d->graph.channels[d->graph.channel_count - 1].is_implicit)
    d->graph.channel_count--;
  return places;
}

static void find_sites(Design *d) {
  const Platform *platform = d->platform;
  d->sites = ARENA_NEW(d->arena, Site, platform->core_count + d->graph.actor_count);
  d->site_of = ARENA_NEW(d->arena, int, d->graph.actor_count);
  for (const PlatformCore *core = platform->cores; d->site_count < platform->core_count; core++)
    d->sites[d->site_count++] =
        (Site){core->name, core, DSP_NONE, .memory = lesser(core->memory, MOST_MEMORY)};
  for (int a = 0; a < d->graph.actor_count; a++) {
    const FlowActor *actor = &d->graph.actors[a];
    d->site_of[a] =
        actor->kind == FLOW_ACTOR ? d->compiled->units[d->unit_of[a]].core : d->site_count;
    if (actor->kind != FLOW_ACTOR)
      d->sites[d->site_count++] = (Site){arena_format(d->arena, "io.%s", actor->name),
                                         &platform->cores[platform->io], a, .memory = MOST_MEMORY};
    d->sites[d->site_of[a]].state_bytes += actor->state_bytes;
  }
}

const Design *make_design(Arena *arena, const Platform *platform, const CompiledGraph *compiled) {
  const FlowGraph *whole = &compiled->graph;
  const DspActor *actors = compiled->runtime.actors;
  Design *d = ARENA_NEW(arena, Design, 1);
  *d = (Design){arena,
                platform,
                compiled,
                .largest = largest_values(arena, whole),
                .unit_of = ARENA_NEW(arena, int, whole->actor_count),
                .queue_of = ARENA_NEW(arena, int, whole->channel_count)};
  const int *places = fuse(d);
  for (int a = 0; a < whole->actor_count; a++)
    d->unit_of[places[a]] = actors[a].cluster == DSP_NONE ? a : actors[a].cluster;
  find_sites(d);
  for (int c = 0, kept = 0; c < whole->channel_count; c++) {
    const FlowChannel *channel = &whole->channels[c];
    int place = places[channel->to.actor];
    if (actors[channel->to.actor].cluster != DSP_NONE && places[channel->from.actor] == place)
      d->sites[d->site_of[place]].state_bytes +=
          channel->is_implicit ? 0 : channel->tokens * channel->token_size;
    else
      d->queue_of[kept++] = c;
  }
  d->timings = ARENA_NEW(arena, Timing, d->graph.actor_count);
  for (int a = 0; a < d->graph.actor_count; a++)
    if (d->graph.actors[a].kind == FLOW_ACTOR)
      d->timings[a] = timing_of(d, a);
  return d;
}

uint32_t parameters_set_by(const Design *design, int actor) {
  uint32_t set = 0;
  for (int p = 0; p < design->graph.parameter_count; p++)
    set |= (uint32_t)(design->graph.parameters[p].modifier == actor) << p;
  return set;
}

uint32_t parameters_used_by(const Design *design, int actor) {
  if (actor >= design->graph.actor_count)
    return 0;
  const FlowSchedule *schedule = &design->analysis.schedules[actor];
  uint32_t used = 0;
  for (const DspBeat *beat = schedule->beats; beat < schedule->beats + schedule->beat_count; beat++)
    used |= beat->parameter >= 0 ? UINT32_C(1) << beat->parameter : 0;
  return used;
}

uint32_t parameters_needed_by(const Design *design, int actor) {
  const FlowGraph *graph = &design->graph;
  uint32_t needed = graph->actors[actor].reads;
  for (const FlowChannel *c = graph->channels; c < graph->channels + graph->channel_count; c++)
    needed |= (c->from.actor == actor ? product_parameters(&c->from.rate.scale) : 0) |
              (c->to.actor == actor ? product_parameters(&c->to.rate.scale) : 0);
  for (int i = 0; i < design->timings[actor].term_count; i++)
    needed |= product_parameters(&design->timings[actor].terms[i].scale);
  return needed & parameters_used_by(design, actor);
}

int64_t sequence_at(const FlowSequence *sequence, int64_t firing, const int64_t *values) {
  int64_t phase = firing % greater(dsp_phase_count(sequence->cycle), 1);
  int64_t value = dsp_phase_sum(sequence->cycle, phase + 1) - dsp_phase_sum(sequence->cycle, phase);
  return saturated_product(value, dsp_product_at(&sequence->scale, values));
}
