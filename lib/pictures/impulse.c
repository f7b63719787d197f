// Holds a program's answer to the probe's echoes against its answer to the impulse.
#include "lib/pictures/impulse.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// Fractions of the highest tap. A recursion in single precision stays well inside the first.
static const double most_departure = 5e-3, most_remainder = 1e-4;
// In steps of an integer, each echo's rounding included.
static const double most_rounding = 8;

static const DspProbe *probe_of(const DspPicture *picture) {
  return &picture->file->format->options->probe;
}

int64_t dsp_impulse_response_count(const DspPicture *picture) {
  return probe_of(picture)->length > 0 && picture->channels > 1
             ? picture->channels / DSP_PROBE_CHANNELS
             : picture->channels;
}

static double peak_of(const double complex *taps, int64_t count) {
  double peak = 0;
  for (int64_t i = 0; i < count; i++)
    peak = isnan(cabs(taps[i])) ? INFINITY : fmax(peak, cabs(taps[i]));
  return peak;
}

// Leaves in `answer` what the impulse response does not account for.
static void subtract_echoes(const DspPicture *picture, const double complex *taps,
                            double complex *answer) {
  DspPulse impulse = dsp_probe_impulse(probe_of(picture));
  for (int k = 0; k < DSP_PROBE_ECHOES; k++) {
    DspPulse echo = dsp_probe_echo(probe_of(picture), k);
    for (int64_t delay = echo.at - impulse.at, i = delay; i < picture->length; i++)
      answer[i] -= taps[i - delay] * (echo.height / impulse.height);
  }
}

static bool check_linear(const DspPicture *picture, int64_t channel, const double complex *taps,
                         double peak) {
  const DspSubject *subject = picture->file->subject;
  double complex *answer = calloc((size_t)picture->length, sizeof *answer);
  if (!answer)
    return DSP_NO_MEMORY(subject);
  bool ok = dsp_picture_read(picture, channel + 1, picture->channels, picture->length, answer);
  subtract_echoes(picture, taps, answer);
  double departure = peak_of(answer, picture->length);
  free(answer);
  bool is_rounded = probe_of(picture)->height > 1;
  return ok && (departure <= (most_departure * peak) + (is_rounded ? most_rounding : 0) ||
                DSP_FAILURE(subject, "the program is not linear and time-invariant, so it has no "
                                     "frequency response: delayed and scaled inputs do not give "
                                     "outputs that are so; try --plot=spectrum"));
}

// A fast convolution leaves its rounding before and after the taps, where it would weigh heavily on
// the group delay.
static void clear_ends(const DspPicture *picture, double complex *taps, double peak) {
  bool is_single = dsp_element_info(picture->layout.element)->bits == 32;
  double noise = 2 * peak * (is_single ? FLT_EPSILON : DBL_EPSILON);
  for (int64_t i = 0; i < picture->length && cabs(taps[i]) < noise; i++)
    taps[i] = 0;
  for (int64_t end = picture->length; end > 0 && cabs(taps[end - 1]) < noise; end--)
    taps[end - 1] = 0;
}

static bool check_answer(const DspPicture *picture, int64_t channel, double complex *taps,
                         double peak) {
  if (!check_linear(picture, channel, taps, peak))
    return false;
  int64_t tail = picture->length / 16;
  if (peak_of(taps + picture->length - tail, tail) > most_remainder * peak)
    DSP_REPORT_WARNING(picture->file->subject,
                       "the impulse response has not died away after %jd samples, and is cut off",
                       (intmax_t)(picture->length - dsp_probe_impulse(probe_of(picture)).at));
  clear_ends(picture, taps, peak);
  for (int64_t i = 0; i < picture->length; i++)
    taps[i] /= probe_of(picture)->height;
  return true;
}

bool dsp_impulse_response_read(const DspPicture *picture, int64_t index,
                               DspImpulseResponse *response) {
  const DspSubject *subject = picture->file->subject;
  bool is_probed = probe_of(picture)->length > 0;
  *response = (DspImpulseResponse){.taps = calloc((size_t)picture->length, sizeof(double complex)),
                                   .origin = dsp_probe_impulse(probe_of(picture)).at};
  if (!response->taps)
    return DSP_NO_MEMORY(subject);
  if (is_probed && picture->layout.rank < 2)
    return DSP_FAILURE(subject, "the result is one number, and a response needs a signal");
  int64_t channel = is_probed ? index * DSP_PROBE_CHANNELS : index;
  if (!dsp_picture_read(picture, channel, picture->channels, picture->length, response->taps))
    return false;
  double peak = peak_of(response->taps, picture->length);
  if (isinf(peak))
    return DSP_FAILURE(subject, "the impulse response is not finite: the program is unstable, or "
                                "not linear");
  return !is_probed || check_answer(picture, channel, response->taps, peak);
}
