// Platform files, and the other JSON around a graph, which a key tells apart: costs, and the times
// and the configuration of one example.
#include "lib/api/compiler.h"
#include "lib/flow/cost.h"
#include "lib/flow/times.h"
#include "test/fuzz/support/context.h"
#include "test/fuzz/support/target.h"

#include <string.h>

static void refuse_errors(void *user, const DspoptDiagnostic *diagnostic) {
  (void)user;
  REQUIRE(diagnostic->severity != DSPOPT_ERROR);
}

static Design example_design(void) {
  static DspoptCompiler *compiler;
  if (!compiler) {
    compiler = dspopt_create(refuse_errors, NULL);
    dspopt_set_option(compiler, "platform", DSP_EXAMPLES "/graphs/magali.json");
    dspopt_load_file(compiler, DSP_EXAMPLES "/graphs/lte_parametric.dsp");
    REQUIRE(emit_stage(compiler, DSPOPT_CONFIG, stdout)); // dspopt_emit would free the design
  }
  return *compiler->simulator->config.design;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  MlirContext context = shared_context();
  GivenFile given = {"input.json", arena_string(&arena, (const char *)data, size)};
  Design design = example_design();
  design.arena = &arena;
  design.graph.location = mlirLocationUnknownGet(context); // where apply_times reports
  if (strstr(given.text, "\"buffers\""))
    require_error_unless(read_config(&design, context, given, &(ChipConfig){0}));
  else if (strstr(given.text, "\"nanoseconds\""))
    require_error_unless(apply_times(&arena, given, &design.graph));
  else if (strstr(given.text, "\"joiner\""))
    require_error_unless(read_costs(&arena, context, given, &(Costs){0}));
  else
    require_error_unless(read_platform(&arena, context, given));
  arena_free(&arena);
  return TRIED;
}
