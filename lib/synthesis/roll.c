// Pieces that differ only in their places become the turns of a loop. They are compared step by
// step, so the loop does exactly what the steps do that were validated.
#include "lib/synthesis/code.h"

#include "dialect/support/arena.h"

#include <string.h>

enum { MAX_PIECES_PER_TURN = 16, UNSET = INT32_MIN };

// Whether the steps of turn `turn` are those of the first. This finds the strides that are UNSET.
static bool recurs(const Code *code, Repeat *repeat, int turn) {
  int shift = turn * repeat->count;
  if (repeat->first + shift + repeat->count > arrlen(code->steps))
    return false;
  for (int s = repeat->first; s < repeat->first + repeat->count; s++) {
    Step expected = code->steps[s];
    const Step *actual = &code->steps[s + shift];
    for (int i = 0; i < MAX_OPERANDS; i++)
      expected.operands[i] += expected.operands[i] == NONE ? 0 : shift;
    if (expected.kind == STEP_LOAD || expected.kind == STEP_STORE) {
      int *stride = &repeat->strides[expected.port];
      *stride = *stride == UNSET ? actual->place - expected.place : *stride;
      expected.place += turn * *stride;
    }
    expected.piece = actual->piece;
    if (memcmp(&expected, actual, sizeof expected) != 0)
      return false;
  }
  return true;
}

// For each step and for the end, whether a piece starts there and no value is carried into it.
static bool *find_cuts(Arena *arena, const Code *code) {
  int count = (int)arrlen(code->steps);
  bool *cuts = ARENA_NEW(arena, bool, count + 1);
  cuts[count] = true;
  int earliest_needed = count;
  for (int s = count - 1; s >= 0; s--) {
    const Step *step = &code->steps[s];
    for (int i = 0; i < MAX_OPERANDS; i++)
      if (step->operands[i] != NONE && step->operands[i] < earliest_needed)
        earliest_needed = step->operands[i];
    cuts[s] = earliest_needed >= s && (s == 0 || step[-1].piece != step->piece);
  }
  return cuts;
}

// The one that saves most, of those that start at `first`.
static Repeat best_repeat(const Code *code, const bool *cuts, int first) {
  Repeat best = {.count = 1, .turns = 1};
  int pieces = 0;
  for (int end = first + 1; end < arrlen(code->steps) && pieces < MAX_PIECES_PER_TURN; end++) {
    if (!cuts[end])
      continue;
    pieces++;
    Repeat repeat = {.first = first, .count = end - first, .turns = 1};
    for (int port = 0; port < MAX_ROLLED_PORTS; port++)
      repeat.strides[port] = UNSET;
    while (recurs(code, &repeat, repeat.turns) && cuts[end + repeat.turns * repeat.count])
      repeat.turns++;
    if ((repeat.turns - 1) * repeat.count > (best.turns - 1) * best.count)
      best = repeat;
  }
  return best;
}

void roll_pieces(Code *code) {
  if (code->piece < 2 || arrlen(code->kernel->ports) > MAX_ROLLED_PORTS)
    return;
  Arena arena = {0};
  const bool *cuts = find_cuts(&arena, code);
  for (int first = 0; first < arrlen(code->steps);) {
    Repeat repeat = cuts[first] ? best_repeat(code, cuts, first) : (Repeat){.turns = 1};
    if (repeat.turns > 1)
      arrput(code->repeats, repeat);
    first += repeat.turns > 1 ? repeat.turns * repeat.count : 1;
  }
  arena_free(&arena);
}

int written_steps(const Code *code) {
  int count = (int)arrlen(code->steps);
  for (ptrdiff_t i = 0; i < arrlen(code->repeats); i++)
    count -= (code->repeats[i].turns - 1) * code->repeats[i].count;
  return count;
}
