// Recursive filters in second-order sections against libraries, and on silence against noise.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

enum { SAMPLES = 131072 };

typedef struct {
  size_t order;
  double cutoff; // as a fraction of the Nyquist frequency
  Element recursion;
} Filter;

static const Filter FILTERS[] = {{2, 0.2, F32}, {8, 0.2, F32}, {16, 0.2, F32}};

// Its poles are too near 1 for f32.
static const Filter NARROW = {8, 0.0005, F64};

static Contender compile_filter(Race *race, const Filter *filter, Signal input) {
  const char *arguments =
      scope_format(race->scope, "order=%zu cutoff=%g", filter->order, filter->cutoff);
  Contender ours = compile(race->scope, &BUTTERWORTH, arguments, input);
  race->note = has_fired(&ours, "widen") ? "ours runs in f64" : NULL;
  return ours;
}

static void line_up_peers(Race *race, const void *subject) {
  const Filter *filter = subject;
  Scope *scope = race->scope;
  Signal input = make_audio(scope, SAMPLES);
  Signal sections = design_butterworth(scope, filter->order, filter->cutoff / 2, filter->recursion);
  enter(race, scipy_iir(scope, input, sections));
  enter(race, faust_iir(scope, input, sections));
  if (filter->recursion == F32)
    enter(race, liquid_iir(scope, input, sections));
  enter(race, compile_filter(race, filter, input));
}

static void line_up_silence(Race *race, const void *subject) {
  Signal click = make_zeros(race->scope, SAMPLES, F32);
  set_number(click, 0, 1);
  Contender ours = compile_filter(race, subject, make_audio(race->scope, SAMPLES));
  enter(race, renamed(ours, "noise"));
  ours.input = click;
  enter(race, unchecked(renamed(ours, "silence")));
}

static bool compare_with_peers(Options options) {
  Table table = {
      .options = options,
      .caption = "Butterworth low-passes in sections.",
      .columns = {OURS, FAUST, SCIPY, LIQUID},
      .rivals = 3,
      .row_target = 3,
  };
  for (size_t i = 0; i < COUNT_OF(FILTERS); i++)
    table_row(&table, line_up_peers, &FILTERS[i], "order-%zu", FILTERS[i].order);
  return table_end(&table);
}

static bool compare_widened(Options options) {
  Table table = {
      .options = options,
      .caption = "A filter that is too narrow for f32, against the peers that can recurse in f64.",
      .columns = {OURS, FAUST, SCIPY},
      .rivals = 2,
  };
  table_row(&table, line_up_peers, &NARROW, "widened-%zu", NARROW.order);
  return table_end(&table);
}

static bool compare_silence(Options options) {
  Table table = {
      .options = options,
      .caption =
          "Ours on the silence after a click, where the state decays into subnormal numbers.\n"
          "It must be as fast as on noise, within the spread of the timing.",
      .columns = {"silence", "noise"},
      .rivals = 1,
      .row_target = 0.9,
  };
  for (size_t i = 0; i < COUNT_OF(FILTERS); i++)
    table_row(&table, line_up_silence, &FILTERS[i], "silence-%zu", FILTERS[i].order);
  table_row(&table, line_up_silence, &NARROW, "silence-widened-%zu", NARROW.order);
  return table_end(&table);
}

bool bench_iir(Options options) {
  bool succeeded = compare_with_peers(options);
  succeeded &= compare_widened(options);
  return compare_silence(options) && succeeded;
}
