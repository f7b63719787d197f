// Writes a schedule as a nest of loops: a parameter is popped at the top of its level and pushed at
// the end. One whose count does not nest with the others follows the nest, with its period.
#include "lib/flow/report.h"

#include "lib/flow/product.h"

#include <string.h>

typedef struct {
  Arena *arena;
  const FlowGraph *graph;
  const DspProduct *updates;
  int actor;
  DspProduct firings;
  uint32_t unplaced;
} Nest;

static const char *repeated(const Nest *nest, const char *body, bool is_compound,
                            DspProduct count) {
  const char *times = product_text(nest->arena, nest->graph, &count);
  if (strcmp(times, "1") == 0)
    return body;
  bool is_simple = dsp_product_is_constant(&count) || (count.factor == 1 && !strpbrk(times, "*^"));
  return arena_format(nest->arena, "%s^%s",
                      is_compound ? arena_format(nest->arena, "(%s)", body) : body,
                      is_simple ? times : arena_format(nest->arena, "(%s)", times));
}

// The least count of an unplaced parameter that is a multiple of `count`; NULL if there is none.
static const DspProduct *next_level(const Nest *nest, const DspProduct *count) {
  const DspProduct *least = NULL;
  for (int p = 0; p < nest->graph->parameter_count; p++)
    if (has_parameter(nest->unplaced, p) && product_divides(count, &nest->updates[p]) &&
        (!least || product_divides(&nest->updates[p], least)))
      least = &nest->updates[p];
  return least;
}

static const char *verb(const Nest *nest, int parameter) {
  return nest->graph->parameters[parameter].modifier == nest->actor ? "push" : "pop";
}

// The level that happens `count` times in an iteration.
static const char *level_text(Nest *nest, const DspProduct *count) {
  const char *pops = "", *pushes = "";
  for (int p = 0; p < nest->graph->parameter_count; p++) {
    if (!has_parameter(nest->unplaced, p) || !product_equals(&nest->updates[p], count))
      continue;
    const FlowParameter *parameter = &nest->graph->parameters[p];
    nest->unplaced &= ~(UINT32_C(1) << p);
    if (parameter->modifier == nest->actor)
      pushes = arena_format(nest->arena, "%s; push %s", pushes, parameter->name);
    else
      pops = arena_format(nest->arena, "%spop %s; ", pops, parameter->name);
  }
  const DspProduct *inner = next_level(nest, count);
  const char *body = inner ? level_text(nest, inner) : nest->graph->actors[nest->actor].name;
  DspProduct trips = product_quotient(inner ? inner : &nest->firings, count);
  return arena_format(nest->arena, "%s%s%s", pops, repeated(nest, body, inner, trips), pushes);
}

const char *schedule_text(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                          int actor) {
  Nest nest = {arena, graph, analysis->updates, actor, analysis->repetitions[actor], 0};
  nest.firings.factor *= dsp_phase_count(graph->actors[actor].time.cycle);
  const FlowSchedule *schedule = &analysis->schedules[actor];
  for (int i = 0; i < schedule->beat_count; i++)
    if (schedule->beats[i].parameter >= 0)
      nest.unplaced |= UINT32_C(1) << schedule->beats[i].parameter;
  for (int p = 0; p < graph->parameter_count; p++)
    nest.unplaced |= (uint32_t)(graph->parameters[p].modifier == actor) << p;
  const char *text = level_text(&nest, &DSP_PRODUCT_OF(1));
  for (int p = 0; p < graph->parameter_count; p++) {
    if (!has_parameter(nest.unplaced, p))
      continue;
    DspProduct period = product_quotient(&nest.firings, &analysis->updates[p]);
    text = arena_format(arena, "%s, with %s %s every %s firings", text, verb(&nest, p),
                        graph->parameters[p].name, product_text(arena, graph, &period));
  }
  return text;
}
