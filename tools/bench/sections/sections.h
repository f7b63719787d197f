// The parts of the benchmark. Each prints its table and its verdicts, and returns false if
// something could not be built or gave a wrong result. A missed target is a result, not a failure.
#ifndef DSP_BENCH_SECTIONS_H
#define DSP_BENCH_SECTIONS_H

#include <stdbool.h>

bool bench_command(void);
bool bench_fir(void);
bool bench_applications(void);
bool bench_theorems(void);

#endif
