// Code that estimates, before a loop of a lowered function runs, how long it will take.
#ifndef DSP_INTERFACE_WORKLOAD_H
#define DSP_INTERFACE_WORKLOAD_H

#include "dialect/ir/builder.h"

// How many turns an scf.for from `from` to `to` makes.
MlirValue count_turns(Builder *b, MlirValue from, MlirValue to, MlirValue step);
// The cycles of all the turns of an scf.for, as an f64. `b` builds before the loop.
MlirValue estimate_cycles(Builder *b, MlirOperation loop);

#endif
