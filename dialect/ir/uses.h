// Where values come from, and where they are used.
#ifndef DSP_IR_USES_H
#define DSP_IR_USES_H

#include "dialect/ir/ops.h"

// The operation of which a value is a result, or in one of whose blocks it is an argument.
MlirOperation owner_of(MlirValue value);
// Its place among those results or arguments.
intptr_t place_in_owner(MlirValue value);

typedef struct {
  MlirOperation user;
  intptr_t index;
} Use;

static inline MlirValue used_value(Use use) {
  return operand(use.user, use.index);
}
// The uses, by `op` and within it, of values from outside it, as an stb_ds array.
Use *outer_uses(MlirOperation op);

// Whether `first` has always run by the time that `second` starts.
bool dominates(MlirOperation first, MlirOperation second);
// Of an operation inside a function: whether an scf.for, an scf.while or a repeat holds it.
bool is_in_loop(MlirOperation op);

#endif
