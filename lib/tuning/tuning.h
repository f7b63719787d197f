// Parameters that may be retuned while a stream runs. What follows from them and from constants
// alone is "tuned": it moves to a set-up function, and the stream reads it anew at each use.
#ifndef DSP_TUNING_TUNING_H
#define DSP_TUNING_TUNING_H

#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"

// The set of the parameters behind each value that does not depend on data. It is empty for what
// follows from constants.
typedef struct {
  IndexMap *sources;
} Tuning;

// A stream on tensors that has parameters.
bool is_tunable(MlirOperation function);

// 0 for data too.
ParameterSet sources_of(const Tuning *tuning, MlirValue value);

// Moves the tuned operations to the top of the function, and returns the first that is not one.
// Checks move too if they are certain to run, which in a region is so only `as_written`.
MlirOperation hoist_tuned(Tuning *tuning, MlirOperation function, bool as_written);

// Whether the stream may pause after `first` and before `second`, which it dominates.
bool may_pause_between(MlirOperation first, MlirOperation second);
// Those that decide the length of an array which lasts through a pause, or that of any array and
// the count of a loop which pauses.
ParameterSet sizing_parameters(const Tuning *tuning, MlirOperation first_untuned);

#endif
