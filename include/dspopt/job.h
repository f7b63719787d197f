// One run of a program from command-line arguments: binds parameters, reads the inputs, calls the
// program and writes its results. `dsp-opt run` and built executables share it. It is
// the one part of the library that prints, as a command should.
#ifndef DSPOPT_JOB_H
#define DSPOPT_JOB_H

#include "program.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Also the exit status of the process.
typedef enum { DSP_OK = 0, DSP_BAD_INPUT = 1, DSP_BAD_USAGE = 2 } DspStatus;

typedef struct DspJob DspJob;

// Messages go to standard error as "TOOL: error: ...". `tool` outlives the job.
DspJob *dsp_job_create(const char *tool);
void dsp_job_destroy(DspJob *job);

// Takes the argument at argv[*next] if it is a job's (NAME=VALUE, -o FILE, or an option such as
// --rate HZ), and moves `next` past it; otherwise leaves `next` alone. The strings outlive the job.
DspStatus dsp_job_take_argument(DspJob *job, int argc, char **argv, int *next);

// The files named by -o.
int dsp_job_output_count(const DspJob *job);
const char *dsp_job_output(const DspJob *job, int index);

// How many of the NAME=VALUE arguments read standard input.
int dsp_job_standard_input_count(const DspJob *job);

// Reads the values that the arguments name, for fixing them at compile time. Parameters may stay
// without a value, and defaults are not applied. `signature` outlives the job.
DspStatus dsp_job_bind(DspJob *job, const DspSignature *signature);

// The same for the parameters of this signature alone: the arguments may name others.
DspStatus dsp_job_bind_some(DspJob *job, const DspSignature *signature);

// Gives every parameter its value, from the arguments, an input's rate or its default, and checks
// that the outputs suit the results. `signature` outlives the job.
DspStatus dsp_job_prepare(DspJob *job, const DspSignature *signature);

// The value of a parameter after binding or preparing. NULL if it has none, or one per channel, or
// is in a file that preparing has left unread because it may be streamed.
const DspArray *dsp_job_value(const DspJob *job, int parameter);

// Whether a prepared job reads a pipe, or so much that whole arrays would take a lot of memory.
bool dsp_job_is_long(const DspJob *job);

// Whether a function that is streamed should take this parameter a block at a time, as opposed to
// one that is short beside the others, such as a filter's taps.
bool dsp_job_is_signal(const DspJob *job, int parameter);

// Why streaming a function would not give what it gives on whole arrays, or NULL.
const char *dsp_job_streaming_obstacle(const DspJob *job);

// Makes a graph, which must be unfused, run on one thread and write the times of its actors to a
// file. `path` outlives the job.
void dsp_job_measure(DspJob *job, const char *path);

// Runs a prepared job. `program` takes the prepared parameters, or some of them, matched by name.
DspStatus dsp_job_run(DspJob *job, const DspProgram *program);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
