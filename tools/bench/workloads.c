// Where each program is, how it is called, and how closely its variants must agree.
#include "tools/bench/workloads.h"

#include <string.h>

// Ample for rounding in f32, and far below the effect of any wrong tap, bin or sign.
#define ROUNDING {relative_error, 1e-4}
// Unoptimised code adds a million floats one after another.
#define LONG_SUM {relative_error, 5e-3}
// Rounding may tip a few values into the next step, or across the threshold.
#define QUANTISED {decoded_relative_error, 2e-3}

const Workload FILTER_DESIGN = {"examples/filter_design.dsp", DESIGN, ROUNDING};
const Workload LOWPASS_FILTERING = {"examples/lowpass_filtering.dsp", SIGNAL_TO_SIGNAL, ROUNDING};
const Workload ENERGY = {"examples/energy.dsp", SIGNAL_TO_SCALAR, LONG_SUM};
const Workload SPECTRAL_ANALYSIS = {"examples/spectral_analysis.dsp", SIGNAL_TO_SIGNAL, ROUNDING};
const Workload AUDIO_COMPRESSION = {"examples/audio_compression.dsp", SIGNAL_TO_TWO_SIGNALS,
                                    QUANTISED};
const Workload HEARING_AID = {"examples/hearing_aid.dsp", TWO_SIGNALS_TO_SIGNAL, ROUNDING};
const Workload EQUALIZER = {"examples/equalizer.dsp", SIGNAL_TO_SIGNAL, ROUNDING};

#define SMALL_PROGRAM(name) {"tools/bench/programs/" name ".dsp", SIGNAL_TO_SIGNAL, ROUNDING}

const Workload FIR = SMALL_PROGRAM("fir");
const Workload LOWPASS = {"examples/lowpass.dsp", SIGNAL_TO_SIGNAL, ROUNDING};
const Workload AUTOCORRELATION = SMALL_PROGRAM("autocorrelation");
const Workload MAGNITUDE_SPECTRUM = SMALL_PROGRAM("magnitude_spectrum");
const Workload ROUND_TRIP = SMALL_PROGRAM("round_trip");
const Workload RATE_CHANGE = SMALL_PROGRAM("rate_change");
const Workload SOFT_CLIP = SMALL_PROGRAM("soft_clip");

const char *workload_name(Scope *scope, const Workload *workload) {
  const char *file = basename(workload->path);
  return scope_format(scope, "%.*s", (int)strcspn(file, "."), file);
}
