// Takes a copy of the module down to text, to code in this process, or to a file.
#include "lib/api/compiler.h"

#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/backend/link.h"
#include "lib/backend/native.h"
#include "lib/backend/target.h"
#include "lib/causal/causal.h"
#include "lib/interface/c_stream.h"
#include "lib/interface/effects.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// What --mpi places a graph for. Fewer ranks share these cores out, and lose only some fusion.
enum { USUAL_RANKS = 8 };

typedef struct {
  DspoptCompiler *compiler;
  const char *c_name; // NULL for the runtime's interface
  bool has_runtime;   // it is run in this process, or is an executable
  bool is_configured; // for the controllers of a platform
  bool is_analysed;   // as a graph, and not compiled
  bool converts;      // it is a function that is made a graph
  bool wraps;         // it is a function that is made a stream
  MlirOperation module;
  DspProgram program;
  DspSection *sections; // the program's
  const char **entries; // the name of the function, or of each section
  CInterface interface; // of a function
  CStream stream;       // or else of a stream
  CompiledGraph *graph; // or else of a graph
  Native native;
} Build;

static MlirOperation function_of(const Build *build) {
  return mlirBlockGetFirstOperation(body_of(build->module, 0));
}

// The runtime, and the libraries that a linker finds, are the host's.
static bool suits_host(const Build *build, const char *need) {
  return !is_foreign(build->native.machine) ||
         refuse(build->compiler,
                "%s needs this machine's runtime, and '%s' is a processor of another architecture",
                need, build->compiler->cpu);
}

static bool can_run(const Build *build) {
  DspoptCompiler *compiler = build->compiler;
  const char *missing =
      compiler->cpu ? missing_feature(&compiler->arena, build->native.machine) : NULL;
  return suits_host(build, "running a program") &&
         (!missing || refuse(compiler, "this machine cannot run code for '%s': it lacks %s",
                             compiler->cpu, missing));
}

static Build new_build(DspoptCompiler *compiler, bool has_runtime) {
  return (Build){.compiler = compiler,
                 .has_runtime = has_runtime,
                 .native = {.arena = &compiler->arena,
                            .machine = create_machine(compiler->cpu, compiler->settings.level)}};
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
  if (!run_pipeline(compiler, build->module, "dsp-lower-affine") ||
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
                      build->c_name ? "dsp-lower-affine"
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
  if (!native_translate(native, build->module))
    return false;
  if (build->interface.name)
    native_assume_no_overlap(native, build->c_name);
  const Settings *settings = &build->compiler->settings;
  if (build->stream.pipeline)
    native_define_pipeline(native, build->stream.pipeline, &build->program,
                           build->stream.section_entries, settings->threads);
  if (!native_optimize(native, settings->level) || !native_name_externs(native))
    return false;
  if (!native_calls(native, "dsp_print") && !native->externs && is_enabled(settings, THREADS))
    build->program.threads = settings->threads;
  native_define_forks(native, settings->threads > 1);
  return true;
}

static bool advance_to(Build *build, DspoptStage stage) {
  return begin(build) &&
         (stage < DSPOPT_MLIR_AFFINE ||
          (outline(build) && run_to_affine(build->compiler, build->module))) &&
         (stage < DSPOPT_MLIR_LLVM || add_interface(build)) &&
         (stage < DSPOPT_LLVM || translate(build));
}

static bool finish(Build *build, bool done) {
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
  return finish(&build, done) ? arena_copy(&compiler->arena, &model.graph, sizeof model.graph)
                              : NULL;
}

static void write_piece(MlirStringRef piece, void *out) {
  fwrite(piece.data, 1, piece.length, out);
}

static bool emit_ast(DspoptCompiler *compiler, FILE *out) {
  if (!compiler->source || compiler->is_ir)
    return refuse(compiler, "only a .dsp program has a syntax tree");
  for (ptrdiff_t i = 0; i < arrlen(compiler->program.own); i++)
    print_decl(out, compiler->program.own[i]);
  return true;
}

static bool emit_config(DspoptCompiler *compiler, FILE *out) {
  if (!compiler->settings.platform.text)
    return refuse(compiler, "--emit=config needs --platform");
  Build build = new_build(compiler, true);
  build.is_configured = true;
  bool done = begin(&build) && outline(&build);
  if (done)
    write_config(&compiler->simulator->config, out);
  return finish(&build, done);
}

bool dspopt_emit(DspoptCompiler *compiler, DspoptStage stage, FILE *out) {
  if (stage == DSPOPT_AST)
    return has_program(compiler) && emit_ast(compiler, out);
  if (stage == DSPOPT_SDF3 || stage == DSPOPT_DOT)
    return emit_graph(compiler, stage, out);
  if (stage == DSPOPT_CONFIG)
    return emit_config(compiler, out);
  Build build = new_build(compiler, false);
  if (!advance_to(&build, stage))
    return finish(&build, false);
  if (stage == DSPOPT_ASM) {
    LLVMMemoryBufferRef text = native_emit(&build.native, LLVMAssemblyFile);
    if (!text)
      return finish(&build, false);
    fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), out);
    LLVMDisposeMemoryBuffer(text);
  } else if (stage == DSPOPT_LLVM) {
    char *text = LLVMPrintModuleToString(build.native.module);
    fputs(text, out);
    LLVMDisposeMessage(text);
  } else {
    settings_detach(build.module); // whoever reads the text brings their own
    mlirOperationPrint(build.module, write_piece, out);
  }
  return finish(&build, true);
}

static Libraries libraries_of(const Build *build) {
  const Native *native = &build->native;
  return (Libraries){
      .fftw = native_calls(native, "dsp_fft_f32") || native_calls(native, "dsp_fft_f64"),
      .threads = native_calls(native, "dsp_fork_join") || native_calls(native, "dsp_step_sections"),
      .mpi = build->compiler->uses_mpi,
      .externs = native->externs,
      .files = build->compiler->linked};
}

// The address of each of the program's C functions. NULL after an error.
static void **find_externs(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  const char **names = build->native.externs;
  void **addresses = ARENA_NEW(&compiler->arena, void *, arrlen(names) + 1);
  void *library = NULL;
  if (names)
    build->native.problem = open_libraries(
        &compiler->arena, (Libraries){.externs = names, .files = compiler->linked}, &library);
  if (library)
    arrput(compiler->libraries, library);
  bool is_complete = !build->native.problem;
  for (ptrdiff_t i = 0; library && i < arrlen(names); i++) {
    addresses[i] = dlsym(library, names[i]);
    if (!addresses[i])
      is_complete = refuse(
          compiler, "the C function '%s' is not in the C library, nor in a file that --link names",
          names[i]);
  }
  return is_complete ? addresses : NULL;
}

static bool load_code(Build *build) {
  Native *native = &build->native;
  void **externs = find_externs(build);
  if (!externs)
    return false;
  LLVMOrcLLJITRef jit = NULL;
  bool is_loaded = native_load(native, &jit, externs);
  if (jit)
    arrput(build->compiler->jits, jit);
  if (is_loaded && build->program.section_count == 0)
    build->program.entry = (DspEntry *)native_find(native, jit, build->entries[0]);
  for (int32_t i = 0; !native->problem && i < build->program.section_count; i++)
    build->sections[i].step = (DspStep *)native_find(native, jit, build->entries[i]);
  for (int32_t i = 0; build->graph && !native->problem && i < build->graph->runtime.unit_count; i++)
    if (build->graph->functions[i])
      build->graph->units[i].fire =
          (DspEntry *)native_find(native, jit, build->graph->functions[i]);
  return !native->problem;
}

const DspProgram *dspopt_jit(DspoptCompiler *compiler) {
  Build build = new_build(compiler, true);
  build.is_configured = compiler->settings.platform.text;
  bool done = can_run(&build) && advance_to(&build, DSPOPT_LLVM) && load_code(&build);
  return finish(&build, done) ? arena_copy(&compiler->arena, &build.program, sizeof build.program)
                              : NULL;
}

static void *find_symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = handle ? dlsym(handle, name) : NULL;
  if (handle)
    dlclose(handle);
  return symbol;
}

// Generated code calls the mathematical functions and those on memory, and would then call itself.
// A search of libm also finds the names of libc.
static bool could_call_itself(const char *name) {
  return find_symbol(LIBM_SO, name) != find_symbol(LIBC_SO, name) ||
         (strncmp(name, "mem", strlen("mem")) == 0 && find_symbol(LIBC_SO, name));
}

// NULL after reporting that the name cannot be a C function's.
static const char *choose_c_name(DspoptCompiler *compiler, const char *path) {
  Arena *arena = &compiler->arena;
  const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *given = compiler->name
                          ? compiler->name
                          : arena_string(arena, base, (size_t)(strrchr(base, '.') - base));
  const char *name = c_identifier(arena, given);
  bool is_valid = name[0] && (!compiler->name || strcmp(name, given) == 0);
  MlirOperation entry = entry_function(compiler);
  if (!entry.ptr)
    return NULL;
  if (is_valid && (compiler->streams || is_stream(entry))) // it is only ever a prefix
    return name;
  bool is_usable = false;
  if (!is_valid || is_c_keyword(name) || strcmp(name, "main") == 0)
    refuse(compiler, "'%s' cannot be the name of a C function; choose another with --name", given);
  else if (could_call_itself(name))
    refuse(compiler, "'%s' would replace a function of the C library; choose another with --name",
           name);
  else
    is_usable = true;
  if (is_usable && find_symbol(LIBC_SO, name))
    report(&compiler->diagnostics, SEVERITY_WARNING, (Position){0},
           "'%s' is also a name of the C library; --name chooses another", name);
  return is_usable ? name : NULL;
}

static Bytes make_header(Build *build) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return (Bytes){0};
  if (build->stream.name)
    write_stream_header(out, &build->stream, build->program.checks, build->program.check_count);
  else
    write_c_header(out, &build->interface, build->program.checks, build->program.check_count);
  fclose(out);
  Bytes header = {arena_copy(&build->compiler->arena, text, size), size};
  free(text);
  return header;
}

// NAME_destroy follows from the options, so a caller does not depend on what was optimised away.
static bool add_support(Build *build, Libraries libraries) {
  const Settings *settings = &build->compiler->settings;
  CInterface *interface = build->stream.name ? build->stream.steps : &build->interface;
  if ((libraries.fftw && !suits_host(build, "--fft=fftw")) ||
      (libraries.threads && !suits_host(build, "--threads")) ||
      (native_calls(&build->native, "dsp_print") && !suits_host(build, "print")))
    return false;
  interface->threads = settings->threads > 1 ? settings->threads : 0;
  interface->uses_fftw = libraries.fftw;
  interface->has_destroy = interface->threads || libraries.fftw || settings->fft == FFT_FFTW;
  if (interface->has_destroy)
    native_define_destroy(&build->native,
                          arena_format(&build->compiler->arena, "%s_destroy", build->c_name));
  return native_link_support(&build->native);
}

static bool is_a_source(const DspoptCompiler *compiler, const char *path) {
  struct stat target;
  struct stat source;
  for (ptrdiff_t i = 0; i < arrlen(compiler->diagnostics.sources); i++)
    if (stat(path, &target) == 0 && stat(compiler->diagnostics.sources[i]->name, &source) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
      return true;
  return false;
}

bool dspopt_build(DspoptCompiler *compiler, const char *path) {
  if (is_a_source(compiler, path))
    return refuse(compiler, "'%s' is the program's own source; give -o another name", path);
  if (compiler->settings.platform.text)
    return refuse(compiler,
                  "there is no code for the cores of a platform to build; 'run' simulates "
                  "it, and --emit=config prints what its controllers are given");
  Product product = product_of(path);
  Build build = new_build(compiler, product == PRODUCT_EXECUTABLE);
  build.c_name = build.has_runtime ? NULL : choose_c_name(compiler, path);
  bool is_linked = product == PRODUCT_SHARED || product == PRODUCT_EXECUTABLE;
  if ((!build.has_runtime && !build.c_name) ||
      (is_linked && !suits_host(&build, "any product but a .o or a .a")) ||
      !advance_to(&build, DSPOPT_LLVM))
    return finish(&build, false);
  // In the files that it is given, the linker seeks them itself.
  if (is_linked && !compiler->linked && !find_externs(&build))
    return finish(&build, false);
  Libraries libraries = libraries_of(&build);
  if (!build.c_name)
    native_define_program(&build.native, &build.program, build.entries,
                          build.graph ? build.graph->functions : NULL);
  else if (!add_support(&build, libraries))
    return finish(&build, false);
  Bytes header = build.c_name ? make_header(&build) : (Bytes){0};

  LLVMMemoryBufferRef object = native_emit(&build.native, LLVMObjectFile);
  if (object) {
    Bytes code = {LLVMGetBufferStart(object), LLVMGetBufferSize(object)};
    build.native.problem = write_product(&compiler->arena, path, code, header, libraries);
    LLVMDisposeMemoryBuffer(object);
  }
  return finish(&build, !build.native.problem);
}
