// The one interpreter of the IR. It runs an operation whose inputs are all constants.
#ifndef DSP_EVAL_EVALUATOR_H
#define DSP_EVAL_EVALUATOR_H

#include "dialect/dsp/ops.h"

typedef struct {
  int64_t steps;    // left to spend; about one per scalar operation
  int64_t elements; // of the largest array
} Budget;

// Builds a constant for each result of `op` at `b`, and appends them to an stb_ds array. Returns
// false, having built nothing, if an input is not a constant, the budget runs out, a check fails or
// something is printed: all of that is left for run time.
bool evaluate(MlirOperation op, Budget *budget, Builder *b, MlirValue **constants);

#endif
