// What executables and back ends need of a job, beyond its public part.
#ifndef DSP_RUNTIME_JOB_H
#define DSP_RUNTIME_JOB_H

#include "include/dspopt/job.h"
#include "lib/runtime/program.h"

// A job from its arguments to its end, and --help: the whole of a built executable.
int dsp_job_main(const DspProgram *program, int argc, char **argv);

struct DspEngine;

// What runs a graph in place of this machine's threads. It takes an open engine to its end, and
// reports a failure.
typedef struct {
  bool (*run)(void *context, struct DspEngine *engine);
  void *context;
} DspBackEnd;

void dsp_job_set_back_end(DspJob *job, DspBackEnd back_end);

int dsp_job_main_on(const DspProgram *program, DspBackEnd back_end, int argc, char **argv);

#endif
