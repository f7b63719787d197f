// Single transforms against FFTW: their speed, their error, and the time that they take to compile.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

typedef struct {
  Element element;
  size_t length;
  bool is_open; // the program learns the length at run time
} Size;

static const Size TARGETED[] = {
    {CF32, 64, false},    {CF32, 256, false},  {CF32, 1024, false}, {CF32, 4096, false},
    {CF32, 65536, false}, {CF32, 1000, false}, {CF32, 1009, false}, {F32, 1024, false},
    {F32, 4096, false},   {CF64, 1024, false},
};

static const Size OTHERS[] = {
    {CF32, 128, false}, {CF32, 480, false},  {CF32, 2048, false}, {CF32, 44100, false},
    {F32, 480, false},  {F32, 44100, false}, {CF32, 1024, true},  {CF32, 1000, true},
};

enum { PLANS = 3, SEED = 1 };
static const double TARGET_COMPILE_SECONDS = 1;
static const double TARGET_ERROR_RATIO = 2;

static double error_of(Contender *transform) {
  transform->run(transform);
  return transform_error(transform);
}

static void line_up(Race *race, const void *subject) {
  const Size *size = subject;
  Scope *scope = race->scope;
  Workload program =
      one_liner(scope, size->element, size->is_open ? 0 : size->length,
                size->element == F32 ? "rfft(x)" : "fft(x)", size->element == CF64 ? CF64 : CF32);
  Signal input = make_noise(scope, size->length, size->element, SEED);
  Contender *theirs = enter(race, fftw_transform(scope, input, race->is_quick ? 1 : PLANS));
  Contender *ours = enter(race, compile(scope, &program, "", input));
  if (!ours->run)
    return;
  double seconds = seconds_to_compile(scope, &program);
  double our_error = error_of(ours);
  double their_error = error_of(theirs);
  race->note = scope_format(scope, "compiles in %.2f s: %-6s  error %.2e, FFTW's %.2e: %s", seconds,
                            verdict(seconds < TARGET_COMPILE_SECONDS), our_error, their_error,
                            verdict(our_error <= TARGET_ERROR_RATIO * their_error));
}

static bool run_table(Table table, const Size *sizes, size_t count) {
  static const char *const KINDS[] = {[F32] = "real", [CF32] = "complex", [CF64] = "f64"};
  for (const Size *size = sizes; size < sizes + count; size++)
    table_row(&table, line_up, size, "%s-%zu", size->is_open ? "runtime" : KINDS[size->element],
              size->length);
  return table_end(&table);
}

bool bench_fft(Options options) {
  Table others = {
      .options = options,
      .caption = "Other lengths, and complex transforms of a length that is given at run time.",
      .unit = NANOSECONDS_PER_RUN,
      .columns = {OURS, FFTW},
      .rivals = 1,
  };
  Table targeted = others;
  targeted.caption =
      "FFTW works out of place on aligned arrays, with the best of its FFTW_MEASURE plans.\n"
      "An object must compile in 1 s. Errors are against long double; ours may be twice FFTW's.";
  targeted.row_target = 0.7;
  targeted.mean_target = 1;
  bool succeeded = run_table(targeted, TARGETED, COUNT_OF(TARGETED));
  return run_table(others, OTHERS, COUNT_OF(OTHERS)) && succeeded;
}
