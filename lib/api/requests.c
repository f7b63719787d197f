// What a client asks of a compiler. Each request has memory of its own, so that a compiler does not
// grow with use, and has its own record of diagnostics, so that one failure does not hide the next.
#include "lib/api/compiler.h"

#include "dialect/support/containers.h"

#include <dlfcn.h>
#include <stdlib.h>

static void swap_arenas(Request *request) {
  Arena own = request->arena;
  request->arena = request->compiler->arena;
  request->compiler->arena = own;
}

Request *begin_request(DspoptCompiler *compiler) {
  Arena arena = {0};
  Request *request = ARENA_NEW(&arena, Request, 1);
  *request = (Request){.compiler = compiler,
                       .arena = arena,
                       .mark = diagnostics_mark(&compiler->diagnostics),
                       .source_count = arrlenu(compiler->diagnostics.sources)};
  swap_arenas(request);
  compiler->request = request;
  compiler->simulator = NULL;
  return request;
}

static void leave(Request *request) {
  DspoptCompiler *compiler = request->compiler;
  diagnostics_forget(&compiler->diagnostics, request->mark);
  arrsetlen(compiler->diagnostics.sources, request->source_count);
  compiler->request = NULL;
  swap_arenas(request);
}

static void free_request(Request *request) {
  if (request->jit)
    LLVMConsumeError(LLVMOrcDisposeLLJIT(request->jit));
  if (request->library)
    dlclose(request->library);
  Arena arena = request->arena; // the request lies in its own arena
  arena_free(&arena);
}

bool end_request(Request *request, bool done) {
  leave(request);
  free_request(request);
  return done;
}

// Makes what the compiler keeps from one request to the next, which must not happen during one.
static bool has_entry(DspoptCompiler *compiler) {
  return dspopt_signature(compiler) &&
         (!is_graph_source(compiler) || dspopt_graph_parameters(compiler));
}

static bool has_graph(DspoptCompiler *compiler) {
  return (compiler->source && compiler->source->is_xml) || has_entry(compiler);
}

static bool can_emit(DspoptCompiler *compiler, DspoptStage stage) {
  if ((unsigned)stage > DSPOPT_CONFIG)
    return refuse(compiler, "there is no stage %d to emit", (int)stage);
  if (stage == DSPOPT_SDF3 || stage == DSPOPT_DOT)
    return has_graph(compiler);
  return stage == DSPOPT_AST || has_entry(compiler);
}

bool dspopt_emit(DspoptCompiler *compiler, DspoptStage stage, FILE *out) {
  if (!is_given(compiler, out, "output") || !can_emit(compiler, stage))
    return false;
  Request *request = begin_request(compiler);
  return end_request(request, emit_stage(compiler, stage, out));
}

char *dspopt_emit_string(DspoptCompiler *compiler, DspoptStage stage) {
  if (!compiler)
    return NULL;
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  bool is_refused = out && !dspopt_emit(compiler, stage, out);
  bool is_whole = out && !ferror(out);
  if (out && fclose(out) != 0)
    is_whole = false;
  if (!is_refused && (is_whole || refuse(compiler, "out of memory")))
    return text;
  free(text);
  return NULL;
}

void dspopt_free_string(char *string) {
  free(string);
}

bool dspopt_analyze(DspoptCompiler *compiler, DspoptReportFormat format, FILE *out) {
  if (!is_given(compiler, out, "output") || !has_graph(compiler))
    return false;
  Request *request = begin_request(compiler);
  return end_request(request, write_analysis(compiler, format, out));
}

bool dspopt_build(DspoptCompiler *compiler, const char *path) {
  if (!is_given(compiler, path, "path") || !has_entry(compiler))
    return false;
  Request *request = begin_request(compiler);
  return end_request(request, build_product(compiler, path));
}

const DspProgram *dspopt_jit(DspoptCompiler *compiler) {
  if (!has_entry(compiler))
    return NULL;
  Request *request = begin_request(compiler);
  if (!jit_program(compiler, &request->program)) {
    end_request(request, false);
    return NULL;
  }
  leave(request);
  arrput(compiler->loaded, request);
  return &request->program;
}

const DspProgram *dspopt_jit_stream(DspoptCompiler *compiler) {
  if (!compiler)
    return NULL;
  bool streams = compiler->streams;
  compiler->streams = true;
  const DspProgram *program = dspopt_jit(compiler);
  compiler->streams = streams;
  return program;
}

void dspopt_unload(const DspProgram *program) {
  if (!program)
    return;
  Request *request = (Request *)program;
  Request **loaded = request->compiler->loaded;
  ptrdiff_t place = 0;
  while (loaded[place] != request)
    place++;
  arrdelswap(loaded, place);
  free_request(request);
}

void unload_programs(DspoptCompiler *compiler) {
  for (ptrdiff_t i = 0; i < arrlen(compiler->loaded); i++)
    free_request(compiler->loaded[i]);
  arrfree(compiler->loaded);
}
