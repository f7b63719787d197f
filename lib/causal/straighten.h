// Brings the body of a stream.causal into the few forms that can be given a place in time.
#ifndef DSP_CAUSAL_STRAIGHTEN_H
#define DSP_CAUSAL_STRAIGHTEN_H

#include "lib/causal/body.h"

// Afterwards, as far as that is possible, each signal comes from a kernel, from a nest that reads
// by index, or from a loop over time, all in the body's own block. A number that stops changing
// once the input is long enough is its limit, except in the length of a signal.
void straighten(Body *body);

// The constant or the set-up that a scalar becomes for long inputs, raising the body's `shortest`
// to suit; the scalar itself if there is none. It does not matter where `relevance`, which may be
// null, is 0.
MlirValue settled(Body *body, Builder *b, MlirValue scalar, MlirValue relevance);
// Replaces all that has settled by the body's `shortest`.
void settle_the_rest(Body *body);

// For a body that only sees inputs shorter than `limit`: states the most that each length can then
// be. Intervals alone would give an object far larger buffers.
void bound_lengths(Body *body, int64_t limit);

// The map that gives the same signal as a scatter, an insertion, a reshape or a choice; null if
// there is none.
MlirValue as_map(Body *body, Builder *b, MlirOperation op);
// The axis of a scatter that goes through all of its target's time in step; else NO_AXIS.
int aligned_axis(Body *body, MlirOperation scatter);

// Builds the body of a loop over lanes once, for a new argument of the block that stands for its
// counter, and returns the loop's results as an stb_ds array. Null unless each turn fills a lane of
// its own in one signal, and does nothing else.
MlirValue *share_lanes(Body *body, Builder *b, MlirOperation loop, int64_t count);
// The same as a scatter that is in step with its target, as a loop over time.
MlirOperation scatter_as_loop(Builder *b, MlirOperation scatter, int counter);

// If a check is of the least or the greatest of a signal, builds a loop that checks each element.
bool check_each_element(Body *body, Builder *b, MlirOperation check);

#endif
