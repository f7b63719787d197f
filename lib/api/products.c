// Builds an object, a library or an executable.
#include "lib/api/build.h"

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
  Libraries libraries = libraries_of(&build);
  if (!build.c_name)
    native_define_program(&build.native, &build.program, build.entries,
                          build.graph ? build.graph->functions : NULL);
  else if (!add_support(&build, libraries))
    return finish_build(&build, false);
  Bytes header = build.c_name ? make_header(&build) : (Bytes){0};

  LLVMMemoryBufferRef object = native_emit(&build.native, LLVMObjectFile);
  if (object) {
    Bytes code = {LLVMGetBufferStart(object), LLVMGetBufferSize(object)};
    build.native.problem = write_product(&compiler->arena, path, code, header, libraries);
    LLVMDisposeMemoryBuffer(object);
  }
  return finish_build(&build, !build.native.problem) &&
         (!compiler->depfile || write_depfile(compiler, path));
}
