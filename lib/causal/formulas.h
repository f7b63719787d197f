// Arithmetic on the length, in a form that is quick to run for one length after another.
#ifndef DSP_CAUSAL_FORMULAS_H
#define DSP_CAUSAL_FORMULAS_H

#include "lib/causal/body.h"

typedef struct {
  struct FormulaStep *steps;
  Scalar *values; // by step
  IndexMap *places;
} Formulas;

// The place of a value among the results; ABSENT if it depends on more than length and constants.
intptr_t formulas_add(Formulas *formulas, Body *body, MlirValue value);
void formulas_run(Formulas *formulas, int64_t length);
void formulas_free(Formulas *formulas);

#endif
