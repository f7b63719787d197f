#include "lib/flow/times.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/suggestion.h"
#include "lib/flow/json_file.h"
#include "lib/flow/platform.h"

#include <math.h>

enum { VERSION = 1 };

static const double most_nanoseconds = 1e12;

static DspPhases even_phases(Arena *arena, DspPhases shape, int64_t cycles) {
  DspRun run = {dsp_phase_count(shape), cycles};
  return (DspPhases){arena_copy(arena, &run, sizeof run), run.count > 0};
}

FlowSequence even_time(Arena *arena, const FlowSequence *shape, int64_t cycles) {
  return (FlowSequence){even_phases(arena, shape->start, cycles),
                        even_phases(arena, shape->cycle, cycles), DSP_PRODUCT_OF(1)};
}

static void reject_strangers(const JsonNode *times, const FlowGraph *graph) {
  json_t *strangers = json_copy(times->value);
  for (int a = 0; a < graph->actor_count; a++)
    if (graph->actors[a].kind == FLOW_ACTOR)
      json_object_del(strangers, graph->actors[a].name);
  Suggestion suggestion = {.unknown = json_object_iter_key(json_object_iter(strangers))};
  for (int a = 0; suggestion.unknown && a < graph->actor_count; a++)
    if (graph->actors[a].kind == FLOW_ACTOR)
      suggestion_consider(&suggestion, graph->actors[a].name);
  if (suggestion.unknown)
    reject(field(times, suggestion.unknown), "is not an actor of the graph%s",
           suggestion_text(times->file->arena, &suggestion));
  json_decref(strangers);
}

bool apply_times(Arena *arena, GivenFile given, FlowGraph *graph) {
  if (!given.text)
    return true;
  JsonFile file = {arena, mlirLocationGetContext(graph->location), .given = given};
  const JsonNode *root = open_json(&file, VERSION, KEYS("version", "nanoseconds"));
  const JsonNode *times = as_object(required_field(root, "nanoseconds"), NULL);
  reject_strangers(times, graph);
  FlowActor *actors = arena_copy(arena, graph->actors, (size_t)graph->actor_count * sizeof *actors);
  for (FlowActor *actor = actors; !file.has_failed && actor < actors + graph->actor_count;
       actor++) {
    if (actor->kind != FLOW_ACTOR)
      continue;
    const JsonNode *time = field(times, actor->name);
    double cycles = as_number(time, 0, most_nanoseconds, 0) * 1e-9 * HOST_CLOCK;
    if (time->value)
      actor->time = even_time(arena, &actor->time, llround(fmax(cycles, 1)));
    else
      report_at(actor->location, MlirDiagnosticWarning,
                "'%s' has no time for '%s', which keeps its own", given.path, actor->name);
  }
  graph->actors = actors;
  return close_json(&file);
}
