// The four filtering applications in C.
#include "tools/bench/peers/blocks.h"
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/workloads.h"

#include <math.h>
#include <string.h>

// The examples' defaults. If one changes there, the results stop agreeing.
enum { TAPS = 101, LMS_TAPS = 32, BANDS = 3 };
static const double RATE_HZ = 48000;
static const double TONE_HZ = 9000;
static const float TONE_LEVEL = 0.25F;
static const double LOWPASS_CUTOFF_HZ = 4000;
static const float LMS_STEP = 0.01F;
static const float VOLUME = 2;
static const double EDGES_HZ[BANDS] = {800, 4000, 24000};
static const double GAINS_DB[BANDS] = {3, 0, -9};

static int run_whole_design(Contender *self) {
  double *taps = self->outputs[0].data;
  int count = (int)self->outputs[0].length;
  int middle = count / 2;
  double cutoff = 2 * M_PI * DESIGN_CUTOFF_HZ / RATE_HZ;
  for (int k = 0; k < count; k++) {
    double m = k - middle;
    taps[k] = sin(cutoff * m) / (M_PI * m) * (0.54 + 0.46 * cos(M_PI / middle * m));
  }
  taps[middle] = cutoff / M_PI;
  return 0;
}

Contender glued_filter_design(Scope *scope, Signal input) {
  return make_contender(GLUED_C, run_whole_design, NULL, input,
                        make_zeros(scope, design_taps(input), F64));
}

static int run_mirrored_design(Contender *self) {
  design_lowpass(self->outputs[0].data, (int)self->outputs[0].length, DESIGN_CUTOFF_HZ / RATE_HZ);
  return 0;
}

Contender plain_filter_design(Scope *scope, Signal input) {
  return make_contender(PLAIN_C, run_mirrored_design, NULL, input,
                        make_zeros(scope, design_taps(input), F64));
}

// Adds `gain` times the ideal response of a band, under the window.
static void add_band(Signal taps, double low_hz, double high_hz, double gain) {
  double low[TAPS];
  double high[TAPS];
  design_lowpass(low, TAPS, low_hz / RATE_HZ);
  design_lowpass(high, TAPS, high_hz / RATE_HZ);
  for (size_t k = 0; k < TAPS; k++)
    set_number(taps, k, number_at(taps, k) + gain * (high[k] - low[k]));
}

static BlockFilter best_symmetric_filter(Scope *scope, Signal taps, Signal input) {
  BlockFilter filters[] = {folded_filter(scope, taps), best_filter(scope, taps, input)};
  return fastest_filter(filters, COUNT_OF(filters), input);
}

typedef struct {
  BlockFilter filter;
  // The tone over one block, which the phase at the start of each block then turns.
  float *sines;
  float *cosines;
} ToneRemover;

static double tone_phase(size_t sample) {
  return 2 * M_PI * TONE_HZ / RATE_HZ * (double)sample;
}

static void add_tone(const ToneRemover *remover, float *restrict noisy, const float *x,
                     size_t first, size_t count) {
  float sine = TONE_LEVEL * (float)sin(tone_phase(first));
  float cosine = TONE_LEVEL * (float)cos(tone_phase(first));
  for (size_t i = 0; i < count; i++)
    noisy[i] = x[first + i] + sine * remover->cosines[i] + cosine * remover->sines[i];
}

static int run_lowpass_filtering(Contender *self) {
  const ToneRemover *remover = self->state;
  const BlockFilter *filter = &remover->filter;
  size_t length = self->input.length;
  Signal output = self->outputs[0];
  float *noisy = filter->staged_input;
  float *history = noisy - filter->history;
  memset(history, 0, filter->history * sizeof *history);
  for (size_t done = 0; done < output.length; done += filter->block) {
    size_t count = smaller(filter->block, length - smaller(length, done));
    add_tone(remover, noisy, self->input.data, done, count);
    memset(noisy + count, 0, (filter->block - count) * sizeof *noisy);
    filter_block(filter, noisy, (float *)output.data + done, output.length - done);
    memmove(history, history + filter->block, filter->history * sizeof *history);
  }
  return 0;
}

static Contender lowpass_filtering(Scope *scope, const char *name, Signal input,
                                   BlockFilter (*choose)(Scope *, Signal, Signal)) {
  Signal taps = make_zeros(scope, TAPS, F32);
  add_band(taps, 0, LOWPASS_CUTOFF_HZ, 1);
  BlockFilter filter = choose(scope, taps, input);
  ToneRemover *remover = scope_allocate(scope, 1, sizeof *remover);
  *remover = (ToneRemover){filter, make_zeros(scope, filter.block, F32).data,
                           make_zeros(scope, filter.block, F32).data};
  for (size_t i = 0; i < filter.block; i++) {
    remover->sines[i] = (float)sin(tone_phase(i));
    remover->cosines[i] = (float)cos(tone_phase(i));
  }
  Signal output = make_zeros(scope, input.length + TAPS - 1, F32);
  return as_variant(make_contender(name, run_lowpass_filtering, remover, input, output),
                    filter.method);
}

Contender glued_lowpass_filtering(Scope *scope, Signal input) {
  return lowpass_filtering(scope, GLUED_C, input, best_filter);
}

Contender plain_lowpass_filtering(Scope *scope, Signal input) {
  return lowpass_filtering(scope, PLAIN_C, input, best_symmetric_filter);
}

static void add_equalizer_band(Signal taps, size_t band) {
  add_band(taps, band == 0 ? 0 : EDGES_HZ[band - 1], EDGES_HZ[band], pow(10, GAINS_DB[band] / 20));
}

static void mix(float *restrict y, const BlockFilter bands[BANDS], size_t count) {
  for (size_t i = 0; i < count; i++)
    y[i] = bands[0].staged_output[i] + bands[1].staged_output[i] + bands[2].staged_output[i];
}

static int run_bands(Contender *self) {
  const BlockFilter *bands = self->state;
  Signal output = self->outputs[0];
  for (size_t done = 0; done < output.length; done += bands->block) {
    const float *x = input_block(bands, self->input.data, self->input.length, done);
    for (const BlockFilter *band = bands; band < bands + BANDS; band++)
      band->run(band, x, band->staged_output);
    mix((float *)output.data + done, bands, smaller(bands->block, output.length - done));
  }
  return 0;
}

Contender glued_equalizer(Scope *scope, Signal input) {
  BlockFilter *bands = scope_allocate(scope, BANDS, sizeof *bands);
  for (size_t band = 0; band < BANDS; band++) {
    Signal taps = make_zeros(scope, TAPS, F32);
    add_equalizer_band(taps, band);
    bands[band] = band == 0 ? best_filter(scope, taps, input) : filter_like(scope, bands, taps);
  }
  Signal output = make_zeros(scope, input.length + TAPS - 1, F32);
  return as_variant(make_contender(GLUED_C, run_bands, bands, input, output), bands->method);
}

Contender plain_equalizer(Scope *scope, Signal input) {
  Signal taps = make_zeros(scope, TAPS, F32);
  for (size_t band = 0; band < BANDS; band++)
    add_equalizer_band(taps, band);
  return block_fir(scope, PLAIN_C, best_symmetric_filter(scope, taps, input), input,
                   input.length + TAPS - 1);
}

typedef struct {
  float *padded; // the signal, after a history of zeros
  const float *desired;
} HearingAid;

// liquid-dsp's filter is normalised, which this one is not, and is several times slower.
static int run_hearing_aid(Contender *self) {
  const HearingAid *aid = self->state;
  memcpy(aid->padded + LMS_TAPS - 1, self->input.data, bytes_of(self->input));
  float *aided = self->outputs[0].data;
  float weights[LMS_TAPS] = {0}; // the oldest sample's comes first, as in memory
  for (size_t n = 0; n < self->input.length; n++) {
    const float *window = aid->padded + n;
    float estimate = 0;
    for (int k = 0; k < LMS_TAPS; k++)
      estimate += weights[k] * window[k];
    float correction = LMS_STEP * (aid->desired[n] - estimate);
    for (int k = 0; k < LMS_TAPS; k++)
      weights[k] += correction * window[k];
    aided[n] = VOLUME * estimate;
  }
  return 0;
}

Contender glued_hearing_aid(Scope *scope, Signal input) {
  HearingAid *aid = scope_allocate(scope, 1, sizeof *aid);
  aid->padded = make_zeros(scope, LMS_TAPS - 1 + input.length, F32).data;
  aid->desired = make_desired(scope, input).data;
  return make_contender(GLUED_C, run_hearing_aid, aid, input, make_zeros(scope, input.length, F32));
}
