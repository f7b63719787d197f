// FIR filters against libraries, fast convolution and the processor's peak.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

// Many blocks of the longest transforms, and yet within the caches.
enum { SAMPLES = 131072, SIGNAL_SEED = 1, TAPS_SEED = 3 };

typedef struct {
  const char *kind;
  size_t taps;
  Element signal_element;
  Element tap_element;
} Filter;

static const Filter FILTERS[] = {
    {"real", 15, F32, F32},      {"real", 63, F32, F32},   {"real", 101, F32, F32},
    {"real", 255, F32, F32},     {"real", 1023, F32, F32}, {"real", 4095, F32, F32},
    {"complex", 63, CF32, CF32}, {"mixed", 63, CF32, F32},
};

static const char *filter_expression(Scope *scope, Signal taps) {
  const char *list = list_numbers(scope, taps);
  if (taps.element == F32)
    return scope_format(scope, "fir(x, [%s])", list);
  return scope_format(scope, "fir(x, complex([%s][::2], [%s][1::2]))", list, list);
}

static void line_up(Race *race, const void *subject) {
  const Filter *filter = subject;
  Scope *scope = race->scope;
  Signal input = make_noise(scope, SAMPLES, filter->signal_element, SIGNAL_SEED);
  Signal taps = make_noise(scope, filter->taps, filter->tap_element, TAPS_SEED);
  Workload program =
      one_liner(scope, input.element, 0, filter_expression(scope, taps), input.element);
  enter(race, volk_fir(scope, input, taps));
  enter(race, liquid_fir(scope, input, taps));
  enter(race, overlap_save_fir(scope, input, taps));
  if (taps.length <= FAUST_MAX_TAPS)
    enter(race, faust_fir(scope, input, taps));
  else
    race->note = "Faust's code takes too long to compile";
  enter(race, compile(scope, &program, "", input));
}

static double peak_flops(Scope *scope) {
  Contender peak = fma_peak(scope);
  return fma_peak_operations() / fastest_of(&peak, 1).seconds;
}

bool bench_fir(Options options) {
  Scope scope = {0};
  Table table = {
      .options = options,
      .caption = scope_format(
          &scope,
          "%d samples, and random taps, which have no symmetry to exploit. `mixed` has a complex\n"
          "signal and real taps. Overlap-save is on FFTW and VOLK. The FMA peak is %.1f GFLOP/s.",
          SAMPLES, 1e-9 * peak_flops(&scope)),
      .columns = {OURS, VOLK, LIQUID, FAUST, OVERLAP_SAVE},
      .rivals = 4,
      .row_target = 1.2,
  };
  for (const Filter *filter = FILTERS; filter < FILTERS + COUNT_OF(FILTERS); filter++)
    table_row(&table, line_up, filter, "%s-%zu", filter->kind, filter->taps);
  bool succeeded = table_end(&table);
  scope_close(&scope);
  return succeeded;
}
