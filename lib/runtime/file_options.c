// The options about tables and pictures.
#include "lib/runtime/job_state.h"
#include "lib/text/labels.h"

#include <stdlib.h>

static DspStatus refuse(const DspJob *job, const char *need, const char *text) {
  DSP_REPORT_ERROR(&job->subject, "%s, not '%s'", need, text);
  return DSP_BAD_USAGE;
}

DspStatus dsp_job_take_decimal(DspJob *job, const char *text) {
  bool is_comma = dsp_label_is_among(dsp_span_of(text), "comma , ");
  if (!is_comma && !dsp_label_is_among(dsp_span_of(text), "point . "))
    return refuse(job, "--decimal needs point or comma", text);
  job->options.decimal_mark = is_comma ? ',' : '.';
  return DSP_OK;
}

DspStatus dsp_job_take_time(DspJob *job, const char *text) {
  job->options.has_no_time = strcmp(text, "none") == 0;
  job->options.time_unit = dsp_is_letter(*text) ? dsp_label_seconds(dsp_span_of(text)) : 0;
  return job->options.has_no_time || job->options.time_unit > 0
             ? DSP_OK
             : refuse(job, "--time needs s, ms, us, ns or none", text);
}

DspStatus dsp_job_take_skipped_lines(DspJob *job, const char *text) {
  char *end = NULL;
  job->options.skipped_lines = strtoll(text, &end, 10);
  return dsp_is_digit(*text) && !*end ? DSP_OK : refuse(job, "--skip-lines needs a count", text);
}

DspStatus dsp_job_take_view(DspJob *job, const char *text) {
  static const char *const names[] = {
      [DSP_VIEW_WAVEFORM] = "waveform", [DSP_VIEW_HEAT_MAP] = "heatmap",
      [DSP_VIEW_SPECTRUM] = "spectrum", [DSP_VIEW_SPECTROGRAM] = "spectrogram",
      [DSP_VIEW_RESPONSE] = "response", [DSP_VIEW_CONSTELLATION] = "constellation"};
  for (DspView view = DSP_VIEW_WAVEFORM; view <= DSP_VIEW_CONSTELLATION; view++) {
    if (strcmp(text, names[view]) == 0) {
      job->options.view = view;
      return DSP_OK;
    }
  }
  return refuse(job,
                "--plot needs waveform, heatmap, spectrum, spectrogram, response or constellation",
                text);
}
