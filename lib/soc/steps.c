#include "lib/soc/steps.h"

#include "dialect/support/containers.h"

#include <string.h>

void *with_room(Arena *arena, void *items, int count, size_t size) {
  if (count & (count - 1))
    return items;
  void *grown = arena_alloc(arena, size * (count ? 2 * (size_t)count : 1));
  return items ? memcpy(grown, items, size * (size_t)count) : grown;
}

void add_step(Arena *arena, Steps *steps, Step step) {
  APPEND(arena, steps->at, steps->count, step);
}

void add_firings(Arena *arena, Steps *steps, int subject, DspProduct count) {
  Step *last = steps->count > 0 ? &steps->at[steps->count - 1] : NULL;
  if (last && last->kind == STEP_FIRE && last->subject == subject &&
      memcmp(last->count.powers, count.powers, sizeof count.powers) == 0)
    last->count.factor += count.factor;
  else
    add_step(arena, steps, (Step){STEP_FIRE, subject, .count = count});
}

void add_repeat(Arena *arena, Steps *steps, DspProduct count, Steps body) {
  bool is_once = product_equals(&count, &DSP_PRODUCT_OF(1));
  bool multiplies = body.count == 1 && (body.at->kind == STEP_FIRE || body.at->kind == STEP_REPEAT);
  if (!is_once && !multiplies && body.count > 0) {
    add_step(arena, steps, (Step){STEP_REPEAT, .count = count, .body = body});
    return;
  }
  for (int i = 0; i < body.count; i++) {
    Step step = body.at[i];
    dsp_product_multiply(&step.count, &count); // no more than the firings of an iteration
    if (step.kind == STEP_FIRE)
      add_firings(arena, steps, step.subject, step.count);
    else
      add_step(arena, steps, step);
  }
}

void add_case(Arena *arena, Step *select, Steps body) {
  add_step(arena, &select->body, (Step){STEP_REPEAT, .count = DSP_PRODUCT_OF(1), .body = body});
}

bool steps_equal(Steps a, Steps b) {
  bool are_equal = a.count == b.count;
  for (int i = 0; are_equal && i < a.count; i++)
    are_equal = a.at[i].kind == b.at[i].kind && a.at[i].subject == b.at[i].subject &&
                a.at[i].queue == b.at[i].queue && product_equals(&a.at[i].count, &b.at[i].count) &&
                steps_equal(a.at[i].body, b.at[i].body);
  return are_equal;
}

int64_t count_steps(Steps steps, StepKind kind) {
  int64_t count = 0;
  for (int i = 0; i < steps.count; i++)
    count += (steps.at[i].kind == kind) + count_steps(steps.at[i].body, kind);
  return count;
}

static void gather_subjects(Steps steps, int **subjects) {
  for (int i = 0; i < steps.count; i++) {
    bool is_new = steps.at[i].kind == STEP_FIRE;
    for (ptrdiff_t k = 0; is_new && k < arrlen(*subjects); k++)
      is_new = (*subjects)[k] != steps.at[i].subject;
    if (is_new)
      arrput(*subjects, steps.at[i].subject);
    gather_subjects(steps.at[i].body, subjects);
  }
}

int count_subjects(Steps steps) {
  int *subjects = NULL;
  gather_subjects(steps, &subjects);
  int count = (int)arrlen(subjects);
  arrfree(subjects);
  return count;
}

int64_t case_count(const FlowGraph *graph, int parameter) {
  return combination_count(graph, UINT32_C(1) << parameter);
}

int64_t case_value(const FlowGraph *graph, int parameter, int64_t index) {
  const FlowParameter *p = &graph->parameters[parameter];
  return p->values ? p->values[index] : p->least + index;
}

typedef struct Level {
  Steps steps;
  int next;
  int64_t rounds; // that are left, with this one
} Level;

void cursor_start(Cursor *cursor, Steps steps) {
  arrput(cursor->levels, ((Level){steps, .rounds = 1}));
}

const Step *cursor_step(Cursor *cursor, const FlowGraph *graph, const int64_t *values) {
  while (arrlen(cursor->levels) > 0) {
    Level *level = &arrlast(cursor->levels);
    if (level->next == level->steps.count) {
      level->next = 0;
      if (--level->rounds <= 0)
        (void)arrpop(cursor->levels);
      continue;
    }
    const Step *step = &level->steps.at[level->next];
    if (step->kind != STEP_REPEAT && step->kind != STEP_SELECT)
      return step;
    level->next++;
    if (step->kind == STEP_SELECT) {
      int index = 0;
      while (case_value(graph, step->subject, index) != values[step->subject])
        index++;
      step = &step->body.at[index];
    }
    arrput(cursor->levels, ((Level){step->body, .rounds = dsp_product_at(&step->count, values)}));
  }
  return NULL;
}

void cursor_pass(Cursor *cursor) {
  arrlast(cursor->levels).next++;
}

void cursor_free(Cursor *cursor) {
  arrfree(cursor->levels);
}
