// Vector code for a kernel, as a list of steps, and what can be done with it.
#ifndef DSP_SYNTHESIS_CODE_H
#define DSP_SYNTHESIS_CODE_H

#include "dialect/dsp/settings.h"
#include "lib/synthesis/kernel.h"

enum { MOST_LANES = 16 };

typedef enum {
  STEP_LOAD,     // from `place` of `port` on
  STEP_STORE,    // likewise
  STEP_CONSTANT, // `at` has the expressions
  STEP_ZERO,
  STEP_SHUFFLE,    // `at` picks from one operand, or from two of one width; NONE leaves rubbish
  STEP_FLIP,       // negates the lanes for which `at` is 1
  STEP_ACCUMULATE, // x * y + z, where y or z may be missing; `at[0]` is 1 to subtract from z
  STEP_OPAQUE,     // `at` has the kind and the predicate of an Expr
} StepKind;

typedef struct {
  StepKind kind;
  int lanes;
  int piece;                  // steps of different pieces are never shared
  int operands[MAX_OPERANDS]; // earlier steps, or NONE
  int port, place;
  int at[MOST_LANES];
} Step;

// `count` steps from `first` on, which recur until there are `turns` of them in a row. Only their
// places differ, by a stride for each port.
enum { MAX_ROLLED_PORTS = 8 };
typedef struct {
  int first, count, turns;
  int strides[MAX_ROLLED_PORTS];
} Repeat;

// The arrays are stb_ds arrays.
typedef struct {
  const Kernel *kernel;
  Target target;
  Step *steps;
  Repeat *repeats;
  IndexMap *known;
  int piece;    // that new steps belong to
  double price; // of all steps
} Code;

// code.c

Step step_of(StepKind kind, int lanes, int x, int y);
// NONE unless the current piece has such a step.
int code_find(const Code *code, Step step);
int code_add(Code *code, Step step);
// `y` may be NONE. Picks that change nothing make no step.
int add_shuffle(Code *code, int x, int y, int lanes, const int *picks);
// Forgets the steps from `count` on.
void code_truncate(Code *code, ptrdiff_t count);
void code_free(Code *code);

// cost.c: all costs are in units of one vector multiply-add.

// The lanes of 16 bytes, within which shuffles are cheap.
int block_lanes(const Code *code);
int widest_lanes(const Code *code);
double step_price(const Code *code, const Step *step);
// Of a shuffle of one vector, which need not be in the code yet.
double permutation_price(const Code *code, const Step *source, int lanes, const int *picks);
double blend_price(const Code *code);

typedef struct {
  double work;    // the prices, and what spills and the size of the code add to them
  double waiting; // for the longest chain
} CodeCost;

CodeCost code_cost(const Code *code);

// roll.c

// Finds the pieces that repeat.
void roll_pieces(Code *code);
// How many steps are left when those are loops.
int written_steps(const Code *code);

// validate.c

// Whether the code stays within the ports, and leaves in each result what the kernel specifies.
bool is_valid_code(const Code *code);

// emit.c

// Builds a dsp.kernel, and appends a value for each result of the kernel to an stb_ds array.
void emit_code(const Code *code, Builder *b, MlirValue **results);

#endif
