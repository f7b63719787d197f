// flow-check proves a graph sound, and flow-map places and fuses its actors.
#include "lib/passes.h"

#include "dialect/dsp/remarks.h"
#include "lib/flow/fusion.h"
#include "lib/flow/mapping.h"
#include "lib/flow/product.h"

// Whatever no input holds back would run for ever, unless something that an input drives does.
static bool check_pace(Arena *arena, const FlowGraph *graph) {
  const bool *is_driven = driven_actors(arena, graph);
  bool *is_paced = arena_copy(arena, is_driven, (size_t)graph->actor_count * sizeof(bool));
  bool has_inputs = false;
  for (int i = 0; i < graph->actor_count; i++)
    has_inputs |= is_driven[i];
  for (bool has_spread = has_inputs; has_spread;) {
    has_spread = false;
    for (const FlowChannel *c = graph->channels; c < graph->channels + graph->channel_count; c++) {
      has_spread |= is_paced[c->to.actor] && !is_paced[c->from.actor];
      is_paced[c->from.actor] |= is_paced[c->to.actor];
    }
  }
  for (int i = graph->actor_count - 1; has_inputs && i >= 0; i--) {
    if (!is_paced[i]) {
      report_at(
          graph->actors[i].location, MlirDiagnosticError,
          "'%s' neither depends on an input of the graph nor feeds an actor that does, so the "
          "end of the input would not stop it",
          graph->actors[i].name);
      return false;
    }
  }
  return true;
}

typedef bool GraphPass(const Model *model, FlowClusters *clusters);

static bool on_sound_graphs(MlirOperation module, GraphPass *pass) {
  MlirOperation *functions = graphs_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++) {
    Arena arena = {0};
    Model model;
    done = build_model(&arena, functions[i], &model);
    FlowAnalysis analysis = done ? analyze_graph(&arena, &model.graph, true) : (FlowAnalysis){0};
    FlowClusters clusters = {&arena, &model.graph, &analysis, .all = NULL};
    done = done && analysis.verdict == FLOW_SOUND && check_pace(&arena, &model.graph) &&
           (!pass || pass(&model, &clusters));
    arrfree(clusters.all);
    model_free(&model);
    arena_free(&arena);
  }
  arrfree(functions);
  return done;
}

bool pass_flow_check(MlirOperation module) {
  return on_sound_graphs(module, NULL);
}

static void explain_cluster(Arena *arena, const FlowGraph *graph, const FlowCluster *cluster,
                            MlirOperation op) {
  const char *schedule = "";
  for (int i = 0; i < cluster->count; i++) {
    const char *count = product_text(arena, graph, &cluster->firings[i]);
    bool is_once = product_equals(&cluster->firings[i], &DSP_PRODUCT_OF(1));
    schedule = arena_format(arena, "%s%s%s%s%s", schedule, i ? "; " : "",
                            graph->actors[cluster->members[i]].name, is_once ? "" : "^",
                            is_once ? "" : count);
  }
  remark(op, ACTOR_FUSION, "%d actors are one, whose firing is %s", cluster->count, schedule);
}

// An earlier mapping is dropped.
static bool map(const Model *model, FlowClusters *clusters) {
  MlirOperation *ops = ops_of(body_of(model->function, 0));
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_CLUSTER)
      mlirOperationDestroy(ops[i]);
  arrfree(ops);
  Settings settings = settings_of(model->function);
  int *cores = ARENA_NEW(clusters->arena, int, model->graph.actor_count);
  if (!map_graph(&settings, clusters, cores))
    return false;
  for (int i = 0; i < model->graph.actor_count; i++)
    set_core(model->nodes[i], cores[i]);
  for (const FlowCluster *c = clusters->all; c < clusters->all + arrlen(clusters->all); c++) {
    MlirOperation op = build_cluster(clusters->arena, model, c);
    set_core(op, cores[c->members[0]]);
    explain_cluster(clusters->arena, &model->graph, c, op);
  }
  return true;
}

bool pass_flow_map(MlirOperation module) {
  return on_sound_graphs(module, map);
}
