// The one interpreter of the IR. It runs an operation whose inputs are all constants.
#ifndef DSP_EVAL_EVALUATOR_H
#define DSP_EVAL_EVALUATOR_H

#include "dialect/dsp/ops.h"

typedef struct {
  int64_t steps;    // left to spend; about one per scalar operation
  int64_t elements; // of the largest array
} Budget;

// What one operation may cost: a loop about a third of a second, and a table at most 1 MiB.
enum { MAX_STEPS_PER_OP = 1 << 24, MAX_FOLDED_ELEMENTS = 1 << 16 };

// Builds a constant for each result of `op` at `b`, and appends them to an stb_ds array. Returns
// false, having built nothing, if an input is not a constant, the budget runs out, a check fails or
// something is printed: all of that is left for run time.
bool evaluate(MlirOperation op, Budget *budget, Builder *b, MlirValue **constants);
// The same for an operation whose inputs follow from constants, but have not been folded.
bool evaluate_on_demand(MlirOperation op, Budget *budget, Builder *b, MlirValue **constants);
// The elements of such an array, leaving the IR as it is. Null if they are not known.
MlirAttribute evaluate_array(MlirValue array);

#endif
