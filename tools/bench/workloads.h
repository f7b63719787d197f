// The programs that the benchmark compiles.
#ifndef DSP_BENCH_WORKLOADS_H
#define DSP_BENCH_WORKLOADS_H

#include "tools/bench/race.h"

// The forms of generated C interface that the benchmark can call.
typedef enum {
  SIGNAL_TO_SIGNAL,      // (x[]) -> y[]
  FIXED_TO_SIGNAL,       // (x[N]) -> y[]
  SIGNAL_TO_SCALAR,      // (x[]) -> y
  SIGNAL_TO_TWO_SIGNALS, // (x[]) -> y[], z[]
  SIGNAL_TO_EVENTS,      // (x[]) -> y[], positions[] whose number depends on the samples, z
  TWO_SIGNALS_TO_SIGNAL, // (x[], desired[]) -> y[]
  THIRDS_TO_SIGNAL,      // (a[N], b[M], c[K]) -> y[], which start at the thirds of the input
  THIRDS_TO_TWO_SIGNALS, // the same -> y[], z[]
  DESIGN,                // (taps: i64, cutoff: f64) -> y[], both given at run time
} Signature;

typedef struct {
  const char *path; // from the root of the source tree
  Signature signature;
  Source *source;
  Element results[MAX_OUTPUTS];
  Agreement agreement;
} Workload;

// A design has no signal, so the input's length sets its size. The count must be odd.
static inline size_t design_taps(Signal input) {
  return input.length | 1;
}

static const double DESIGN_CUTOFF_HZ = 3000;

// The file's name without its folders and its ending.
const char *workload_name(Scope *scope, const Workload *workload);

// A program of one expression of x, for what no parameter can vary: types and fixed lengths. A
// `length` of 0 is left to run time. It has no source, and no path if it could not be written.
Workload one_liner(Scope *scope, Element x, size_t length, const char *expression, Element result);

// The applications.
extern const Workload FILTER_DESIGN;
extern const Workload LOWPASS_FILTERING;
extern const Workload ENERGY;
extern const Workload SPECTRAL_ANALYSIS;
extern const Workload AUDIO_COMPRESSION;
extern const Workload HEARING_AID;
extern const Workload EQUALIZER;
extern const Workload FM_RECEIVER;
extern const Workload ECG;

// Streams of bytes, written a bit at a time.
extern const Workload CRC;
extern const Workload ENCODER;
extern const Workload SCRAMBLER;

// 802.11a. These have no source, because their inputs are frames.
extern const Workload VITERBI;
extern const Workload WIFI_RECEIVER;
extern const Workload WIFI_TRANSMITTER;

// Small programs, each about one kernel or one theorem.
extern const Workload LOWPASS;
extern const Workload AUTOCORRELATION;
extern const Workload BUTTERWORTH;
extern const Workload CHAIN;
extern const Workload ELLIPTIC;
extern const Workload EXCERPT;
extern const Workload LMS;
extern const Workload LONG_FIR;
extern const Workload MAGNITUDE_SPECTRUM;
extern const Workload MIXER;
extern const Workload NAIVE_RESAMPLER;
extern const Workload RATE_CHANGE;
extern const Workload RESAMPLER;
extern const Workload ROUND_TRIP;
extern const Workload SOFT_CLIP;
extern const Workload STFT;
extern const Workload TWO_STAGES;
extern const Workload WELCH;

#endif
