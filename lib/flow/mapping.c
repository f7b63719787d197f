// Whether the actors of a chain can be fused is dear to find out. So it is asked only of the chains
// that a search has chosen, and the search is made again without those that fail.
#include "lib/flow/mapping.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"

#include <math.h>

enum { EXHAUSTIVE_STEPS = 50 * 1000 * 1000 };

static bool report_homeless(const Problem *p, int index) {
  const FlowActor *actor = &p->graph->actors[index];
  report_at(actor->location, MlirDiagnosticError, "'%s' cannot run on %s: %s", actor->name,
            actor->pin ? arena_format(p->arena, "'%s', to which it is pinned", actor->pin)
                       : p->platform->name,
            homeless_reason(p, index));
  return false;
}

// What an actor adds to the use of its core.
static double share_of(const Tally *tally, int actor, Use use) {
  const Problem *p = tally->problem;
  if (use == USE_MEMORY || use == USE_CONFIGURATIONS)
    return use == USE_MEMORY ? p->actors[actor].memory : tally->chosen[actor]->configurations;
  int count = 0;
  for (int i = p->incidence.first[actor]; i < p->incidence.first[actor + 1]; i++) {
    const NetChannel *channel = &p->net.channels[p->incidence.channels[i]];
    count += (channel->to == actor) == (use == USE_INPUTS) &&
             tally->chosen[channel->from]->core != tally->chosen[channel->to]->core;
  }
  return count;
}

static bool report_excess(const Tally *tally, int core, Use use) {
  static const char *const units[] = {[USE_MEMORY] = "bytes of memory",
                                      [USE_INPUTS] = "input ports",
                                      [USE_OUTPUTS] = "output ports",
                                      [USE_CONFIGURATIONS] = "configurations"};
  const Problem *p = tally->problem;
  int culprit = DSP_NONE;
  for (int a = 0; a < p->graph->actor_count; a++)
    if (tally->chosen[a]->core == core &&
        (culprit == DSP_NONE || share_of(tally, a, use) > share_of(tally, culprit, use)))
      culprit = a;
  const PlatformCore *home = &p->platform->cores[core];
  double own = share_of(tally, culprit, use), others = tally->uses[core].of[use] - own;
  report_at(p->graph->actors[culprit].location, MlirDiagnosticError,
            "the graph does not fit %s: in the best placement found, '%s' needs %.0f %s%s, and its "
            "core '%s' has %.0f",
            p->platform->name, p->graph->actors[culprit].name, own, units[use],
            others > 0 ? arena_format(p->arena, " beside the %.0f of others", others) : "",
            home->name, limit_of(home, use));
  return false;
}

static bool check_fit(const Tally *tally) {
  const Problem *p = tally->problem;
  for (int a = 0; a < p->graph->actor_count; a++)
    if (!tally->chosen[a])
      return report_homeless(p, a);
  for (int core = 0; core < p->platform->core_count; core++)
    for (Use use = 0; use < USE_COUNT; use++)
      if (tally->uses[core].of[use] > limit_of(&p->platform->cores[core], use))
        return report_excess(tally, core, use);
  return true;
}

// Returns false, with no clusters, after forbidding the chains that cannot be fused.
static bool fuse_chains(Problem *p, const Placement *placement, FlowClusters *clusters) {
  bool are_fused = true;
  for (int a = 0; a < p->graph->actor_count; a++) {
    const Option *option = placement->chosen[a];
    const char *fault = NULL;
    for (int i = 1; option->chain && option->members[0] == a && !fault && i < option->count; i++)
      fault = fuse_actors(clusters, option->members[i - 1], option->members[i]);
    if (fault)
      forbid_chain(p, option, arena_format(p->arena, "its actors cannot be fused: %s", fault));
    are_fused &= !fault;
  }
  if (!are_fused)
    arrfree(clusters->all);
  return are_fused;
}

static bool search_once(Mapping *m, bool is_exhaustive, double effort) {
  const Problem *p = &m->problem;
  for (int a = 0; a < p->graph->actor_count; a++)
    if (arrlen(p->actors[a].options) == 0)
      return report_homeless(p, a);
  m->placement = search_placement(p, effort);
  if (is_exhaustive && !search_exhaustively(p, &m->placement, EXHAUSTIVE_STEPS)) {
    report_at(p->graph->location, MlirDiagnosticError,
              "the graph has too many placements for --exhaustive, which gives up after %d steps",
              EXHAUSTIVE_STEPS);
    return false;
  }
  set_placement(&m->tally, m->placement.chosen);
  return check_fit(&m->tally);
}

// With shared memory, a port of the graph goes to the core of an actor that it is joined to.
static const int *final_cores(const Mapping *m) {
  const FlowGraph *graph = m->problem.graph;
  int *cores = ARENA_NEW(m->problem.arena, int, graph->actor_count);
  for (int a = 0; a < graph->actor_count; a++)
    cores[a] = m->placement.chosen[a]->core;
  for (int c = graph->channel_count; m->problem.platform->is_shared_memory && c-- > 0;) {
    int from = graph->channels[c].from.actor, to = graph->channels[c].to.actor;
    if (graph->actors[to].kind == FLOW_OUTPUT)
      cores[to] = cores[from];
    else if (graph->actors[from].kind == FLOW_INPUT)
      cores[from] = cores[to];
  }
  return cores;
}

const Mapping *place_graph(const Settings *settings, FlowClusters *clusters, int64_t cycle_work) {
  Arena *arena = clusters->arena;
  const Platform *platform =
      platform_of(arena, mlirLocationGetContext(clusters->graph->location), settings);
  if (!platform)
    return NULL;
  Mapping *m = ARENA_NEW(arena, Mapping, 1);
  m->problem = pose_problem(arena, clusters->graph, clusters->analysis, platform);
  m->tally = empty_tally(arena, &m->problem, (Loops){0});
  bool fits = find_options(&m->problem, is_enabled(settings, ACTOR_FUSION));
  // The efforts of all rounds have a finite sum.
  for (int round = 1; fits; round++) {
    fits = search_once(m, settings->is_exhaustive, round <= 2 ? 1 : 4.0 / round / round);
    if (fits && fuse_chains(&m->problem, &m->placement, clusters))
      break;
  }
  problem_free(&m->problem);
  if (!fits)
    return NULL;
  Placement *placement = &m->placement;
  if (!placement->critical.is_exact && cycle_work > 0)
    placement->critical = critical_cycle(arena, &m->problem, placement->chosen, cycle_work);
  placement->score.period = fmax(placement->score.period, placement->critical.period);
  m->cores = final_cores(m);
  explain_mapping(m);
  return m;
}

bool map_graph(const Settings *settings, FlowClusters *clusters, int *cores) {
  const Mapping *mapping = asks_for_mapping(settings) ? place_graph(settings, clusters, 0) : NULL;
  if (asks_for_mapping(settings) && !mapping)
    return false;
  int *programmable = ARENA_NEW(clusters->arena, int, clusters->graph->actor_count);
  for (int a = 0; a < clusters->graph->actor_count; a++) {
    cores[a] = mapping ? mapping->cores[a] : 0;
    programmable[a] = mapping && mapping->placement.chosen[a]->chain ? DSP_NONE : cores[a];
  }
  clusters->keeps_grain = settings->platform.text;
  if (is_enabled(settings, ACTOR_FUSION))
    fuse_on_cores(clusters, programmable);
  return true;
}
