// Welch's power spectrum against scipy, and against C on FFTW and VOLK.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

enum { SAMPLES = 262144, SEGMENT = 1024 };

static void line_up(Race *race, const void *subject) {
  (void)subject;
  Scope *scope = race->scope;
  Signal input = make_audio(scope, SAMPLES);
  enter(race, scipy_welch(scope, input, SEGMENT));
  enter(race, glued_welch(scope, input, SEGMENT));
  enter(race, compile(scope, &WELCH, scope_format(scope, "segment=%d", SEGMENT), input));
}

bool bench_welch(Options options) {
  Table table = {
      .options = options,
      .caption = "Welch's method with scipy's defaults. The C is on FFTW and VOLK.",
      .columns = {OURS, SCIPY, GLUED_C},
      .rivals = 2,
      .row_target = 1.3,
  };
  table_row(&table, line_up, NULL, "segment-%d", SEGMENT);
  return table_end(&table);
}
