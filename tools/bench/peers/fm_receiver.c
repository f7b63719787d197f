// The FM receiver in C, a block at a time through all its steps. Its filters are loops over the
// phases of the signal, which beat a library's dot product for each output, and it has its own
// arctangent, because those of VOLK and liquid-dsp are not vectorised.
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The example's defaults. If one changes there, the results stop agreeing.
enum { CHANNEL_DOWN = 4, CHANNEL_TAPS = 97, AUDIO_DOWN = 5, AUDIO_TAPS = 201 };
static const double RATE_HZ = 960e3;
static const double CHANNEL_EDGE_HZ = 100e3;
static const double AUDIO_EDGE_HZ = 16.5e3;
static const double DEVIATION_HZ = 75e3;
static const double DEEMPHASIS_SECONDS = 75e-6;

// A block's samples at each rate, and the sums that a filter computes together.
enum { AUDIO = 128, CHANNEL = AUDIO * AUDIO_DOWN, IQ = CHANNEL * CHANNEL_DOWN, SUMS = 64 };

// What the filters read of each phase, and how many outputs the centred audio filter is late by.
enum {
  CHANNEL_PHASE = CHANNEL + CHANNEL_TAPS / CHANNEL_DOWN,
  AUDIO_PHASE = AUDIO + AUDIO_TAPS / AUDIO_DOWN,
  IQ_WINDOW = 2 * CHANNEL_PHASE * CHANNEL_DOWN,
  AUDIO_LAG = AUDIO_TAPS / 2 / AUDIO_DOWN,
  // The first angle, which has no sample before it, is no part of the message.
  FLAT_HISTORY = AUDIO_TAPS - 2,
};

typedef struct {
  float phases[2 * CHANNEL_DOWN][CHANNEL_PHASE]; // the real and imaginary part of each, in turn
  float channel[2][1 + CHANNEL];                 // after the last sample of the block before
  float flat[AUDIO_PHASE * AUDIO_DOWN];
  float audio_phases[AUDIO_DOWN][AUDIO_PHASE];
  float audio[AUDIO];
  float staged[IQ_WINDOW];
  const float *channel_taps;
  const float *audio_taps;
  float pole;
  float gain;
} Receiver;

static inline void deal(float *restrict phases, const float *x, size_t ways, size_t length) {
  for (size_t i = 0; i < length; i++)
    for (size_t way = 0; way < ways; way++)
      phases[way * length + i] = x[i * ways + way];
}

// y[i] = sum of taps[k] x[down i + k], where the phases of x are `pitch` apart.
static inline void decimate(float *restrict y, size_t count, const float *phases, size_t pitch,
                            size_t down, const float *taps, size_t tap_count) {
  for (size_t done = 0; done < count; done += SUMS) {
    float sums[SUMS] = {0};
    for (size_t phase = 0; phase < down; phase++) {
      const float *x = phases + phase * pitch + done;
#pragma clang loop unroll(disable)
      for (size_t k = phase; k < tap_count; k += down, x++)
#pragma clang loop vectorize(assume_safety)
        for (size_t i = 0; i < SUMS; i++)
          sums[i] += taps[k] * x[i];
    }
    memcpy(y + done, sums, sizeof sums);
  }
}

// Abramowitz and Stegun, 4.4.49: within 2e-8 for the first octant.
static inline float angle_of(float re, float im) {
  static const float SERIES[] = {0.0028662257F,  -0.0161657367F, 0.0429096138F,
                                 -0.0752896400F, 0.1065626393F,  -0.1420889944F,
                                 0.1999355085F,  -0.3333314528F, 1};
  bool is_steep = fabsf(im) > fabsf(re);
  float slope = fabsf(is_steep ? re : im) / (fabsf(is_steep ? im : re) + FLT_MIN);
  float series = 0;
  for (size_t i = 0; i < COUNT_OF(SERIES); i++)
    series = fmaf(series, slope * slope, SERIES[i]);
  float angle = is_steep ? (float)M_PI_2 - slope * series : slope * series;
  return copysignf(re < 0 ? (float)M_PI - angle : angle, im);
}

static void select_channel(Receiver *receiver, const float *iq, size_t length, size_t first) {
  ptrdiff_t from = 2 * ((ptrdiff_t)first - CHANNEL_TAPS / 2);
  bool is_inside = from >= 0 && (size_t)from + IQ_WINDOW <= 2 * length;
  if (!is_inside)
    copy_padded(receiver->staged, IQ_WINDOW, iq, 2 * length, from);
  deal((float *)receiver->phases, is_inside ? iq + from : receiver->staged,
       COUNT_OF(receiver->phases), CHANNEL_PHASE);
  for (size_t part = 0; part < 2; part++) {
    float *channel = receiver->channel[part];
    channel[0] = first == 0 ? 0 : channel[CHANNEL];
    decimate(channel + 1, CHANNEL, (const float *)receiver->phases + part * CHANNEL_PHASE,
             2 * CHANNEL_PHASE, CHANNEL_DOWN, receiver->channel_taps, CHANNEL_TAPS);
  }
}

// Only the first `count` samples of the block are within the signal.
static void demodulate(Receiver *receiver, size_t count) {
  const float *re = receiver->channel[0];
  const float *im = receiver->channel[1];
  float *flat = receiver->flat + FLAT_HISTORY;
  float gain = receiver->gain;
  for (size_t i = 0; i < CHANNEL; i++)
    flat[i] = gain * angle_of(re[i + 1] * re[i] + im[i + 1] * im[i],
                              im[i + 1] * re[i] - re[i + 1] * im[i]);
  float pole = receiver->pole;
  float level = flat[-1];
  for (size_t i = 0; i < count; i++)
    flat[i] = level = fmaf(pole, level, flat[i]);
  memset(flat + count, 0, (CHANNEL - count) * sizeof *flat);
}

static void select_audio(Receiver *receiver) {
  deal((float *)receiver->audio_phases, receiver->flat, AUDIO_DOWN, AUDIO_PHASE);
  decimate(receiver->audio, AUDIO, (const float *)receiver->audio_phases, AUDIO_PHASE, AUDIO_DOWN,
           receiver->audio_taps, AUDIO_TAPS);
  memcpy(receiver->flat, receiver->flat + CHANNEL, FLAT_HISTORY * sizeof(float));
}

static size_t decimated_length(size_t length, size_t down) {
  return (length + down - 1) / down;
}

static int run_receiver(Contender *self) {
  Receiver *receiver = self->state;
  size_t channel_length = decimated_length(self->input.length, CHANNEL_DOWN);
  size_t end = self->outputs[0].length + AUDIO_LAG;
  memset(receiver->flat, 0, FLAT_HISTORY * sizeof(float));
  for (size_t block = 0; block * AUDIO < end; block++) {
    select_channel(receiver, self->input.data, self->input.length, block * IQ);
    demodulate(receiver,
               smaller(CHANNEL, channel_length - smaller(channel_length, block * CHANNEL)));
    select_audio(receiver);
    size_t early = block == 0 ? AUDIO_LAG : 0;
    memcpy((float *)self->outputs[0].data + (block * AUDIO + early - AUDIO_LAG),
           receiver->audio + early, (smaller(AUDIO, end - block * AUDIO) - early) * sizeof(float));
  }
  return 0;
}

Contender glued_fm_receiver(Scope *scope, Signal input) {
  double channel_hz = RATE_HZ / CHANNEL_DOWN;
  double pole = exp(-1 / (DEEMPHASIS_SECONDS * channel_hz));
  Receiver *receiver = scope_allocate(scope, 1, sizeof *receiver);
  receiver->channel_taps =
      design_scaled_lowpass(scope, CHANNEL_TAPS, CHANNEL_EDGE_HZ / RATE_HZ, 1).data;
  receiver->audio_taps =
      design_scaled_lowpass(scope, AUDIO_TAPS, AUDIO_EDGE_HZ / channel_hz, 1).data;
  receiver->pole = (float)pole;
  receiver->gain = (float)((1 - pole) * channel_hz / (2 * M_PI * DEVIATION_HZ));
  size_t length = decimated_length(decimated_length(input.length, CHANNEL_DOWN) - 1, AUDIO_DOWN);
  return make_contender(GLUED_C, run_receiver, receiver, input, make_zeros(scope, length, F32));
}
