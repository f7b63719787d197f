// Evaluates straight-line code for many inputs. It is decoded once, and each operation then takes a
// column of inputs at a time.
#ifndef DSP_EVAL_BATCH_H
#define DSP_EVAL_BATCH_H

#include "lib/eval/evaluator.h"

typedef struct {
  MlirValue value; // an integer
  const int64_t *column;
} Input;

// Sets out[i] to what `value` is with row i of each input. It follows the scalar operations and the
// reads of constant arrays in the block of `value`; anything else is 0, as is a read out of range.
// Returns false if the budget runs out.
bool evaluate_each(MlirValue value, const Input *inputs, intptr_t input_count, int64_t rows,
                   Budget *budget, Scalar *out);

#endif
