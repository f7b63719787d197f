// Bit-serial stages against their unoptimised builds and tables in C, and functions as streams.
#include "tools/bench/compiled.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

// Whole frames of the CRC, in blocks that do not fit them.
enum { BYTES = 60000, BYTE_BLOCK = 4096, SAMPLES = 131072, SAMPLE_BLOCK = 256 };

typedef struct {
  const char *name;
  const Workload *workload;
  ApplicationInC *in_c;
} Code;

static const Code CODES[] = {{"scrambler", &SCRAMBLER, table_scrambler},
                             {"crc-32", &CRC, table_crc},
                             {"encoder", &ENCODER, table_encoder}};

static const char *const PASSES[] = {"stream-fusion", "coalesce", "partial-eval", "lookup-table"};

// A code, and the arguments of a rival build of it. Without them its rival is the C.
typedef struct {
  const Code *code;
  const char *arguments;
} Match;

static void line_up_code(Race *race, const void *subject) {
  const Match *match = subject;
  const Workload *workload = match->code->workload;
  Scope *scope = race->scope;
  Signal input = workload->source(scope, BYTES);
  race->agreement = workload->agreement;
  enter(race, match->code->in_c(scope, input));
  enter(race, compile_stream(scope, workload, "", input, BYTE_BLOCK));
  if (match->arguments)
    enter(race,
          renamed(compile_stream(scope, workload, match->arguments, input, BYTE_BLOCK), "without"));
}

static bool compare_codes(Table table, const char *arguments) {
  for (size_t i = 0; i < COUNT_OF(CODES); i++)
    table_row(&table, line_up_code, &(Match){&CODES[i], arguments}, "%s", CODES[i].name);
  return table_end(&table);
}

static bool compare_passes(Options options) {
  Scope scope = {0};
  Table table = {
      .options = options,
      .caption = "The same with one optimisation disabled.",
      .columns = {OURS, "without"},
      .rivals = 1,
  };
  for (size_t i = 0; i < COUNT_OF(CODES); i++)
    for (size_t k = 0; k < COUNT_OF(PASSES); k++)
      table_row(&table, line_up_code,
                &(Match){&CODES[i], scope_format(&scope, "--disable=%s", PASSES[k])}, "%s-%s",
                CODES[i].name, PASSES[k]);
  scope_close(&scope);
  return table_end(&table);
}

static void line_up_filter(Race *race, const void *expression) {
  Scope *scope = race->scope;
  Signal input = make_audio(scope, SAMPLES);
  Workload program = one_liner(scope, F32, 0, expression, F32);
  enter(race, renamed(compile(scope, &program, "", input), "whole"));
  enter(race, renamed(compile_stream(scope, &program, "", input, SAMPLE_BLOCK), "streamed"));
}

static bool compare_filters(Options options) {
  static const int TAPS[] = {15, 31, 63, 101, 255};
  static const int ORDERS[] = {2, 4, 8};
  Scope scope = {0};
  Table table = {
      .options = options,
      .caption = "A filter that is fed 256 samples a call, against the whole array at once.",
      .columns = {"streamed", "whole"},
      .rivals = 1,
      .row_target = 0.85,
  };
  for (size_t i = 0; i < COUNT_OF(TAPS); i++)
    table_row(&table, line_up_filter, scope_format(&scope, "fir(x, firwin(%d, 0.3))", TAPS[i]),
              "fir-%d", TAPS[i]);
  for (size_t i = 0; i < COUNT_OF(ORDERS); i++)
    table_row(&table, line_up_filter,
              scope_format(&scope, "sosfilt(butter(%d, 0.2, output = \"sos\"), x)", ORDERS[i]),
              "iir-%d", ORDERS[i]);
  scope_close(&scope);
  return table_end(&table);
}

bool bench_streams(Options options) {
  bool succeeded = compare_codes(
      (Table){.options = options,
              .caption = "Codes that are written a bit at a time, against a table of bytes in C.",
              .columns = {OURS, TABLE_C},
              .rivals = 1,
              .row_target = 0.8},
      NULL);
  succeeded &= compare_codes((Table){.options = options,
                                     .caption = "The same against their builds at -O1.",
                                     .columns = {OURS, "without"},
                                     .rivals = 1,
                                     .row_target = 5},
                             "-O1");
  succeeded &= compare_passes(options);
  return compare_filters(options) && succeeded;
}
