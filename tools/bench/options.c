// Picking rows by their labels.
#include "tools/bench/options.h"

#include "tools/bench/scope.h"

#include <string.h>

bool is_picked(Options options, const char *label) {
  if (!options.rows)
    return true;
  Scope scope = {0};
  const char *words = scope_format(&scope, "-%s-", label);
  char *patterns = scope_format(&scope, "%s", options.rows);
  bool is_found = false;
  while (patterns && !is_found)
    is_found = strstr(words, scope_format(&scope, "-%s-", strsep(&patterns, ","))) != NULL;
  scope_close(&scope);
  return is_found;
}
