// What it costs to take a file through `dsp-opt run` and back to its own format, against `cp`.
// The files are in the page cache, where `cp` is at its fastest.
#include "tools/bench/files.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <math.h>
#include <stdio.h>

enum { TIMED_RUNS = 5, LONG_SAMPLES = 100000000, GROWTH = 10 };
// Just enough to be streamed, so that it is compiled as the long ones are.
enum { BASE_SAMPLES = 1100000 };
static const double TARGET_RATIO = 2;

typedef struct {
  const char *label;
  const char *ending;
  const char *element;
  int channels;
  const char *options;
} Row;

static const Row ROWS[] = {
    {"raw-f32", "f32", "f32", 1, ""},
    {"raw-cs16", "cs16", "cf32", 1, ""},
    {"raw-cu8", "cu8", "cf32", 1, ""},
    {"npy-f32", "npy", "f32", 1, ""},
    {"wav-16-mono", "wav", "f32", 1, "--sample-format i16"},
    {"wav-16-stereo", "wav", "f32", 2, "--sample-format i16"},
    {"wav-24-stereo", "wav", "f32", 2, "--sample-format i24"},
};

typedef struct {
  double ours, cp; // the least seconds of several runs
  double peak_bytes;
} Cost;

static bool make_input(Scope *scope, const Row *row, int samples, const char *path) {
  const char *source =
      scope_format(scope,
                   "stream main(): u8 -> %s[%d] returns i64 {\n"
                   "  let tone = %s(reshape(sin(arange(1000 * %d)) / 2, [1000, %d]));\n"
                   "  for i in 0..%d { emits tone; }\n"
                   "  return 0;\n"
                   "}\n",
                   row->element, row->channels, row->element, row->channels, row->channels,
                   samples / row->channels / 1000);
  const char *program = make_file(scope, "tone.dsp", source);
  const char *const *command = WORDS(BENCH_COMPILER, "run", program, "-o", path, "--rate=48000");
  return program && run_command(scope, with_words(scope, command, row->options), &(Invocation){0});
}

static bool measure(Scope *scope, const Row *row, int samples, int runs, Cost *cost) {
  const char *directory = make_directory(scope);
  const char *program = make_file(
      scope, "copy.dsp", scope_format(scope, "def main(x: %s[]) { return x; }\n", row->element));
  if (!directory || !program)
    return false;
  const char *input = scope_format(scope, "%s/in.%s", directory, row->ending);
  const char *output = scope_format(scope, "%s/out.%s", directory, row->ending);
  const char *const *command = with_words(
      scope,
      WORDS(BENCH_COMPILER, "run", program, scope_format(scope, "x=%s", input), "-o", output),
      row->options);
  *cost = (Cost){.ours = INFINITY, .cp = INFINITY};
  // Writing the input back to the disk would otherwise fall into the timed runs.
  bool ok = make_input(scope, row, samples, input) &&
            run_command(scope, WORDS("/bin/sync", input), &(Invocation){0});
  for (int i = 0; ok && i < runs; i++) {
    Invocation cp = {0};
    Invocation ours = {0};
    remove(output);
    ok = run_command(scope, WORDS("/bin/cp", "--reflink=never", input, output), &cp);
    remove(output);
    ok = ok && run_command(scope, command, &ours);
    *cost = (Cost){fmin(cost->ours, ours.seconds), fmin(cost->cp, cp.seconds), ours.peak_bytes};
  }
  return ok;
}

static bool print_row(const Row *row, Options options) {
  int longest = options.is_quick ? LONG_SAMPLES / GROWTH : LONG_SAMPLES;
  const int lengths[] = {BASE_SAMPLES, BASE_SAMPLES + (longest / GROWTH), BASE_SAMPLES + longest};
  Cost costs[COUNT_OF(lengths)];
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    Scope scope = {0};
    bool ok = measure(&scope, row, lengths[i], options.is_quick ? 1 : TIMED_RUNS, &costs[i]);
    scope_close(&scope);
    if (!ok)
      return false;
  }
  double cp = costs[2].cp - costs[0].cp;
  double ours = costs[2].ours - costs[0].ours;
  printf("%-14s %7.3f %7.3f %7.3f %7.3f %7.0f %6.2fx  %s\n", row->label, costs[0].ours,
         costs[1].ours - costs[0].ours, ours, cp,
         1e-6 * (costs[2].peak_bytes - costs[0].peak_bytes), ours / cp,
         verdict(ours <= TARGET_RATIO * cp));
  return true;
}

bool bench_files(Options options) {
  printf("Seconds to start and compile, and seconds more for a tenth and for all of %g samples;\n"
         "what they add to memory, and the ratio to cp (target %gx). A second thread writes.\n"
         "%-14s %7s %7s %7s %7s %7s %7s\n",
         (double)LONG_SAMPLES / (options.is_quick ? GROWTH : 1), TARGET_RATIO, "", "start", "tenth",
         "all", "cp", "MB", "ratio");
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(ROWS); i++)
    if (is_picked(options, ROWS[i].label))
      succeeded &= print_row(&ROWS[i], options);
  return succeeded;
}
