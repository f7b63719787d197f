// Delivers a job's results: checks that the outputs suit them, works out their sample rates, and
// writes either every file or none.
#include "lib/files/staging.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/support.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

DspSubject dsp_job_output_subject(const DspJob *job, int index) {
  return (DspSubject){.tool = job->subject.tool,
                      .path = index < job->outputs.count ? job->outputs.items[index] : NULL};
}

static bool check_output_name(const DspJob *job, int index) {
  DspSubject subject = dsp_job_output_subject(job, index);
  for (int i = 0; dsp_path_is_standard(subject.path) && i < index; i++) {
    if (dsp_path_is_standard(job->outputs.items[i]))
      return DSP_FAILURE(&job->subject, "only one result can go to standard output");
  }
  if (dsp_path_is_device(subject.path))
    return true;
  if (!dsp_job_names_output_format(job, index))
    return DSP_FAILURE(
        &subject, "unknown output format; the ending must be one of %s, or give --format %s=FORMAT",
        dsp_format_endings().text, subject.path);
  for (int i = 0; i < index; i++) {
    if (strcmp(job->outputs.items[i], subject.path) == 0)
      return DSP_FAILURE(&subject, "is named for two results");
  }
  return true;
}

DspStatus dsp_job_check_outputs(const DspJob *job, const DspSignature *signature) {
  int count = job->outputs.count;
  if (count > 0 && count != signature->result_count) {
    DSP_REPORT_ERROR(&job->subject, "give -o once per result: the program has %d, but got %d",
                     signature->result_count, count);
    return DSP_BAD_USAGE;
  }
  for (int i = 0; i < count; i++) {
    if (!check_output_name(job, i))
      return DSP_BAD_USAGE;
    DspSubject subject = dsp_job_output_subject(job, i);
    const DspArray *type = &signature->results[i].value;
    DspFormat format = dsp_job_output_format(job, i, type->element);
    if (!format.codec->accepts(&format, type, &subject))
      return DSP_BAD_INPUT;
  }
  return dsp_job_check_sample_format(job, signature) && dsp_job_check_view(job, signature)
             ? DSP_OK
             : DSP_BAD_USAGE;
}

double dsp_job_rate_ratio(const DspJob *job, const DspSignature *signature, int32_t index,
                          const DspArray *result) {
  const DspPort *port = &signature->results[index];
  double ratio = port->rate_scale;
  for (int32_t i = 0; port->rate_powers && i <= signature->parameter_count; i++) {
    if (port->rate_powers[i] == 0)
      continue;
    const char *name = i < signature->parameter_count ? signature->parameters[i].name : NULL;
    const DspArray *value = name ? &dsp_job_find_value(job, name)->channel : result;
    ratio *=
        pow(value->rank || !name ? fmax((double)value->shape[0], 1) : dsp_job_scalar(job, name),
            port->rate_powers[i]);
  }
  return ratio;
}

DspStatus dsp_job_check_rates(const DspJob *job, const DspSignature *signature) {
  // A bad resampling factor is left to the program, whose own check explains it better.
  bool has_base = job->input_rate > 0 || dsp_job_scalar(job, "fs") > 0;
  for (int i = 0; job->output_rate == 0 && i < job->outputs.count; i++) {
    DspSubject subject = dsp_job_output_subject(job, i);
    const DspPort *port = &signature->results[i];
    if (dsp_job_output_format(job, i, port->value.element).codec->is_audio &&
        (!has_base || port->rate_scale == 0)) {
      DSP_REPORT_ERROR(&subject, "the result's sample rate is not known; give it with --rate HZ");
      return DSP_BAD_USAGE;
    }
  }
  return DSP_OK;
}

void dsp_job_set_rates(const DspJob *job, const DspSignature *signature, DspSignal *results) {
  double fs = dsp_job_scalar(job, "fs");
  for (int i = 0; i < job->outputs.count; i++) {
    bool has_no_time =
        signature->results[i].is_spectrum &&
        dsp_job_output_format(job, i, results[i].channel.element).codec == &dsp_picture_codec;
    results[i].rate = job->output_rate > 0 || has_no_time
                          ? job->output_rate
                          : (isnan(fs) ? job->input_rate : fs) *
                                dsp_job_rate_ratio(job, signature, i, &results[i].channel);
  }
}

bool dsp_job_flush(const DspJob *job) {
  bool is_flushed = fflush(stdout) == 0;
  if (is_flushed && !ferror(stdout))
    return true;
  // As quiet as the signal would have been, had the caller not turned it off.
  if (errno == EPIPE && job->outputs.count == 0)
    return false;
  if (is_flushed)
    return DSP_FAILURE(&job->subject, "cannot write to standard output");
  return DSP_FAILURE(&job->subject, "cannot write to standard output: %s", strerror(errno));
}

static bool print_frames(void *context, const void *samples, int64_t frames) {
  const DspSignal *signal = context;
  const int64_t shape[] = {frames, signal->channel_count};
  dsp_print((int32_t)signal->channel.element, 2, shape, samples);
  return true;
}

bool dsp_job_print(const DspJob *job, DspSignal result) {
  if (result.channel_count > 1)
    return dsp_signal_interleave(&result, print_frames, &result, &job->subject);
  const DspArray *array = &result.channel;
  dsp_print((int32_t)array->element, array->rank, array->shape, array->data);
  return true;
}

// A limit on file size or a closed pipe would end the process with its temporaries still there.
// While the signals are ignored, the write fails instead.
bool dsp_job_begin_outputs(const DspJob *job, DspOutputs *outputs) {
  const struct sigaction ignore = {.sa_handler = SIG_IGN};
  sigaction(SIGXFSZ, &ignore, &outputs->on_size_limit);
  sigaction(SIGPIPE, &ignore, &outputs->on_closed_pipe);
  outputs->writers = (DspWriter **)calloc((size_t)job->outputs.count + 1, sizeof(DspWriter *));
  return outputs->writers || DSP_NO_MEMORY(&job->subject);
}

bool dsp_job_open_output(const DspJob *job, DspOutputs *outputs, int index,
                         const DspSignal *model) {
  DspSubject subject = dsp_job_output_subject(job, index);
  outputs->writers[index] =
      dsp_writer_open(model, dsp_job_output_format(job, index, model->channel.element), &subject);
  if (outputs->writers[index])
    dsp_writer_count_into(outputs->writers[index], dsp_meter_output(job->meter));
  return outputs->writers[index];
}

bool dsp_job_close_outputs(const DspJob *job, DspOutputs *outputs, bool is_complete) {
  bool ok = is_complete;
  for (int i = 0; ok && i < job->outputs.count; i++)
    ok = dsp_writer_finish(outputs->writers[i]);
  for (int i = 0; outputs->writers && i < job->outputs.count; i++) {
    ok = ok && dsp_writer_commit(outputs->writers[i]);
    dsp_writer_close(outputs->writers[i]);
  }
  free((void *)outputs->writers);
  sigaction(SIGXFSZ, &outputs->on_size_limit, NULL);
  sigaction(SIGPIPE, &outputs->on_closed_pipe, NULL);
  return ok;
}

static bool write_results(const DspJob *job, const DspSignal *results) {
  DspOutputs outputs;
  bool ok = dsp_job_begin_outputs(job, &outputs);
  for (int i = 0; ok && i < job->outputs.count; i++)
    ok = dsp_job_open_output(job, &outputs, i, &results[i]) &&
         dsp_writer_append(outputs.writers[i], &results[i]);
  return dsp_job_close_outputs(job, &outputs, ok);
}

bool dsp_job_deliver(const DspJob *job, const DspSignal *results, int32_t result_count) {
  // If the program's own printing has failed, so has the run, and no file may change.
  if (job->outputs.count > 0)
    return dsp_job_flush(job) && write_results(job, results);
  for (int32_t i = 0; i < result_count; i++) {
    if (!dsp_job_print(job, results[i]))
      return false;
  }
  return dsp_job_flush(job);
}
