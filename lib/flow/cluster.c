// A cluster fires its members one after another, each as often as the local solution says: its
// count in an iteration, over the greatest common divisor of all their counts.
#include "lib/flow/cluster.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "lib/flow/product.h"

// Beyond these, the code or its arrays would outgrow the caches. Each attempt analyses the graph.
enum { MAX_MEMBERS = 32, MAX_INNER_BYTES = 256 << 10, MAX_ATTEMPTS = 256 };

int place_in(const FlowCluster *cluster, int actor) {
  for (int i = 0; i < cluster->count; i++)
    if (cluster->members[i] == actor)
      return i;
  return DSP_NONE;
}

int cluster_of(const FlowClusters *clusters, int actor) {
  for (int i = 0; i < arrlen(clusters->all); i++)
    if (place_in(&clusters->all[i], actor) != DSP_NONE)
      return i;
  return DSP_NONE;
}

static int64_t phases_of(const FlowGraph *graph, int actor) {
  return dsp_phase_count(graph->actors[actor].time.cycle);
}

const char *cluster_name(Arena *arena, const FlowGraph *graph, const FlowCluster *cluster) {
  const char *name = graph->actors[cluster->members[0]].name;
  for (int i = 1; i < cluster->count; i++)
    name = arena_format(arena, "%s+%s", name, graph->actors[cluster->members[i]].name);
  return name;
}

DspProduct cluster_total(const FlowGraph *graph, const FlowCluster *cluster, int actor,
                         const FlowSequence *sequence) {
  DspProduct total = cluster->firings[place_in(cluster, actor)];
  DspProduct cycle = cycle_total(sequence);
  total.factor /= phases_of(graph, actor);
  if (!dsp_product_multiply(&total, &cycle))
    total.factor = INT64_MAX;
  return total;
}

uint32_t cluster_reads(const FlowGraph *graph, const FlowCluster *cluster) {
  uint32_t reads = 0;
  for (int i = 0; i < cluster->count; i++)
    reads |= graph->actors[cluster->members[i]].reads | product_parameters(&cluster->firings[i]);
  return reads;
}

// Forming one

static bool is_inner(const FlowCluster *cluster, const FlowChannel *channel) {
  return !channel->is_implicit && place_in(cluster, channel->from.actor) != DSP_NONE &&
         place_in(cluster, channel->to.actor) != DSP_NONE;
}

static int64_t most_tokens(const FlowClusters *c, const FlowCluster *cluster,
                           const FlowChannel *channel) {
  DspProduct tokens = cluster_total(c->graph, cluster, channel->to.actor, &channel->to.rate);
  return dsp_product_at(&tokens, largest_values(c->arena, c->graph));
}

FlowCluster solve_cluster(const FlowClusters *c, const int *members, int count) {
  const DspProduct *repetitions = c->analysis->repetitions;
  DspProduct *firings = ARENA_NEW(c->arena, DspProduct, count);
  FlowCluster cluster = {members, firings, count, repetitions[members[0]]};
  for (int i = 1; i < count; i++)
    cluster.repetitions = product_gcd(&cluster.repetitions, &repetitions[members[i]]);
  for (int i = 0; i < count; i++) {
    firings[i] = product_quotient(&repetitions[members[i]], &cluster.repetitions);
    firings[i].factor *= phases_of(c->graph, members[i]);
  }
  return cluster;
}

// Whether another member that has yet to fire must do so before `actor` can.
static bool must_wait(const FlowClusters *c, const FlowCluster *cluster, const bool *has_fired,
                      int actor) {
  for (const FlowChannel *channel = c->graph->channels;
       channel < c->graph->channels + c->graph->channel_count; channel++)
    if (channel->to.actor == actor && is_inner(cluster, channel) &&
        !has_fired[place_in(cluster, channel->from.actor)] &&
        channel->tokens < most_tokens(c, cluster, channel))
      return true;
  return false;
}

// Returns false if there is no order in which each member can make all its firings at once.
static bool put_in_order(const FlowClusters *c, FlowCluster *cluster) {
  bool has_fired[2 * MAX_MEMBERS] = {0};
  int *order = ARENA_NEW(c->arena, int, cluster->count);
  for (int done = 0; done < cluster->count; done++) {
    int next = 0;
    while (next < cluster->count &&
           (has_fired[next] || must_wait(c, cluster, has_fired, cluster->members[next])))
      next++;
    if (next == cluster->count)
      return false;
    has_fired[next] = true;
    order[done] = cluster->members[next];
  }
  *cluster = solve_cluster(c, order, cluster->count);
  return true;
}

static uint32_t used_parameters(const FlowClusters *c, int actor) {
  const FlowSchedule *schedule = &c->analysis->schedules[actor];
  uint32_t used = 0;
  for (int i = 0; i < schedule->beat_count; i++)
    used |= schedule->beats[i].parameter >= 0 ? UINT32_C(1) << schedule->beats[i].parameter : 0;
  for (const FlowChannel *channel = c->graph->channels;
       channel < c->graph->channels + c->graph->channel_count; channel++)
    used |= channel->from.actor == actor ? product_parameters(&channel->from.rate.scale) : 0;
  return used;
}

static const char *parameter_fault(const FlowClusters *c, const FlowCluster *cluster) {
  uint32_t used = 0;
  for (int i = 0; i < cluster->count; i++)
    used |= used_parameters(c, cluster->members[i]);
  for (int p = 0; p < c->graph->parameter_count; p++) {
    const FlowParameter *parameter = &c->graph->parameters[p];
    bool is_set = place_in(cluster, parameter->modifier) != DSP_NONE;
    if (is_set && has_parameter(used, p))
      return arena_format(c->arena, "they would both set and use '%s'", parameter->name);
    if ((is_set || has_parameter(used, p)) &&
        !product_divides(&c->analysis->updates[p], &cluster->repetitions))
      return arena_format(c->arena, "'%s' would change within one of their firings",
                          parameter->name);
  }
  return NULL;
}

static const char *size_fault(const FlowClusters *c, const FlowCluster *cluster) {
  bool repeats = false;
  for (int i = 0; i < cluster->count; i++)
    repeats |= !product_equals(&cluster->firings[i], &DSP_PRODUCT_OF(1));
  double bytes = 0;
  for (const FlowChannel *channel = c->graph->channels;
       channel < c->graph->channels + c->graph->channel_count; channel++)
    if (is_inner(cluster, channel))
      bytes +=
          (double)channel->token_size *
          ((double)channel->tokens * 8 + (repeats ? (double)most_tokens(c, cluster, channel) : 0));
  if (repeats && c->keeps_grain)
    return "their firing would be a longer one, which costs a platform latency and memory";
  return bytes > MAX_INNER_BYTES ? "too many tokens would lie between them" : NULL;
}

// The paper's rule: an actor on a path that leaves the cluster and comes back, without initial
// tokens. DSP_NONE if there is none.
static int find_detour(const FlowClusters *c, const FlowCluster *cluster) {
  const FlowGraph *graph = c->graph;
  bool *is_reached = ARENA_NEW(c->arena, bool, graph->actor_count);
  for (bool has_spread = true; has_spread;) {
    has_spread = false;
    for (const FlowChannel *e = graph->channels; e < graph->channels + graph->channel_count; e++) {
      bool leaves = place_in(cluster, e->from.actor) != DSP_NONE;
      bool enters = place_in(cluster, e->to.actor) != DSP_NONE;
      if (e->tokens == 0 && is_reached[e->from.actor] && enters)
        return e->from.actor;
      bool spreads = e->tokens == 0 && (leaves || is_reached[e->from.actor]) && !enters;
      has_spread |= spreads && !is_reached[e->to.actor];
      is_reached[e->to.actor] |= spreads;
    }
  }
  return DSP_NONE;
}

static const char *cluster_fault(const FlowClusters *c, FlowCluster *cluster) {
  for (int i = 0; i < cluster->count; i++)
    if (c->graph->actors[cluster->members[i]].kind != FLOW_ACTOR)
      return "one is a port of the graph";
  if (cluster->count > MAX_MEMBERS)
    return "they would be too many";
  int detour = find_detour(c, cluster);
  if (detour != DSP_NONE)
    return arena_format(c->arena, "a path between them passes through '%s'",
                        c->graph->actors[detour].name);
  const char *fault = parameter_fault(c, cluster);
  if (!fault && !put_in_order(c, cluster))
    fault = "a cycle among them has too few tokens for each to make its firings at once";
  return fault ? fault : size_fault(c, cluster);
}

static int add_members(const FlowClusters *c, int actor, int *members, int count) {
  int place = cluster_of(c, actor);
  const FlowCluster *cluster =
      place == DSP_NONE ? &(FlowCluster){.members = &actor, .count = 1} : &c->all[place];
  for (int i = 0; i < cluster->count; i++)
    members[count++] = cluster->members[i];
  return count;
}

// The rule ignores channels with initial tokens, which may hold too few for a fused firing.
static bool stays_live(const FlowClusters *c) {
  Arena arena = {0};
  FlowGraph graph = clustered_graph(&(FlowClusters){&arena, c->graph, c->analysis, .all = c->all},
                                    &(const int *){NULL});
  bool is_live = analyze_graph(&arena, &graph, false).verdict == FLOW_SOUND;
  arena_free(&arena);
  return is_live;
}

const char *fuse_actors(FlowClusters *c, int first, int second) {
  int places[] = {cluster_of(c, first), cluster_of(c, second)};
  if (first == second || (places[0] != DSP_NONE && places[0] == places[1]))
    return NULL;
  int *members = ARENA_NEW(c->arena, int, 2 * MAX_MEMBERS);
  int count = add_members(c, second, members, add_members(c, first, members, 0));
  FlowCluster cluster = solve_cluster(c, members, count);
  const char *fault = cluster_fault(c, &cluster);
  if (fault)
    return fault;
  FlowClusters after = {c->arena, c->graph, c->analysis, .all = NULL};
  for (int i = 0; i < arrlen(c->all); i++)
    if (i != places[0] && i != places[1])
      arrput(after.all, c->all[i]);
  arrput(after.all, cluster);
  bool is_live = stays_live(&after);
  FlowCluster *dropped = is_live ? c->all : after.all;
  c->all = is_live ? after.all : c->all;
  arrfree(dropped);
  return is_live ? NULL : "the graph would deadlock";
}

static bool are_apart(const FlowClusters *c, const FlowChannel *channel, const int *cores) {
  int from = channel->from.actor;
  int to = channel->to.actor;
  return from != to && cores[from] == cores[to] && cores[from] != DSP_NONE &&
         c->graph->actors[from].kind == FLOW_ACTOR && c->graph->actors[to].kind == FLOW_ACTOR &&
         (cluster_of(c, from) == DSP_NONE || cluster_of(c, from) != cluster_of(c, to));
}

// One fusion may remove the path that kept two others apart, so it goes round until none is made.
void fuse_on_cores(FlowClusters *c, const int *cores) {
  const FlowGraph *graph = c->graph;
  const char **faults = ARENA_NEW(c->arena, const char *, graph->channel_count);
  int attempts = 0;
  for (bool has_fused = true; has_fused;) {
    has_fused = false;
    for (int i = 0; i < graph->channel_count && attempts < MAX_ATTEMPTS; i++) {
      const FlowChannel *channel = &graph->channels[i];
      if (are_apart(c, channel, cores)) {
        attempts++;
        faults[i] = fuse_actors(c, channel->from.actor, channel->to.actor);
        has_fused |= !faults[i];
      }
    }
  }
  for (int i = 0; i < graph->channel_count; i++) {
    const FlowChannel *channel = &graph->channels[i];
    if (faults[i] && are_apart(c, channel, cores))
      report_at(channel->location, MlirDiagnosticRemark, "[%s missed] '%s' and '%s' stay apart: %s",
                optimization_name(ACTOR_FUSION), graph->actors[channel->from.actor].name,
                graph->actors[channel->to.actor].name, faults[i]);
  }
}
