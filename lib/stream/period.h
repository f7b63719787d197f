// Transformers of constant rates, one after another, as a single repeat. Its round is their period:
// the fewest rounds of each after which no item is left between them.
#ifndef DSP_STREAM_PERIOD_H
#define DSP_STREAM_PERIOD_H

#include "dialect/support/arena.h"
#include "lib/stream/rates.h"

typedef struct {
  MlirOperation repeat;
  MlirOperation guard; // around it; may be null
  Rates rates;         // of one round
  int64_t rounds;      // in a period
} Transformer;

// Sets the rounds of each. Returns false if a period would move more than MAX_RATE items somewhere.
bool balance(Transformer *stages, ptrdiff_t count);
// Leaves the stages as they are. What their repeats use from outside must be known at `b`, and
// their states must keep their lengths. The variables from `*next_variable` on are free.
MlirOperation build_period(Builder *b, Arena *arena, const Transformer *stages, ptrdiff_t count,
                           int64_t *next_variable);

#endif
