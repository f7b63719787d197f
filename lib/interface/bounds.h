// Bounds on the integers of a lowered function, as code that needs only its lengths and scalar
// parameters. That is how the sizes of its buffers are known before it runs.
#ifndef DSP_INTERFACE_BOUNDS_H
#define DSP_INTERFACE_BOUNDS_H

#include "lib/interface/range.h"

typedef struct Bounds Bounds;

// Builds at `b`. `arguments` stand for the function's own, and are null for those that are unknown.
Bounds *bounds_create(Builder b, MlirOperation function, Values arguments);
void bounds_destroy(Bounds *bounds);

// Of everything that `value` can be during a call.
Range range_of(Bounds *bounds, MlirValue value);
// What the length of a memref.alloc never exceeds, as a constant; DYNAMIC if none is found.
int64_t constant_ceiling(Bounds *bounds, MlirOperation alloc);

#endif
