// The parts of dsp-expand-patterns. Each builds what an operation becomes, and returns its results.
#ifndef DSP_PATTERNS_EXPANSION_H
#define DSP_PATTERNS_EXPANSION_H

#include "dialect/dsp/patterns.h"
#include "dialect/ir/control.h"
#include "lib/patterns/scalarize.h"

typedef struct {
  Builder *b;
  Arena *arena;
  MlirOperation op;
  // The bytes of a vector; 0 where only the simplest loops will do, as over the time of a stream.
  int vector_bytes;
} Expansion;

Values expand_each(const Expansion *e);
Values expand_fold(const Expansion *e);

// How many of the narrowest of the scalars that a block yields fill a vector.
int64_t lanes_of_body(const Expansion *e, MlirBlock block);

#endif
