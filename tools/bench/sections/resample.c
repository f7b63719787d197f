// Polyphase changes of rate against libraries, with the same taps.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

// The taps span so many zero crossings on each side, as those of scipy's resample_poly do.
enum { CROSSINGS = 10, ROUGH_SAMPLES = 131072 };

static const RateChange CHANGES[] = {{160, 147}, {1, 8}};

static void line_up(Race *race, const void *subject) {
  RateChange change = *(const RateChange *)subject;
  Scope *scope = race->scope;
  int factor = (int)(change.up > change.down ? change.up : change.down);
  Signal taps =
      design_scaled_lowpass(scope, 2 * CROSSINGS * factor + 1, 0.5 / factor, (double)change.up);
  Signal input = make_audio(scope, ROUGH_SAMPLES / change.down * change.down);
  const char *expression =
      scope_format(scope, "upfirdn([%s], x, %zu, %zu)[:len(x) * %zu // %zu]",
                   list_numbers(scope, taps), change.up, change.down, change.up, change.down);
  Workload program = one_liner(scope, F32, 0, expression, F32);
  enter(race, scipy_resampler(scope, input, taps, change));
  enter(race, liquid_resampler(scope, input, taps, change));
  enter(race, soxr_resampler(scope, input, change));
  enter(race, compile(scope, &program, "", input));
  race->note = scope_format(scope, "%zu taps", taps.length);
}

bool bench_resample(Options options) {
  Table table = {
      .options = options,
      .caption =
          "upfirdn, with as many taps as resample_poly would design. libsoxr has its own, sharper\n"
          "filter, so it is neither checked nor in the ratio.",
      .columns = {OURS, SCIPY, LIQUID, LIBSOXR},
      .rivals = 2,
      .row_target = 3,
  };
  for (size_t i = 0; i < COUNT_OF(CHANGES); i++)
    table_row(&table, line_up, &CHANGES[i], "up-%zu-down-%zu", CHANGES[i].up, CHANGES[i].down);
  return table_end(&table);
}
