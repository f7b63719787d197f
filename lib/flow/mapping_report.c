// A mapping as remarks, as a part of the report of `dsp-opt analyze`, and as JSON.
#include "lib/flow/mapping.h"

#include "dialect/dsp/remarks.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const char *bottleneck_text(const Mapping *m) {
  for (int i = 0; i < m->tally.load_count; i++)
    if (!is_less(m->tally.loads[i], m->placement.score.period))
      return load_name(m->problem.arena, &m->problem, i);
  return "the critical cycle";
}

static const char *core_name(const Mapping *m, int actor) {
  return m->problem.platform->cores[m->cores[actor]].name;
}

static bool is_actor(const Mapping *m, int actor) {
  return m->problem.graph->actors[actor].kind == FLOW_ACTOR;
}

void explain_mapping(const Mapping *m) {
  const Problem *p = &m->problem;
  for (int a = 0; a < p->graph->actor_count; a++) {
    const FlowActor *actor = &p->graph->actors[a];
    const Option *option = m->placement.chosen[a];
    if (!is_actor(m, a))
      continue;
    const char *how = option->chain        ? arena_format(p->arena, ", in its chain [%s]",
                                                          chain_text(p->arena, option->chain))
                      : actor->has_effects ? ", with all that print or call C"
                                           : "";
    report_at(actor->location, MlirDiagnosticRemark,
              "[placement] '%s' %s core '%s'%s, and takes %.0f of its %.0f cycles in an iteration",
              actor->name, actor->pin ? "is pinned to" : "runs on", core_name(m, a), how,
              actor_cycles(p, option, a), m->tally.loads[option->core]);
    if (!option->chain && p->actors[a].obstacle)
      report_at(actor->location, MlirDiagnosticRemark,
                "[placement missed] '%s' has no accelerator: %s", actor->name,
                p->actors[a].obstacle);
  }
  report_at(p->graph->location, MlirDiagnosticRemark,
            "[placement] the modelled period is %.10g cycles, set by %s", m->placement.score.period,
            bottleneck_text(m));
}

static void print_core(const Mapping *m, int core, int width, FILE *out) {
  const Problem *p = &m->problem;
  double load = m->tally.loads[core], period = m->placement.score.period;
  fprintf(out, "%-*s  %12.0f  %3.0f%%  %10.0f", width, p->platform->cores[core].name, load,
          period > 0 ? 100 * load / period : 0, m->tally.uses[core].of[USE_MEMORY]);
  const char *gap = "  ";
  for (int a = 0; a < p->graph->actor_count; a++) {
    const Option *option = m->placement.chosen[a];
    if (option->core != core || !is_actor(m, a) || option->members[0] != a)
      continue;
    for (int i = 0; i < option->count; i++, gap = ", ")
      fprintf(out, "%s%s", i > 0 && option->chain ? "+" : gap,
              p->graph->actors[option->members[i]].name);
  }
  fputc('\n', out);
}

void print_mapping(const Mapping *m, FILE *out) {
  const Platform *platform = m->problem.platform;
  const Score *score = &m->placement.score;
  int width = (int)strlen("core");
  for (int i = 0; i < platform->core_count; i++)
    width = (int)fmax(width, (double)strlen(platform->cores[i].name));
  fprintf(out, "\nmapping onto %s\n%-*s  %12s  %4s  %10s  actors\n", platform->name, width, "core",
          "cycles", "load", "memory");
  for (int i = 0; i < platform->core_count; i++)
    if (m->tally.uses[i].actors > 0)
      print_core(m, i, width, out);
  fprintf(out, "\nmodelled period: %.10g cycles (%.4g us), set by %s\n", score->period,
          1e6 * score->period / platform->clock, bottleneck_text(m));
  fprintf(out, "modelled latency: %.10g cycles\ntraffic: %.0f bytes times hops in an iteration\n",
          score->latency, score->traffic);
}

static json_t *cores_json(const Mapping *m) {
  const Platform *platform = m->problem.platform;
  json_t *cores = json_object();
  for (int i = 0; i < platform->core_count; i++) {
    const double *use = m->tally.uses[i].of;
    json_object_set_new(cores, platform->cores[i].name,
                        json_pack("{sf sf si si sf}", "cycles", m->tally.loads[i], "memory",
                                  use[USE_MEMORY], "inputs", (int)use[USE_INPUTS], "outputs",
                                  (int)use[USE_OUTPUTS], "configurations",
                                  use[USE_CONFIGURATIONS]));
  }
  return cores;
}

json_t *mapping_json(const Mapping *m) {
  const FlowGraph *graph = m->problem.graph;
  json_t *actors = json_object(), *chains = json_array();
  for (int a = 0; a < graph->actor_count; a++) {
    const Option *option = m->placement.chosen[a];
    if (is_actor(m, a))
      json_object_set_new(actors, graph->actors[a].name, json_string(core_name(m, a)));
    if (!option->chain || option->members[0] != a)
      continue;
    json_t *members = json_array();
    for (int i = 0; i < option->count; i++)
      json_array_append_new(members, json_string(graph->actors[option->members[i]].name));
    json_array_append_new(chains, members);
  }
  const Score *score = &m->placement.score;
  return json_pack("{sf ss sf sf so so so}", "period", score->period, "bottleneck",
                   bottleneck_text(m), "latency", score->latency, "traffic", score->traffic,
                   "actors", actors, "chains", chains, "cores", cores_json(m));
}
