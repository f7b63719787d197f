// What a user of `dsp-opt run` waits for and pays in memory, from the file in to the file out.
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/workloads.h"

#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>

#define INPUT_FILE BENCH_SCRATCH "/input.wav"
#define OUTPUT_FILE BENCH_SCRATCH "/output.wav"

enum { RATE_HZ = 48000, TIMED_RUNS = 7, TINY_SAMPLES = 480, LARGE_SAMPLES = 500 * RATE_HZ };
static const double TARGET_SECONDS = 0.4;
static const double TARGET_MEMORY_RATIO = 1.2;

// Writes noise in 32-bit float, a second at a time so that this process stays small.
static bool write_input(Scope *scope, sf_count_t samples) {
  SF_INFO format = {
      .samplerate = RATE_HZ, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE *file = sf_open(INPUT_FILE, SFM_WRITE, &format);
  if (!file)
    return fail("cannot write %s: %s", INPUT_FILE, sf_strerror(NULL));
  const float *noise = make_audio(scope, RATE_HZ).data;
  bool is_written = true;
  for (sf_count_t left = samples; left > 0 && is_written; left -= RATE_HZ) {
    sf_count_t count = left < RATE_HZ ? left : RATE_HZ;
    is_written = sf_write_float(file, noise, count) == count;
  }
  return (sf_close(file) == 0 && is_written) || fail("cannot write all of %s", INPUT_FILE);
}

static bool run_on_input(Scope *scope, const Workload *workload, Invocation *invocation) {
  const char *input = "x=" INPUT_FILE;
  const char *output = OUTPUT_FILE;
  return run_command(scope, WORDS(BENCH_COMPILER, "run", workload->path, input, "-o", output),
                     invocation);
}

static int by_seconds(const void *a, const void *b) {
  double difference = ((const Invocation *)a)->seconds - ((const Invocation *)b)->seconds;
  return (difference > 0) - (difference < 0);
}

static bool measure_wait(Scope *scope, const Workload *workload) {
  if (!write_input(scope, RATE_HZ))
    return false;
  Invocation runs[TIMED_RUNS];
  for (size_t i = 0; i < TIMED_RUNS; i++)
    if (!run_on_input(scope, workload, &runs[i]))
      return false;
  qsort(runs, TIMED_RUNS, sizeof *runs, by_seconds);
  double median = runs[TIMED_RUNS / 2].seconds;
  printf("%s on one second of audio: %.3f s in all, median of %d (target %g s): %s\n",
         workload_name(scope, workload), median, TIMED_RUNS, TARGET_SECONDS,
         verdict(median < TARGET_SECONDS));
  return true;
}

// The workload must return as many samples as it takes.
static bool measure_memory(Scope *scope, const Workload *workload) {
  Invocation tiny;
  Invocation large;
  if (!write_input(scope, TINY_SAMPLES) || !run_on_input(scope, workload, &tiny) ||
      !write_input(scope, LARGE_SAMPLES) || !run_on_input(scope, workload, &large))
    return false;
  double signal_bytes = 2.0 * LARGE_SAMPLES * sizeof(float);
  double ratio = (large.peak_bytes - tiny.peak_bytes) / signal_bytes;
  printf(
      "%s peaks at a constant %.0f MB + %.2fx its %.0f MB of input and output (target %gx): %s\n",
      workload_name(scope, workload), 1e-6 * tiny.peak_bytes, ratio, 1e-6 * signal_bytes,
      TARGET_MEMORY_RATIO, verdict(ratio <= TARGET_MEMORY_RATIO));
  return true;
}

static const struct {
  const Workload *workload;
  bool (*measure)(Scope *, const Workload *);
} ROWS[] = {
    {&EQUALIZER, measure_wait},
    {&ELLIPTIC, measure_wait},
    {&SOFT_CLIP, measure_memory},
    {&LOWPASS, measure_memory},
};

bool bench_command(Options options) {
  Scope scope = {0};
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(ROWS); i++)
    if (is_picked(options, workload_name(&scope, ROWS[i].workload)))
      succeeded &= ROWS[i].measure(&scope, ROWS[i].workload);
  remove(INPUT_FILE);
  remove(OUTPUT_FILE);
  scope_close(&scope);
  return succeeded;
}
