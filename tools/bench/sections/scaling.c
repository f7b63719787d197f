// Whether the time per sample stays level when a signal outgrows the caches.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

enum { SHORT = 1000000, LONG = 10000000 };

static const struct {
  const char *label;
  const Workload *workload;
} PROGRAMS[] = {
    {"elementwise", &SOFT_CLIP},   {"fir", &LOWPASS},
    {"iir", &BUTTERWORTH},         {"resampler", &RESAMPLER},
    {"fm_receiver", &FM_RECEIVER},
};

static void line_up(Race *race, const void *subject) {
  const Workload *workload = subject;
  Scope *scope = race->scope;
  Signal input = workload->source(scope, LONG);
  Signal start = {input.data, SHORT, input.element};
  const Contender *ours = enter(race, renamed(compile(scope, workload, "", input), "10^7"));
  enter(race, unchecked(renamed(compile(scope, workload, "", start), "10^6")));
  enter(race, bare_pass(scope, input, bytes_of(ours->outputs[0])));
}

bool bench_scaling(Options options) {
  Table table = {
      .options = options,
      .caption = "At 10^7 samples, ours may take 1.3 times as long as at 10^6, or as a bare pass "
                 "over the\n"
                 "same bytes. So here the ratio is over the slower of those two.",
      .columns = {"10^7", "10^6", BARE_PASS},
      .rivals = 2,
      .takes_slowest_rival = true,
      .row_target = 1 / 1.3,
  };
  for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++)
    table_row(&table, line_up, PROGRAMS[i].workload, "%s", PROGRAMS[i].label);
  return table_end(&table);
}
