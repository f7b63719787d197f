// Programs of patterns: the periods of their graphs, their cost against loops, and a second core.
#include "tools/bench/compiled.h"
#include "tools/bench/files.h"
#include "tools/bench/peers/pattern_loops.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/graphs.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

#include <math.h>
#include <stdio.h>

#define PROGRAMS "tools/bench/programs/patterns.dsp"
#define LOOPS "C -ffast-math"

enum { MOST_CORES = 16, TARGET_CORES = 4 };
static const double TARGET_GAIN = 3;

static bool compare_periods(Scope *scope, const char *file, const char *entry) {
  const char *path = scope_format(scope, "examples/patterns/%s.dsp", file);
  double sequential = NAN, gain = 0;
  printf("%-12s", entry);
  for (int cores = 1; cores <= MOST_CORES; cores *= 2) {
    double period = reported_number(
        scope, path, scope_format(scope, "--entry %s --cores=%d", entry, cores), "\nperiod: ");
    if (isnan(period))
      return fail("%s has no period on %d cores", entry, cores);
    sequential = cores == 1 ? period : sequential;
    gain = cores == TARGET_CORES ? sequential / period : gain;
    printf(" %7.0f %5.2fx", period, sequential / period);
  }
  printf("  (target %gx on %d): %s\n", TARGET_GAIN, TARGET_CORES, verdict(gain >= TARGET_GAIN));
  return true;
}

typedef struct {
  const char *name;
  int (*loops)(Contender *self);
  size_t longest_input, result_length;
  Signature signature;
} Plain;

static void line_up(Race *race, const void *subject) {
  const Plain *plain = subject;
  Scope *scope = race->scope;
  Signal input = make_audio(scope, 3 * plain->longest_input);
  for (size_t i = 0; i < input.length; i++)
    set_number(input, i, 2 + number_at(input, i));
  Contender loops = make_contender(LOOPS, plain->loops, NULL, input,
                                   make_zeros(scope, plain->result_length, F32));
  if (plain->signature == THIRDS_TO_TWO_SIGNALS)
    loops.outputs[1] = make_zeros(scope, plain->result_length, F32);
  enter(race, loops);
  Workload workload = {PROGRAMS, plain->signature, .results = {F32, F32}};
  enter(race,
        compile(scope, &workload, scope_format(scope, "--entry plain_%s", plain->name), input));
}

static bool compare_with_loops(Options options) {
  static const Plain programs[] = {
      {"dot", loop_dot, DOT_LENGTH, 1, THIRDS_TO_SIGNAL},
      {"gemv", loop_gemv, (size_t)GEMV_ROWS * GEMV_ROWS, GEMV_ROWS, THIRDS_TO_SIGNAL},
      {"black_scholes", loop_black_scholes, OPTIONS, OPTIONS, THIRDS_TO_TWO_SIGNALS},
      {"nbody", loop_nbody, (size_t)3 * BODIES, (size_t)3 * BODIES, THIRDS_TO_TWO_SIGNALS},
  };
  Table table = {.options = options,
                 .caption = "As plain code, against the same loops.",
                 .unit = MICROSECONDS_PER_RUN,
                 .columns = {OURS, LOOPS},
                 .rivals = 1,
                 .row_target = 1};
  for (size_t i = 0; i < COUNT_OF(programs); i++)
    table_row(&table, line_up, &programs[i], "%s", programs[i].name);
  return table_end(&table);
}

// The plain build, not the graph on one core, is what two cores have to beat.
static bool compare_large(Scope *scope, Options options, const char *name, int results) {
  const char *directory = make_directory(scope);
  const char *entry = scope_format(scope, "--entry large_%s", name);
  const char *outputs = "";
  for (int i = 0; directory && i < results; i++)
    outputs = scope_format(scope, "%s -o %s/%d.npy", outputs, directory, i);
  return directory && compare_cores(scope, options, name, PROGRAMS, entry, outputs);
}

bool bench_patterns(Options options) {
  Scope scope = {0};
  bool succeeded = true;
  if (is_picked(options, "periods")) {
    printf("Modelled periods, and their gain, on 1, 2, 4, 8 and 16 cores.\n");
    succeeded &= compare_periods(&scope, "vectors", "dot_product");
    succeeded &= compare_periods(&scope, "matrices", "gesummv_nn");
    succeeded &= compare_periods(&scope, "matrices", "mm_nn");
  }
  succeeded &= compare_with_loops(options);
  if (is_picked(options, "cores")) {
    succeeded &= compare_large(&scope, options, "product", 1);
    succeeded &= compare_large(&scope, options, "nbody", 2);
    succeeded &= compare_large(&scope, options, "mandelbrot", 1);
  }
  scope_close(&scope);
  return succeeded;
}
