// The parts of stream-bound.
#ifndef DSP_STREAM_BOUND_H
#define DSP_STREAM_BOUND_H

#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"
#include "lib/ranges/ranges.h"

// counts.c

// Answers the two below for everything in a stream.
Ranges *count_ranges(MlirOperation function);
// Of a take or an emit, of one item or of many.
Interval count_items(const Ranges *ranges, MlirOperation op);
// Of an scf.for, an scf.while or a stream.repeat.
Interval count_rounds(const Ranges *ranges, MlirOperation loop);
bool is_endless_loop(MlirOperation op);
// Limits the integers that lead from one phase of a stream to the length of an array in the next,
// since optimisation may hide the ranges that they have.
void state_limits(MlirOperation function);

// pace.c

int64_t common_divisor(int64_t x, int64_t y);
// Sets the rate ratio and the latency, where they are constants.
void describe_pace(MlirOperation function);

// Turns stream.promise into facts. Returns false after reporting one that an object cannot keep.
bool settle_promises(MlirOperation function);

#endif
