// The actors that operations become.
#ifndef DSP_PATTERNS_ACTORS_H
#define DSP_PATTERNS_ACTORS_H

#include "lib/patterns/wiring.h"

// Whether an operation after `last` in its block needs the value.
bool is_needed_after(MlirValue value, MlirOperation last);

// Whether a pattern, a dsp.deal or a dsp.collect is to fire once for each row.
bool fires_by_rows(const Wiring *w, MlirOperation op);
void add_row_actor(Wiring *w, MlirOperation op);

// One that does all of these operations in one firing.
void add_block_actor(Wiring *w, const MlirOperation *ops, intptr_t count);

#endif
