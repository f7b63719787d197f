// What each theorem is worth: a program at -O2, with it and with only it disabled.
#include "tools/bench/compiled.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

// USUAL is a power of two, and small enough for the quadratic cases. Twice it less one has small
// factors too, so that no figure is mostly the cost of an awkward transform length. A design shows
// only beside a SHORT signal, and tiles only on a LONG one, which the caches cannot hold.
enum { SHORT = 1024, USUAL = 16384, LONG = 8388608 };

typedef struct {
  const char *theorem;
  const Workload *workload;
  size_t samples;
} Trial;

static const Trial TRIALS[] = {
    {"symmetric-design", &FILTER_DESIGN, USUAL},
    {"symmetric-fir", &LOWPASS, USUAL},
    {"autocorrelation", &AUTOCORRELATION, USUAL},
    {"dft-symmetry", &MAGNITUDE_SPECTRUM, USUAL},
    {"parseval", &ENERGY, USUAL},
    {"dft-fusion", &AUDIO_COMPRESSION, USUAL},
    {"lms-gain", &HEARING_AID, USUAL},
    {"inverse-pair", &ROUND_TRIP, USUAL},
    {"resample-pair", &RATE_CHANGE, USUAL},
    {"filter-merge", &EQUALIZER, USUAL},
    {"wiener-khinchin", &SPECTRAL_ANALYSIS, USUAL},
    {"polyphase", &NAIVE_RESAMPLER, USUAL},
    {"demand", &EXCERPT, USUAL},
    {"fast-convolution", &LONG_FIR, USUAL},
    {"oscillator", &MIXER, USUAL},
    {"block-recursion", &BUTTERWORTH, USUAL},
    {"tile-fusion", &CHAIN, LONG},
    {"partial-eval", &LOWPASS, SHORT},
};

static void line_up(Race *race, const void *subject) {
  const Trial *trial = subject;
  const Workload *workload = trial->workload;
  Scope *scope = race->scope;
  Signal input = workload->source(scope, trial->samples);
  const char *name = workload_name(scope, workload);
  Contender with = compile(scope, workload, "", input);
  if (with.run && !has_fired(&with, trial->theorem)) {
    fail("%s does not fire in %s", trial->theorem, name);
    return;
  }
  const char *disable = scope_format(scope, "--disable=%s", trial->theorem);
  enter(race, renamed(compile(scope, workload, disable, input), "disabled"));
  enter(race, renamed(with, "enabled"));
  race->agreement = workload->agreement;
  race->note = scope_format(scope, "%s, %zu samples", name, trial->samples);
}

bool bench_theorems(Options options) {
  Table table = {
      .options = options,
      .caption = "A program at -O2, against the same build with --disable.",
      .unit = MICROSECONDS_PER_RUN,
      .columns = {"enabled", "disabled"},
      .rivals = 1,
  };
  for (size_t i = 0; i < COUNT_OF(TRIALS); i++)
    table_row(&table, line_up, &TRIALS[i], "%s", TRIALS[i].theorem);
  return table_end(&table);
}
