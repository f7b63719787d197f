// A program that is never compiled: the evaluator computes the results of each call.
#ifndef DSP_TEST_TRIAL_EVALUATION_H
#define DSP_TEST_TRIAL_EVALUATION_H

#include "lib/api/compiler.h"

// Of the compiler's entry point, which is a function; NULL after an error. It lasts until the next
// is made. A call fails if a check does, or if the evaluator cannot run some operation.
const DspProgram *evaluated(DspoptCompiler *compiler);

#endif
