// What is to become of a run of operations: it is traced, and each value that it needs either gets
// a recipe or keeps its operation.
#ifndef DSP_TABLES_PLAN_H
#define DSP_TABLES_PLAN_H

#include "lib/tables/recipe.h"

enum { USUAL_KEY_LIMIT = 16, MAX_TRACED_STEPS = 1 << 14, MAX_TRACED_ELEMENTS = 512 };

typedef struct {
  MlirBlock block; // the traced code, which is in no function
  Trace trace;
  MlirValue *replaced; // stb_ds array: what the run leaves, as trace.results does
  Circuit circuit;
  IndexMap *recipes;
  int recipe_count;
  double cost;       // to be set against trace.work
  int64_t bytes;     // of the tables, before equal ones are shared
  bool leaves_logic; // some arithmetic stays because it depends on too many bits
} Plan;

// ALL_OR_NOTHING is as WHERE_CHEAPER, but gives up as soon as it would leave logic.
typedef enum { WHERE_CHEAPER, ALL_OR_NOTHING, AT_ANY_COST } Demand;

// If trace.failure is set, there are none.
void plan_run(Plan *plan, const MlirOperation *ops, intptr_t count, Demand demand, Budget *budget);
void plan_free(Plan *plan);

// The tables that some code reads.
typedef struct {
  MlirAttribute *contents; // stb_ds array, without repeats
  int key_bits;            // of the largest
} Tables;

// Builds the plan at `b`, and returns what takes the place of `replaced` as an stb_ds array.
// Returns false if filling the tables is beyond the budget.
bool build_plan(const Plan *plan, Builder *b, Budget *budget, Tables *tables, MlirValue **results);

#endif
