// The programs that the benchmark compiles.
#ifndef DSP_BENCH_WORKLOADS_H
#define DSP_BENCH_WORKLOADS_H

#include "tools/bench/race.h"

// The forms of generated C interface that the benchmark can call.
typedef enum {
  SIGNAL_TO_SIGNAL,      // (x: f32[]) -> f32[]
  SIGNAL_TO_SCALAR,      // (x: f32[]) -> f32
  SIGNAL_TO_TWO_SIGNALS, // (x: f32[]) -> f32[], f32[]
  TWO_SIGNALS_TO_SIGNAL, // (x: f32[], desired: f32[]) -> f32[]
  DESIGN,                // (taps: i64, cutoff: f64) -> f64[], both given at run time
} Signature;

typedef struct {
  const char *path; // from the root of the source tree
  Signature signature;
  Agreement agreement;
} Workload;

// A design has no signal, so the input's length sets its size. The count must be odd.
static inline size_t design_taps(Input input) {
  return input.length | 1;
}

static const double DESIGN_CUTOFF_HZ = 3000;

// The file's name without its folders and its ending.
const char *workload_name(Scope *scope, const Workload *workload);

// The seven applications.
extern const Workload FILTER_DESIGN;
extern const Workload LOWPASS_FILTERING;
extern const Workload ENERGY;
extern const Workload SPECTRAL_ANALYSIS;
extern const Workload AUDIO_COMPRESSION;
extern const Workload HEARING_AID;
extern const Workload EQUALIZER;

// Small programs, each about one kernel or one theorem.
extern const Workload FIR;
extern const Workload LOWPASS;
extern const Workload AUTOCORRELATION;
extern const Workload MAGNITUDE_SPECTRUM;
extern const Workload ROUND_TRIP;
extern const Workload RATE_CHANGE;
extern const Workload SOFT_CLIP;

#endif
