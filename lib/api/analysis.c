// What is done with a dataflow graph short of compiling it: its analysis, and its export.
#include "lib/api/compiler.h"

#include "dialect/support/containers.h"
#include "lib/flow/formats.h"
#include "lib/flow/report.h"
#include "lib/flow/times.h"

static const FlowGraph *graph_of_xml(DspoptCompiler *compiler) {
  Arena *arena = &compiler->arena;
  const Source *source = compiler->source;
  const FlowGraph *read =
      read_sdf3(arena, compiler->context, source->name, source->text, source->length);
  FlowGraph *graph = read ? arena_copy(arena, read, sizeof *read) : NULL;
  return graph && apply_times(arena, compiler->settings.times, graph) ? graph : NULL;
}

// NULL after an error.
static const FlowGraph *loaded_graph(DspoptCompiler *compiler) {
  return compiler->source->is_xml ? graph_of_xml(compiler) : graph_of_program(compiler);
}

bool emit_graph(DspoptCompiler *compiler, DspoptStage stage, FILE *out) {
  const FlowGraph *graph = loaded_graph(compiler);
  if (!graph)
    return false;
  if (stage == DSPOPT_SDF3)
    return write_sdf3(graph, out);
  write_dot(graph, out);
  return true;
}

static bool add_mapping(DspoptCompiler *compiler, FlowReport *report) {
  FlowClusters clusters = {&compiler->arena, report->graph, &report->analysis, .all = NULL};
  report->mapping = place_graph(&compiler->settings, &clusters, PERIOD_WORK);
  arrfree(clusters.all);
  return report->mapping;
}

bool write_analysis(DspoptCompiler *compiler, DspoptReportFormat format, FILE *out) {
  const FlowGraph *graph = loaded_graph(compiler);
  if (!graph)
    return false;
  FlowReport report = make_report(&compiler->arena, graph);
  FlowVerdict verdict = report.analysis.verdict;
  if (verdict == FLOW_SOUND && asks_for_mapping(&compiler->settings) &&
      !add_mapping(compiler, &report))
    return false;
  if (verdict == FLOW_SOUND || verdict == FLOW_DEADLOCKED)
    (format == DSPOPT_JSON ? print_json_report : print_report)(&report, out);
  return verdict == FLOW_SOUND;
}
