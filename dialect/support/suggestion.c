#include "dialect/support/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 64 };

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
