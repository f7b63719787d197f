// Pictures as a format that can only be written.
#include "lib/files/signal.h"
#include "lib/files/staging.h"
#include "lib/pictures/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

// A matrix of few columns, each so much longer than their number, is a signal's channels.
enum { FEW_COLUMNS = 8, SLENDERNESS = 64 };

static bool start_reading(DspFile *file) {
  return DSP_FAILURE(file->subject, "a picture cannot be an input");
}

static bool accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  (void)format;
  if (type->rank > 3)
    return DSP_FAILURE(subject, "a result of %d axes cannot be drawn", type->rank);
  return dsp_gnuplot_check(subject);
}

static bool start_writing(DspFile *file) {
  DspPicture *picture = dsp_file_create_state(file, sizeof(DspPicture));
  if (!picture)
    return false;
  file->encoding = dsp_encoding_of(file->layout.element);
  *picture = (DspPicture){.file = file,
                          .tape = {.subject = file->subject},
                          .layout = file->layout,
                          .is_complex = file->encoding.is_complex,
                          .rate = file->rate > 0 && isfinite(file->rate) ? file->rate : 0};
  return true;
}

static bool write_samples(DspFile *file, const void *samples, int64_t count) {
  DspPicture *picture = file->state;
  return dsp_tape_append(&picture->tape, samples,
                         (size_t)count * dsp_encoding_size(file->encoding));
}

static DspView view_of(const DspPicture *picture) {
  const DspFile *file = picture->file;
  if (file->format->options->view != DSP_VIEW_BY_SHAPE)
    return file->format->options->view;
  bool has_channels =
      (file->channel_count > 1 && picture->channels <= DSP_MOST_PLOTTED_CHANNELS) ||
      (picture->channels <= FEW_COLUMNS && picture->length >= SLENDERNESS * picture->channels);
  return picture->channels == 1 || (picture->layout.rank == 2 && has_channels) ? DSP_VIEW_WAVEFORM
                                                                               : DSP_VIEW_HEAT_MAP;
}

static void count_not_finite(void *count, int64_t index, double complex value) {
  (void)index;
  *(int64_t *)count += !isfinite(creal(value)) || !isfinite(cimag(value));
}

static bool write_script(const DspPicture *picture) {
  static bool (*const views[])(const DspPicture *) = {
      [DSP_VIEW_WAVEFORM] = dsp_draw_waveform, [DSP_VIEW_HEAT_MAP] = dsp_draw_heat_map,
      [DSP_VIEW_SPECTRUM] = dsp_draw_spectrum, [DSP_VIEW_SPECTROGRAM] = dsp_draw_spectrogram,
      [DSP_VIEW_RESPONSE] = dsp_draw_response, [DSP_VIEW_CONSTELLATION] = dsp_draw_constellation};
  const DspSubject *subject = picture->file->subject;
  DspView view = view_of(picture);
  if (view != DSP_VIEW_HEAT_MAP && picture->channels > DSP_MOST_PLOTTED_CHANNELS)
    return DSP_FAILURE(subject,
                       "this view takes [samples, channels] with at most %d channels, but the "
                       "result is %s; try --plot=heatmap",
                       DSP_MOST_PLOTTED_CHANNELS, dsp_array_type(&picture->layout).text);
  int64_t not_finite = 0;
  if (!dsp_picture_visit(picture, count_not_finite, &not_finite))
    return false;
  if (not_finite > 0)
    DSP_REPORT_WARNING(subject, "%jd of the values are NaN or infinite, and are left out",
                       (intmax_t)not_finite);
  return views[view](picture);
}

static bool draw(DspFile *file) {
  DspPicture *picture = file->state;
  if (file->sample_count == 0)
    return DSP_FAILURE(file->subject, "the result is empty, so there is nothing to draw");
  picture->channels = dsp_row_size(&picture->layout);
  picture->length = picture->layout.shape[0] = file->sample_count / picture->channels;
  int descriptor = dsp_scratch_open(file->subject);
  if (descriptor < 0)
    return false;
  picture->script = fdopen(descriptor, "w+");
  if (!picture->script) {
    close(descriptor);
    return DSP_NO_MEMORY(file->subject);
  }
  bool ok = write_script(picture) && dsp_gnuplot_run(picture);
  fclose(picture->script);
  return ok;
}

static bool finish(DspFile *file) {
  DspPicture *picture = file->state;
  if (!picture)
    return true;
  bool ok = file->is_abandoned || draw(file);
  dsp_tape_erase(&picture->tape);
  free(picture);
  return ok;
}

const DspCodec dsp_picture_codec = {
    .start_reading = start_reading,
    .accepts = accepts,
    .start_writing = start_writing,
    .write = write_samples,
    .finish = finish,
};
