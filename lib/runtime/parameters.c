// Gives a job's parameters their values: from the command line, from an input's sample rate, or
// from their defaults.
#include "lib/files/encoding.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/literal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The index of the parameter that the text names, up to any '='; -1 if there is none.
static int32_t find_parameter(const DspSignature *signature, const char *text) {
  size_t length = strcspn(text, "=");
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const char *name = signature->parameters[i].name;
    if (strncmp(name, text, length) == 0 && name[length] == '\0')
      return i;
  }
  return -1;
}

int32_t dsp_job_find_parameter(const DspJob *job, const char *name) {
  return find_parameter(job->signature, name);
}

DspSignal *dsp_job_find_value(const DspJob *job, const char *name) {
  int32_t index = find_parameter(job->signature, name);
  return index < 0 ? NULL : &job->values[index];
}

const DspArray *dsp_job_value(const DspJob *job, int parameter) {
  const DspSignal *value = &job->values[parameter];
  return value->channel_count == 1 && !job->readers[parameter] ? &value->channel : NULL;
}

double dsp_job_scalar(const DspJob *job, const char *name) {
  const DspSignal *value = dsp_job_find_value(job, name);
  double number = NAN;
  if (value && value->channel_count == 1 && value->channel.rank == 0 &&
      dsp_element_info(value->channel.element)->category != DSP_COMPLEX)
    dsp_convert_scalar(value->channel.element, value->channel_data[0], DSP_F64, &number,
                       &job->subject);
  return number;
}

void dsp_job_release_values(DspJob *job) {
  for (int32_t i = 0; job->values && job->readers && i < job->signature->parameter_count; i++) {
    dsp_reader_close(job->readers[i]);
    dsp_signal_release(&job->values[i]);
  }
  free((void *)job->readers);
  free(job->values);
  job->readers = NULL;
  job->values = NULL;
}

static void report_unknown(const DspJob *job, const DspSignature *signature,
                           const char *assignment) {
  char *names = NULL;
  size_t size = 0;
  FILE *list = open_memstream(&names, &size);
  if (list) {
    for (int32_t i = 0; i < signature->parameter_count; i++)
      fprintf(list, "%s%s", i > 0 ? ", " : "", signature->parameters[i].name);
    fclose(list);
  }
  DSP_REPORT_ERROR(&job->subject, "unknown parameter '%.*s'; the program takes %s",
                   (int)strcspn(assignment, "="), assignment, size > 0 ? names : "none");
  free(names);
}

int dsp_job_standard_input_count(const DspJob *job) {
  int count = 0;
  for (int i = 0; i < job->assignments.count; i++)
    count += dsp_path_is_standard(strchr(job->assignments.items[i], '=') + 1);
  return count;
}

static bool check_names(const DspJob *job, const DspSignature *signature) {
  bool ok = dsp_job_standard_input_count(job) < 2 ||
            DSP_FAILURE(&job->subject, "only one parameter can read standard input");
  for (int i = 0; i < job->assignments.count; i++) {
    if (find_parameter(signature, job->assignments.items[i]) < 0) {
      report_unknown(job, signature, job->assignments.items[i]);
      ok = false;
    }
  }
  return ok && dsp_job_check_format_names(job);
}

static bool is_absent(const char *path) {
  return !dsp_path_is_standard(path) && access(path, F_OK) != 0 && errno == ENOENT;
}

// Cuts ":CHANNEL" off a path and returns the channel, unless the colon is part of the file's name.
static const char *split_selector(char *path) {
  if (!is_absent(path))
    return NULL;
  // The name of a column may hold colons and slashes too.
  for (char *colon = strrchr(path, ':'); colon;
       colon = memrchr(path, ':', (size_t)(colon - path))) {
    *colon = '\0';
    if (!is_absent(path))
      return colon + 1;
    *colon = ':';
  }
  return NULL;
}

// A file that could be streamed is only opened.
static bool read_value(DspJob *job, int32_t parameter) {
  const DspPort *port = &job->signature->parameters[parameter];
  DspSignal *value = &job->values[parameter];
  const char *text = dsp_job_assigned_text(job, port->name);
  DspSubject subject = {.tool = job->subject.tool, .parameter = port->name};
  // A name such as "[take 2].wav" is a file after all.
  if (dsp_is_literal(text) && (text[0] != '[' || access(text, F_OK) != 0))
    return dsp_literal_parse(value, &port->value, text, &subject);

  char *path = strdup(text);
  if (!path)
    return DSP_NO_MEMORY(&subject);
  const char *selector = split_selector(path);
  if (port->value.rank == 0 && is_absent(path)) {
    DSP_REPORT_ERROR(&subject, "'%s' is not a number, and there is no such file", text);
  } else {
    subject.path = path;
    job->readers[parameter] = dsp_reader_open(
        value, &port->value, dsp_job_input_format(job, port, path), selector, &subject);
  }
  free(path);
  bool has_time = port->value.rank > 0 && port->value.shape[0] == DSP_DYNAMIC;
  return job->readers[parameter] && (has_time || dsp_job_read_whole(job, parameter));
}

// Each input must have the rate and the channels of those before it, or have none.
static bool check_agreement(const DspJob *job, int later, const DspSignal *value) {
  for (int i = 0; i < later; i++) {
    const char *first = job->assignments.items[i];
    const char *second = job->assignments.items[later];
    const DspSignal *other = dsp_job_find_value(job, first);
    if (!other)
      continue;
    double leeway = value->rate * (value->rate_uncertainty + other->rate_uncertainty);
    if (other->rate > 0 && value->rate > 0 && fabs(other->rate - value->rate) > leeway)
      return DSP_FAILURE(&job->subject,
                         "the inputs' sample rates differ: %s has %.10g Hz and %s has %.10g Hz",
                         first, other->rate, second, value->rate);
    if (other->channel_count > 1 && value->channel_count > 1 &&
        other->channel_count != value->channel_count)
      return DSP_FAILURE(&job->subject, "the inputs' channels differ: %s has %d and %s has %d",
                         first, other->channel_count, second, value->channel_count);
  }
  return true;
}

static bool read_assignment(DspJob *job, int index) {
  int32_t parameter = find_parameter(job->signature, job->assignments.items[index]);
  if (parameter < 0)
    return true;
  const DspSignal *value = &job->values[parameter];
  if (!read_value(job, parameter) || !check_agreement(job, index, value))
    return false;
  if (value->rate > 0 && (job->input_rate == 0 || value->rate_uncertainty == 0))
    job->input_rate = value->rate;
  if (value->channel_count > 1)
    job->channel_count = value->channel_count;
  return true;
}

static DspStatus read_assignments(DspJob *job, const DspSignature *signature) {
  dsp_job_release_values(job);
  job->signature = signature;
  job->channel_count = 1;
  job->input_rate = 0;
  job->values = calloc((size_t)signature->parameter_count + 1, sizeof(DspSignal));
  job->readers = (DspReader **)calloc((size_t)signature->parameter_count + 1, sizeof(DspReader *));
  bool ok = (job->values && job->readers) || DSP_NO_MEMORY(&job->subject);
  for (int i = 0; ok && i < job->assignments.count; i++)
    ok = read_assignment(job, i);
  return ok ? DSP_OK : DSP_BAD_INPUT;
}

DspStatus dsp_job_bind(DspJob *job, const DspSignature *signature) {
  return check_names(job, signature) ? dsp_job_bind_some(job, signature) : DSP_BAD_USAGE;
}

DspStatus dsp_job_bind_some(DspJob *job, const DspSignature *signature) {
  DspStatus status = read_assignments(job, signature);
  for (int32_t i = 0; status == DSP_OK && i < signature->parameter_count; i++)
    status = dsp_job_read_whole(job, i) ? DSP_OK : DSP_BAD_INPUT;
  return status;
}

static bool takes_input_rate(const DspPort *port) {
  return strcmp(port->name, "fs") == 0 && port->value.rank == 0;
}

static bool check_all_given(const DspJob *job, const DspSignature *signature, bool may_have_rate) {
  bool ok = true;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const DspPort *port = &signature->parameters[i];
    if (port->value.data || dsp_job_assigned_text(job, port->name) ||
        i == dsp_job_probed_parameter(job, signature) || (may_have_rate && takes_input_rate(port)))
      continue;
    ok = DSP_FAILURE(&job->subject, "missing a value for parameter '%s' (%s); give it as %s=VALUE",
                     port->name, dsp_array_type(&port->value).text, port->name);
  }
  return ok;
}

static bool apply_fallback(const DspJob *job, const DspPort *port, DspSignal *value) {
  DspSubject subject = {.tool = job->subject.tool, .parameter = port->name};
  DspArray *array = &value->channel;
  *array = port->value;
  memcpy(array->shape, port->default_shape, sizeof array->shape);
  int64_t count = dsp_array_count(array);
  if (!dsp_signal_create(value, 1, &subject) || !dsp_signal_reserve(value, count, &subject))
    return false;
  if (takes_input_rate(port) && job->input_rate > 0)
    return dsp_convert_scalar(DSP_F64, &job->input_rate, array->element, array->data, &subject);
  if (port->value.data)
    memcpy(array->data, port->value.data, (size_t)count * dsp_element_size(array->element));
  return true;
}

DspStatus dsp_job_prepare(DspJob *job, const DspSignature *signature) {
  // Bad usage is found first, because reading the inputs may take long.
  if (!check_names(job, signature) || !check_all_given(job, signature, true))
    return DSP_BAD_USAGE;
  DspStatus status = dsp_job_check_outputs(job, signature);
  if (status == DSP_OK)
    status = read_assignments(job, signature);
  if (status != DSP_OK)
    return status;
  if (!check_all_given(job, signature, job->input_rate > 0))
    return DSP_BAD_USAGE;
  if (!dsp_job_prepare_pictures(job))
    return DSP_BAD_INPUT;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    if (!job->values[i].channel_data &&
        !apply_fallback(job, &signature->parameters[i], &job->values[i]))
      return DSP_BAD_INPUT;
  }
  return dsp_job_read_short_files(job) ? DSP_OK : DSP_BAD_INPUT;
}
