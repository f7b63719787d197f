// What a message offers in place of a misspelt name.
#ifndef DSP_SUPPORT_SUGGESTION_H
#define DSP_SUPPORT_SUGGESTION_H

#include "dialect/support/arena.h"

// Finds the known name that is nearest to an unknown one. Starts as {.unknown = name}.
typedef struct {
  const char *unknown;
  const char *nearest; // NULL while none is near enough
  int distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);
// "; did you mean 'NAME'?", or nothing.
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);

#endif
