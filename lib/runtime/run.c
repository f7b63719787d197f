// Calls a program, once for each channel. Results stay where the program left them, in its heap.
#include "lib/runtime/heap.h"
#include "lib/runtime/job_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const DspJob *job;
  const DspProgram *program;
  DspCall call;
  DspArray *arguments;
  DspArray *returned; // by the latest call
  DspSignal *results; // of all channels; their data belongs to the call's heap
} Run;

static void print_message(const char *message, const double *details) {
  const char *hole = strstr(message, "{}");
  for (int i = 0; hole && i < DSP_MAX_DETAILS; i++) {
    fprintf(stderr, "%.*s%.15g", (int)(hole - message), message, details[i]);
    message = hole + strlen("{}");
    hole = strstr(message, "{}");
  }
  fprintf(stderr, "%s\n", message);
}

static bool fail_check(const Run *run, int32_t code) {
  // What the program printed belongs before the message.
  fflush(stdout);
  if (code > 0 || code < -run->program->check_count)
    return DSP_FAILURE(&run->job->subject, "the program failed with code %d", code);
  const DspCheck *check = &run->program->checks[-(code + 1)];
  fprintf(stderr, "%s: error: ", check->position);
  print_message(check->message, run->call.details);
  fputs(check->excerpt, stderr);
  return false;
}

static bool set_arguments(Run *run, int32_t channel) {
  const DspSignature *signature = &run->program->signature;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const char *name = signature->parameters[i].name;
    const DspSignal *value = dsp_job_find_value(run->job, name);
    if (!value || !value->channel_data)
      return DSP_FAILURE(&run->job->subject, "parameter '%s' was not prepared", name);
    run->arguments[i] = value->channel;
    run->arguments[i].data = value->channel_data[value->channel_count > 1 ? channel : 0];
  }
  return true;
}

static bool keep_result(Run *run, int32_t index, int32_t channel) {
  const DspSubject *subject = &run->job->subject;
  const DspArray *returned = &run->returned[index];
  DspSignal *result = &run->results[index];
  if (channel == 0) {
    if (run->job->channel_count > 1 && returned->rank == DSP_MAX_RANK)
      return DSP_FAILURE(subject, "result %d has too many axes to gain one of channels", index + 1);
    result->channel = *returned;
    if (!dsp_signal_create(result, run->job->channel_count, subject))
      return false;
  }
  if (memcmp(result->channel.shape, returned->shape, (size_t)returned->rank * sizeof(int64_t)) != 0)
    return DSP_FAILURE(subject,
                       "result %d is %s for channel 0 but %s for channel %d; "
                       "pick one channel with NAME=FILE:CHANNEL",
                       index + 1, dsp_array_type(&result->channel).text,
                       dsp_array_type(returned).text, channel);
  result->channel_data[channel] = returned->data;
  dsp_heap_keep(&run->call, returned->data);
  return true;
}

static bool run_channel(Run *run, int32_t channel) {
  const DspSignature *signature = &run->program->signature;
  if (!set_arguments(run, channel))
    return false;
  for (int32_t i = 0; i < signature->result_count; i++)
    run->returned[i] = signature->results[i].value;
  int32_t code = run->program->entry(&run->call, run->arguments, run->returned);
  bool ok = code == 0 || fail_check(run, code);
  for (int32_t i = 0; ok && i < signature->result_count; i++)
    ok = keep_result(run, i, channel);
  return ok;
}

static DspStatus run_and_deliver(Run *run) {
  const DspSignature *signature = &run->program->signature;
  DspStatus status = dsp_job_check_rates(run->job, signature);
  if (status != DSP_OK)
    return status;
  for (int32_t channel = 0; channel < run->job->channel_count; channel++) {
    if (!run_channel(run, channel))
      return DSP_BAD_INPUT;
  }
  dsp_job_set_rates(run->job, signature, run->results);
  return dsp_job_deliver(run->job, run->results, signature->result_count) ? DSP_OK : DSP_BAD_INPUT;
}

DspStatus dsp_job_run(DspJob *job, const DspProgram *program) {
  // One more of each, because calloc() may answer a request for nothing with NULL.
  size_t parameter_count = (size_t)program->signature.parameter_count;
  size_t result_count = (size_t)program->signature.result_count;
  DspArray *arrays = calloc(parameter_count + result_count + 1, sizeof(DspArray));
  DspSignal *results = calloc(result_count + 1, sizeof(DspSignal));
  DspStatus status = DSP_BAD_INPUT;
  if (arrays && results) {
    Run run = {.job = job,
               .program = program,
               .arguments = arrays,
               .returned = arrays + parameter_count,
               .results = results};
    status = run_and_deliver(&run);
    dsp_heap_release(&run.call);
    for (size_t i = 0; i < result_count; i++)
      free((void *)results[i].channel_data);
  } else {
    DSP_REPORT_ERROR(&job->subject, "out of memory");
  }
  free(results);
  free(arrays);
  return status;
}
