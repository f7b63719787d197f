// Several firings of an actor or a cluster in a row, as ordinary code.
#ifndef DSP_FLOW_BATCH_H
#define DSP_FLOW_BATCH_H

#include "dialect/flow/ops.h"

typedef struct {
  MlirValue count, phase;  // indices; the phase is that of the first firing
  const MlirValue *values; // an i64 for each parameter that it reads
  Values state;
  Values inputs; // for each port, the tokens of all the firings along the first axis
} Batch;

// Returns the state after them, and then the tokens of each output in the same form. Where one
// firing moves one token, here or there, that may lack the axis.
Values fire_batch(Builder *b, Arena *arena, const ActorInfo *info, MlirBlock body, Batch batch);

// Gives a single token that axis.
MlirValue as_tokens(Builder *b, Arena *arena, MlirValue tokens, MlirType token);
// `count` tokens of an array, from the one at `first` on.
MlirValue some_tokens(Builder *b, MlirValue tokens, MlirValue first, MlirValue count);
MlirValue joined_tokens(Builder *b, Arena *arena, MlirValue first, MlirValue second);

#endif
