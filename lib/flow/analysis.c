// Runs the steps of the analysis, and words its faults.
#include "lib/flow/analyzer.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/integers.h"

#include <inttypes.h>

enum { MAX_NOTES = 24 };

bool find_fault(Analyzer *analyzer, FlowVerdict verdict, MlirLocation location, const char *format,
                ...) {
  va_list arguments;
  va_start(arguments, format);
  analyzer->result.verdict = verdict;
  if (analyzer->reports)
    report_at(location, MlirDiagnosticError, "%s",
              arena_vformat(analyzer->scratch, format, arguments));
  va_end(arguments);
  return false;
}

void add_note(Analyzer *analyzer, MlirLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (analyzer->reports)
    report_at(location, MlirDiagnosticNote, "%s",
              arena_vformat(analyzer->scratch, format, arguments));
  va_end(arguments);
}

const char *text_of(Analyzer *analyzer, DspProduct product) {
  return product_text(analyzer->scratch, analyzer->graph, &product);
}

static const char *total_text(Analyzer *analyzer, const FlowSequence *rate) {
  const char *total = text_of(analyzer, cycle_total(rate));
  int64_t phases = dsp_phase_count(rate->cycle);
  return phases == 1 ? total
                     : arena_format(analyzer->scratch, "%s in %" PRId64 " phases", total, phases);
}

void note_channels(Analyzer *analyzer, const int *channels, int count) {
  for (int i = 0; i < count && i < MAX_NOTES; i++) {
    const FlowChannel *channel = &analyzer->channels[channels[i]];
    const char *from = analyzer->wired->actors[channel->from.actor].name;
    const char *to = analyzer->wired->actors[channel->to.actor].name;
    if (channel->to.actor >= analyzer->graph->actor_count)
      add_note(analyzer, channel->location, "'%s' sets parameter '%s' with a period of %s", from,
               to, text_of(analyzer, cycle_total(&channel->to.rate)));
    else if (channel->from.actor >= analyzer->graph->actor_count)
      add_note(analyzer, analyzer->wired->actors[channel->to.actor].location,
               "'%s' needs the value of parameter '%s'", to, from);
    else
      add_note(analyzer, channel->location,
               "on channel '%s', '%s' gives %s and '%s' takes %s; it starts with %" PRId64
               " token%s",
               channel->name, from, total_text(analyzer, &channel->from.rate), to,
               total_text(analyzer, &channel->to.rate), channel->tokens,
               channel->tokens == 1 ? "" : "s");
  }
  if (count > MAX_NOTES)
    add_note(analyzer, analyzer->channels[channels[MAX_NOTES]].location,
             "the cycle goes on here, through %d more channels", count - MAX_NOTES);
}

static FlowEnd steady_end(Analyzer *analyzer, int actor, const char *port, DspProduct rate) {
  const FlowSequence *time = &analyzer->wired->actors[actor].time;
  DspRun *runs = ARENA_NEW(analyzer->arena, DspRun, 2);
  runs[0] = (DspRun){dsp_phase_count(time->start), 0};
  runs[1] = (DspRun){dsp_phase_count(time->cycle), rate.factor};
  rate.factor = 1;
  return (FlowEnd){actor, port, {{runs, runs[0].count > 0}, {runs + 1, 1}, rate}};
}

void wire_parameter(Analyzer *analyzer, int parameter, int from, DspProduct made, int to,
                    DspProduct taken) {
  const FlowParameter *carried = &analyzer->graph->parameters[parameter];
  analyzer->channels[analyzer->wired->channel_count++] =
      (FlowChannel){.name = carried->name,
                    .location = carried->location,
                    .from = steady_end(analyzer, from, carried->name, made),
                    .to = steady_end(analyzer, to, carried->name, taken)};
}

// Each parameter becomes an actor that fires once for each value, after its modifier's period.
static void wire_modifiers(Analyzer *analyzer) {
  static const DspRun no_time = {1, 0};
  const FlowGraph *graph = analyzer->graph;
  FlowGraph *wired = arena_copy(analyzer->arena, graph, sizeof *graph);
  FlowActor *actors =
      ARENA_NEW(analyzer->arena, FlowActor, graph->actor_count + graph->parameter_count);
  analyzer->channels =
      ARENA_NEW(analyzer->arena, FlowChannel,
                graph->channel_count + graph->parameter_count * graph->actor_count);
  for (int a = 0; a < graph->actor_count; a++)
    actors[a] = graph->actors[a];
  for (int c = 0; c < graph->channel_count; c++)
    analyzer->channels[c] = graph->channels[c];
  wired->actors = actors;
  wired->channels = analyzer->channels;
  analyzer->result.wired = analyzer->wired = wired;
  for (int p = 0; p < graph->parameter_count; p++) {
    const FlowParameter *parameter = &graph->parameters[p];
    actors[wired->actor_count++] =
        (FlowActor){.name = parameter->name,
                    .location = parameter->location,
                    .time = {.cycle = {&no_time, 1}, .scale = DSP_PRODUCT_OF(1)}};
    wire_parameter(analyzer, p, parameter->modifier, DSP_PRODUCT_OF(1), graph->actor_count + p,
                   parameter->period);
  }
}

static bool is_countable(const NetActor *actor, const Rate *rate, int64_t tokens) {
  return saturated_sum(saturated_product(actor->cycles, rate->cycle.sum),
                       saturated_sum(rate->start.sum, tokens)) <= NET_LIMIT;
}

static bool make_net(Analyzer *analyzer) {
  const FlowGraph *wired = analyzer->wired;
  Net net = net_of(analyzer->scratch, wired, analyzer->result.repetitions,
                   largest_values(analyzer->scratch, wired));
  analyzer->net = net;
  for (int a = 0; a < net.actor_count; a++)
    if (saturated_product(net.actors[a].cycles, phases_of(&net.actors[a])) > NET_LIMIT)
      return find_fault(analyzer, FLOW_TOO_LARGE, wired->actors[a].location,
                        "the counts overflow: '%s' fires more than 2^60 times in an iteration",
                        wired->actors[a].name);
  for (int c = 0; c < net.channel_count; c++) {
    const NetChannel *channel = &net.channels[c];
    if (!is_countable(&net.actors[channel->from], channel->made, channel->tokens) ||
        !is_countable(&net.actors[channel->to], channel->taken, 0))
      return find_fault(analyzer, FLOW_TOO_LARGE, wired->channels[c].location,
                        "the counts overflow: channel '%s' carries more than 2^60 tokens in an "
                        "iteration",
                        wired->channels[c].name);
  }
  return true;
}

FlowAnalysis analyze_graph(Arena *arena, const FlowGraph *graph, bool reports) {
  Arena scratch = {0};
  Analyzer analyzer = {.arena = arena, .scratch = &scratch, .graph = graph, .reports = reports};
  wire_modifiers(&analyzer);
  if (solve_balance(&analyzer) && check_safety(&analyzer) && make_net(&analyzer) &&
      check_liveness(&analyzer))
    find_bounds(&analyzer);
  arena_free(&scratch);
  return analyzer.result;
}
