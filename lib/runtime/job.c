// A job's lifetime and its command-line arguments. Nothing here needs to know the program.
#include "lib/files/datatype.h"
#include "lib/runtime/job_state.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

DspJob *dsp_job_create(const char *tool) {
  DspSubject subject = {.tool = tool};
  DspJob *job = calloc(1, sizeof *job);
  if (job)
    job->subject = subject;
  else
    DSP_REPORT_ERROR(&subject, "out of memory");
  return job;
}

void dsp_job_destroy(DspJob *job) {
  if (!job)
    return;
  dsp_job_release_values(job);
  free((void *)job->assignments.items);
  free((void *)job->outputs.items);
  free((void *)job->formats.items);
  free(job);
}

static DspStatus append(const DspJob *job, DspJobStrings *strings, const char *string) {
  const char **items = (const char **)reallocarray((void *)strings->items,
                                                   (size_t)strings->count + 1, sizeof string);
  if (!items) {
    DSP_REPORT_ERROR(&job->subject, "out of memory");
    return DSP_BAD_INPUT;
  }
  items[strings->count++] = string;
  strings->items = items;
  return DSP_OK;
}

// The length of NAME in NAME=VALUE, or 0 for any other argument. Dots lead to a struct's fields.
static size_t assigned_name_length(const char *argument) {
  if (!isalpha((unsigned char)argument[0]) && argument[0] != '_')
    return 0;
  size_t length = 1;
  while (isalnum((unsigned char)argument[length]) || argument[length] == '_' ||
         argument[length] == '.')
    length++;
  return argument[length] == '=' ? length : 0;
}

static const char *find_assigned_text(const DspJob *job, const char *name, size_t length) {
  for (int i = 0; i < job->assignments.count; i++) {
    const char *assignment = job->assignments.items[i];
    if (strncmp(assignment, name, length) == 0 && assignment[length] == '=')
      return assignment + length + 1;
  }
  return NULL;
}

const char *dsp_job_assigned_text(const DspJob *job, const char *name) {
  return find_assigned_text(job, name, strlen(name));
}

static DspStatus take_assignment(DspJob *job, const char *assignment, size_t name_length) {
  const char *fault = NULL;
  if (assignment[name_length + 1] == '\0')
    fault = "has no value after its '='";
  else if (find_assigned_text(job, assignment, name_length))
    fault = "is given twice";
  if (!fault)
    return append(job, &job->assignments, assignment);
  DSP_REPORT_ERROR(&job->subject, "parameter '%.*s' %s", (int)name_length, assignment, fault);
  return DSP_BAD_USAGE;
}

static DspStatus take_output(DspJob *job, const char *path) {
  if (*path != '\0')
    return append(job, &job->outputs, path);
  DSP_REPORT_ERROR(&job->subject, "-o needs a file name");
  return DSP_BAD_USAGE;
}

static DspStatus take_rate(DspJob *job, const char *text) {
  char *end = NULL;
  job->output_rate = strtod(text, &end);
  if (*end == '\0' && job->output_rate > 0 && isfinite(job->output_rate))
    return DSP_OK;
  DSP_REPORT_ERROR(&job->subject, "--rate needs a positive number of hertz, not '%s'", text);
  return DSP_BAD_USAGE;
}

static DspStatus take_format(DspJob *job, const char *choice) {
  const char *equals = strrchr(choice, '=');
  DspFormat format;
  if (equals && dsp_format_named(equals + 1, &format))
    return append(job, &job->formats, choice);
  DSP_REPORT_ERROR(&job->subject,
                   "--format needs NAME=FORMAT, not '%s'; FORMAT is a datatype such as ci16_be, "
                   "or one of the endings %s",
                   choice, dsp_format_endings().text);
  return DSP_BAD_USAGE;
}

static DspStatus take_sample_format(DspJob *job, const char *name) {
  job->sample_format = name;
  if (dsp_datatype_parse(name, &(DspDatatype){0}))
    return DSP_OK;
  DSP_REPORT_ERROR(&job->subject,
                   "--sample-format needs u8, i8, i16, i24, i32, f32, f64, or a datatype of SigMF "
                   "such as ci16_be, not '%s'",
                   name);
  return DSP_BAD_USAGE;
}

static DspStatus take_count(const DspJob *job, const char *option, const char *text,
                            int64_t *count) {
  char *end = NULL;
  *count = strtoll(text, &end, 10);
  if (*end == '\0' && *count > 0)
    return DSP_OK;
  DSP_REPORT_ERROR(&job->subject, "%s needs a positive whole number, not '%s'", option, text);
  return DSP_BAD_USAGE;
}

static DspStatus take_iterations(DspJob *job, const char *text) {
  return take_count(job, "--iterations", text, &job->iterations);
}

static DspStatus take_block(DspJob *job, const char *text) {
  return take_count(job, "--block", text, &job->block);
}

typedef struct {
  const char *name;
  DspStatus (*take)(DspJob *job, const char *value);
} Option;

static const Option options[] = {
    {"-o", take_output},
    {"--rate", take_rate},
    {"--format", take_format},
    {"--sample-format", take_sample_format},
    {"--decimal", dsp_job_take_decimal},
    {"--time", dsp_job_take_time},
    {"--skip-lines", dsp_job_take_skipped_lines},
    {"--plot", dsp_job_take_view},
    {"--iterations", take_iterations},
    {"--block", take_block},
};

DspStatus dsp_job_take_argument(DspJob *job, int argc, char **argv, int *next) {
  const char *argument = argv[*next];
  size_t name_length = assigned_name_length(argument);
  if (name_length > 0) {
    ++*next;
    return take_assignment(job, argument, name_length);
  }
  // An option's value follows an '=', or is the next argument.
  size_t length = strcspn(argument, "=");
  for (size_t i = 0; i < sizeof options / sizeof options[0]; i++) {
    if (strlen(options[i].name) != length || strncmp(argument, options[i].name, length) != 0)
      continue;
    ++*next;
    if (argument[length] == '=')
      return options[i].take(job, argument + length + 1);
    return options[i].take(job, *next < argc ? argv[(*next)++] : "");
  }
  return DSP_OK;
}

void dsp_job_set_back_end(DspJob *job, DspBackEnd back_end) {
  job->back_end = back_end;
}

int dsp_job_output_count(const DspJob *job) {
  return job->outputs.count;
}

const char *dsp_job_output(const DspJob *job, int index) {
  return job->outputs.items[index];
}
