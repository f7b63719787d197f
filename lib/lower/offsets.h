// Integers whose lanes lie at known distances from one another. Arithmetic on them is done at
// compile time, and a read or a store by them is a shuffle.
#ifndef DSP_LOWER_OFFSETS_H
#define DSP_LOWER_OFFSETS_H

#include "lib/lower/lower.h"

// Whether the value has this form. A uniform one has, and one of constant stride.
bool offsets_of(const Lowering *l, Lowered value, Offsets *offsets);
// The result of an operation, if it has this form; otherwise its number is null.
Lowered apply_to_offsets(Lowering *l, ScalarOp op, MlirType type, const Lowered *operands,
                         intptr_t count);
// Likewise for a read at known places of a constant array of integers.
Lowered read_known(Lowering *l, MlirValue old_array, Lowered position);

#endif
