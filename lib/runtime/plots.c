// A job's part in its pictures: their title, and the probe that a response is measured with.
#include "lib/files/staging.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/literal.h"

#include <stdio.h>
#include <string.h>

// Resolves half a hertz at 48 kHz, and is still no long input.
enum { PROBE_LENGTH = 1 << 17 };

bool dsp_job_check_view(const DspJob *job, const DspSignature *signature) {
  int pictures = 0;
  for (int i = 0; i < job->outputs.count; i++) {
    DspFormat format = dsp_job_output_format(job, i, signature->results[i].value.element);
    pictures += format.codec == &dsp_picture_codec;
    if (job->options.view == DSP_VIEW_RESPONSE && format.codec != &dsp_picture_codec &&
        !dsp_path_is_device(job->outputs.items[i]))
      return DSP_FAILURE(&job->subject,
                         "--plot=response runs the program on a test signal, so %s must be a "
                         "picture (.png or .svg) or /dev/null",
                         job->outputs.items[i]);
  }
  return pictures > 0 || job->options.view == DSP_VIEW_BY_SHAPE ||
         DSP_FAILURE(&job->subject, "--plot needs a picture to draw: give -o FILE.png or FILE.svg");
}

int32_t dsp_job_probed_parameter(const DspJob *job, const DspSignature *signature) {
  int32_t from_file = -1;
  for (int32_t i = 0; job->options.view == DSP_VIEW_RESPONSE && i < signature->parameter_count;
       i++) {
    const DspPort *port = &signature->parameters[i];
    const char *text = dsp_job_assigned_text(job, port->name);
    if (port->value.rank != 1 || port->value.data)
      continue;
    if (!text)
      return i;
    if (from_file < 0 && !dsp_is_literal(text))
      from_file = i;
  }
  return from_file;
}

static bool store_pulse(const DspJob *job, DspSignal *value, int32_t channel, DspPulse pulse) {
  DspElement element = value->channel.element;
  char *place =
      (char *)value->channel_data[channel] + ((size_t)pulse.at * dsp_element_size(element));
  return dsp_convert_scalar(DSP_F64, &pulse.height, element, place, &job->subject);
}

// A file that the parameter was given has served to tell the rate.
static bool set_probe(DspJob *job, int32_t parameter) {
  const DspArray *type = &job->signature->parameters[parameter].value;
  const DspElementInfo *element = dsp_element_info(type->element);
  int64_t length = type->shape[0] == DSP_DYNAMIC ? PROBE_LENGTH : type->shape[0];
  bool is_integer = element->category <= DSP_INTEGER;
  if (length < DSP_LEAST_PROBE_LENGTH ||
      (is_integer && (!element->is_signed || element->bits < 16)))
    return DSP_FAILURE(&job->subject, "--plot=response cannot measure through an input of %s",
                       dsp_array_type(type).text);
  DspProbe *probe = &job->options.probe;
  // Integers get the 16 bits of audio, less room for the pulses and some gain.
  *probe = (DspProbe){.length = length, .height = is_integer ? 4096 : 1};

  DspSignal *value = &job->values[parameter];
  dsp_reader_close(job->readers[parameter]);
  job->readers[parameter] = NULL;
  dsp_signal_release(value);
  for (int32_t i = 0; i < job->signature->parameter_count; i++) {
    if (job->values[i].channel_count > 1)
      return DSP_FAILURE(&job->subject, "--plot=response needs one channel of '%s'",
                         job->signature->parameters[i].name);
  }
  value->channel = (DspArray){.shape = {length}, .rank = 1, .element = type->element};
  job->channel_count = DSP_PROBE_CHANNELS;
  if (!dsp_signal_create(value, DSP_PROBE_CHANNELS, &job->subject) ||
      !dsp_signal_reserve(value, length, &job->subject))
    return false;
  for (int32_t i = 0; i < DSP_PROBE_CHANNELS; i++)
    memset(value->channel_data[i], 0, (size_t)length * dsp_element_size(type->element));
  bool ok = store_pulse(job, value, 0, dsp_probe_impulse(probe));
  for (int i = 0; ok && i < DSP_PROBE_ECHOES; i++)
    ok = store_pulse(job, value, 1, dsp_probe_echo(probe, i));
  return ok;
}

// The arguments, without the folders of files.
static void set_title(DspJob *job) {
  char *title = job->options.title;
  *title = '\0';
  for (int i = 0; i < job->assignments.count; i++) {
    const char *assignment = job->assignments.items[i];
    const char *value = strchr(assignment, '=') + 1;
    const char *slash = memrchr(value, '/', strcspn(value, ":"));
    size_t used = strlen(title);
    snprintf(title + used, sizeof job->options.title - used, "%s%.*s%s", i > 0 ? "  " : "",
             (int)(value - assignment), assignment, slash ? slash + 1 : value);
  }
}

bool dsp_job_prepare_pictures(DspJob *job) {
  set_title(job);
  int32_t probed = dsp_job_probed_parameter(job, job->signature);
  return probed < 0 || set_probe(job, probed);
}
