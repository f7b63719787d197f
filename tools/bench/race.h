// Timing contenders against each other.
#ifndef DSP_BENCH_RACE_H
#define DSP_BENCH_RACE_H

#include "tools/bench/contender.h"

// When two results count as the same.
typedef struct {
  Distance *distance;
  double tolerance;
} Agreement;

// Seconds from an arbitrary origin.
double wall_clock(void);

// Checks that every contender's results agree with the first one's, and then sets the `seconds` of
// each. On failure it says why and returns false.
bool race(Contender *contenders, size_t count, Agreement agreement);

#endif
