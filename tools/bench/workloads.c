// Where each program is, how it is called, and how closely its variants must agree.
#include "tools/bench/workloads.h"

#include "tools/bench/files.h"

#include <string.h>

// Unoptimised code adds a million floats one after another.
#define LONG_SUM {relative_error, 5e-3}
// Rounding may tip a few values into the next step, or across the threshold.
#define QUANTISED {decoded_relative_error, 2e-3}
#define DOUBLE_ROUNDING {relative_error, 1e-10}

#define EXAMPLE(name) "examples/" name ".dsp"
#define PROGRAM(name) "tools/bench/programs/" name ".dsp"
#define AUDIO_FILTER(path) {path, SIGNAL_TO_SIGNAL, make_audio, {F32}, ROUNDING}
#define BYTE_STREAM(path) {path, SIGNAL_TO_SIGNAL, make_bytes, {U8}, EXACT}

const Workload FILTER_DESIGN = {EXAMPLE("filter_design"), DESIGN, make_audio, {F64}, ROUNDING};
const Workload LOWPASS_FILTERING = AUDIO_FILTER(EXAMPLE("lowpass_filtering"));
const Workload ENERGY = {EXAMPLE("energy"), SIGNAL_TO_SCALAR, make_audio, {F32}, LONG_SUM};
const Workload SPECTRAL_ANALYSIS = AUDIO_FILTER(EXAMPLE("spectral_analysis"));
const Workload AUDIO_COMPRESSION = {
    EXAMPLE("audio_compression"), SIGNAL_TO_TWO_SIGNALS, make_audio, {F32, F32}, QUANTISED};
const Workload HEARING_AID = {
    EXAMPLE("hearing_aid"), TWO_SIGNALS_TO_SIGNAL, make_audio, {F32}, ROUNDING};
const Workload EQUALIZER = AUDIO_FILTER(EXAMPLE("equalizer"));
const Workload FM_RECEIVER = {
    EXAMPLE("fm_receiver"), SIGNAL_TO_SIGNAL, make_broadcast, {F32}, ROUNDING};
const Workload ECG = {EXAMPLE("ecg"), SIGNAL_TO_EVENTS, make_ecg, {F64, I64, F64}, DOUBLE_ROUNDING};

const Workload CRC = BYTE_STREAM(PROGRAM("crc"));
const Workload ENCODER = BYTE_STREAM(PROGRAM("encoder"));
const Workload SCRAMBLER = BYTE_STREAM(EXAMPLE("streams/scrambler"));

const Workload VITERBI = {PROGRAM("viterbi"), SIGNAL_TO_SIGNAL, NULL, {U8}, EXACT};
const Workload WIFI_RECEIVER = {EXAMPLE("wifi/rx"), SIGNAL_TO_SIGNAL, NULL, {U8}, EXACT};
const Workload WIFI_TRANSMITTER = {EXAMPLE("wifi/tx"), SIGNAL_TO_SIGNAL, NULL, {CF32}, ROUNDING};

const Workload LOWPASS = AUDIO_FILTER(EXAMPLE("lowpass"));
const Workload AUTOCORRELATION = AUDIO_FILTER(PROGRAM("autocorrelation"));
const Workload BUTTERWORTH = AUDIO_FILTER(PROGRAM("butterworth"));
const Workload CHAIN = AUDIO_FILTER(PROGRAM("chain"));
const Workload ELLIPTIC = AUDIO_FILTER(PROGRAM("elliptic"));
const Workload EXCERPT = AUDIO_FILTER(PROGRAM("excerpt"));
const Workload LMS = {PROGRAM("lms"), TWO_SIGNALS_TO_SIGNAL, make_audio, {F32}, ROUNDING};
const Workload LONG_FIR = AUDIO_FILTER(PROGRAM("long_fir"));
const Workload MAGNITUDE_SPECTRUM = AUDIO_FILTER(PROGRAM("magnitude_spectrum"));
const Workload MIXER = AUDIO_FILTER(PROGRAM("mixer"));
const Workload NAIVE_RESAMPLER = AUDIO_FILTER(PROGRAM("naive_resampler"));
const Workload RATE_CHANGE = AUDIO_FILTER(PROGRAM("rate_change"));
const Workload RESAMPLER = AUDIO_FILTER(PROGRAM("resampler"));
const Workload ROUND_TRIP = AUDIO_FILTER(PROGRAM("round_trip"));
const Workload SOFT_CLIP = AUDIO_FILTER(PROGRAM("soft_clip"));
const Workload STFT = {PROGRAM("stft"), SIGNAL_TO_SIGNAL, make_audio, {CF32}, ROUNDING};
const Workload TWO_STAGES = AUDIO_FILTER(PROGRAM("two_stages"));
const Workload WELCH = AUDIO_FILTER(PROGRAM("welch"));

const char *workload_name(Scope *scope, const Workload *workload) {
  const char *file = basename(workload->path);
  return scope_format(scope, "%.*s", (int)strcspn(file, "."), file);
}

Workload one_liner(Scope *scope, Element x, size_t length, const char *expression, Element result) {
  static const char *const TYPES[] = {[F32] = "f32",   [CF32] = "cf32", [F64] = "f64",
                                      [CF64] = "cf64", [I64] = "i64",   [U8] = "u8",
                                      [I8] = "i8"};
  const char *text = scope_format(scope, "def main(x: %s[%s]) { return %s; }\n", TYPES[x],
                                  length ? scope_format(scope, "%zu", length) : "", expression);
  return (Workload){.path = make_file(scope, "one_liner.dsp", text),
                    .signature = length ? FIXED_TO_SIGNAL : SIGNAL_TO_SIGNAL,
                    .results = {result},
                    .agreement = ROUNDING};
}
