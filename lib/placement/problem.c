#include "lib/placement/problem.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"
#include "lib/flow/product.h"

#include <math.h>
#include <stdlib.h>

static void measure_actors(Problem *p) {
  for (int a = 0; a < p->graph->actor_count; a++) {
    const NetActor *actor = &p->net.actors[a];
    p->actors[a] = (ActorNeeds){.cycles = (double)actor->cycles * (double)actor->time->cycle.sum,
                                .firings = (double)actor->cycles * (double)phases_of(actor),
                                .memory = (double)p->graph->actors[a].state_bytes};
  }
}

// The largest firing's tokens.
static void claim_buffer(Problem *p, const FlowChannel *channel, const FlowEnd *end,
                         int64_t initial) {
  int64_t most = greater(dsp_phase_most(end->rate.start), dsp_phase_most(end->rate.cycle));
  double tokens =
      ((double)most * (double)dsp_product_at(&end->rate.scale, p->values)) + (double)initial;
  if (p->graph->actors[end->actor].kind == FLOW_ACTOR)
    p->actors[end->actor].memory += tokens * (double)channel->token_size;
}

static void measure_channels(Problem *p) {
  const Platform *platform = p->platform;
  bool *could_cross = ARENA_NEW(p->arena, bool, p->net.channel_count);
  for (int c = 0; c < p->graph->channel_count; c++) {
    const FlowChannel *channel = &p->graph->channels[c];
    claim_buffer(p, channel, &channel->from, 0);
    claim_buffer(p, channel, &channel->to, channel->tokens);
    could_cross[c] = !platform->is_shared_memory || is_inner_channel(p->graph, c);
    double bytes =
        (double)iteration_tokens(&p->net, &p->net.channels[c]) * (double)channel->token_size;
    p->transfers[c] =
        (Transfer){bytes, platform->is_shared_memory
                              ? bytes * platform->per_byte
                              : flits_of(&platform->mesh, bytes) * platform->mesh.per_flit};
  }
  p->incidence = incidence_of(p->arena, &p->net, EITHER_WAY, could_cross);
}

// Round a cycle, batches can be no larger than its initial tokens, and each one is waited for.
static void charge_handovers(Problem *p, const Net *part) {
  double handovers = (double)INT64_MAX;
  for (const NetChannel *c = part->channels; c < part->channels + part->channel_count; c++) {
    const NetChannel *whole = &p->net.channels[c->origin];
    if (c->from != c->to && c->tokens > 0)
      handovers = fmin(handovers, (double)iteration_tokens(&p->net, whole) / (double)c->tokens);
  }
  for (const NetChannel *c = part->channels; c < part->channels + part->channel_count; c++) {
    const NetChannel *whole = &p->net.channels[c->origin];
    if (c->origin < p->graph->channel_count)
      p->transfers[c->origin].cycles +=
          p->platform->per_handover * fmin(handovers, p->actors[whole->from].firings);
  }
}

static void find_cycles(Problem *p) {
  bool *joins = ARENA_NEW(p->arena, bool, p->net.channel_count);
  for (int c = 0; c < p->net.channel_count; c++)
    joins[c] = !is_idle(&p->net.channels[c]) && p->net.channels[c].from != p->net.channels[c].to;
  NetParts parts = cyclic_parts(p->arena, &p->net, joins);
  p->has_cycles = parts.count > 0;
  for (int i = 0; i < parts.count; i++)
    charge_handovers(p, &parts.nets[i]);
}

// Appends `first`, and then each actor that has nothing else to wait for.
static void follow_flow(const Problem *p, int first, int *awaited, int *order, int *count) {
  int *ready = NULL;
  arrput(ready, first);
  while (arrlen(ready) > 0) {
    int actor = order[(*count)++] = arrpop(ready);
    awaited[actor] = DSP_NONE;
    for (int i = p->incidence.first[actor + 1]; i-- > p->incidence.first[actor];) {
      const NetChannel *channel = &p->net.channels[p->incidence.channels[i]];
      if (channel->from == actor && channel->tokens == 0 && --awaited[channel->to] == 0)
        arrput(ready, channel->to);
    }
  }
  arrfree(ready);
}

// Phases can keep a cycle without initial tokens alive. The second round enters those anywhere.
static const int *flow_order(const Problem *p) {
  int actor_count = p->graph->actor_count, count = 0;
  int *awaited = ARENA_NEW(p->arena, int, actor_count),
      *order = ARENA_NEW(p->arena, int, actor_count);
  for (int a = 0; a < actor_count; a++) {
    for (int i = p->incidence.first[a]; i < p->incidence.first[a + 1]; i++) {
      const NetChannel *channel = &p->net.channels[p->incidence.channels[i]];
      awaited[a] += channel->to == a && channel->tokens == 0;
    }
  }
  for (int round = 0; round < 2; round++)
    for (int a = 0; a < actor_count; a++)
      if (round == 0 ? awaited[a] == 0 : awaited[a] > 0)
        follow_flow(p, a, awaited, order, &count);
  return order;
}

Problem pose_problem(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                     const Platform *platform) {
  Problem p = {arena,
               graph,
               analysis,
               platform,
               largest_values(arena, graph),
               .actors = ARENA_NEW(arena, ActorNeeds, graph->actor_count),
               .transfers = ARENA_NEW(arena, Transfer, graph->channel_count)};
  p.net = net_of(arena, analysis->wired, analysis->repetitions, p.values);
  measure_actors(&p);
  measure_channels(&p);
  find_cycles(&p);
  p.order = flow_order(&p);
  return p;
}

void problem_free(Problem *problem) {
  for (int a = 0; a < problem->graph->actor_count; a++)
    arrfree(problem->actors[a].options);
}

double actor_cycles(const Problem *problem, const Option *option, int actor) {
  return option->chain
             ? option->cycles / option->count
             : problem->actors[actor].cycles / problem->platform->cores[option->core].speed;
}

double least_cycles(const Problem *problem, int actor) {
  const Option **options = problem->actors[actor].options;
  double least = 0;
  for (ptrdiff_t i = 0; i < arrlen(options); i++)
    least = fmin(i ? least : INFINITY, actor_cycles(problem, options[i], actor));
  return least;
}

typedef struct {
  double weight;
  int actor;
} Weighed;

static int compare_weights(const void *a, const void *b) {
  const Weighed *first = a, *second = b;
  int order = (first->weight < second->weight) - (first->weight > second->weight);
  return order ? order : first->actor - second->actor;
}

const int *heaviest_first(Arena *arena, const Problem *problem) {
  int count = problem->graph->actor_count;
  Weighed *weighed = ARENA_NEW(arena, Weighed, count);
  for (int a = 0; a < count; a++)
    weighed[a] =
        (Weighed){arrlen(problem->actors[a].options) > 1 ? least_cycles(problem, a) : INFINITY, a};
  qsort(weighed, (size_t)count, sizeof *weighed, compare_weights);
  int *order = ARENA_NEW(arena, int, count);
  for (int i = 0; i < count; i++)
    order[i] = weighed[i].actor;
  return order;
}
