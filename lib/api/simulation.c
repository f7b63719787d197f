// What --platform adds to a compiled graph: its configuration, and the simulator that runs that.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"

#include <string.h>

bool choose_sync(DspoptCompiler *compiler, const char *name) {
  compiler->simulation.has_sync = true;
  for (Synchronization sync = 0; SYNC_NAMES[sync]; sync++) {
    compiler->simulation.sync = sync;
    if (strcmp(name, SYNC_NAMES[sync]) == 0)
      return true;
  }
  return refuse(compiler, "--sync takes phases or cores, not '%s'", name);
}

Simulator *configure_platform(DspoptCompiler *compiler, const CompiledGraph *graph) {
  Arena *arena = &compiler->arena;
  const SimulationOptions *options = &compiler->simulation;
  const Platform *platform = platform_of(arena, compiler->context, &compiler->settings);
  if (!platform)
    return NULL;
  const Design *design = make_design(arena, platform, graph);
  Simulator *simulator = ARENA_NEW(arena, Simulator, 1);
  *simulator = (Simulator){.report = options->report, .trace = options->trace};
  if (options->config.text) {
    if (!read_config(design, compiler->context, options->config, &simulator->config))
      return NULL;
    if (options->has_sync && options->sync != simulator->config.sync)
      return refuse(compiler, "--sync=%s contradicts '%s', which is for %s",
                    SYNC_NAMES[options->sync], options->config.path,
                    SYNC_NAMES[simulator->config.sync]),
             NULL;
    return simulator;
  }
  const char *problem = generate_config(design, options->sync, &simulator->config);
  if (problem)
    report_at(graph->graph.location, MlirDiagnosticError, "%s", problem);
  return problem ? NULL : simulator;
}
