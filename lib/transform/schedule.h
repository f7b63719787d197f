// Which outputs each link of a chain computes for each tile. A tile is a whole number of the
// chain's periods, so every window moves by a fixed step, and all is known before the loop starts.
#ifndef DSP_TRANSFORM_SCHEDULE_H
#define DSP_TRANSFORM_SCHEDULE_H

#include "lib/transform/chain.h"

// In tile k, a link's readers need those of its outputs that exist from k * step + margins.from up
// to (k + 1) * step + margins.to.
typedef struct {
  MlirValue length, step;
  Stretch margins;
} Slide;

typedef struct {
  Slide *slides; // by link: an stb_ds array, which the caller frees
  Stretch tiles; // some are negative if a link with state must start before the sink does
} Schedule;

Schedule schedule_chain(Builder *b, const Chain *chain);

// The margins of what a link computes. One with state repeats nothing of the tile before.
Stretch computed_margins(const Link *link, const Slide *slide);
// How many outputs two neighbouring tiles both need.
MlirValue overlap_of(Builder *b, Stretch margins);

#endif
