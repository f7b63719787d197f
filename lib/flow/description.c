// Describes a graph to the runtime, and sizes its batches and queues.
#include "lib/flow/outline.h"

#include "dialect/ir/lists.h"
#include "dialect/support/integers.h"
#include "lib/flow/product.h"

#include <string.h>

// A batch pays for its call, and yet leaves other cores something to do. A queue holds two batches
// or more, and stays in the second-level cache where the rates allow.
enum { BATCH_CYCLES = 1 << 18, QUEUE_BYTES = 64 << 10, BATCHES_PER_QUEUE = 4 };

typedef struct {
  Arena *arena;
  const Model *model;
  const FlowClusters *clusters;
  const int64_t *largest;
  DspActor *actors;
  DspChannel *channels; // stb_ds array
} Describer;

static const char *position_text(Arena *arena, MlirLocation location) {
  if (!mlirLocationIsAFileLineColRange(location))
    return "dsp-opt";
  return arena_format(arena, "%s:%d:%d",
                      mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data,
                      mlirLocationFileLineColRangeGetStartLine(location),
                      mlirLocationFileLineColRangeGetStartColumn(location));
}

static void describe_actors(Describer *d, DspGraph *runtime, MlirValue **initial) {
  const FlowGraph *graph = &d->model->graph;
  const bool *is_driven = driven_actors(d->arena, graph);
  for (int i = 0; i < graph->actor_count; i++) {
    const FlowActor *actor = &graph->actors[i];
    const FlowSchedule *schedule = &d->clusters->analysis->schedules[i];
    MlirOperation node = d->model->nodes[i];
    d->actors[i] = (DspActor){.name = actor->name,
                              .position = position_text(d->arena, actor->location),
                              .beats = schedule->beats,
                              .beat_count = schedule->beat_count,
                              .kind = (DspActorKind)actor->kind,
                              .first_state = (int32_t)arrlen(*initial),
                              .state_count = (int32_t)operand_count(node),
                              .phase_count = d->model->infos[i].phase_count,
                              .cluster = DSP_NONE,
                              .is_driven = is_driven[i]};
    if (actor->kind != FLOW_ACTOR)
      d->actors[i].boundary =
          actor->kind == FLOW_INPUT ? runtime->input_count++ : runtime->output_count++;
    append_values(initial, operand_list(d->arena, node));
  }
  for (int k = 0; k < arrlen(d->clusters->all); k++) {
    const FlowCluster *cluster = &d->clusters->all[k];
    for (int i = 0; i < cluster->count; i++) {
      d->actors[cluster->members[i]].cluster = graph->actor_count + k;
      d->actors[cluster->members[i]].firings = cluster->firings[i];
    }
  }
}

// The most that one firing moves at this end, of the actor or of its cluster.
static int64_t burst_at(const Describer *d, const FlowEnd *end) {
  int cluster = cluster_of(d->clusters, end->actor);
  DspProduct tokens = end->rate.scale;
  tokens.factor = dsp_phase_most(end->rate.cycle);
  if (cluster != DSP_NONE)
    tokens = cluster_total(&d->model->graph, &d->clusters->all[cluster], end->actor, &end->rate);
  return dsp_product_at(&tokens, d->largest);
}

// For each channel, the bound of the graph as it is fused; 0 within a cluster.
static const int64_t *fused_bounds(const Describer *d) {
  const int *places = NULL;
  FlowGraph fused = clustered_graph(d->clusters, &places);
  const int64_t *next = analyze_graph(d->arena, &fused, false).bounds;
  int64_t *bounds = ARENA_NEW(d->arena, int64_t, d->model->link_count);
  for (int i = 0; next && i < d->model->link_count; i++) {
    const FlowChannel *channel = &d->model->graph.channels[i];
    bool is_inner = d->actors[channel->from.actor].cluster != DSP_NONE &&
                    places[channel->from.actor] == places[channel->to.actor];
    bounds[i] = is_inner ? 0 : *next++;
  }
  return bounds;
}

static DspChannelEnd describe_end(const FlowEnd *end) {
  return (DspChannelEnd){end->actor, end->rate.cycle, end->rate.scale};
}

static void describe_channels(Describer *d, MlirValue **initial) {
  const int64_t *bounds = fused_bounds(d);
  for (int i = 0; i < d->model->link_count; i++) {
    const FlowChannel *channel = &d->model->graph.channels[i];
    const ChannelLink *link = &d->model->links[i];
    const Port *token = &d->model->infos[channel->to.actor].ports[INPUTS][link->input].token;
    int64_t burst = greater(burst_at(d, &channel->from), burst_at(d, &channel->to));
    int64_t slack =
        greater(QUEUE_BYTES / channel->token_size, saturated_product(burst, BATCHES_PER_QUEUE));
    int64_t bound = greater(bounds[i], d->clusters->analysis->bounds[i]);
    DspChannel described = {channel->name,
                            describe_end(&channel->from),
                            describe_end(&channel->to),
                            .token = {.rank = token->shape.rank, .element = token->element},
                            .capacity = lesser(saturated_sum(bound, slack), DSP_UNBOUNDED),
                            .initial = link->tokens.ptr ? (int32_t)arrlen(*initial) : DSP_NONE,
                            .parameter = DSP_NONE};
    memcpy(described.token.shape, token->shape.lengths, sizeof described.token.shape);
    arrput(d->channels, described);
    if (link->tokens.ptr)
      arrput(*initial, link->tokens);
  }
}

static DspParameter describe_parameter(Describer *d, int index) {
  const FlowGraph *graph = &d->model->graph;
  const FlowParameter *p = &graph->parameters[index];
  DspParameter parameter = {p->name,        p->values,           p->value_count,
                            p->modifier,    .period = p->period, .least = p->least,
                            .most = p->most};
  const ActorInfo *modifier = &d->model->infos[p->modifier];
  for (int i = 0; i < modifier->setting_count; i++)
    if (modifier->settings[i].parameter == index)
      parameter.state = d->actors[p->modifier].first_state + modifier->settings[i].state;
  for (int i = 0; i < modifier->port_count[OUTPUTS]; i++)
    parameter.sets_own_rate |= modifier->ports[OUTPUTS][i].rate.scale.powers[index] > 0;
  for (int user = 0; user < graph->actor_count; user++)
    for (int k = 0; k < d->actors[user].beat_count; k++)
      if (d->actors[user].beats[k].parameter == index)
        arrput(d->channels,
               ((DspChannel){arena_format(d->arena, "%s -> %s", p->name, d->actors[user].name),
                             {.actor = p->modifier},
                             {.actor = user},
                             {.element = DSP_I64},
                             DSP_UNBOUNDED,
                             DSP_NONE,
                             index}));
  return parameter;
}

static double cycles_in_iteration(const Describer *d, int actor) {
  DspProduct cycle = cycle_total(&d->model->graph.actors[actor].time);
  return (double)dsp_product_at(&cycle, d->largest) *
         (double)dsp_product_at(&d->clusters->analysis->repetitions[actor], d->largest);
}

static DspUnit describe_unit(const Describer *d, const FlowCluster *unit, const char *name) {
  DspUnit described = {name, .core = d->model->infos[unit->members[0]].core};
  for (int i = 0; i < unit->count; i++)
    described.cycles += cycles_in_iteration(d, unit->members[i]);
  double firings = (double)dsp_product_at(&unit->repetitions, d->largest) *
                   (unit->count == 1 ? (double)d->actors[unit->members[0]].phase_count : 1);
  double affordable = BATCH_CYCLES * firings / (described.cycles + firings);
  described.most = greater((int64_t)affordable, 1);
  for (int i = 0; i < d->model->link_count; i++) {
    const FlowChannel *channel = &d->model->graph.channels[i];
    const FlowEnd *ends[] = {&channel->from, &channel->to};
    for (int side = 0; side < 2; side++)
      if (place_in(unit, ends[side]->actor) != DSP_NONE)
        described.most = lesser(described.most,
                                greater(d->channels[i].capacity / 2 / burst_at(d, ends[side]), 1));
  }
  return described;
}

void describe_graph(const Model *model, const FlowClusters *clusters, CompiledGraph *compiled,
                    MlirValue **initial) {
  Arena *arena = clusters->arena;
  const FlowGraph *graph = &model->graph;
  Describer d = {arena,
                 model,
                 clusters,
                 largest_values(arena, graph),
                 ARENA_NEW(arena, DspActor, graph->actor_count),
                 NULL};
  DspGraph *runtime = &compiled->runtime;
  *runtime = (DspGraph){d.actors, .actor_count = graph->actor_count,
                        .unit_count = graph->actor_count + (int32_t)arrlen(clusters->all),
                        .parameter_count = graph->parameter_count};
  describe_actors(&d, runtime, initial);
  describe_channels(&d, initial);
  DspParameter *parameters = ARENA_NEW(arena, DspParameter, graph->parameter_count);
  for (int i = 0; i < graph->parameter_count; i++)
    parameters[i] = describe_parameter(&d, i);
  runtime->parameters = parameters;
  runtime->units = compiled->units = ARENA_NEW(arena, DspUnit, runtime->unit_count);
  for (int i = 0; i < runtime->unit_count; i++) {
    FlowCluster unit = i < graph->actor_count ? solve_cluster(clusters, &i, 1)
                                              : clusters->all[i - graph->actor_count];
    compiled->units[i] = describe_unit(&d, &unit, cluster_name(arena, graph, &unit));
    runtime->core_count = (int32_t)greater(runtime->core_count, compiled->units[i].core + 1);
  }
  runtime->channels = arena_copy(arena, d.channels, arrlenu(d.channels) * sizeof *d.channels);
  runtime->channel_count = (int32_t)arrlen(d.channels);
  arrfree(d.channels);
}
