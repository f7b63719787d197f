// Filters repeated diagnostics, and suggests names.
#include "dsl/diagnostics.h"

#include "dialect/support/containers.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SHOWN_ERRORS = 50, MAX_NAME_LENGTH = 64 };

static bool is_repeat(Diagnostics *diagnostics, Position position, const char *message) {
  const char *key = arena_format(diagnostics->arena, "%d:%d:%p:%s", position.line, position.column,
                                 (const void *)position.source, message);
  for (ptrdiff_t i = 0; i < arrlen(diagnostics->seen); i++)
    if (strcmp(diagnostics->seen[i], key) == 0)
      return true;
  arrput(diagnostics->seen, key);
  return false;
}

void report(Diagnostics *diagnostics, Severity severity, Position position, const char *format,
            ...) {
  diagnostics->error_count += severity == SEVERITY_ERROR;
  if (diagnostics->muted || diagnostics->shown_errors > MAX_SHOWN_ERRORS ||
      (severity == SEVERITY_NOTE && diagnostics->dropped_last))
    return;
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(diagnostics->arena, format, arguments);
  va_end(arguments);

  diagnostics->dropped_last =
      severity != SEVERITY_NOTE && is_repeat(diagnostics, position, message);
  if (diagnostics->dropped_last)
    return;
  if (severity == SEVERITY_ERROR && ++diagnostics->shown_errors > MAX_SHOWN_ERRORS)
    diagnostics->sink(diagnostics->user, SEVERITY_NOTE, (Position){0},
                      "further errors are not shown");
  else
    diagnostics->sink(diagnostics->user, severity, position, message);
}

void diagnostics_free(Diagnostics *diagnostics) {
  arrfree(diagnostics->sources);
  arrfree(diagnostics->seen);
}

DiagnosticsMark diagnostics_mark(const Diagnostics *diagnostics) {
  return (DiagnosticsMark){arrlenu(diagnostics->seen), diagnostics->error_count,
                           diagnostics->shown_errors};
}

void diagnostics_forget(Diagnostics *diagnostics, DiagnosticsMark mark) {
  arrsetlen(diagnostics->seen, mark.seen);
  diagnostics->error_count = mark.error_count;
  diagnostics->shown_errors = mark.shown_errors;
}

static int least(int a, int b) {
  return a < b ? a : b;
}

// Insertions, deletions, substitutions and swaps of neighbours; letter case is free.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
  int cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
  for (int i = 0; i <= a_length; i++) {
    for (int j = 0; j <= b_length; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate) {
  size_t length = strlen(suggestion->unknown);
  size_t candidate_length = strlen(candidate);
  if (length > MAX_NAME_LENGTH || candidate_length > MAX_NAME_LENGTH)
    return;
  int distance = edit_distance(suggestion->unknown, (int)length, candidate, (int)candidate_length);
  bool is_near = distance <= ((int)length + 2) / 3 && distance < (int)length;
  if (is_near && (!suggestion->nearest || distance < suggestion->distance))
    *suggestion = (Suggestion){suggestion->unknown, candidate, distance};
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion) {
  return suggestion->nearest ? arena_format(arena, "; did you mean '%s'?", suggestion->nearest)
                             : "";
}
