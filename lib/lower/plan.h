// Decides the shape of a nest's loops before they are built.
#ifndef DSP_LOWER_PLAN_H
#define DSP_LOWER_PLAN_H

#include "lib/lower/lower.h"

enum { MAX_PIECES = 32 };

typedef struct {
  MlirOperation op;
  Extents extents;  // of the loops; if they are merged into the last, the others have length 1
  int lanes;        // of the last loop
  bool is_light;    // its body is so short that latency, not work, limits it
  bool is_costly;   // it takes so long that threads would not just wait for memory
  bool mixes_lanes; // see mixed_lanes.h
  int wide_lanes;   // if not 0, a loop of this many lanes goes first
  int piece_count;  // if not 0, the last loop is unrolled
  int pieces[MAX_PIECES]; // the lanes of each
} NestPlan;

NestPlan plan_nest(Lowering *l, MlirOperation op);

// Whether `read` takes the element at exactly the nest's own indices.
bool reads_own_point(MlirOperation read, MlirOperation nest);
bool same_extents(const Extents *a, const Extents *b);

// Lowers the body for the point whose last index is `index` in its first lane. Returns its yield.
MlirOperation lower_point(Lowering *l, const NestPlan *plan, MlirValue index, int lanes);

#endif
