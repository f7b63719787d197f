// The library's manual.
#include "lib/api/compiler.h"

#include "dsl/manual.h"

bool dspopt_document(DspoptCompiler *compiler, const char *name, FILE *out) {
  program_load_library(&compiler->program);
  if (!name) {
    write_manual_page(&compiler->program, out);
    return true;
  }
  Suggestion sought = {.unknown = name};
  return write_manual_entry(&compiler->program, &sought, out) ||
         refuse(compiler, "the library has no '%s'%s", name,
                suggestion_text(&compiler->arena, &sought));
}
