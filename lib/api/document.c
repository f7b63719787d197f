// The library's manual.
#include "lib/api/compiler.h"

#include "dsl/manual.h"

static bool write_manual(DspoptCompiler *compiler, const char *name, FILE *out) {
  if (!name) {
    write_manual_page(&compiler->program, out);
    return true;
  }
  Suggestion sought = {.unknown = name};
  return write_manual_entry(&compiler->program, &sought, out) ||
         refuse(compiler, "the library has no '%s'%s", name,
                suggestion_text(&compiler->arena, &sought));
}

bool dspopt_document(DspoptCompiler *compiler, const char *name, FILE *out) {
  if (!is_given(compiler, out, "output"))
    return false;
  program_load_library(&compiler->program);
  Request *request = begin_request(compiler);
  return end_request(request, write_manual(compiler, name, out));
}
