// Decides which of a job's files are read whole, and which are left to be streamed.
#include "lib/runtime/job_state.h"

#include <math.h>
#include <unistd.h>

// Up to this many samples, eight arrays of f64 fit in the 64 MB that a run may take.
static const double most_whole_samples = 1e6;

bool dsp_job_read_whole(DspJob *job, int32_t parameter) {
  DspReader *reader = job->readers[parameter];
  job->readers[parameter] = NULL;
  bool ok = !reader || dsp_reader_read_all(reader);
  dsp_reader_close(reader);
  return ok;
}

// The samples in each channel: DSP_DYNAMIC for a pipe, and 0 for a parameter of fixed length.
static int64_t length_of(const DspJob *job, int32_t parameter) {
  const DspArray *type = &job->signature->parameters[parameter].value;
  if (job->readers[parameter])
    return dsp_reader_length(job->readers[parameter]);
  for (int32_t axis = 0; axis < type->rank; axis++)
    if (type->shape[axis] == DSP_DYNAMIC)
      return dsp_array_count(&job->values[parameter].channel);
  return 0;
}

static int64_t rows_of(const DspJob *job, int32_t parameter) {
  int64_t row = dsp_row_size(&job->signature->parameters[parameter].value);
  return length_of(job, parameter) / (row > 0 ? row : 1);
}

static double samples_of(const DspJob *job, int32_t parameter) {
  int64_t length = length_of(job, parameter);
  return length == DSP_DYNAMIC ? INFINITY : (double)length * job->values[parameter].channel_count;
}

void dsp_job_start_meter(DspJob *job) {
  // Results that are printed would run into its line.
  if (job->outputs.count == 0 && isatty(STDOUT_FILENO))
    return;
  double expected = 0;
  for (int32_t i = 0; i < job->signature->parameter_count; i++)
    expected += job->readers[i] ? samples_of(job, i) : 0;
  job->meter = dsp_meter_start(job->subject.tool, isfinite(expected) ? expected : 0);
  for (int32_t i = 0; i < job->signature->parameter_count; i++) {
    if (job->readers[i])
      dsp_reader_count_into(job->readers[i], dsp_meter_input(job->meter));
  }
}

bool dsp_job_is_long(const DspJob *job) {
  const DspSignature *signature = job->signature;
  double growth = 1;
  for (int32_t i = 0; i < signature->result_count; i++)
    growth = fmax(growth, dsp_job_rate_ratio(job, signature, i, &signature->results[i].value));
  double samples = 0;
  for (int32_t i = 0; i < signature->parameter_count; i++)
    samples += samples_of(job, i);
  return samples * growth > most_whole_samples;
}

bool dsp_job_is_signal(const DspJob *job, int parameter) {
  const DspArray *type = &job->signature->parameters[parameter].value;
  if (samples_of(job, parameter) > most_whole_samples)
    return true;
  bool is_signal = type->rank > 0 && (type->shape[0] == DSP_DYNAMIC || dsp_row_size(type) == 0);
  for (int32_t i = 0; is_signal && i < job->signature->parameter_count; i++)
    is_signal = length_of(job, i) != DSP_DYNAMIC && rows_of(job, i) <= rows_of(job, parameter);
  return is_signal;
}

bool dsp_job_read_short_files(DspJob *job) {
  const DspSignature *signature = job->signature;
  bool may_stream = signature->kind == DSP_FUNCTION && dsp_job_is_long(job);
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    bool waits = signature->parameters[i].is_streamed || (may_stream && dsp_job_is_signal(job, i));
    if (!waits && !dsp_job_read_whole(job, i))
      return false;
  }
  return true;
}

const char *dsp_job_streaming_obstacle(const DspJob *job) {
  if (job->outputs.count == 0 && job->signature->result_count > 1)
    return "its results are printed one after another";
  int64_t rows = DSP_DYNAMIC;
  for (int32_t i = 0; i < job->signature->parameter_count; i++) {
    if (!dsp_job_is_signal(job, i)) {
      if (job->values[i].channel_count > 1)
        return "a short input has several channels";
    } else if (length_of(job, i) != DSP_DYNAMIC) {
      if (rows != DSP_DYNAMIC && rows != rows_of(job, i))
        return "its inputs differ in length";
      rows = rows_of(job, i);
    }
  }
  return NULL;
}
