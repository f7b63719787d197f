// Gathers the figures of a report, and prints them for a reader.
#include "lib/flow/report.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "dialect/support/integers.h"
#include "lib/flow/product.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CASES = 32, MAX_COLUMN = 32 };

static void add_cases(Arena *arena, FlowReport *report) {
  int64_t count = combination_count(report->graph, UINT32_MAX);
  if (report->graph->parameter_count == 0 || count > MAX_CASES)
    return;
  PeriodCase *cases = ARENA_NEW(arena, PeriodCase, count);
  for (int i = 0; i < count; i++) {
    cases[i].values = combination(arena, report->graph, UINT32_MAX, i);
    cases[i].period = i + 1 == count ? report->period
                                     : find_period(arena, &report->analysis, cases[i].values,
                                                   PERIOD_WORK / 2 / count);
    if (cases[i].period.overflows)
      return;
  }
  report->cases = cases;
  report->case_count = (int)count;
}

FlowReport make_report(Arena *arena, const FlowGraph *graph) {
  FlowReport report = {.graph = graph, .analysis = analyze_graph(arena, graph, true)};
  if (report.analysis.verdict != FLOW_SOUND)
    return report;
  report.period = find_period(arena, &report.analysis, largest_values(arena, graph), PERIOD_WORK);
  if (report.period.overflows) {
    report.analysis.verdict = FLOW_TOO_LARGE;
    report_at(graph->location, MlirDiagnosticError,
              "the period overflows: the firings of one iteration of a cycle take more than 2^63 "
              "units of time");
    return report;
  }
  if (!report.period.is_exact)
    report_at(graph->location, MlirDiagnosticWarning,
              "the exact period is beyond the budget of work; it lies between %s and %s",
              ratio_text(arena, report.period.lower), ratio_text(arena, report.period.upper));
  report.sizes = size_buffers(arena, graph, &report.analysis, &report.period,
                              SIZING_WORK + report.period.work_left);
  add_cases(arena, &report);
  return report;
}

int *critical_actors(const FlowReport *report) {
  const FlowGraph *wired = report->analysis.wired;
  Arena arena = {0};
  bool *is_listed = ARENA_NEW(&arena, bool, wired->actor_count);
  int *actors = NULL;
  for (int i = 0; i < report->period.critical.length; i++) {
    int actor = wired->channels[report->period.critical.channels[i]].from.actor;
    if (!is_listed[actor])
      arrput(actors, actor);
    is_listed[actor] = true;
  }
  arena_free(&arena);
  return actors;
}

static int widen(int width, const char *text) {
  return (int)greater(width, lesser((int64_t)strlen(text), MAX_COLUMN));
}

static void print_parameters(Arena *arena, const FlowReport *report, FILE *out) {
  const FlowGraph *graph = report->graph;
  for (int p = 0; p < graph->parameter_count; p++) {
    const FlowParameter *parameter = &graph->parameters[p];
    fprintf(out,
            "parameter %s in %s: safe; %s sets it with a period of %s, which makes %s in an "
            "iteration\n",
            parameter->name, range_text(arena, parameter), graph->actors[parameter->modifier].name,
            product_text(arena, graph, &parameter->period),
            product_text(arena, graph, &report->analysis.updates[p]));
  }
}

static void print_actors(Arena *arena, const FlowReport *report, FILE *out) {
  const FlowGraph *graph = report->graph;
  int width = widen(0, "actor");
  for (int a = 0; a < graph->actor_count; a++)
    width = widen(width, graph->actors[a].name);
  fprintf(out, "\n%-*s  %11s  %6s  schedule\n", width, "actor", "repetitions", "phases");
  for (int a = 0; a < graph->actor_count; a++)
    if (graph->actors[a].kind == FLOW_ACTOR)
      fprintf(out, "%-*s  %11s  %6" PRId64 "  %s\n", width, graph->actors[a].name,
              product_text(arena, graph, &report->analysis.repetitions[a]),
              dsp_phase_count(graph->actors[a].time.cycle),
              schedule_text(arena, graph, &report->analysis, a));
}

static const char *period_text(Arena *arena, const FlowPeriod *period) {
  const char *lower = ratio_text(arena, period->lower);
  return period->is_exact
             ? lower
             : arena_format(arena, "between %s and %s (the exact one is beyond the budget of work)",
                            lower, ratio_text(arena, period->upper));
}

static void print_period(Arena *arena, const FlowReport *report, FILE *out) {
  const FlowGraph *graph = report->graph, *wired = report->analysis.wired;
  const FlowPeriod *period = &report->period;
  fprintf(out, "\nperiod: %s%s%s\n", period_text(arena, period),
          graph->parameter_count ? " at " : "",
          values_text(arena, graph, UINT32_MAX, largest_values(arena, graph)));
  for (int i = 0; i + 1 < report->case_count; i++)
    fprintf(out, "        %s at %s\n", period_text(arena, &report->cases[i].period),
            values_text(arena, graph, UINT32_MAX, report->cases[i].values));
  if (period->upper.above == 0)
    fputs("throughput: unlimited, since no cycle takes time\n", out);
  else
    fprintf(out, "throughput: %s%.6g iterations per unit of time\n",
            period->is_exact ? "" : "at least ", 1 / ratio_value(period->upper));
  if (period->critical.length == 0)
    return;
  int *actors = critical_actors(report);
  fputs(period->is_exact ? "critical cycle: " : "cycle of the lower bound: ", out);
  for (ptrdiff_t i = 0; i < arrlen(actors); i++)
    fprintf(out, "%s%s", i ? ", " : "", wired->actors[actors[i]].name);
  arrfree(actors);
  for (int i = 0; i < period->critical.length; i++) {
    const FlowChannel *channel = &wired->channels[period->critical.channels[i]];
    fprintf(out, "%s%s", i ? ", " : "; through ",
            channel->is_implicit ? "its own firings, one at a time" : channel->name);
  }
  fputc('\n', out);
}

static void print_channels(Arena *arena, const FlowReport *report, FILE *out) {
  static const char *const qualities[] = {[SIZES_COARSE] =
                                              "the budget of work did not allow small ones",
                                          [SIZES_SMALL] = "some may be larger than they need be",
                                          [SIZES_MINIMAL] = "none can be smaller by itself"};
  const FlowGraph *graph = report->graph;
  const int64_t *sizes = report->sizes.sizes;
  int width = widen(0, "channel");
  for (int c = 0; c < graph->channel_count; c++)
    width = is_reported_channel(graph, c) ? widen(width, graph->channels[c].name) : width;
  fprintf(out, "\n%-*s  %10s  %10s  %10s\n", width, "channel", "tokens", "bound", "size");
  for (int c = 0; c < graph->channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    if (is_reported_channel(graph, c))
      fprintf(out, "%-*s  %10" PRId64 "  %10" PRId64 "  %10s  %s -> %s\n", width, channel->name,
              channel->tokens, report->analysis.bounds[c],
              sizes && sizes[c] ? arena_format(arena, "%" PRId64, sizes[c]) : "-",
              graph->actors[channel->from.actor].name, graph->actors[channel->to.actor].name);
  }
  fputs("\nWith buffers of the bounds, the graph never deadlocks.\n", out);
  if (sizes)
    fprintf(out, "With buffers of the sizes, the period is %s%s; %s.\n",
            report->period.is_exact ? "still " : "at most ",
            ratio_text(arena, report->sizes.period), qualities[report->sizes.quality]);
  else
    fputs(report->period.upper.above == 0 ? "No finite buffers keep a period of 0.\n"
                                          : "The sizes that keep the period overflow.\n",
          out);
}

void print_report(const FlowReport *report, FILE *out) {
  Arena arena = {0};
  bool is_live = report->analysis.verdict == FLOW_SOUND;
  fprintf(out, "graph %s: consistent, %s\n", report->graph->name, is_live ? "live" : "deadlocks");
  print_parameters(&arena, report, out);
  print_actors(&arena, report, out);
  if (is_live) {
    print_period(&arena, report, out);
    print_channels(&arena, report, out);
  }
  if (report->mapping)
    print_mapping(report->mapping, out);
  arena_free(&arena);
}
