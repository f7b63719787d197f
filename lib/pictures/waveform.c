// Samples against time, with a panel for each channel.
#include "lib/pictures/curves.h"

#include <stdlib.h>

typedef struct {
  int64_t channels;
  int64_t parts; // of a sample
  DspCurve *curves;
} Waveform;

static void add_sample(void *context, int64_t index, double complex value) {
  const Waveform *waveform = context;
  DspCurve *curves = waveform->curves + (index % waveform->channels * waveform->parts);
  dsp_curve_add(&curves[0], index / waveform->channels, creal(value));
  if (waveform->parts == 2)
    dsp_curve_add(&curves[1], index / waveform->channels, cimag(value));
}

bool dsp_draw_waveform(const DspPicture *picture) {
  int64_t parts = picture->is_complex ? 2 : 1;
  Waveform waveform = {picture->channels, parts,
                       dsp_curves_create(picture, picture->channels * parts, picture->length)};
  bool ok = waveform.curves && dsp_picture_visit(picture, add_sample, &waveform);
  dsp_page_begin(picture, DSP_PAGE_WIDE, picture->channels);
  for (int64_t i = 0; ok && i < picture->channels; i++) {
    DspCurve *curves = waveform.curves + (i * parts);
    for (int64_t k = 0; k < parts; k++)
      snprintf(curves[k].name, sizeof curves[k].name, "%s",
               parts == 1 ? "" : (k == 0 ? "real" : "imaginary"));
    dsp_page_name_channel(picture, i, picture->channels);
    dsp_curves_draw(picture, curves, parts, dsp_time_axis(picture), "Amplitude",
                    dsp_range_padded(dsp_curves_range(curves, parts), 0));
  }
  free(waveform.curves);
  return ok;
}
