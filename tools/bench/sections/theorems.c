// What each theorem is worth: a program at -O2, with it and with only it disabled.
#include "tools/bench/compiled.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <stdio.h>

// A power of two, and small enough for the quadratic cases. Twice it less one has small factors
// too, so that no figure is mostly the cost of an awkward transform length.
enum { SAMPLES = 16384 };

typedef struct {
  const char *theorem;
  const Workload *workload;
} Trial;

static const Trial TRIALS[] = {
    {"symmetric-design", &FILTER_DESIGN},
    {"symmetric-fir", &LOWPASS},
    {"autocorrelation", &AUTOCORRELATION},
    {"dft-symmetry", &MAGNITUDE_SPECTRUM},
    {"parseval", &ENERGY},
    {"dft-fusion", &AUDIO_COMPRESSION},
    {"lms-gain", &HEARING_AID},
    {"inverse-pair", &ROUND_TRIP},
    {"resample-pair", &RATE_CHANGE},
    {"filter-merge", &EQUALIZER},
    {"wiener-khinchin", &SPECTRAL_ANALYSIS},
};

static bool run_trial(Scope *scope, const Trial *trial) {
  const char *disable = scope_format(scope, "--disable=%s", trial->theorem);
  const Compiled *without = compile(scope, trial->workload, disable);
  const Compiled *with = without ? compile(scope, trial->workload, "-O2") : NULL;
  if (!with)
    return false;
  const char *name = workload_name(scope, trial->workload);
  if (!has_fired(with, trial->theorem))
    return fail("%s does not fire in %s", trial->theorem, name);

  enum { WITHOUT, WITH };
  Input input = make_input(scope, SAMPLES);
  Contender contenders[] = {
      [WITHOUT] = compiled_contender(scope, without, disable, input),
      [WITH] = compiled_contender(scope, with, "-O2", input),
  };
  if (!race(contenders, COUNT_OF(contenders), trial->workload->agreement))
    return false;
  double before = contenders[WITHOUT].seconds;
  double after = contenders[WITH].seconds;
  printf("%-17s %-19s %10.1f %10.1f %8.2fx\n", trial->theorem, name, 1e6 * before, 1e6 * after,
         before / after);
  return true;
}

bool bench_theorems(void) {
  printf("Microseconds per run at -O2, on %d samples.\n\n", SAMPLES);
  printf("%-17s %-19s %10s %10s %9s\n", "theorem", "program", "disabled", "enabled", "gain");
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(TRIALS); i++) {
    Scope scope = {0};
    succeeded &= run_trial(&scope, &TRIALS[i]);
    scope_close(&scope);
  }
  return succeeded;
}
