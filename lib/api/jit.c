// Compiles into this process.
#include "lib/api/build.h"

#include "lib/backend/link.h"
#include "lib/backend/target.h"

#include <dlfcn.h>

static bool can_run(const Build *build) {
  DspoptCompiler *compiler = build->compiler;
  const char *missing =
      compiler->processor.cpu ? missing_feature(&compiler->arena, build->native.machine) : NULL;
  return suits_host(build, "running a program") &&
         (!missing || refuse(compiler, "this machine cannot run code for '%s': it lacks %s",
                             compiler->processor.cpu, missing));
}

void **find_externs(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  const char **names = build->native.externs;
  void **addresses = ARENA_NEW(&compiler->arena, void *, arrlen(names) + 1);
  void *library = NULL;
  if (names)
    build->native.problem = open_libraries(
        &compiler->arena, (Libraries){.externs = names, .files = compiler->linked}, &library);
  compiler->request->library = library;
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
  build->compiler->request->jit = jit;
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

bool jit_program(DspoptCompiler *compiler, DspProgram *program) {
  Build build = new_build(compiler, true);
  build.is_configured = compiler->settings.platform.text;
  bool done = can_run(&build) && advance_to(&build, DSPOPT_LLVM) && load_code(&build);
  *program = build.program;
  return finish_build(&build, done);
}
