// Takes a copy of the module down to text, to code in this process, or to a file.
#include "lib/api/compiler.h"

#include "dialect/ir/control.h"
#include "lib/backend/link.h"
#include "lib/backend/native.h"
#include "lib/backend/target.h"
#include "lib/interface/c_interface.h"
#include "lib/interface/effects.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char hosted_entry[] = "dsp_entry";

typedef struct {
  DspoptCompiler *compiler;
  const char *c_name; // NULL for the runtime's interface
  MlirOperation module;
  DspProgram program;
  CInterface interface;
  Native native;
} Build;

static MlirOperation function_of(const Build *build) {
  return mlirBlockGetFirstOperation(body_of(build->module, 0));
}

// As far as DSPOPT_MLIR.
static bool begin(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  if (!entry_function(compiler).ptr)
    return false;
  build->native = (Native){.arena = &compiler->arena,
                           .machine = create_machine(compiler->cpu, compiler->settings.level)};
  build->module = mlirOperationClone(mlirModuleGetOperation(compiler->module));
  settings_attach(build->module, &(Settings){.level = 0});
  if (!fix_parameters(compiler, function_of(build), build->c_name) ||
      !run_pipeline(compiler, build->module, "dsp-evaluate,dsp-check-stability"))
    return false;
  build->program.signature = describe_signature(compiler, function_of(build));

  Settings settings = compiler->settings;
  settings.target = describe_machine(build->native.machine);
  settings_attach(build->module, &settings);
  return run_to_mlir(compiler, build->module);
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

// From DSPOPT_MLIR_AFFINE to DSPOPT_MLIR_LLVM.
static bool add_interface(Build *build) {
  DspoptCompiler *compiler = build->compiler;
  function_rename(function_of(build), build->c_name ? build->c_name : hosted_entry);
  bool done =
      run_pipeline(compiler, build->module,
                   build->c_name ? "dsp-lower-affine" : "dsp-lower-affine,dsp-hosted-interface") &&
      (!build->c_name ||
       build_c_interface(&compiler->arena, function_of(build), &build->interface)) &&
      run_to_llvm_dialect(compiler, build->module);
  if (done)
    describe_checks(build);
  return done;
}

static bool translate(Build *build) {
  Native *native = &build->native;
  if (!native_translate(native, build->module))
    return false;
  if (build->c_name)
    native_assume_no_overlap(native, build->c_name);
  return native_optimize(native, build->compiler->settings.level);
}

static bool advance_to(Build *build, DspoptStage stage) {
  return begin(build) &&
         (stage < DSPOPT_MLIR_AFFINE || run_to_affine(build->compiler, build->module)) &&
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

bool dspopt_emit(DspoptCompiler *compiler, DspoptStage stage, FILE *out) {
  if (stage == DSPOPT_AST)
    return emit_ast(compiler, out);
  Build build = {.compiler = compiler};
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

const DspProgram *dspopt_jit(DspoptCompiler *compiler) {
  Build build = {.compiler = compiler};
  LLVMOrcLLJITRef jit = NULL;
  if (advance_to(&build, DSPOPT_LLVM))
    build.program.entry = native_load(&build.native, hosted_entry, &jit);
  if (jit)
    arrput(compiler->jits, jit);
  return finish(&build, build.program.entry)
             ? arena_copy(&compiler->arena, &build.program, sizeof build.program)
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
  bool is_usable = false;
  if (!name[0] || (compiler->name && strcmp(name, given) != 0) || is_c_keyword(name) ||
      strcmp(name, "main") == 0)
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
  bool uses_fftw =
      native_calls(&build->native, "dsp_fft_f32") || native_calls(&build->native, "dsp_fft_f64");
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return (Bytes){0};
  write_c_header(out, &build->interface, build->program.checks, build->program.check_count,
                 uses_fftw);
  fclose(out);
  Bytes header = {arena_copy(&build->compiler->arena, text, size), size};
  free(text);
  return header;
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
  Build build = {.compiler = compiler};
  if (product_of(path) != PRODUCT_EXECUTABLE) {
    build.c_name = choose_c_name(compiler, path);
    if (!build.c_name)
      return false;
  }
  if (!advance_to(&build, DSPOPT_LLVM))
    return finish(&build, false);
  Bytes header = build.c_name ? make_header(&build) : (Bytes){0};
  if (!build.c_name)
    native_define_program(&build.native, &build.program, hosted_entry);
  else if (!native_link_support(&build.native))
    return finish(&build, false);

  LLVMMemoryBufferRef object = native_emit(&build.native, LLVMObjectFile);
  if (object) {
    Bytes code = {LLVMGetBufferStart(object), LLVMGetBufferSize(object)};
    build.native.problem = write_product(&compiler->arena, path, code, header);
    LLVMDisposeMemoryBuffer(object);
  }
  return finish(&build, !build.native.problem);
}
