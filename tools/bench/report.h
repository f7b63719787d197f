// What all sections print alike: the machine, verdicts on targets, and failures.
#ifndef DSP_BENCH_REPORT_H
#define DSP_BENCH_REPORT_H

#include <stdbool.h>

void print_cpu(void);

const char *verdict(bool is_met);

// Writes an error message, and returns false for the caller to pass on.
__attribute__((format(printf, 1, 2))) bool fail(const char *format, ...);

#endif
