// The paper's three LTE cases on the model of Magali: the automatic mapping and schedule against
// those made by hand. The times are simulated, so they are the same on every machine.
#include "tools/bench/files.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAMS "tools/bench/programs/"

static const double TARGET_RATIO = 1.1;

static const struct Case {
  const char *name, *input;
  const char *formats[2]; // of its outputs
} CASES[] = {
    {"fft", "in", {"cf32"}},
    {"demodulation", "samples", {"u8", "cf32"}},
    {"parametric", "in", {"u8"}},
};

typedef enum { BY_HAND, BY_PHASES, BY_CORES, WAY_COUNT } Way;

typedef struct {
  Scope *scope;
  const struct Case *of;
  const char *directory;
} Row;

static const char *output_path(const Row *row, Way way, size_t output) {
  return scope_format(row->scope, "%s/%d.%s", row->directory, way, row->of->formats[output]);
}

static const char *program_for(const Row *row, Way way) {
  const char *name = row->of->name;
  return way == BY_HAND ? scope_format(row->scope,
                                       PROGRAMS "lte_by_hand.dsp --entry %s_case --config " PROGRAMS
                                                "lte_%s.json",
                                       name, name)
                        : scope_format(row->scope, "examples/graphs/lte_%s.dsp --sync=%s", name,
                                       way == BY_PHASES ? "phases" : "cores");
}

// From the first sample in to the last token out, which must be those of the run by hand.
static bool simulate(const Row *row, Way way, double *cycles) {
  const char *input = scope_format(row->scope, "%s=%s/slot.cf32", row->of->input, row->directory);
  const char *second = row->of->formats[1] ? output_path(row, way, 1) : NULL;
  const char *const *command =
      WORDS(BENCH_COMPILER, "run", "--strict-fp", "--platform", "examples/graphs/magali.json",
            input, "-o", output_path(row, way, 0), second ? "-o" : NULL, second);
  Invocation run;
  if (!run_command(row->scope, with_words(row->scope, command, program_for(row, way)), &run))
    return false;
  const char *figure = strstr(run.messages, "whole run");
  if (!figure)
    return fail("the simulator reported no time");
  *cycles = strtod(figure + strlen("whole run"), NULL);
  for (size_t i = 0; i < COUNT_OF(row->of->formats) && row->of->formats[i]; i++)
    if (!run_command(
            row->scope,
            WORDS("/usr/bin/env", "cmp", output_path(row, BY_HAND, i), output_path(row, way, i)),
            &run))
      return false;
  return true;
}

static bool print_row(const Row *row) {
  const char *program = PROGRAMS "lte_slot.dsp";
  if (!row->directory ||
      !run_command(row->scope,
                   WORDS(BENCH_COMPILER, "run", program, "-o",
                         scope_format(row->scope, "%s/slot.cf32", row->directory)),
                   &(Invocation){0}))
    return false;
  double cycles[WAY_COUNT] = {0};
  for (Way way = BY_HAND; way < WAY_COUNT; way++)
    if (!simulate(row, way, &cycles[way]))
      return false;
  printf("%-18s%10.0f", row->of->name, cycles[BY_HAND]);
  for (Way way = BY_PHASES; way < WAY_COUNT; way++)
    printf("%10.0f %+6.1f%%", cycles[way], 100 * (cycles[way] / cycles[BY_HAND] - 1));
  printf("  %s\n", verdict(cycles[BY_PHASES] <= TARGET_RATIO * cycles[BY_HAND]));
  return true;
}

bool bench_soc(Options options) {
  printf("Cycles of the model for one slot, to its last output (target: by phases within "
         "%.0f%%)\n%-18s%10s%18s%18s\n",
         100 * (TARGET_RATIO - 1), "case", "by hand", "by phases", "by cores");
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Scope scope = {0};
    if (is_picked(options, CASES[i].name))
      succeeded &= print_row(&(Row){&scope, &CASES[i], make_directory(&scope)});
    scope_close(&scope);
  }
  return succeeded;
}
