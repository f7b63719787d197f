// The report as JSON. Periods are strings, because a JSON number cannot be a fraction.
#include "lib/flow/report.h"

#include "dialect/support/containers.h"
#include "lib/flow/product.h"

#include <jansson.h>

static json_t *product_json(Arena *arena, const FlowGraph *graph, const DspProduct *product) {
  return dsp_product_is_constant(product) ? json_integer(product->factor)
                                          : json_string(product_text(arena, graph, product));
}

static void add_actors(Arena *arena, const FlowReport *report, json_t *root) {
  const FlowGraph *graph = report->graph;
  json_t *repetitions = json_object(), *phases = json_object(), *schedules = json_object();
  for (int a = 0; a < graph->actor_count; a++) {
    const FlowActor *actor = &graph->actors[a];
    if (actor->kind != FLOW_ACTOR)
      continue;
    json_object_set_new(repetitions, actor->name,
                        product_json(arena, graph, &report->analysis.repetitions[a]));
    json_object_set_new(phases, actor->name, json_integer(dsp_phase_count(actor->time.cycle)));
    json_object_set_new(schedules, actor->name,
                        json_string(schedule_text(arena, graph, &report->analysis, a)));
  }
  json_object_set_new(root, "repetitions", repetitions);
  json_object_set_new(root, "phases", phases);
  json_object_set_new(root, "schedules", schedules);
}

static json_t *parameters_json(Arena *arena, const FlowReport *report) {
  const FlowGraph *graph = report->graph;
  json_t *parameters = json_object();
  for (int p = 0; p < graph->parameter_count; p++) {
    const FlowParameter *parameter = &graph->parameters[p];
    json_object_set_new(
        parameters, parameter->name,
        json_pack("{ss so so sI sI}", "modifier", graph->actors[parameter->modifier].name, "period",
                  product_json(arena, graph, &parameter->period), "updates",
                  product_json(arena, graph, &report->analysis.updates[p]), "least",
                  (json_int_t)parameter->least, "most", (json_int_t)parameter->most));
  }
  return parameters;
}

// Where only bounds are known, `period` is the upper one, which a schedule is proved to reach.
static void add_period(Arena *arena, const FlowPeriod *period, json_t *object) {
  const char *upper = ratio_text(arena, period->upper);
  json_object_update_new(object, json_pack("{ss sb s{ss ss}}", "period", upper, "exact",
                                           period->is_exact, "period_bounds", "lower",
                                           ratio_text(arena, period->lower), "upper", upper));
}

static json_t *cases_json(Arena *arena, const FlowReport *report) {
  json_t *cases = json_array();
  for (const PeriodCase *next = report->cases; next < report->cases + report->case_count; next++) {
    json_t *values = json_object(), *object = json_pack("{so}", "values", values);
    for (int p = 0; p < report->graph->parameter_count; p++)
      json_object_set_new(values, report->graph->parameters[p].name, json_integer(next->values[p]));
    add_period(arena, &next->period, object);
    json_array_append_new(cases, object);
  }
  return cases;
}

static json_t *critical_json(const FlowReport *report) {
  const FlowGraph *wired = report->analysis.wired;
  json_t *actor_names = json_array(), *channel_names = json_array();
  int *actors = critical_actors(report);
  for (ptrdiff_t i = 0; i < arrlen(actors); i++)
    if (actors[i] < report->graph->actor_count)
      json_array_append_new(actor_names, json_string(wired->actors[actors[i]].name));
  arrfree(actors);
  for (int i = 0; i < report->period.critical.length; i++) {
    int c = report->period.critical.channels[i];
    if (c < report->graph->channel_count && is_reported_channel(report->graph, c))
      json_array_append_new(channel_names, json_string(wired->channels[c].name));
  }
  return json_pack("{so so}", "actors", actor_names, "channels", channel_names);
}

static json_t *channels_json(const FlowReport *report) {
  const FlowGraph *graph = report->graph;
  const int64_t *sizes = report->sizes.sizes;
  json_t *channels = json_array();
  for (int c = 0; c < graph->channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    if (is_reported_channel(graph, c))
      json_array_append_new(channels,
                            json_pack("{ss ss ss sI sI so}", "name", channel->name, "from",
                                      graph->actors[channel->from.actor].name, "to",
                                      graph->actors[channel->to.actor].name, "tokens",
                                      (json_int_t)channel->tokens, "bound",
                                      (json_int_t)report->analysis.bounds[c], "size",
                                      sizes && sizes[c] ? json_integer(sizes[c]) : json_null()));
  }
  return channels;
}

static void add_findings(Arena *arena, const FlowReport *report, json_t *root) {
  static const char *const qualities[] = {
      [SIZES_COARSE] = "coarse", [SIZES_SMALL] = "small", [SIZES_MINIMAL] = "minimal"};
  Ratio period = report->period.upper;
  add_period(arena, &report->period, root);
  const char *throughput =
      period.above ? ratio_text(arena, (Ratio){period.below, period.above}) : NULL;
  json_object_update_new(
      root, json_pack("{ss? so so ss?}", "throughput", throughput, "critical_cycle",
                      critical_json(report), "channels", channels_json(report), "sizes",
                      report->sizes.sizes ? qualities[report->sizes.quality] : NULL));
  if (report->cases)
    json_object_set_new(root, "periods", cases_json(arena, report));
}

void print_json_report(const FlowReport *report, FILE *out) {
  Arena arena = {0};
  bool is_live = report->analysis.verdict == FLOW_SOUND;
  json_t *root =
      json_pack("{ss sb sn}", "graph", report->graph->name, "deadlock", !is_live, "period");
  add_actors(&arena, report, root);
  json_object_set_new(root, "parameters", parameters_json(&arena, report));
  if (is_live)
    add_findings(&arena, report, root);
  if (report->mapping)
    json_object_set_new(root, "mapping", mapping_json(report->mapping));
  json_dumpf(root, out, JSON_INDENT(2));
  fputc('\n', out);
  json_decref(root);
  arena_free(&arena);
}
