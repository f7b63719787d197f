// The inside of a job, shared by the files that implement job.h: job.c takes the arguments,
// parameters.c gives the parameters their values, run.c calls the program, and outputs.c delivers
// the results.
#ifndef DSP_RUNTIME_JOB_STATE_H
#define DSP_RUNTIME_JOB_STATE_H

#include "lib/files/signal.h"
#include "lib/runtime/job.h"

// Strings that the command line owns.
typedef struct {
  const char **items;
  int count;
} DspJobStrings;

struct DspJob {
  DspSubject subject;        // for messages that concern no one file or parameter
  DspJobStrings assignments; // each NAME=VALUE
  DspJobStrings outputs;
  double output_rate; // from --rate, or 0

  // The rest is set by binding.
  const DspSignature *signature;
  DspSignal *values;     // one for each parameter
  int32_t channel_count; // how many times the program runs
  double input_rate;     // of the files that have one, or 0
};

// The VALUE that the command line gives to a name, or NULL.
const char *dsp_job_assigned_text(const DspJob *job, const char *name);

// The value of the parameter of this name, which may still be unset; NULL if there is none.
DspSignal *dsp_job_find_value(const DspJob *job, const char *name);

// The value of a real scalar parameter; NaN if there is no such thing.
double dsp_job_scalar(const DspJob *job, const char *name);

void dsp_job_release_values(DspJob *job);

// Checks the number and the formats of the outputs against the results.
DspStatus dsp_job_check_outputs(const DspJob *job, const DspSignature *signature);

// Checks, before the program runs, that each output that needs a sample rate will have one.
DspStatus dsp_job_check_rates(const DspJob *job, const DspSignature *signature);

// Sets the rate of each result that has an output.
void dsp_job_set_rates(const DspJob *job, const DspSignature *signature, DspSignal *results);

// Writes the results to their outputs, or prints them if there are none.
bool dsp_job_deliver(const DspJob *job, const DspSignal *results, int32_t result_count);

// Fails if anything that was printed has not reached standard output.
bool dsp_job_flush(const DspJob *job);

#endif
