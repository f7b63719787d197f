// Timing contenders against each other.
#ifndef DSP_BENCH_RACE_H
#define DSP_BENCH_RACE_H

#include "tools/bench/contender.h"

enum { MAX_CONTENDERS = 8 };

// When two results count as the same.
typedef struct {
  Distance *distance;
  double tolerance;
} Agreement;

// Ample for rounding in f32, and far below the effect of any wrong tap, bin or sign.
#define ROUNDING {relative_error, 1e-4}
#define EXACT {relative_error, 0}

typedef struct {
  Scope *scope; // for what the contenders need
  bool is_quick;
  Agreement agreement;
  const char *note; // shown after the figures; may be NULL
  Contender contenders[MAX_CONTENDERS];
  size_t count;
} Race;

// Seconds from an arbitrary origin.
double wall_clock(void);

// The first to enter gives the results that the others must agree with.
Contender *enter(Race *race, Contender contender);

// Runs a short heat between variants of one contender.
Contender fastest_of(Contender *variants, size_t count);

// Checks the results, and then sets the `seconds` of each contender. On failure it says why and
// returns false.
bool run_race(Race *race);

#endif
