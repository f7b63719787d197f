// Transposes a matrix by blocks, with whole loads, shuffles and whole stores.
#ifndef DSP_LOWER_BLOCK_TRANSPOSE_H
#define DSP_LOWER_BLOCK_TRANSPOSE_H

#include "lib/lower/plan.h"

// If the map only transposes a matrix, stores the whole blocks of its result, and returns how many
// rows and columns they cover. Otherwise the rank is 0.
Extents transpose_by_blocks(Lowering *l, const NestPlan *plan, const Array *out);

#endif
