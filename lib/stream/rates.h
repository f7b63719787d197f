// Rate inference: how many items some code takes and emits, and in what order.
#ifndef DSP_STREAM_RATES_H
#define DSP_STREAM_RATES_H

#include "dialect/stream/ops.h"

// No round is counted beyond this, which keeps products of rates far from overflow.
enum { MAX_RATE = 1 << 20 };

typedef struct {
  int64_t takes, emits;
  // Each may hold of only one path.
  bool leads;       // it emits before it has taken
  bool trails;      // it takes after its last emit
  bool interleaves; // it takes after an emit
  bool keeps;       // it leaves values for a `finally`
  bool checks;      // it may fail
  // Unless this is null, the rest means nothing: the rates are not constant, or the code has
  // effects whose order matters.
  MlirOperation obstacle;
  const char *why; // as in "this stage ..."
} Rates;

Rates rates_of(MlirBlock block);
// Of an scf.for; ABSENT unless it is a constant.
int64_t turns_of(MlirOperation loop);

#endif
