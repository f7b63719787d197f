// Chooses among the graphs that a function of patterns can be, by their periods.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"
#include "lib/flow/model.h"
#include "lib/flow/period.h"
#include "lib/flow/product.h"

#include <math.h>

#define BIT(optimization) (UINT64_C(1) << (optimization))

typedef struct {
  const char *name;
  bool is_parallel;
  uint64_t disabled;
} Form;

// From the simplest on, which wins a tie. A map that is not fused into a reduction can be parallel
// even where that cannot.
static const Form forms[] = {
    {"sequential", false, 0},
    {"parallel map", true, BIT(PARTIAL_REDUCTION) | BIT(MAP_REDUCE)},
    {"tree reduce", true, BIT(SPLIT_JOIN)},
    {"parallel map and tree reduce", true, 0},
};

static bool take_form(DspoptCompiler *compiler, MlirOperation module, const Form *form) {
  Settings settings = settings_of(module);
  Settings own = settings;
  own.cores = form->is_parallel ? settings.cores : 1;
  own.disabled |= form->disabled;
  settings_attach(module, &own);
  bool done = (settings.level < 2 || rewrite_patterns(compiler, module)) &&
              run_pipeline(compiler, module, "flow-from-patterns");
  // A fused actor waits for all its inputs, so a piece would wait for those that it is joined with.
  settings.disabled |= settings.cores > 1 ? BIT(ACTOR_FUSION) : 0;
  settings_attach(module, &settings);
  return done;
}

typedef struct {
  double period;
  int actors;
} Trial;

static bool try_form(DspoptCompiler *compiler, MlirOperation module, const Form *form,
                     Trial *trial) {
  Arena arena = {0};
  Model model = {0};
  MlirOperation copy = mlirOperationClone(module);
  bool explains = compiler->explains;
  compiler->explains = false;
  bool done = take_form(compiler, copy, form) &&
              build_model(&arena, mlirBlockGetFirstOperation(body_of(copy, 0)), &model);
  compiler->explains = explains;
  FlowAnalysis analysis = done ? analyze_graph(&arena, &model.graph, true) : (FlowAnalysis){0};
  done = done && analysis.verdict == FLOW_SOUND;
  if (done) {
    FlowPeriod period =
        find_period(&arena, &analysis, largest_values(&arena, &model.graph), PERIOD_WORK);
    *trial =
        (Trial){period.overflows ? INFINITY : ratio_value(period.upper), model.graph.actor_count};
  }
  model_free(&model);
  arena_free(&arena);
  mlirOperationDestroy(copy);
  return done;
}

bool make_graph_of_patterns(DspoptCompiler *compiler, MlirOperation module) {
  Settings settings = settings_of(module);
  int count = settings.cores > 1 && settings.level >= 2 ? COUNT_OF(forms) : 0;
  Trial trials[COUNT_OF(forms)];
  int best = 0;
  for (int i = 0; i < count; i++) {
    if (!try_form(compiler, module, &forms[i], &trials[i]))
      return false;
    best = trials[i].period < trials[best].period ? i : best;
  }
  for (int i = 0; i < count; i++)
    remark_named(mlirBlockGetFirstOperation(body_of(module, 0)), "candidate",
                 "%s: %d actors, period %.15g%s", forms[i].name, trials[i].actors, trials[i].period,
                 i == best ? " (chosen)" : "");
  return take_form(compiler, module, &forms[best]);
}
