// dsp-bench: measures dsp-opt and its generated code against their targets.
//
// A new program goes into workloads.c, a new peer into peers/, and a new section into sections/ and
// the list below. A section describes a table, and for each row enters contenders in a race.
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
  Section *run;
} SECTIONS[] = {
    {"command", "Time and memory of dsp-opt run", bench_command},
    {"compilation", "Compiling 5,000 lines against 500", bench_compilation},
    {"files", "Reading and writing files against cp", bench_files},
    {"fft", "Fourier transforms", bench_fft},
    {"fir", "FIR filters", bench_fir},
    {"iir", "Recursive filters", bench_iir},
    {"lms", "Adaptive filters", bench_lms},
    {"resample", "Changes of rate", bench_resample},
    {"welch", "Power spectra", bench_welch},
    {"kernels", "Small kernels of fixed size", bench_kernels},
    {"applications", "Whole programs against C", bench_applications},
    {"streams", "Streams", bench_streams},
    {"wifi", "802.11a", bench_wifi},
    {"threads", "Two threads against one", bench_threads},
    {"graphs", "Placing graphs, and two cores against one", bench_graphs},
    {"soc", "LTE on a simulated chip", bench_soc},
    {"patterns", "Array patterns", bench_patterns},
    {"scaling", "Signals that outgrow the caches", bench_scaling},
    {"theorems", "The gain from each theorem", bench_theorems},
    {"text", "Reading CSV, against numpy.loadtxt", bench_text},
};

typedef struct {
  bool is_quick;
  bool names_sections;
  bool is_named[COUNT_OF(SECTIONS)];
  const char *rows[COUNT_OF(SECTIONS)];
} Request;

static bool add_section(Request *request, char *argument) {
  const char *name = strsep(&argument, ":");
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
    if (strcmp(name, SECTIONS[i].name) == 0) {
      request->names_sections = true;
      request->is_named[i] = true;
      request->rows[i] = argument;
      return true;
    }
  }
  return fail("there is no section '%s'", name);
}

static void print_usage(FILE *stream) {
  fputs("Usage: dsp-bench [--quick] [SECTION[:ROW,...]]...\n"
        "--quick makes the races short and rough. A ROW is a row's label, or some of the words\n"
        "between its hyphens: fft:real,64. Without a section, all of them run:\n",
        stream);
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++)
    fprintf(stream, "  %-14s%s\n", SECTIONS[i].name, SECTIONS[i].title);
}

static bool run_sections(const Request *request) {
  // Rows appear as they are measured, also through a pipe.
  setlinebuf(stdout);
  print_cpu();
  puts("A ratio is the fastest rival's time over ours. Brackets name a peer's fastest variant.");
  if (request->is_quick)
    puts("This is a quick run, whose figures are rough.");
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
    if (!request->names_sections || request->is_named[i]) {
      printf("\n== %s ==\n", SECTIONS[i].title);
      succeeded &= SECTIONS[i].run((Options){request->is_quick, request->rows[i]});
    }
  }
  return succeeded;
}

int main(int argc, char **argv) {
  Request request = {0};
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--help") == 0) {
      print_usage(stdout);
      return 0;
    }
    if (strcmp(argv[i], "--quick") == 0) {
      request.is_quick = true;
    } else if (!add_section(&request, argv[i])) {
      print_usage(stderr);
      return STATUS_USAGE;
    }
  }
  return run_sections(&request) ? 0 : STATUS_FAILED;
}
