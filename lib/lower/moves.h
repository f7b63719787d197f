// x[a:b] = x[c:d] is a map that copies the second slice, and a scatter that stores the copy. One
// loop in the right direction does both.
#ifndef DSP_LOWER_MOVES_H
#define DSP_LOWER_MOVES_H

#include "lib/lower/lower.h"

// Whether the map is such a copy. It is then not lowered at all.
bool is_moved_slice(const Lowering *l, MlirOperation map);
// Returns false, having built nothing, unless the scatter stores such a copy.
bool lower_move(Lowering *l, MlirOperation scatter, const Array *out);

#endif
