// What the passes that move a computation to its reader have in common.
#ifndef DSP_TRANSFORM_FUSE_H
#define DSP_TRANSFORM_FUSE_H

#include "dialect/ir/ops.h"

// Whether an array that `op` reads may be updated in place before `reader` ends. Reading it later
// would force a copy of all of it.
bool crosses_an_update(MlirOperation op, MlirOperation reader);

#endif
