// The parts of the benchmark. Each prints its tables and its verdicts, and returns false if
// something could not be built or gave a wrong result. A missed target is a result, not a failure.
#ifndef DSP_BENCH_SECTIONS_H
#define DSP_BENCH_SECTIONS_H

#include "tools/bench/options.h"

typedef bool Section(Options options);

Section bench_command;
Section bench_compilation;
Section bench_files;
Section bench_fft;
Section bench_fir;
Section bench_iir;
Section bench_kernels;
Section bench_lms;
Section bench_resample;
Section bench_welch;
Section bench_applications;
Section bench_streams;
Section bench_text;
Section bench_wifi;
Section bench_threads;
Section bench_graphs;
Section bench_soc;
Section bench_patterns;
Section bench_scaling;
Section bench_theorems;

#endif
