// The lexer and the parser, and for what they accept, the checker and the generation of IR, which
// must verify. An input of odd size is a classic program.
#include "dsl/syntax/parser.h"
#include "lib/api/compiler.h"
#include "test/fuzz/support/target.h"

#include <string.h>

enum { INPUTS_PER_COMPILER = 1000 }; // its context keeps every constant that it has seen

static void ignore(void *user, const DspoptDiagnostic *diagnostic) {
  (void)user, (void)diagnostic;
}

// Parsing the library would take most of an input's time, so inputs share it, and a context.
static const DspoptCompiler *shared_compiler(void) {
  static DspoptCompiler *compiler;
  static int uses;
  if (uses++ % INPUTS_PER_COMPILER == 0) {
    if (compiler)
      dspopt_destroy(compiler);
    compiler = dspopt_create(ignore, NULL);
    program_load_library(&compiler->program);
    for (ptrdiff_t i = 0; i < arrlen(compiler->program.library); i++)
      resolve_decl(&compiler->program, compiler->program.library[i]);
  }
  return compiler;
}

static void make_excerpt(void *arena, Severity severity, Position position, const char *message) {
  (void)severity, (void)message;
  if (position.source)
    source_excerpt(arena, position);
}

// The last declaration that a program could start from. NULL if the text has a syntax error, or
// imports a file from another folder.
static const char *parse(Arena *arena, Diagnostics *diagnostics, const Source *source) {
  Decl **decls = NULL;
  parse_source(arena, diagnostics, source, &decls);
  const char *entry = "main";
  bool goes_on = diagnostics->error_count == 0;
  for (ptrdiff_t i = 0; goes_on && i < arrlen(decls); i++) {
    print_decl(stdout, decls[i]);
    DeclKind kind = decls[i]->kind;
    if (kind == DECL_FUNCTION || kind == DECL_STREAM || kind == DECL_GRAPH)
      entry = decls[i]->name.text;
    goes_on = kind != DECL_IMPORT || !strchr(decls[i]->name.text, '/');
  }
  arrfree(decls);
  return goes_on ? entry : NULL;
}

static void generate(Arena *arena, Diagnostics *diagnostics, const Source *source,
                     const char *entry) {
  enum { LIBRARY = 1 };
  const DspoptCompiler *compiler = shared_compiler();
  Program program = compiler->program;
  program.arena = arena;
  program.diagnostics = diagnostics;
  MlirModule module = {0};
  if (program_load(&program, source))
    module = generate_module(compiler->context, &program, entry, NULL, WHOLE);
  REQUIRE(module.ptr ? mlirOperationVerify(mlirModuleGetOperation(module))
                     : diagnostics->error_count > 0);
  if (module.ptr)
    mlirModuleDestroy(module);
  program.library = NULL; // borrowed
  memset((void *)program.names[LIBRARY], 0, sizeof program.names[LIBRARY]);
  program_free(&program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Diagnostics diagnostics = {.sink = make_excerpt, .user = &arena};
  const char *problem = NULL;
  const Source *source = source_from_text(&arena, size % 2 ? "input.py" : "input.dsp",
                                          (const char *)data, size, &problem);
  const char *entry = source ? parse(&arena, &diagnostics, source) : NULL;
  if (entry)
    generate(&arena, &diagnostics, source, entry);
  diagnostics_free(&diagnostics);
  arena_free(&arena);
  return TRIED;
}
