// The seven applications of the DSP-MLIR thesis, at each optimisation level and in plain C.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"

#include <fftw3.h>
#include <math.h>
#include <stdio.h>

// The variants of an application. Plain C is first, as the reference for the others' results.
enum { PLAIN, O0, O1, O2, VARIANTS };
static const char *const LEVELS[VARIANTS] = {[O0] = "-O0", [O1] = "-O1", [O2] = "-O2"};

static const size_t SIZES[] = {10000, 1000000};
static const double LIMIT_SECONDS = 5;
static const double TARGET_OVER_O1 = 3;

// Measuring plans for a million points takes longer than all the timing, so they are kept.
static const char WISDOM_FILE[] = BENCH_SCRATCH "/fftwf.wisdom";

typedef struct {
  const Workload *workload;
  PlainC *plain;
  const char *plain_method;
  bool is_quadratic_as_written;
} Application;

static const Application APPLICATIONS[] = {
    {&FILTER_DESIGN, plain_filter_design, "half the taps, mirrored", false},
    {&LOWPASS_FILTERING, plain_lowpass_filtering, "a blocked FIR with folded taps", false},
    {&ENERGY, plain_energy, "a real FFT and a sum over half the bins", false},
    {&SPECTRAL_ANALYSIS, plain_spectral_analysis, "|X|^4 from one real FFT", true},
    {&AUDIO_COMPRESSION, plain_audio_compression, "one real FFT for both parts", false},
    {&HEARING_AID, plain_hearing_aid, "LMS with the gain in its loop", false},
    {&EQUALIZER, plain_equalizer, "the bands merged into one blocked, folded FIR", false},
};

// One application at one size.
typedef struct {
  size_t size;
  double seconds[VARIANTS]; // NaN for a variant that was not run
} Row;

typedef struct {
  int rows;
  int rows_behind_plain;
  int rows_with_o1;
  double log_gain_over_o1; // summed over the rows with -O1
} Summary;

// The prediction only decides whether a variant runs. It is never reported as a time.
static bool would_take_too_long(const Application *application, int variant, const Row *smaller,
                                size_t size) {
  if (smaller->size == 0)
    return false;
  double growth = (double)size / (double)smaller->size;
  if (application->is_quadratic_as_written && variant != O2)
    growth *= growth;
  double predicted = smaller->seconds[variant] * growth;
  return isnan(predicted) || predicted > LIMIT_SECONDS;
}

static bool measure_row(const Application *application, const Compiled *const *compiled,
                        const Row *smaller, Row *row) {
  Scope scope = {0};
  Input input = make_input(&scope, row->size);
  Contender contenders[VARIANTS] = {application->plain(&scope, input)};
  int variants[VARIANTS] = {PLAIN};
  size_t count = 1;
  for (int variant = O0; variant <= O2; variant++) {
    row->seconds[variant] = NAN;
    if (would_take_too_long(application, variant, smaller, row->size))
      continue;
    variants[count] = variant;
    contenders[count++] = compiled_contender(&scope, compiled[variant], LEVELS[variant], input);
  }
  bool succeeded = race(contenders, count, application->workload->agreement);
  for (size_t i = 0; i < count; i++)
    row->seconds[variants[i]] = contenders[i].seconds;
  scope_close(&scope);
  return succeeded;
}

static bool keeps_up_with_plain(const Row *row) {
  return row->seconds[O2] <= row->seconds[PLAIN];
}

static void print_row(const char *name, const Row *row) {
  printf("%-18s %8zu", name, row->size);
  for (int variant = 0; variant < VARIANTS; variant++) {
    if (isnan(row->seconds[variant]))
      printf(" %10s", "not run");
    else
      printf(" %10.1f", 1e6 * row->seconds[variant]);
  }
  double gains[] = {row->seconds[O1] / row->seconds[O2], row->seconds[PLAIN] / row->seconds[O2]};
  for (size_t i = 0; i < COUNT_OF(gains); i++) {
    if (isnan(gains[i]))
      printf(" %9s", "-");
    else
      printf(" %8.2fx", gains[i]);
  }
  printf("%s\n", keeps_up_with_plain(row) ? "" : "  behind C");
}

static void add_to_summary(Summary *summary, const Row *row) {
  summary->rows++;
  summary->rows_behind_plain += !keeps_up_with_plain(row);
  double gain = row->seconds[O1] / row->seconds[O2];
  if (!isnan(gain)) {
    summary->rows_with_o1++;
    summary->log_gain_over_o1 += log(gain);
  }
}

static bool measure_application(Scope *scope, const Application *application, Summary *summary) {
  const Compiled *compiled[VARIANTS] = {NULL};
  for (int variant = O0; variant <= O2; variant++) {
    compiled[variant] = compile(scope, application->workload, LEVELS[variant]);
    if (!compiled[variant])
      return false;
  }
  const char *name = workload_name(scope, application->workload);
  Row smaller = {0};
  for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
    Row row = {.size = SIZES[i]};
    if (!measure_row(application, compiled, &smaller, &row))
      return fail("%s at %zu samples has no result", name, row.size);
    print_row(name, &row);
    add_to_summary(summary, &row);
    smaller = row;
  }
  return true;
}

static void print_method(Scope *scope) {
  printf("Microseconds per run. The plain C is built with -O3 -march=native, and computes:\n");
  for (size_t i = 0; i < COUNT_OF(APPLICATIONS); i++)
    printf("  %-18s %s\n", workload_name(scope, APPLICATIONS[i].workload),
           APPLICATIONS[i].plain_method);
  printf(
      "It plans first, untimed, with FFTW_MEASURE. Our code plans with FFTW_ESTIMATE, and picks\n"
      "up that wisdom where it asks for the same transform.\n"
      "filter_design computes one tap more than its size, for a cutoff given at run time.\n"
      "A variant is not run if the smaller size predicts more than %g s for it.\n\n",
      LIMIT_SECONDS);
  printf("%-18s %8s %10s %10s %10s %10s %9s %9s\n", "application", "size", "plain C", LEVELS[O0],
         LEVELS[O1], LEVELS[O2], "over -O1", "over C");
}

static void print_summary(const Summary *summary) {
  double mean = exp(summary->log_gain_over_o1 / summary->rows_with_o1);
  printf("\n-O2 over -O1, geometric mean of the %d rows that have both: %.2fx (target %gx): %s\n",
         summary->rows_with_o1, mean, TARGET_OVER_O1, verdict(mean >= TARGET_OVER_O1));
  printf("-O2 is behind the plain C in %d of %d rows (target 0): %s\n", summary->rows_behind_plain,
         summary->rows, verdict(summary->rows_behind_plain == 0));
}

bool bench_applications(void) {
  Scope scope = {0};
  print_method(&scope);
  fftwf_import_wisdom_from_filename(WISDOM_FILE);
  Summary summary = {0};
  bool succeeded = true;
  for (size_t i = 0; i < COUNT_OF(APPLICATIONS); i++)
    succeeded &= measure_application(&scope, &APPLICATIONS[i], &summary);
  fftwf_export_wisdom_to_filename(WISDOM_FILE);
  // Later sections must give the same figures whether or not this one ran.
  fftwf_forget_wisdom();
  // A verdict on some of the applications would pass for one on all.
  if (succeeded)
    print_summary(&summary);
  scope_close(&scope);
  return succeeded;
}
