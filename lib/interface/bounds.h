// Bounds on the integers of a lowered function, as code that needs only its lengths and scalar
// parameters. That is how the sizes of its buffers are known before it runs.
#ifndef DSP_INTERFACE_BOUNDS_H
#define DSP_INTERFACE_BOUNDS_H

#include "dialect/ir/builder.h"

// A null end is unbounded. A value that is known exactly has one and the same value at both ends.
typedef struct {
  MlirValue low, high;
} Range;

static inline bool is_exact(Range range) {
  return range.low.ptr && mlirValueEqual(range.low, range.high);
}

typedef struct Bounds Bounds;

// Builds at `b`. `arguments` stand for the function's own, and are null for those that are unknown.
Bounds *bounds_create(Builder b, MlirOperation function, Values arguments);
void bounds_destroy(Bounds *bounds);

// Of everything that `value` can be during a call.
Range range_of(Bounds *bounds, MlirValue value);
// What the length of a memref.alloc never exceeds, as a constant; DYNAMIC if none is found.
int64_t constant_ceiling(Bounds *bounds, MlirOperation alloc);

#endif
