// Finds the loops on arrays whose turns may run at once.
#ifndef DSP_LOWER_INDEPENDENCE_H
#define DSP_LOWER_INDEPENDENCE_H

#include "dialect/ir/ops.h"

// Whether an scf.for prints nothing, and carries only arrays, of which each turn updates in place a
// part that no other turn touches: the slice at its counter, or any if the loop is marked parallel.
bool has_independent_turns(MlirOperation loop);

#endif
