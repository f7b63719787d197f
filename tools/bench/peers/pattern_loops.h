// What a contender runs, for each program that is also written with patterns.
#ifndef DSP_BENCH_PATTERN_LOOPS_H
#define DSP_BENCH_PATTERN_LOOPS_H

#include "tools/bench/contender.h"

enum { DOT_LENGTH = 4096, GEMV_ROWS = 256, OPTIONS = 4096, BODIES = 512 };

int loop_dot(Contender *self);
int loop_gemv(Contender *self);
int loop_black_scholes(Contender *self);
int loop_nbody(Contender *self);

#endif
