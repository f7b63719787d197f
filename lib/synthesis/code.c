// Adds steps, each only once.
#include "lib/synthesis/code.h"

#include "lib/synthesis/hash.h"

Step step_of(StepKind kind, int lanes, int x, int y) {
  return (Step){.kind = kind, .lanes = lanes, .operands = {x, y, NONE, NONE}};
}

static const void *key_of(const Step *step) {
  size_t details = step->kind == STEP_LOAD ? 0 : (size_t)step->lanes;
  return hash_key(step, offsetof(Step, at) + sizeof(int) * details);
}

int code_find(const Code *code, Step step) {
  step.piece = code->piece;
  intptr_t found = index_map_get(code->known, key_of(&step));
  bool is_there = found != ABSENT && found < arrlen(code->steps) &&
                  memcmp(&code->steps[found], &step, sizeof step) == 0;
  return is_there ? (int)found : NONE;
}

int code_add(Code *code, Step step) {
  int found = step.kind == STEP_STORE ? NONE : code_find(code, step);
  if (found != NONE)
    return found;
  step.piece = code->piece;
  index_map_put(&code->known, key_of(&step), arrlen(code->steps));
  code->price += step_price(code, &step);
  arrput(code->steps, step);
  return (int)arrlen(code->steps) - 1;
}

int add_shuffle(Code *code, int x, int y, int lanes, const int *picks) {
  Step step = step_of(STEP_SHUFFLE, lanes, x, y);
  bool changes = lanes != code->steps[x].lanes;
  for (int lane = 0; lane < lanes; lane++) {
    step.at[lane] = picks[lane];
    changes |= picks[lane] != NONE && picks[lane] != lane;
  }
  return changes ? code_add(code, step) : x;
}

void code_truncate(Code *code, ptrdiff_t count) {
  while (arrlen(code->steps) > count) {
    Step last = arrpop(code->steps);
    code->price -= step_price(code, &last);
  }
}

void code_free(Code *code) {
  arrfree(code->steps);
  arrfree(code->repeats);
  index_map_free(&code->known);
}
