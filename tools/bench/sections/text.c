// Reading CSV with `dsp-opt run`, against numpy.loadtxt. Neither side's start counts: each figure
// is what more rows add to a run on a few.
#include "tools/bench/files.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <math.h>
#include <stdio.h>

enum { TIMED_RUNS = 3, FEW_SAMPLES = 1000, LONG_SAMPLES = 10000000, GROWTH = 10, RATE_HZ = 48000 };

typedef struct {
  const char *label;
  const char *form; // of a sample, for printf()
  double scale;
  int channels;
  bool has_time;
} Row;

static const Row ROWS[] = {
    {"integers", "%.0f", 32767, 1, false},  {"six-decimals", "%.6f", 1, 1, false},
    {"savetxt", "%.18e", 1, 1, false},      {"time-and-value", "%.6e", 1, 1, true},
    {"time-and-eight", "%.4f", 1, 8, true},
};

typedef struct {
  double ours, numpy; // the least seconds of several runs
} Cost;

static bool write_input(const Row *row, int samples, const char *path) {
  FILE *file = fopen(path, "w");
  if (!file)
    return fail("cannot write %s", path);
  fputs(row->has_time ? "time," : "", file);
  for (int k = 1; k <= row->channels; k++)
    fprintf(file, "ch%d%c", k, k < row->channels ? ',' : '\n');
  for (int i = 0; i < samples / row->channels; i++) {
    if (row->has_time)
      fprintf(file, "%.8f,", (double)i / RATE_HZ);
    for (int k = 1; k <= row->channels; k++) {
      fprintf(file, row->form, row->scale * sin((double)i * (i + k)));
      fputc(k < row->channels ? ',' : '\n', file);
    }
  }
  return fclose(file) == 0 || fail("cannot write all of %s", path);
}

static bool measure(Scope *scope, const Row *row, int samples, int runs, Cost *cost) {
  static const char load[] =
      "import numpy, sys; rows = numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1, ndmin=2)";
  static const char compare[] = "; ours = numpy.load(sys.argv[2]).reshape(len(rows), -1)"
                                "; assert (ours == rows[:, -ours.shape[1]:]).all()";
  const char *directory = make_directory(scope);
  const char *program = make_file(scope, "copy.dsp", "def main(x: f64[]) { return x; }\n");
  if (!directory || !program)
    return false;
  const char *input = scope_format(scope, "%s/in.csv", directory);
  const char *output = scope_format(scope, "%s/out.npy", directory);
  const char *x = scope_format(scope, "x=%s", input);
  const char *check = scope_format(scope, "%s%s", load, compare);
  bool ok = write_input(row, samples, input) &&
            run_command(scope, WORDS(BENCH_COMPILER, "run", program, x, "-o", output),
                        &(Invocation){0}) &&
            run_command(scope, WORDS(BENCH_PYTHON, "-c", check, input, output), &(Invocation){0});
  *cost = (Cost){INFINITY, INFINITY};
  for (int i = 0; ok && i < runs; i++) {
    Invocation ours = {0};
    Invocation numpy = {0};
    ok = run_command(scope, WORDS(BENCH_COMPILER, "run", program, x, "-o", "/dev/null"), &ours) &&
         run_command(scope, WORDS(BENCH_PYTHON, "-c", load, input), &numpy);
    *cost = (Cost){fmin(cost->ours, ours.seconds), fmin(cost->numpy, numpy.seconds)};
  }
  return ok;
}

static bool print_row(const Row *row, int longest, int runs) {
  const int lengths[] = {FEW_SAMPLES, FEW_SAMPLES + (longest / GROWTH), FEW_SAMPLES + longest};
  Cost costs[COUNT_OF(lengths)];
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    Scope scope = {0};
    bool ok = measure(&scope, row, lengths[i], runs, &costs[i]);
    scope_close(&scope);
    if (!ok)
      return false;
  }
  double ours = costs[2].ours - costs[0].ours;
  double numpy = costs[2].numpy - costs[0].numpy;
  printf("%-15s %7.3f %7.3f %7.3f %6.2fx  %s\n", row->label, costs[1].ours - costs[0].ours, ours,
         numpy, numpy / ours, verdict(ours <= numpy));
  return true;
}

bool bench_text(Options options) {
  int longest = options.is_quick ? LONG_SAMPLES / GROWTH : LONG_SAMPLES;
  printf("Seconds for a tenth and for all of %g samples, and numpy's over ours (target 1x).\n"
         "%-15s %7s %7s %7s %7s\n",
         (double)longest, "", "tenth", "all", "numpy", "ratio");
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(ROWS); i++)
    if (is_picked(options, ROWS[i].label))
      succeeded &= print_row(&ROWS[i], longest, options.is_quick ? 1 : TIMED_RUNS);
  return succeeded;
}
