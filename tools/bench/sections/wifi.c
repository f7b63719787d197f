// The Viterbi decoder, and the receiver and the transmitter of examples/wifi.
//
// The receiver hears the transmitter, and must give back the records that went into that.
#include "tools/bench/compiled.h"
#include "tools/bench/frames.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

#include <math.h>
#include <stdio.h>

enum { FRAMES = 16, BYTE_BLOCK = 4096, SAMPLE_BLOCK = 8192, TOP_RATE = 54, REAL_TIME = 20 };

// At the first, a frame has no errors. At the second, the long one has a few thousand.
static const double CLEAR_DECIBELS = 6;
static const double NOISY_DECIBELS = 2.5;
enum { LONG_FRAME_BYTES = 200 * FRAME_BYTES };

// VOLK's soft bits have another scale than ours. The speed races use the one with fewest errors.
static const double VOLK_GAINS[] = {1, 1.5, 2, 3, 4, 6};
static const double BEST_VOLK_GAIN = 4;

typedef enum { TRANSMITTER, RECEIVER, THREADED_RECEIVER, RADIO_COUNT } Radio;

static const struct {
  const char *name;
  const Workload *workload;
  const char *arguments;
  size_t block;
} RADIOS[] = {
    [TRANSMITTER] = {"tx", &WIFI_TRANSMITTER, "", BYTE_BLOCK},
    [RECEIVER] = {"rx", &WIFI_RECEIVER, "", SAMPLE_BLOCK},
    [THREADED_RECEIVER] = {"rx threaded", &WIFI_RECEIVER, "--entry=threaded --threads=2",
                           SAMPLE_BLOCK},
};

// A build takes seconds, so each is made when a row first needs it, and kept.
typedef struct {
  Options options;
  Scope scope;
  Contender built[RADIO_COUNT];
} Lab;

static Contender build(Scope *scope, Radio radio, const char *arguments, Signal input) {
  return compile_stream(scope, RADIOS[radio].workload, arguments, input, RADIOS[radio].block);
}

static Contender radio_on(Lab *lab, Scope *scope, Radio radio, Signal input) {
  if (!lab->built[radio].name)
    lab->built[radio] = build(&lab->scope, radio, RADIOS[radio].arguments, (Signal){0});
  return with_input(scope, lab->built[radio], input);
}

static bool gives(Contender *contender, Signal expected) {
  if (!contender->run)
    return false;
  Signal *actual = contender->outputs;
  return (contender->run(contender) == 0 && actual->length == expected.length &&
          bit_error_rate(*actual, expected) == 0) ||
         fail("%s does not decode what was sent", contender->name);
}

// The radio with frames of this rate as its input. It has no `run` unless they arrive intact.
static Contender on_air(Lab *lab, Scope *scope, Radio radio, int megabits) {
  Signal records = make_records(scope, FRAMES, megabits);
  Contender sender = radio_on(lab, scope, TRANSMITTER, records);
  if (!sender.run || sender.run(&sender) != 0)
    return (Contender){0};
  Contender hearer = radio_on(lab, scope, radio == TRANSMITTER ? RECEIVER : radio,
                              over_the_air(scope, sender.outputs[0]));
  if (!gives(&hearer, records))
    return (Contender){0};
  return radio == TRANSMITTER ? sender : hearer;
}

static bool compare_errors(Options options) {
  if (!is_picked(options, "viterbi-errors"))
    return true;
  Scope scope = {0};
  Codeword word = make_codeword(&scope, LONG_FRAME_BYTES, NOISY_DECIBELS);
  Contender ours = compile(&scope, &VITERBI, "", word.soft);
  bool has_result = ours.run && ours.run(&ours) == 0;
  double least = INFINITY;
  for (size_t i = 0; has_result && i < COUNT_OF(VOLK_GAINS); i++) {
    Contender volk = volk_viterbi(&scope, word.soft, VOLK_GAINS[i]);
    volk.run(&volk);
    least = fmin(least, bit_error_rate(volk.outputs[0], word.sent));
  }
  if (has_result) {
    double rate = bit_error_rate(ours.outputs[0], word.sent);
    printf("\nBit error rates of the Viterbi decoders at an Eb/N0 of %g dB.\n"
           "%-26s " OURS " %.2e, " VOLK " at its best scale %.2e (target no worse): %s\n",
           NOISY_DECIBELS, "viterbi-errors", rate, least, verdict(rate <= least));
  }
  scope_close(&scope);
  return has_result || fail("viterbi-errors has no result");
}

typedef struct {
  const char *label;
  Radio radio; // RADIO_COUNT for the bare decoder
  double target;
} Match;

static bool race_volk(Lab *lab, Race *race, const Match *match) {
  Scope *scope = race->scope;
  Codeword word = make_codeword(scope, FRAME_BYTES, CLEAR_DECIBELS);
  bool is_bare = match->radio == RADIO_COUNT;
  Contender *ours = enter(race, is_bare ? compile(scope, &VITERBI, "", word.soft)
                                        : on_air(lab, scope, match->radio, TOP_RATE));
  Contender *volk = enter(race, unchecked(volk_viterbi(scope, word.soft, BEST_VOLK_GAIN)));
  if ((is_bare && !gives(ours, word.sent)) || !gives(volk, word.sent) || !run_race(race))
    return fail("%s has no result", match->label);
  double our_speed = 8e-6 * FRAME_BYTES * (is_bare ? 1 : FRAMES) / ours->seconds;
  double volk_speed = 8e-6 * FRAME_BYTES / volk->seconds;
  double ratio = our_speed / volk_speed;
  printf("%-26s %12.1f %12.1f %7.2fx  %.2gx %-6s  [" VOLK ": %s]\n", match->label, our_speed,
         volk_speed, ratio, match->target, verdict(ratio >= match->target), volk->variant);
  return true;
}

static Race new_race(const Lab *lab, Scope *scope) {
  return (Race){.scope = scope, .is_quick = lab->options.is_quick, .agreement = EXACT};
}

static bool compare_with_volk(Lab *lab) {
  static const Match MATCHES[] = {
      {"viterbi", RADIO_COUNT, 1.2}, {"rx-54", RECEIVER, 0.6}, {"tx-54", TRANSMITTER, 3}};
  bool succeeded = true;
  for (size_t i = 0, rows = 0; i < COUNT_OF(MATCHES); i++) {
    if (!is_picked(lab->options, MATCHES[i].label))
      continue;
    if (rows++ == 0)
      printf("\nFrames of %d bytes, against VOLK's bare Viterbi decoder with a traceback.\n"
             "Mbit/s of data.\n%26s %12s %12s    ratio  target\n",
             FRAME_BYTES, "", OURS, VOLK);
    Scope scope = {0};
    Race race = new_race(lab, &scope);
    succeeded &= race_volk(lab, &race, &MATCHES[i]);
    scope_close(&scope);
  }
  return succeeded;
}

static bool race_radios(Lab *lab, Race *race, int megabits, const char *label) {
  for (Radio radio = 0; radio < RADIO_COUNT; radio++)
    enter(race, unchecked(on_air(lab, race->scope, radio, megabits)));
  if (!run_race(race))
    return fail("%s has no result", label);
  double millions = 1e-6 * (double)race->contenders[RECEIVER].input.length;
  double speeds[RADIO_COUNT];
  printf("%-26s", label);
  for (Radio radio = 0; radio < RADIO_COUNT; radio++) {
    speeds[radio] = millions / race->contenders[radio].seconds;
    printf(" %12.1f", speeds[radio]);
  }
  double slower = fmin(speeds[TRANSMITTER], fmax(speeds[RECEIVER], speeds[THREADED_RECEIVER]));
  printf("  %d %s\n", REAL_TIME, verdict(slower >= REAL_TIME));
  return true;
}

static bool measure_rates(Lab *lab) {
  static const int RATES[] = {6, 9, 12, 18, 24, 36, 48, 54};
  bool succeeded = true;
  for (size_t i = 0, rows = 0; i < COUNT_OF(RATES); i++) {
    const char *label = scope_format(&lab->scope, "rate-%d", RATES[i]);
    if (!is_picked(lab->options, label))
      continue;
    if (rows++ == 0)
      printf("\nFrames of %d bytes, 16 microseconds apart, at each rate in Mbit/s.\n"
             "Millions of samples per second.\n%26s %12s %12s %12s  target\n",
             FRAME_BYTES, "", RADIOS[TRANSMITTER].name, RADIOS[RECEIVER].name,
             RADIOS[THREADED_RECEIVER].name);
    Scope scope = {0};
    Race race = new_race(lab, &scope);
    succeeded &= race_radios(lab, &race, RATES[i], label);
    scope_close(&scope);
  }
  return succeeded;
}

typedef struct {
  Lab *lab;
  Radio radio;
  const char *pass;
} Omission;

static void line_up_without(Race *race, const void *subject) {
  const Omission *omission = subject;
  Scope *scope = race->scope;
  race->agreement = RADIOS[omission->radio].workload->agreement;
  Contender *ours = enter(race, on_air(omission->lab, scope, omission->radio, TOP_RATE));
  const char *arguments = scope_format(scope, "--disable=%s", omission->pass);
  enter(race, renamed(build(scope, omission->radio, arguments, ours->input), "without"));
}

static bool compare_passes(Lab *lab) {
  static const char *const PASSES[] = {"stream-fusion", "coalesce", "partial-eval", "lookup-table",
                                       "small-arrays"};
  Table table = {
      .options = lab->options,
      .caption = "Sixteen frames at 54 Mbit/s, with one optimisation disabled.",
      .unit = MICROSECONDS_PER_RUN,
      .columns = {OURS, "without"},
      .rivals = 1,
  };
  for (Radio radio = TRANSMITTER; radio <= RECEIVER; radio++)
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
      table_row(&table, line_up_without, &(Omission){lab, radio, PASSES[i]}, "%s-%s",
                RADIOS[radio].name, PASSES[i]);
  return table_end(&table);
}

bool bench_wifi(Options options) {
  Lab lab = {.options = options};
  bool succeeded = compare_errors(options);
  succeeded &= compare_with_volk(&lab);
  succeeded &= measure_rates(&lab);
  succeeded &= compare_passes(&lab);
  scope_close(&lab.scope);
  return succeeded;
}
