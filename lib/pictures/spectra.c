// The spectrum, by Welch's method, and the spectrogram. Both take overlapping segments under a Hann
// window, scaled so that a tone of amplitude 1 is at 0 dB.
#include "lib/files/signal.h"
#include "lib/pictures/curves.h"
#include "lib/pictures/fourier.h"
#include "lib/pictures/grid.h"

#include <stdlib.h>

enum {
  LONGEST_SEGMENT = 8192,
  LEAST_TRANSFORM = 2048, // a shorter segment of a spectrum is padded, for a smooth curve
  SHORTEST_SLICE = 32,    // the segments of a spectrogram
  LONGEST_SLICE = 1024,
};

static const double spectrum_depth = 160, spectrogram_depth = 100; // in dB

typedef struct {
  int64_t length, size; // of a segment, and of its transform
  int64_t count, bins;
  double window[LONGEST_SEGMENT];
  double complex samples[LONGEST_SEGMENT], twiddles[LONGEST_SEGMENT / 2];
  double power[LONGEST_SEGMENT]; // of the latest segment
  double total[LONGEST_SEGMENT];
} Segments;

// The segments are spread evenly from the first sample to the last, at most `hop` apart.
static Segments *create_segments(const DspPicture *picture, int64_t length, int64_t size,
                                 int64_t hop) {
  Segments *segments = calloc(1, sizeof *segments);
  if (!segments) {
    DSP_REPORT_ERROR(picture->file->subject, "out of memory");
    return NULL;
  }
  length = dsp_least(length, picture->length);
  segments->length = length;
  segments->size = size;
  segments->count = 1 + ((picture->length - length + hop - 1) / hop);
  segments->bins = dsp_bin_count(picture, size);
  dsp_fourier_prepare(segments->twiddles, size);
  double sum = 0;
  for (int64_t i = 0; i < length; i++) {
    segments->window[i] = pow(sin(M_PI * ((double)i + 0.5) / (double)length), 2);
    sum += segments->window[i];
  }
  for (int64_t i = 0; i < length; i++)
    segments->window[i] /= sum;
  return segments;
}

static double hop_of(const DspPicture *picture, const Segments *segments) {
  return segments->count > 1
             ? (double)(picture->length - segments->length) / (double)(segments->count - 1)
             : (double)segments->length;
}

static bool measure(const DspPicture *picture, Segments *segments, int64_t channel, int64_t index) {
  int64_t first = llround((double)index * hop_of(picture, segments));
  if (!dsp_picture_read(picture, (first * picture->channels) + channel, picture->channels,
                        segments->length, segments->samples))
    return false;
  for (int64_t i = 0; i < segments->size; i++) {
    double complex sample = segments->samples[i];
    bool counts = i < segments->length && isfinite(creal(sample)) && isfinite(cimag(sample));
    segments->samples[i] = counts ? sample * segments->window[i] : 0;
  }
  dsp_fourier_transform(segments->samples, segments->twiddles, segments->size);
  for (int64_t bin = 0; bin < segments->bins; bin++) {
    double complex value = segments->samples[dsp_bin_place(picture, segments->size, bin)];
    // A real tone has half of its amplitude at the negative frequency.
    bool has_mirror = !picture->is_complex && bin > 0 && bin < segments->bins - 1;
    segments->power[bin] =
        (has_mirror ? 4 : 1) * ((creal(value) * creal(value)) + (cimag(value) * cimag(value)));
  }
  return true;
}

static bool average(const DspPicture *picture, Segments *segments, int64_t channel,
                    DspCurve *curve) {
  for (int64_t i = 0; i < segments->count; i++) {
    if (!measure(picture, segments, channel, i))
      return false;
    for (int64_t bin = 0; bin < segments->bins; bin++)
      segments->total[bin] = (i > 0 ? segments->total[bin] : 0) + segments->power[bin];
  }
  for (int64_t bin = 0; bin < segments->bins; bin++)
    dsp_curve_add(curve, bin, dsp_decibels(segments->total[bin] / (double)segments->count));
  return true;
}

bool dsp_draw_spectrum(const DspPicture *picture) {
  int64_t size = LEAST_TRANSFORM;
  while (size < dsp_least(picture->length, LONGEST_SEGMENT))
    size *= 2;
  Segments *segments = create_segments(picture, size, size, size / 2);
  DspCurve *curves =
      segments ? dsp_curves_create(picture, picture->channels, segments->bins) : NULL;
  bool ok = curves;
  for (int64_t i = 0; ok && i < picture->channels; i++)
    ok = average(picture, segments, i, &curves[i]);
  if (ok) {
    DspRange range = dsp_curves_range(curves, picture->channels);
    dsp_page_begin(picture, DSP_PAGE_WIDE, 1);
    dsp_curves_draw(picture, curves, picture->channels, dsp_frequency_axis(picture, size),
                    "Level (dB)", dsp_range_padded(dsp_range_of_levels(range, spectrum_depth), 10));
  }
  free(curves);
  free(segments);
  return ok;
}

static bool fill_grid(const DspPicture *picture, Segments *segments, int64_t channel,
                      const DspGrid *grid) {
  for (int64_t i = 0; i < segments->count; i++) {
    if (!measure(picture, segments, channel, i))
      return false;
    for (int64_t bin = 0; bin < segments->bins; bin++)
      dsp_grid_add(grid, i, bin, segments->power[bin]);
  }
  for (int64_t i = 0; i < grid->x.cells * grid->y.cells; i++)
    grid->cells[i] = dsp_decibels(grid->cells[i]);
  return true;
}

bool dsp_draw_spectrogram(const DspPicture *picture) {
  // About the root of the length resolves time and frequency alike.
  int64_t length = SHORTEST_SLICE;
  while (length < LONGEST_SLICE && length * length < 2 * picture->length)
    length *= 2;
  int64_t hop = dsp_least(length / 2, 1 + (picture->length / DSP_FRAME_WIDTH));
  int64_t size = length < LONGEST_SLICE ? 2 * length : length;
  Segments *segments = create_segments(picture, length, size, hop);
  DspGrid *grids =
      segments ? dsp_grids_create(picture, picture->channels, segments->count, segments->bins)
               : NULL;
  bool ok = grids;
  for (int64_t i = 0; ok && i < picture->channels; i++)
    ok = fill_grid(picture, segments, i, &grids[i]);
  if (ok) {
    DspAxis time = dsp_time_axis(picture);
    time.start = time.step * (double)(segments->length - 1) / 2;
    time.step *= hop_of(picture, segments);
    dsp_page_begin(picture, DSP_PAGE_WIDE, picture->channels);
    dsp_grids_draw(
        picture, grids, picture->channels, time, dsp_frequency_axis(picture, size), "Level (dB)",
        dsp_range_of_levels(dsp_grids_range(grids, picture->channels), spectrogram_depth));
  }
  free(grids);
  free(segments);
  return ok;
}
