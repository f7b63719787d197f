// Builds an object, a library or an executable.
#include "lib/api/build.h"

#include "lib/backend/footprint.h"
#include "lib/backend/link.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <sys/stat.h>

static Libraries libraries_of(const Build *build) {
  const Native *native = &build->native;
  return (Libraries){
      .fftw = native_calls(native, "dsp_fft_f32") || native_calls(native, "dsp_fft_f64"),
      .threads = native_calls(native, "dsp_fork_join") || native_calls(native, "dsp_step_sections"),
      .mpi = build->compiler->uses_mpi,
      .externs = native->externs,
      .files = build->compiler->linked};
}

static CInterface *interface_of(Build *build) {
  return build->stream.name ? build->stream.steps : &build->interface;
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
  CInterface *interface = interface_of(build);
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

// Disposes of the object.
static bool write_code(Build *build, const char *path, LLVMMemoryBufferRef object,
                       Libraries libraries) {
  if (!object)
    return false;
  Bytes code = {LLVMGetBufferStart(object), LLVMGetBufferSize(object)};
  Bytes header = build->c_name ? make_header(build) : (Bytes){0};
  if (!build->native.problem)
    build->native.problem = write_product(&build->compiler->arena, path, code, header, libraries);
  LLVMDisposeMemoryBuffer(object);
  return !build->native.problem;
}

static bool write_executable(Build *build, const char *path) {
  Libraries libraries = libraries_of(build);
  native_define_program(&build->native, &build->program, build->entries,
                        build->graph ? build->graph->functions : NULL);
  return write_code(build, path, native_emit(&build->native, LLVMObjectFile), libraries);
}

// A stream's state or a function's work area. DYNAMIC if it depends on the arguments.
static int64_t state_size(const Build *build) {
  return build->stream.name ? (int64_t)build->stream.layout.size : build->interface.work_size;
}

static bool is_addressable(const Build *build) {
  return !describe_machine(build->native.machine).is_32_bit || state_size(build) <= INT32_MAX ||
         refuse(build->compiler,
                "the %s would take %lld bytes, which is too much for a 32-bit target",
                build->stream.name ? "state" : "work area", (long long)state_size(build));
}

static void report_footprint(Build *build, const char *path) {
  Arena *arena = &build->compiler->arena;
  Footprint footprint = interface_of(build)->footprint;
  int64_t state = state_size(build);
  int64_t total = footprint.code + footprint.constants + footprint.stack + state;
  report(&build->compiler->diagnostics, SEVERITY_NOTE, (Position){0},
         "%s: code %lld bytes, constants %lld bytes, state %lld bytes, stack %lld bytes; %s", path,
         (long long)footprint.code, (long long)footprint.constants,
         (long long)(state == DYNAMIC ? 0 : state), (long long)footprint.stack,
         state == DYNAMIC
             ? arena_format(
                   arena, "and a work area of %s_work_size() bytes, which depends on the arguments",
                   build->c_name)
             : arena_format(arena, "%lld in all", (long long)total));
}

static bool write_object(Build *build, const char *path) {
  Libraries libraries = libraries_of(build);
  if (!is_addressable(build) || !add_support(build, libraries) ||
      !write_code(build, path, emit_and_measure(&build->native, &interface_of(build)->footprint),
                  libraries))
    return false;
  if (build->native.is_freestanding)
    report_footprint(build, path);
  return true;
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

bool build_product(DspoptCompiler *compiler, const char *path) {
  if (is_a_source(compiler, path))
    return refuse(compiler, "'%s' is the program's own source; give -o another name", path);
  if (compiler->depfile && is_a_source(compiler, compiler->depfile))
    return refuse(compiler, "'%s' is the program's own source; give --depfile another name",
                  compiler->depfile);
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
    return finish_build(&build, false);
  // In the files that it is given, the linker seeks them itself.
  if (is_linked && !compiler->linked && !find_externs(&build))
    return finish_build(&build, false);
  bool done = build.c_name ? write_object(&build, path) : write_executable(&build, path);
  return finish_build(&build, done) && (!compiler->depfile || write_depfile(compiler, path));
}
