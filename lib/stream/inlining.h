// Fusion where rates are not constant. A transformer whose round takes one item runs in the place
// of each emit of its producer, and one whose round emits one item in the place of each take of its
// consumer. The other stage may be of any shape, and carries the transformer's state along.
#ifndef DSP_STREAM_INLINING_H
#define DSP_STREAM_INLINING_H

#include "dialect/stream/ops.h"
#include "dialect/support/arena.h"

// `side` is that of the repeat, and `host` is the other stage.
bool can_inline_rounds(MlirOperation repeat, Side side, MlirBlock host);
// Leaves the repeat as it is. What it uses from outside must be known in `host`.
void inline_rounds(Arena *arena, MlirOperation repeat, Side side, MlirBlock host);

#endif
