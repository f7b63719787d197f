// Programs built with --threads=2 against the same on one thread.
#include "tools/bench/compiled.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

enum { SAMPLES = 4000000 };

static void line_up(Race *race, const void *subject) {
  const Workload *workload = subject;
  Signal input = workload->source(race->scope, SAMPLES);
  enter(race, renamed(compile(race->scope, workload, "--threads=1", input), "one thread"));
  enter(race, renamed(compile(race->scope, workload, "--threads=2", input), "two threads"));
}

static void line_up_stream(Race *race, const void *subject) {
  const Workload *workload = subject;
  Scope *scope = race->scope;
  Signal input = workload->source(scope, SAMPLES);
  enter(race, renamed(compile_stream(scope, workload, "", input, SAMPLES), "one thread"));
  enter(race,
        renamed(compile_stream(scope, workload, "--threads=2", input, SAMPLES), "two threads"));
}

static bool compare_streams(Options options) {
  Table table = {
      .options = options,
      .caption = "The same samples through two equal stages with |>>>| between them.",
      .columns = {"two threads", "one thread"},
      .rivals = 1,
  };
  table_row(&table, line_up_stream, &TWO_STAGES, "boundary");
  return table_end(&table);
}

static bool compare_functions(Options options) {
  Table table = {
      .options = options,
      .caption = "Four million samples through 1023 taps, and through an STFT of 1024 points.",
      .columns = {"two threads", "one thread"},
      .rivals = 1,
      .row_target = 1.7,
  };
  table_row(&table, line_up, &LONG_FIR, "fir");
  table_row(&table, line_up, &STFT, "stft");
  return table_end(&table);
}

bool bench_threads(Options options) {
  bool succeeded = compare_functions(options);
  return compare_streams(options) && succeeded;
}
