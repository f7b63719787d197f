// The four filtering applications in plain C, as loops that the C compiler vectorises.
#include "tools/bench/peers/peers.h"
#include "tools/bench/workloads.h"

#include <math.h>
#include <string.h>

// The examples' defaults. If one changes there, the results stop agreeing.
enum { TAPS = 101, LMS_TAPS = 32 };
static const double RATE_HZ = 48000;
static const double TONE_HZ = 9000;
static const float TONE_LEVEL = 0.25F;
static const double LOWPASS_CUTOFF_HZ = 4000;
static const float LMS_STEP = 0.01F;
static const float VOLUME = 2;
static const double LOW_EDGE_HZ = 800;
static const double HIGH_EDGE_HZ = 4000;
static const double BASS_DB = 3;
static const double MIDDLE_DB = 0;
static const double TREBLE_DB = -9;

// Outputs computed together: enough vectors of sums to keep the FMA units busy.
enum { BLOCK = 64 };

// A Hamming-windowed ideal low-pass, for an odd count.
static void design_lowpass(double *taps, int count, double cutoff_hz) {
  double cutoff = 2 * M_PI * cutoff_hz / RATE_HZ;
  int middle = count / 2;
  double *centre = taps + middle;
  centre[0] = cutoff / M_PI;
  for (int m = 1; m <= middle; m++)
    centre[m] = sin(cutoff * m) / (M_PI * m) * (0.54 + 0.46 * cos(M_PI / middle * m));
  for (int m = 1; m <= middle; m++)
    centre[-m] = centre[m];
}

static int run_filter_design(const Contender *self) {
  design_lowpass(self->outputs[0].data, (int)self->outputs[0].length, DESIGN_CUTOFF_HZ);
  return 0;
}

Contender plain_filter_design(Scope *scope, Input input) {
  Output taps = make_output(scope, design_taps(input), true);
  return plain_contender(run_filter_design, NULL, input, taps);
}

// A full convolution with symmetric taps.
typedef struct {
  float taps[TAPS];
  float *signal; // has zeros before and after it, so that the loops need no edge cases
} Convolution;

static void convolve_block(const float *taps, const float *x, float sums[restrict BLOCK]) {
  for (int i = 0; i < BLOCK; i++)
    sums[i] = taps[TAPS / 2] * x[i - TAPS / 2];
  for (int k = 0; k < TAPS / 2; k++)
    for (int i = 0; i < BLOCK; i++)
      sums[i] += taps[k] * (x[i - k] + x[i - (TAPS - 1 - k)]);
}

static void convolve(const Convolution *convolution, Output output) {
  float *y = output.data;
  size_t done = 0;
  for (; done + BLOCK <= output.length; done += BLOCK)
    convolve_block(convolution->taps, convolution->signal + done, y + done);
  float last[BLOCK];
  convolve_block(convolution->taps, convolution->signal + done, last);
  memcpy(y + done, last, (output.length - done) * sizeof *y);
}

static Contender convolver(Scope *scope, Input input, const double taps[TAPS],
                           int (*run)(const Contender *)) {
  Convolution *convolution = scope_allocate(scope, 1, sizeof *convolution);
  for (int k = 0; k < TAPS; k++)
    convolution->taps[k] = (float)taps[k];
  float *padded = scope_allocate(scope, TAPS + input.length + TAPS + BLOCK, sizeof *padded);
  convolution->signal = padded + TAPS;
  return plain_contender(run, convolution, input,
                         make_output(scope, input.length + TAPS - 1, false));
}

static int run_lowpass_filtering(const Contender *self) {
  const Convolution *convolution = self->state;
  const float *x = self->input.signal;
  float *noisy = convolution->signal;
  int length = (int)self->input.length;
  for (int i = 0; i < length; i++) {
    // Whole turns are dropped in double precision, after which the faster sinf is exact enough.
    double turns = TONE_HZ / RATE_HZ * i;
    noisy[i] = x[i] + TONE_LEVEL * sinf((float)(2 * M_PI * (turns - floor(turns))));
  }
  convolve(convolution, self->outputs[0]);
  return 0;
}

Contender plain_lowpass_filtering(Scope *scope, Input input) {
  double taps[TAPS];
  design_lowpass(taps, TAPS, LOWPASS_CUTOFF_HZ);
  return convolver(scope, input, taps, run_lowpass_filtering);
}

static int run_equalizer(const Contender *self) {
  const Convolution *convolution = self->state;
  memcpy(convolution->signal, self->input.signal, self->input.length * sizeof(float));
  convolve(convolution, self->outputs[0]);
  return 0;
}

static double amplitude(double decibels) {
  return pow(10, decibels / 20);
}

Contender plain_equalizer(Scope *scope, Input input) {
  double low[TAPS];
  double low_and_mid[TAPS];
  design_lowpass(low, TAPS, LOW_EDGE_HZ);
  design_lowpass(low_and_mid, TAPS, HIGH_EDGE_HZ);
  double taps[TAPS];
  for (int k = 0; k < TAPS; k++) {
    double mid = low_and_mid[k] - low[k];
    double high = (k == TAPS / 2) - low_and_mid[k];
    taps[k] =
        amplitude(BASS_DB) * low[k] + amplitude(MIDDLE_DB) * mid + amplitude(TREBLE_DB) * high;
  }
  return convolver(scope, input, taps, run_equalizer);
}

static int run_hearing_aid(const Contender *self) {
  float *padded = self->state;
  memcpy(padded + LMS_TAPS - 1, self->input.signal, self->input.length * sizeof *padded);
  float *aided = self->outputs[0].data;
  float weights[LMS_TAPS] = {0}; // the oldest sample's comes first, as in memory
  for (size_t n = 0; n < self->input.length; n++) {
    const float *window = padded + n;
    float estimate = 0;
    for (int k = 0; k < LMS_TAPS; k++)
      estimate += weights[k] * window[k];
    float correction = LMS_STEP * (self->input.desired[n] - estimate);
    for (int k = 0; k < LMS_TAPS; k++)
      weights[k] += correction * window[k];
    aided[n] = VOLUME * estimate;
  }
  return 0;
}

Contender plain_hearing_aid(Scope *scope, Input input) {
  float *padded = scope_allocate(scope, LMS_TAPS - 1 + input.length, sizeof *padded);
  return plain_contender(run_hearing_aid, padded, input, make_output(scope, input.length, false));
}
