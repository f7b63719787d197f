// What our code is measured against: libraries, plain C, and the processor's limit.
#ifndef DSP_BENCH_PEERS_H
#define DSP_BENCH_PEERS_H

#include "tools/bench/contender.h"

typedef struct {
  const float *values;
  size_t count;
} Taps;

// A causal FIR filter from zero state, with as many outputs as inputs.
Contender volk_fir(Scope *scope, Input input, Taps taps);
Contender liquid_fir(Scope *scope, Input input, Taps taps);

// Nothing but independent f32 multiply-adds: `fma_peak_operations` floating-point operations a run.
Contender fma_peak(Scope *scope);
double fma_peak_operations(void);

// An application in plain C, with the defaults of the example of the same name. What depends only
// on those, or on the input's length, is done here and not timed: allocation, designs and plans.
typedef Contender PlainC(Scope *scope, Input input);

PlainC plain_filter_design;
PlainC plain_lowpass_filtering;
PlainC plain_hearing_aid;
PlainC plain_equalizer;
PlainC plain_energy;
PlainC plain_spectral_analysis;
PlainC plain_audio_compression;

static inline Contender plain_contender(int (*run)(const Contender *), void *state, Input input,
                                        Output output) {
  return (Contender){"plain C", run, state, input, {output}, 0};
}

#endif
