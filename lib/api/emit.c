// Prints a stage of compilation.
#include "lib/api/build.h"

#include <llvm-c/Core.h>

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
  bool done = advance_to(&build, DSPOPT_CONFIG);
  if (done)
    write_config(&compiler->simulator->config, out);
  return finish_build(&build, done);
}

bool emit_stage(DspoptCompiler *compiler, DspoptStage stage, FILE *out) {
  if (stage == DSPOPT_AST)
    return has_program(compiler) && emit_ast(compiler, out);
  if (stage == DSPOPT_SDF3 || stage == DSPOPT_DOT)
    return emit_graph(compiler, stage, out);
  if (stage == DSPOPT_CONFIG)
    return emit_config(compiler, out);
  Build build = new_build(compiler, false);
  bool shows_object = is_cross_build(&build);
  build.c_name = shows_object ? choose_c_name(compiler, "dsp.o") : NULL;
  if ((shows_object && !build.c_name) || !advance_to(&build, stage))
    return finish_build(&build, false);
  if (stage == DSPOPT_ASM) {
    LLVMMemoryBufferRef text = native_emit(&build.native, LLVMAssemblyFile);
    if (!text)
      return finish_build(&build, false);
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
  return finish_build(&build, true);
}
