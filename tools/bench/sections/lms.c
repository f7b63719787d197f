// The least-mean-squares filter against liquid-dsp's equaliser.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

enum { SAMPLES = 65536, TAPS = 32 };
static const double STEP = 0.005;

static void line_up(Race *race, const void *subject) {
  (void)subject;
  Scope *scope = race->scope;
  Signal input = make_audio(scope, SAMPLES);
  for (size_t i = 0; i < SAMPLES; i++)
    set_number(input, i, number_at(input, i) < 0 ? -1 : 1);
  Signal desired = make_desired(scope, input);
  for (size_t i = 0; i < TAPS; i++)
    set_number(desired, i, 0);
  enter(race, liquid_lms(scope, input, desired, STEP, TAPS));
  const char *arguments = scope_format(scope, "mu=%g taps=%d", STEP, TAPS);
  set_desired(enter(race, compile(scope, &LMS, arguments, input)), desired);
}

bool bench_lms(Options options) {
  Table table = {
      .options = options,
      .caption =
          "liquid-dsp normalises its step. The input is +-1, for which that changes no result.",
      .columns = {OURS, LIQUID},
      .rivals = 1,
      .row_target = 8,
  };
  table_row(&table, line_up, NULL, "taps-%d", TAPS);
  return table_end(&table);
}
