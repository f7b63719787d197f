// Creating and destroying a compiler.
#include "lib/api/compiler.h"

#include "dialect/glue/shims.h"
#include "dialect/support/containers.h"
#include "lib/passes.h"

#include <mlir-c/RegisterEverything.h>
#include <threads.h>

const char *dspopt_version(void) {
  return DSP_VERSION;
}

static MlirContext create_context(void) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, mlirRegisterAllPasses);
  register_passes();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dsp__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__flow__(), registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__stream__(), registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirRegisterAllLLVMTranslations(context);
  const char *const built_by_the_front_end[] = {"dsp", "flow", "func", "scf", "stream"};
  for (int i = 0; i < COUNT_OF(built_by_the_front_end); i++)
    mlirContextGetOrLoadDialect(context, string_ref(built_by_the_front_end[i]));
  return context;
}

DspoptCompiler *dspopt_create(DspoptHandler *handler, void *user) {
  Arena arena = {0};
  DspoptCompiler *compiler = ARENA_NEW(&arena, DspoptCompiler, 1);
  *compiler = (DspoptCompiler){.arena = arena,
                               .handler = handler,
                               .user = user,
                               .context = create_context(),
                               .settings = DEFAULT_SETTINGS,
                               .entry = "main"};
  compiler->program = (Program){.arena = &compiler->arena, .diagnostics = &compiler->diagnostics};
  compiler->settings.fft = FFT_AUTO;
  attach_diagnostics(compiler);
  return compiler;
}

void dspopt_destroy(DspoptCompiler *compiler) {
  if (!compiler)
    return;
  unload_programs(compiler);
  forget_entry_function(compiler);
  mlirContextDestroy(compiler->context);
  program_free(&compiler->program);
  diagnostics_free(&compiler->diagnostics);
  arrfree(compiler->linked);
  arrfree(compiler->runtime);
  arrfree(compiler->fixed);
  Arena arena = compiler->arena; // the compiler lies in its own arena
  arena_free(&arena);
}
