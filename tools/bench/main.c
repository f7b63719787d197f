// dsp-bench: measures dsp-opt and its generated code against their targets.
//
// A new program goes into workloads.c, a new peer into peers/, and a new table into sections/ and
// the list below. A section makes contenders of the first two, and hands them to `race`.
#include "tools/bench/report.h"
#include "tools/bench/scope.h"
#include "tools/bench/sections/sections.h"

#include <stdio.h>
#include <string.h>

enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };

// `command` comes first, while this process is too small to show in its children's peak memory.
static const struct {
  const char *name;
  const char *title;
  bool (*run)(void);
} SECTIONS[] = {
    {"command", "Time and memory of dsp-opt run", bench_command},
    {"fir", "FIR filters against libraries", bench_fir},
    {"applications", "The seven applications at each level and in plain C", bench_applications},
    {"theorems", "The gain from each theorem", bench_theorems},
};

static bool select_section(const char *name, bool *is_selected) {
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
    if (strcmp(name, SECTIONS[i].name) == 0) {
      is_selected[i] = true;
      return true;
    }
  }
  return false;
}

static void print_usage(FILE *stream) {
  fputs("Usage: dsp-bench [SECTION...]\nRuns the given sections, or all of them:\n", stream);
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++)
    fprintf(stream, "  %-14s%s\n", SECTIONS[i].name, SECTIONS[i].title);
}

int main(int argc, char **argv) {
  bool is_selected[COUNT_OF(SECTIONS)] = {false};
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--help") == 0) {
      print_usage(stdout);
      return 0;
    }
    if (!select_section(argv[i], is_selected)) {
      fail("there is no section '%s'", argv[i]);
      print_usage(stderr);
      return STATUS_USAGE;
    }
  }

  // Rows appear as they are measured, also through a pipe.
  setlinebuf(stdout);
  print_cpu();
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
    if (argc == 1 || is_selected[i]) {
      printf("\n== %s ==\n", SECTIONS[i].title);
      succeeded &= SECTIONS[i].run();
    }
  }
  return succeeded ? 0 : STATUS_FAILED;
}
