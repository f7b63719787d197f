// Writes the last loop of a small nest out in full. Every place in a small array is then a
// constant, so the array can live in registers, and rearranging it is a shuffle.
#ifndef DSP_LOWER_UNROLLING_H
#define DSP_LOWER_UNROLLING_H

#include "lib/lower/plan.h"

// Cuts the loop into pieces if it is small enough, and may then give it more lanes.
void plan_unrolling(Lowering *l, NestPlan *plan);

// In a sum of flags that are each shifted to a place of their own, the shift; otherwise null.
MlirOperation flag_shift(MlirOperation reduce);
// The sum of one piece of those terms, as a mask move. Null unless the places are adjacent.
MlirValue packed_flags(Lowering *l, MlirOperation reduce);

#endif
