// Specialises a loop that only partly depends on constants, and whose bounds are constants.
#ifndef DSP_TRANSFORM_SPECIALIZE_H
#define DSP_TRANSFORM_SPECIALIZE_H

#include "lib/eval/evaluator.h"

// Replaces a short scf.for in which each turn makes its own constant array, such as a filter's
// design, by its turns, which can then fold. Returns whether it did.
bool unroll_for_constants(MlirOperation loop);

// Runs the constant part of an scf.for now. What that part leaves behind becomes constants, and
// what it computes at some cost for the rest of the body becomes tables.
void tabulate_constants(MlirOperation loop, Budget *budget);

#endif
