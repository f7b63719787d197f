// Nested loops of steps: the form of a graph's order, of a core's programs, and of the central
// controller's scripts. They live in an arena.
#ifndef DSP_SOC_STEPS_H
#define DSP_SOC_STEPS_H

#include "lib/flow/product.h"

typedef enum {
  STEP_FIRE,   // `count` times: an actor in an order, and a configuration in a program
  STEP_REPEAT, // the body, `count` times
  STEP_POP,    // gives a parameter its value from a queue, which moves on every `count` times
  STEP_SELECT, // by a parameter: the body has a STEP_REPEAT of one round for each of its values
  STEP_START,  // a program
} StepKind;

typedef struct {
  struct Step *at;
  int count;
} Steps;

typedef struct Step {
  StepKind kind;
  int subject; // the actor, configuration, parameter or program
  DspProduct count;
  Steps body;
  int queue;       // of a STEP_POP
  bool is_endless; // of a STEP_START: the program begins again whenever it ends
} Step;

// Appends to an array in an arena, which has room up to the next power of two.
void *with_room(Arena *arena, void *items, int count, size_t size);
#define APPEND(arena, items, count, ...)                                                           \
  ((items) = with_room(arena, items, count, sizeof *(items)), (items)[count] = (__VA_ARGS__),      \
   (count)++)

void add_step(Arena *arena, Steps *steps, Step step);
// Adds the simplest steps that repeat `body`, and joins them to the last if they can be.
void add_repeat(Arena *arena, Steps *steps, DspProduct count, Steps body);
void add_firings(Arena *arena, Steps *steps, int subject, DspProduct count);
// Adds the case for a parameter's next value.
void add_case(Arena *arena, Step *select, Steps body);

bool steps_equal(Steps a, Steps b);
// How many steps of a kind there are, at any depth.
int64_t count_steps(Steps steps, StepKind kind);
// How many different subjects the STEP_FIREs have.
int count_subjects(Steps steps);

int64_t case_count(const FlowGraph *graph, int parameter);
int64_t case_value(const FlowGraph *graph, int parameter, int64_t index);

// A place among steps. Starts as zeros.
typedef struct {
  struct Level *levels; // stb_ds array
} Cursor;

void cursor_start(Cursor *cursor, Steps steps);
// Enters loops and cases as far as a step that does something. NULL after the last.
const Step *cursor_step(Cursor *cursor, const FlowGraph *graph, const int64_t *values);
void cursor_pass(Cursor *cursor);
void cursor_free(Cursor *cursor);

#endif
