// Magnitude, phase and group delay. With H the transform of h[n], and G that of n h[n], the delay
// is Re(G / H) samples, which needs no differences of the phase.
#include "lib/pictures/curves.h"
#include "lib/pictures/fourier.h"
#include "lib/pictures/impulse.h"

#include <stdlib.h>

enum { LEAST_TRANSFORM = 1 << 13 };
enum { MAGNITUDE, PHASE, DELAY, PANELS };

static const double depth = 120; // in dB
// Under this fraction of the highest gain, phase and delay are mostly rounding.
static const double least_gain = 1e-4;

typedef struct {
  int64_t size, bins;
  int64_t count; // of responses
  DspCurve *curves[PANELS];
} Response;

// Gives H and then G; NULL after a failure. Taps before the origin wrap round to the end.
static double complex *transform(const DspPicture *picture, const DspImpulseResponse *impulse,
                                 int64_t size) {
  double complex *spectra = calloc(3 * (size_t)size, sizeof *spectra);
  if (!spectra) {
    DSP_REPORT_ERROR(picture->file->subject, "out of memory");
    return NULL;
  }
  for (int64_t i = 0; i < picture->length; i++) {
    int64_t delay = i - impulse->origin;
    spectra[delay & (size - 1)] = impulse->taps[i];
    spectra[size + (delay & (size - 1))] = (double)delay * impulse->taps[i];
  }
  double complex *twiddles = spectra + (2 * size);
  dsp_fourier_prepare(twiddles, size);
  dsp_fourier_transform(spectra, twiddles, size);
  dsp_fourier_transform(spectra + size, twiddles, size);
  return spectra;
}

// Walks from 0 Hz to one end, so that the phase is unwrapped from there.
static void trace(const DspPicture *picture, const Response *response, int64_t index,
                  const double complex *spectra, int64_t direction) {
  double peak = 0;
  for (int64_t i = 0; i < response->size; i++)
    peak = fmax(peak, cabs(spectra[i]));
  double phase = 0;
  for (int64_t bin = picture->is_complex ? response->size / 2 : 0; bin >= 0 && bin < response->bins;
       bin += direction) {
    int64_t place = dsp_bin_place(picture, response->size, bin);
    double complex gain = spectra[place];
    dsp_curve_add(&response->curves[MAGNITUDE][index], bin, dsp_decibels(creal(gain * conj(gain))));
    if (cabs(gain) <= least_gain * peak)
      continue;
    phase += remainder(carg(gain) - phase, 2 * M_PI);
    dsp_curve_add(&response->curves[PHASE][index], bin, phase * 180 / M_PI);
    dsp_curve_add(&response->curves[DELAY][index], bin,
                  creal(spectra[response->size + place] / gain) * dsp_time_axis(picture).step);
  }
}

static bool measure(const DspPicture *picture, const Response *response, int64_t index) {
  DspImpulseResponse impulse;
  double complex *spectra = dsp_impulse_response_read(picture, index, &impulse)
                                ? transform(picture, &impulse, response->size)
                                : NULL;
  bool ok = spectra;
  if (ok) {
    trace(picture, response, index, spectra, 1);
    trace(picture, response, index, spectra, -1);
  }
  free(spectra);
  free(impulse.taps);
  return ok;
}

static void draw(const DspPicture *picture, const Response *response) {
  const char *const labels[PANELS] = {"Magnitude (dB)", "Phase (degrees)",
                                      picture->rate > 0 ? "Group delay (s)"
                                                        : "Group delay (samples)"};
  // What is flat should look it, and not show its rounding.
  const double least_widths[PANELS] = {2, 10, 4 * dsp_time_axis(picture).step};
  dsp_page_begin(picture, DSP_PAGE_WIDE, PANELS);
  for (int panel = 0; panel < PANELS; panel++) {
    DspRange range = dsp_curves_range(response->curves[panel], response->count);
    range = panel == MAGNITUDE ? dsp_range_of_levels(range, depth) : range;
    double least_width = fmax(least_widths[panel], panel == DELAY ? range.high / 2 : 0);
    dsp_curves_draw(picture, response->curves[panel], response->count,
                    dsp_frequency_axis(picture, response->size), labels[panel],
                    dsp_range_padded(range, least_width));
  }
}

bool dsp_draw_response(const DspPicture *picture) {
  Response response = {.size = LEAST_TRANSFORM, .count = dsp_impulse_response_count(picture)};
  // Twice the length keeps the phase from turning by more than half between two bins.
  while (response.size < 2 * picture->length)
    response.size *= 2;
  response.bins = dsp_bin_count(picture, response.size);
  bool ok = true;
  for (int panel = 0; ok && panel < PANELS; panel++) {
    response.curves[panel] = dsp_curves_create(picture, response.count, response.bins);
    ok = response.curves[panel];
  }
  for (int64_t i = 0; ok && i < response.count; i++)
    ok = measure(picture, &response, i);
  if (ok)
    draw(picture, &response);
  for (int panel = 0; panel < PANELS; panel++)
    free(response.curves[panel]);
  return ok;
}
