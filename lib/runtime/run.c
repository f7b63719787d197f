// Calls a program, once for each channel. Results stay where the program left them, in a heap.
#include "lib/runtime/check.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/graph_call.h"
#include "lib/runtime/heap.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/support.h"

#include <stdlib.h>
#include <string.h>

enum { ALREADY_REPORTED = INT32_MAX };

// The call for one channel.
typedef struct {
  DspArray *arguments, *returned;
  int32_t code;
  const DspCall *call; // its worker's
} Channel;

typedef struct {
  const DspJob *job;
  const DspProgram *program;
  int32_t workers;
  DspCall *calls; // one for each worker
  Channel *channels;
  DspSignal *results; // of all channels; their data belongs to the heaps of the calls
} Run;

void dsp_job_set_arguments(const DspJob *job, const DspSignature *signature, int32_t channel,
                           DspArray *arguments) {
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    if (signature->parameters[i].is_streamed)
      continue;
    const DspSignal *value = dsp_job_find_value(job, signature->parameters[i].name);
    *arguments = value->channel;
    arguments++->data = value->channel_data[value->channel_count > 1 ? channel : 0];
  }
}

static bool keep_result(Run *run, int32_t index, int32_t channel) {
  const DspSubject *subject = &run->job->subject;
  const DspArray *returned = &run->channels[channel].returned[index];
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
  return true;
}

// A DspTask. The details of a failure stay in the call of the worker, which stops there.
static int32_t run_channel(const void *shared, int64_t worker, int64_t index) {
  const Run *run = shared;
  const DspSignature *signature = &run->program->signature;
  DspCall *call = &run->calls[worker];
  Channel *channel = &run->channels[index];
  for (int32_t i = 0; i < signature->result_count; i++)
    channel->returned[i] = signature->results[i].value;
  channel->call = call;
  if (!run->program->graph)
    channel->code = run->program->entry(call, channel->arguments, channel->returned);
  else if (!dsp_call_graph(&run->job->subject, run->job->back_end, run->program, call,
                           channel->arguments, channel->returned))
    channel->code = ALREADY_REPORTED;
  for (int32_t i = 0; channel->code == 0 && i < signature->result_count; i++)
    dsp_heap_keep(call, channel->returned[i].data);
  return channel->code;
}

static bool collect_channel(Run *run, int32_t channel) {
  const Channel *own = &run->channels[channel];
  bool ok =
      own->code == 0 || (own->code != ALREADY_REPORTED &&
                         dsp_report_check(&run->job->subject, run->program, own->code, own->call));
  for (int32_t i = 0; ok && i < run->program->signature.result_count; i++)
    ok = keep_result(run, i, channel);
  return ok;
}

static DspStatus run_and_deliver(Run *run) {
  const DspSignature *signature = &run->program->signature;
  for (int32_t channel = 0; channel < run->job->channel_count; channel++)
    dsp_job_set_arguments(run->job, signature, channel, run->channels[channel].arguments);
  dsp_fork_join(run_channel, run, run->workers, run->job->channel_count);
  for (int32_t channel = 0; channel < run->job->channel_count; channel++) {
    if (!collect_channel(run, channel))
      return DSP_BAD_INPUT;
  }
  dsp_job_set_rates(run->job, signature, run->results);
  return dsp_job_deliver(run->job, run->results, signature->result_count) ? DSP_OK : DSP_BAD_INPUT;
}

static DspStatus run_function(const DspJob *job, const DspProgram *program) {
  size_t parameter_count = (size_t)program->signature.parameter_count;
  size_t result_count = (size_t)program->signature.result_count;
  size_t channel_count = (size_t)job->channel_count;
  int32_t workers = program->threads < job->channel_count ? program->threads : job->channel_count;
  Run run = {.job = job, .program = program, .workers = workers > 1 ? workers : 1};
  // One more of each, because calloc() may answer a request for nothing with NULL.
  DspArray *arrays =
      calloc((channel_count * (parameter_count + result_count)) + 1, sizeof(DspArray));
  run.calls = calloc((size_t)run.workers, sizeof(DspCall));
  run.channels = calloc(channel_count + 1, sizeof(Channel));
  run.results = calloc(result_count + 1, sizeof(DspSignal));
  DspStatus status = DSP_BAD_INPUT;
  if (arrays && run.calls && run.channels && run.results) {
    for (size_t i = 0; i < channel_count; i++) {
      DspArray *own = arrays + (i * (parameter_count + result_count));
      run.channels[i] = (Channel){.arguments = own, .returned = own + parameter_count};
    }
    status = run_and_deliver(&run);
    for (int32_t i = 0; i < run.workers; i++)
      dsp_heap_release(&run.calls[i]);
    for (size_t i = 0; i < result_count; i++)
      free((void *)run.results[i].channel_data);
  } else {
    DSP_REPORT_ERROR(&job->subject, "out of memory");
  }
  free(run.results);
  free(run.channels);
  free(run.calls);
  free(arrays);
  return status;
}

static bool complete_value(DspJob *job, const DspPort *port) {
  int32_t parameter = dsp_job_find_parameter(job, port->name);
  if (parameter < 0 || !job->values[parameter].channel_data)
    return DSP_FAILURE(&job->subject, "parameter '%s' was not prepared", port->name);
  return port->is_streamed || dsp_job_read_whole(job, parameter);
}

static DspStatus read_and_run(DspJob *job, const DspProgram *program) {
  const DspSignature *signature = &program->signature;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    if (!complete_value(job, &signature->parameters[i]))
      return DSP_BAD_INPUT;
  }
  if (signature->kind == DSP_FUNCTION)
    return run_function(job, program);
  return (program->graph ? dsp_job_run_graph : dsp_job_run_stream)(job, program) ? DSP_OK
                                                                                 : DSP_BAD_INPUT;
}

DspStatus dsp_job_run(DspJob *job, const DspProgram *program) {
  const DspSignature *signature = &program->signature;
  if (job->iterations > 0 &&
      (program->signature.kind != DSP_GRAPH || program->graph->input_count > 0)) {
    DSP_REPORT_ERROR(&job->subject, "--iterations is for a graph without inputs");
    return DSP_BAD_USAGE;
  }
  DspStatus status = dsp_job_check_rates(job, signature);
  if (status != DSP_OK)
    return status;
  dsp_job_start_meter(job);
  status = read_and_run(job, program);
  dsp_meter_stop(job->meter, status == DSP_OK);
  job->meter = NULL;
  return status;
}
