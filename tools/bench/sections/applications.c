// The seven applications of the DSP-MLIR thesis and two more examples, against the same in C.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

#include <fftw3.h>

// The lower levels are quadratic in places, and run only at the first size.
static const size_t SIZES[] = {10000, 1000000};
static const char *const LOWER_LEVELS[] = {"-O0", "-O1"};

// Measuring plans for a million points takes longer than all the timing, so they are kept. A quick
// run cuts the planner short, and does not keep what it finds.
static const char WISDOM_FILE[] = BENCH_SCRATCH "/fftwf.wisdom";
static const double QUICK_PLANNING_SECONDS = 0.5;

typedef struct {
  const Workload *workload;
  ApplicationInC *glued;
  ApplicationInC *plain; // NULL if it would be the glued C
} Application;

static const Application APPLICATIONS[] = {
    {&FILTER_DESIGN, glued_filter_design, plain_filter_design},
    {&LOWPASS_FILTERING, glued_lowpass_filtering, plain_lowpass_filtering},
    {&ENERGY, glued_energy, NULL},
    {&SPECTRAL_ANALYSIS, glued_spectral_analysis, plain_spectral_analysis},
    {&AUDIO_COMPRESSION, glued_audio_compression, NULL},
    {&HEARING_AID, glued_hearing_aid, NULL},
    {&EQUALIZER, glued_equalizer, plain_equalizer},
    {&FM_RECEIVER, glued_fm_receiver, NULL},
    {&ECG, glued_ecg, NULL},
};

static const char CAPTION[] =
    "The glued C does each step of a program by the fastest library call or vectorised loop, "
    "block\n"
    "by block where it can, with its designs and plans made beforehand. The plain C also applies\n"
    "the theorems by hand; where none is listed, the two are the same code:\n"
    "  filter_design      half the taps, mirrored\n"
    "  lowpass_filtering  folded taps, if that is faster\n"
    "  spectral_analysis  |X|^4 from one real transform\n"
    "  equalizer          the bands merged into one filter\n"
    "filter_design computes one tap more than its size, for a cutoff given at run time.\n"
    "It and ecg are in f64. The ratio is over the glued C.";

typedef struct {
  const Application *application;
  size_t size;
} Trial;

static void line_up(Race *race, const void *subject) {
  const Trial *trial = subject;
  const Application *application = trial->application;
  const Workload *workload = application->workload;
  Scope *scope = race->scope;
  Signal input = workload->source(scope, trial->size);
  race->agreement = workload->agreement;
  Contender glued = *enter(race, application->glued(scope, input));
  enter(race, application->plain ? application->plain(scope, input) : renamed(glued, PLAIN_C));
  enter(race, compile(scope, workload, "", input));
  if (trial->size == SIZES[0] && !race->is_quick)
    for (size_t i = 0; i < COUNT_OF(LOWER_LEVELS); i++)
      enter(race, renamed(compile(scope, workload, LOWER_LEVELS[i], input), LOWER_LEVELS[i]));
}

bool bench_applications(Options options) {
  Table table = {
      .options = options,
      .caption = CAPTION,
      .unit = MICROSECONDS_PER_RUN,
      .columns = {OURS, GLUED_C, PLAIN_C, LOWER_LEVELS[0], LOWER_LEVELS[1]},
      .rivals = 1,
      .row_target = 1,
      .mean_target = 3,
  };
  Scope scope = {0};
  // The figures must be the same whichever sections ran before.
  fftwf_forget_wisdom();
  fftwf_import_wisdom_from_filename(WISDOM_FILE);
  if (options.is_quick)
    fftwf_set_timelimit(QUICK_PLANNING_SECONDS);
  for (size_t i = 0; i < COUNT_OF(APPLICATIONS); i++)
    for (size_t j = 0; j < COUNT_OF(SIZES); j++)
      table_row(&table, line_up, &(Trial){&APPLICATIONS[i], SIZES[j]}, "%s-%zu",
                workload_name(&scope, APPLICATIONS[i].workload), SIZES[j]);
  if (!options.is_quick)
    fftwf_export_wisdom_to_filename(WISDOM_FILE);
  fftwf_set_timelimit(FFTW_NO_TIMELIMIT);
  scope_close(&scope);
  return table_end(&table);
}
