// Filters repeated diagnostics, and suggests names.
#include "dsl/diagnostics.h"

#include "dialect/support/containers.h"
#include "dsl/limits.h"

#include <string.h>

enum { MAX_REPEATED_ERRORS = 10000 };

static bool is_repeat(Diagnostics *diagnostics, Arena *scratch, Position position,
                      const char *message) {
  if (!diagnostics->seen) // it owns its keys, so that forgetting one frees it
    sh_new_strdup(diagnostics->seen);
  const char *key = arena_format(scratch, "%d:%d:%p:%s", position.line, position.column,
                                 (const void *)position.source, message);
  ptrdiff_t count = shlen(diagnostics->seen);
  shput(diagnostics->seen, key, true);
  return shlen(diagnostics->seen) == count;
}

static void show(Diagnostics *diagnostics, Severity severity, Position position,
                 const char *message) {
  if (severity == SEVERITY_ERROR && ++diagnostics->shown_errors > MAX_SHOWN_ERRORS)
    diagnostics->sink(diagnostics->user, SEVERITY_NOTE, (Position){0},
                      "further errors are not shown");
  else
    diagnostics->sink(diagnostics->user, severity, position, message);
}

void report(Diagnostics *diagnostics, Severity severity, Position position, const char *format,
            ...) {
  diagnostics->error_count += severity == SEVERITY_ERROR;
  if (diagnostics->muted || diagnostics->shown_errors > MAX_SHOWN_ERRORS ||
      (severity == SEVERITY_NOTE && diagnostics->dropped_last))
    return;
  Arena scratch = {0};
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(&scratch, format, arguments);
  va_end(arguments);

  diagnostics->dropped_last =
      severity != SEVERITY_NOTE && is_repeat(diagnostics, &scratch, position, message);
  if (!diagnostics->dropped_last)
    show(diagnostics, severity, position, message);
  arena_free(&scratch);
}

bool has_too_many_errors(const Diagnostics *diagnostics) {
  return diagnostics->shown_errors > MAX_SHOWN_ERRORS ||
         diagnostics->error_count > MAX_REPEATED_ERRORS;
}

void diagnostics_free(Diagnostics *diagnostics) {
  arrfree(diagnostics->sources);
  shfree(diagnostics->seen);
}

DiagnosticsMark diagnostics_mark(const Diagnostics *diagnostics) {
  return (DiagnosticsMark){shlenu(diagnostics->seen), diagnostics->error_count,
                           diagnostics->shown_errors};
}

void diagnostics_forget(Diagnostics *diagnostics, DiagnosticsMark mark) {
  for (size_t i = shlenu(diagnostics->seen); diagnostics->seen && i > mark.seen; i--)
    (void)shdel(diagnostics->seen, diagnostics->seen[i - 1].key);
  diagnostics->error_count = mark.error_count;
  diagnostics->shown_errors = mark.shown_errors;
}
