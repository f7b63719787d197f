// Decides the format of each of a job's files: from --format, else from its ending, else from its
// content or the program's type. --sample-format then says how an output stores its samples.
#include "lib/files/datatype.h"
#include "lib/files/signature.h"
#include "lib/runtime/job_state.h"

#include <string.h>
#include <unistd.h>

// In --format, it stands for every output.
static const char all_outputs[] = "out";

// Of NAME=FORMAT. A file's name may hold an '=', and a format's does not.
static const char *format_name(const char *choice) {
  return strrchr(choice, '=') + 1;
}

static bool is_about(const char *choice, const char *name) {
  size_t length = (size_t)(format_name(choice) - 1 - choice);
  return strlen(name) == length && strncmp(choice, name, length) == 0;
}

// The last choice for a name holds.
static bool find_chosen(const DspJob *job, const char *name, DspFormat *format) {
  for (int i = job->formats.count; i-- > 0;) {
    if (is_about(job->formats.items[i], name))
      return dsp_format_named(format_name(job->formats.items[i]), format);
  }
  return false;
}

static bool find_by_ending(const char *path, DspFormat *format) {
  const DspFormat *found = dsp_format_of(path);
  if (found)
    *format = *found;
  return found;
}

static DspFormat input_format(const DspJob *job, const DspPort *port, const char *path) {
  DspFormat format;
  if (find_chosen(job, port->name, &format))
    return format;
  // ".dat" says little, and may well be audio.
  if (find_by_ending(path, &format) &&
      !(format.codec == &dsp_text_codec && dsp_path_holds_audio(path)))
    return format;
  // libsndfile knows many more formats than have an ending here, and tells them by their content.
  if (!dsp_path_is_standard(path))
    return (DspFormat){.codec = &dsp_audio_codec};
  format = dsp_bare_format(port->value.element);
  // A program that takes bytes may well want those of a file, with its header.
  format.is_assumed = dsp_encoding_size(format.encoding) > 1;
  // A stream must be free to emit before its input arrives, so it cannot wait to look.
  bool may_wait = job->signature->kind == DSP_FUNCTION ||
                  job->signature->kind == DSP_STREAMED_FUNCTION ||
                  lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;
  const DspFormat *found = format.is_assumed && may_wait ? dsp_peek_format(STDIN_FILENO) : NULL;
  return found ? *found : format;
}

DspFormat dsp_job_input_format(const DspJob *job, const DspPort *port, const char *path) {
  DspFormat format = input_format(job, port, path);
  format.options = &job->options;
  return format;
}

static bool find_output_format(const DspJob *job, int index, DspFormat *format) {
  const char *path = job->outputs.items[index];
  return find_chosen(job, path, format) ||
         (!dsp_job_assigned_text(job, all_outputs) && find_chosen(job, all_outputs, format)) ||
         find_by_ending(path, format);
}

bool dsp_job_names_output_format(const DspJob *job, int index) {
  DspFormat format;
  return find_output_format(job, index, &format);
}

DspFormat dsp_job_output_format(const DspJob *job, int index, DspElement element) {
  DspFormat format;
  bool is_bare = !find_output_format(job, index, &format);
  if (is_bare)
    format = dsp_bare_format(element);
  format.options = &job->options;
  DspDatatype datatype;
  if (!job->sample_format || !(is_bare || format.codec->has_sample_formats) ||
      !dsp_datatype_parse(job->sample_format, &datatype))
    return format;
  format.has_sample_format = true;
  format.encoding =
      datatype.has_domain
          ? datatype.encoding
          : dsp_encoding_in_domain(datatype.encoding, dsp_encoding_of(element).is_complex);
  return format;
}

static bool names_a_file(const DspJob *job, const char *choice) {
  for (int i = 0; i < job->outputs.count; i++) {
    if (is_about(choice, job->outputs.items[i]) || is_about(choice, all_outputs))
      return true;
  }
  size_t length = (size_t)(format_name(choice) - choice);
  for (int i = 0; i < job->assignments.count; i++) {
    if (strncmp(job->assignments.items[i], choice, length) == 0)
      return true;
  }
  return false;
}

bool dsp_job_check_format_names(const DspJob *job) {
  for (int i = 0; i < job->formats.count; i++) {
    if (!names_a_file(job, job->formats.items[i]))
      return DSP_FAILURE(&job->subject,
                         "--format %s names no file: NAME is a parameter that is given, "
                         "a FILE of -o, or '%s' for every output",
                         job->formats.items[i], all_outputs);
  }
  return true;
}

bool dsp_job_check_sample_format(const DspJob *job, const DspSignature *signature) {
  bool is_used = !job->sample_format;
  for (int i = 0; !is_used && i < job->outputs.count; i++) {
    DspFormat format = dsp_job_output_format(job, i, signature->results[i].value.element);
    DspDatatype datatype;
    is_used =
        format.has_sample_format ||
        (format.codec == &dsp_raw_codec && dsp_datatype_parse(job->sample_format, &datatype) &&
         datatype.encoding.part == format.encoding.part &&
         datatype.encoding.is_swapped == format.encoding.is_swapped);
  }
  return is_used || DSP_FAILURE(&job->subject, "--sample-format needs an output that is audio, "
                                               "SigMF or '-'; other formats fix their own");
}
