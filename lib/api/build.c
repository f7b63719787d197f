// The stages of a build, in order.
#include "lib/api/build.h"

#include "dialect/stream/function.h"
#include "lib/backend/target.h"
#include "lib/causal/causal.h"
#include "lib/interface/effects.h"

// What --mpi places a graph for. Fewer ranks share these cores out, and lose only some fusion.
enum { USUAL_RANKS = 8 };

static MlirOperation function_of(const Build *build) {
  return mlirBlockGetFirstOperation(body_of(build->module, 0));
}

bool suits_host(const Build *build, const char *need) {
  Processor processor = build->compiler->processor;
  return !is_foreign(build->native.machine) ||
         refuse(build->compiler, "%s needs this machine's runtime, and '%s' is %s", need,
                processor.triple ? processor.triple : processor.cpu,
                processor.triple ? "another target" : "a processor of another architecture");
}

Build new_build(DspoptCompiler *compiler, bool has_runtime) {
  return (Build){
      .compiler = compiler,
      .has_runtime = has_runtime,
      .native = {.arena = &compiler->arena,
                 .machine = create_machine(compiler->processor, compiler->settings.level)}};
}

bool is_cross_build(const Build *build) {
  return build->compiler->processor.triple || describe_machine(build->native.machine).is_32_bit;
}

// The option that only a graph can take, or NULL.
static const char *graph_option(const DspoptCompiler *compiler) {
  const Settings *settings = &compiler->settings;
  return compiler->uses_mpi        ? "mpi"
         : settings->cores         ? "cores"
         : settings->platform.text ? "platform"
         : settings->times.text    ? "times"
         : settings->costs.text    ? "costs"
         : settings->is_exhaustive ? "exhaustive"
                                   : NULL;
}

static bool suits_graph(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  const char *option = graph_option(compiler);
  bool is_dataflow = is_graph(function_of(build));
  if (!is_dataflow && !option && !build->is_analysed)
    return true;
  if (!is_dataflow && (compiler->streams || is_stream(function_of(build))))
    return option ? refuse(compiler, "--%s is for a graph, or for a def of fixed sizes", option)
                  : refuse(compiler, "'%s' is not a graph", compiler->entry);
  build->converts = !is_dataflow;
  if (build->c_name)
    return refuse(
        compiler,
        "a graph needs the runtime, so it builds to an executable, not to an object or a library");
  return !is_dataflow || !compiler->runtime ||
         refuse(compiler,
                "a graph is built from its parameters, so --runtime cannot leave one open");
}

// As far as a module with its parameters fixed, and with its settings.
static bool specialize(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  if (!entry_function(compiler).ptr)
    return false;
  build->module = mlirOperationClone(mlirModuleGetOperation(compiler->module));
  settings_attach(build->module, &(Settings){.level = 0});
  bool is_dataflow = is_graph(function_of(build));
  if (!suits_graph(build) ||
      !fix_parameters(compiler, function_of(build),
                      build->c_name || is_dataflow || build->is_analysed) ||
      !run_pipeline(compiler, build->module, "dsp-evaluate,dsp-check-stability"))
    return false;
  build->program.signature = describe_signature(compiler, function_of(build));
  build->wraps = compiler->streams && !is_dataflow && !is_stream(function_of(build));
  if (build->wraps && !wrap_as_stream(function_of(build)))
    return false;

  Settings settings = compiler->settings;
  settings.target = describe_machine(build->native.machine);
  if (settings.fft == FFT_AUTO && !build->has_runtime)
    settings.fft = FFT_NATIVE;
  if (compiler->uses_mpi && settings.cores == 0)
    settings.cores = USUAL_RANKS;
  settings.is_object = build->c_name;
  settings.is_heap_free = !build->has_runtime && settings.threads == 0;
  settings.threads = is_dataflow || build->converts ? 0 : settings.threads;
  settings_attach(build->module, &settings);
  return !build->converts || make_graph_of_patterns(compiler, build->module);
}

// As far as DSPOPT_MLIR.
static bool begin(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  if (!specialize(build) || !run_to_mlir(compiler, build->module))
    return false;
  // Only now are a stream's rates known.
  if (build->program.signature.kind == DSP_STREAM)
    build->program.signature = describe_signature(compiler, function_of(build));
  return !build->wraps || !build->has_runtime ||
         describe_streamed(&compiler->arena, function_of(build), &build->program.signature);
}

static bool outline(Build *build) {
  Arena *arena = &build->compiler->arena;
  if (!is_graph(function_of(build)))
    return true;
  build->graph = outline_graph(arena, function_of(build));
  if (!build->graph)
    return false;
  build->program.graph = &build->graph->runtime;
  if (!build->converts)
    describe_output_rates(arena, build->graph, &build->program.signature);
  if (!build->is_configured)
    return true;
  build->compiler->simulator = configure_platform(build->compiler, build->graph);
  return build->compiler->simulator;
}

static void describe_checks(Build *build) {
  Arena *arena = &build->compiler->arena;
  LoweredCheck *lowered = lowered_checks(build->module);
  DspCheck *checks = ARENA_NEW(arena, DspCheck, arrlen(lowered));
  for (ptrdiff_t i = 0; i < arrlen(lowered); i++) {
    Position at = position_of(build->compiler, lowered[i].location);
    checks[i] = (DspCheck){arena_format(arena, "%s:%d:%d", at.source->name, at.line, at.column),
                           lowered[i].message, at.source->text ? source_excerpt(arena, at) : ""};
  }
  build->program.checks = checks;
  build->program.check_count = (int32_t)arrlen(lowered);
  arrfree(lowered);
}

static void name_entries(Build *build) {
  Arena *arena = &build->compiler->arena;
  MlirOperation *sections = sections_of(build->module);
  build->entries = ARENA_NEW(arena, const char *, arrlen(sections) + 1);
  build->entries[0] = build->c_name ? build->c_name : "dsp_entry";
  function_rename(function_of(build), build->entries[0]);
  for (ptrdiff_t i = 1; i < arrlen(sections); i++) {
    build->entries[i] = section_name(arena, build->entries[0], i);
    function_rename(sections[i], build->entries[i]);
  }
  arrfree(sections);
}

static bool add_stream_interface(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  if (!run_pipeline(compiler, build->module, "dsp-lower-affine,dsp-narrow-floats") ||
      !begin_c_stream(&compiler->arena, build->module, build->c_name, &build->stream) ||
      !run_to_branches(compiler, build->module))
    return false;
  finish_c_stream(&compiler->arena, build->module, &build->stream);
  return true;
}

static bool add_plain_interface(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  name_entries(build);
  return run_pipeline(compiler, build->module,
                      build->c_name ? "dsp-lower-affine,dsp-narrow-floats"
                                    : "dsp-lower-affine,dsp-hosted-interface") &&
         (!build->c_name ||
          build_c_interface(&compiler->arena, function_of(build), &build->interface)) &&
         run_to_branches(compiler, build->module);
}

// From DSPOPT_MLIR_AFFINE to DSPOPT_MLIR_LLVM.
static bool add_interface(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  bool is_stream_object = build->c_name && is_stream(function_of(build));
  if (!(is_stream_object ? add_stream_interface(build) : add_plain_interface(build)) ||
      !run_to_llvm_dialect(compiler, build->module))
    return false;
  describe_checks(build);
  build->program.sections = build->sections =
      describe_sections(&compiler->arena, build->module, &build->program.section_count);
  return true;
}

static bool translate(Build *build) {
  Native *native = &build->native;
  native->is_freestanding = is_cross_build(build) || is_foreign(native->machine);
  if (!native_translate(native, build->module))
    return false;
  if (build->interface.name)
    native_assume_no_overlap(native, build->c_name);
  const Settings *settings = &build->compiler->settings;
  if (build->stream.pipeline)
    native_define_pipeline(native, build->stream.pipeline, &build->program,
                           build->stream.section_entries, settings->threads);
  if (!native_optimize(native, settings->level) || !native_name_externs(native) ||
      !native_follow_conventions(native))
    return false;
  if (!native_calls(native, "dsp_print") && !native->externs && is_enabled(settings, THREADS))
    build->program.threads = settings->threads;
  native_define_forks(native, settings->threads > 1);
  return true;
}

bool advance_to(Build *build, DspoptStage stage) {
  if (stage == DSPOPT_CONFIG)
    return begin(build) && outline(build);
  return begin(build) &&
         (stage < DSPOPT_MLIR_AFFINE ||
          (outline(build) && run_to_affine(build->compiler, build->module))) &&
         (stage < DSPOPT_MLIR_LLVM || add_interface(build)) &&
         (stage < DSPOPT_LLVM || translate(build));
}

bool finish_build(Build *build, bool done) {
  if (build->native.problem)
    refuse(build->compiler, "%s", build->native.problem);
  native_free(&build->native);
  if (build->module.ptr)
    mlirOperationDestroy(build->module);
  return done;
}

const FlowGraph *graph_of_program(DspoptCompiler *compiler) {
  Build build = new_build(compiler, true);
  build.is_analysed = true;
  Model model = {0};
  bool done = specialize(&build) && prepare_graph(compiler, build.module) &&
              build_model(&compiler->arena, function_of(&build), &model);
  model_free(&model);
  return finish_build(&build, done) ? arena_copy(&compiler->arena, &model.graph, sizeof model.graph)
                                    : NULL;
}
