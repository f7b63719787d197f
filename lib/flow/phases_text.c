// Reads and writes lists of phases.
#include "lib/flow/phases_text.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *next;
  const char *problem;
} Scanner;

static bool accept(Scanner *scanner, char mark) {
  while (isspace((unsigned char)*scanner->next))
    scanner->next++;
  if (scanner->problem || *scanner->next != mark)
    return false;
  scanner->next += mark != '\0';
  return true;
}

static void object(Scanner *scanner, const char *problem) {
  if (!scanner->problem)
    scanner->problem = problem;
}

// number: "+"? digit+ ("." "0"*)?
static int64_t number(Scanner *scanner) {
  if (accept(scanner, '-'))
    object(scanner, "a number is negative");
  accept(scanner, '+');
  if (!isdigit((unsigned char)*scanner->next))
    object(scanner, "a whole number is missing");
  int64_t value = 0;
  while (isdigit((unsigned char)*scanner->next))
    value = saturated_sum(saturated_product(value, 10), *scanner->next++ - '0');
  if (value == INT64_MAX)
    object(scanner, "a number overflows 64 bits");
  if (*scanner->next == '.')
    scanner->next += 1 + strspn(scanner->next + 1, "0");
  if (isalnum((unsigned char)*scanner->next))
    object(scanner, "only whole numbers in decimal digits are allowed");
  return value;
}

// list: run ("," run)*      run: (number "*")? number
static DspPhases list(Arena *arena, Scanner *scanner) {
  DspRun *runs = NULL;
  int64_t phases = 0, sum = 0;
  do {
    DspRun run = {1, number(scanner)};
    if (accept(scanner, '*'))
      run = (DspRun){run.value, number(scanner)};
    phases = saturated_sum(phases, run.count);
    sum = saturated_sum(sum, saturated_product(run.count, run.value));
    if (phases == INT64_MAX || sum == INT64_MAX)
      object(scanner, "its phases together overflow 64 bits");
    else if (runs && arrlast(runs).value == run.value)
      arrlast(runs).count += run.count;
    else if (run.count > 0)
      arrput(runs, run);
  } while (accept(scanner, ','));
  if (!runs)
    object(scanner, "it has no phases");
  DspPhases kept = {arena_copy(arena, runs, arrlenu(runs) * sizeof *runs), (int32_t)arrlen(runs)};
  arrfree(runs);
  return kept;
}

const char *parse_count(const char *text, int64_t *count) {
  Scanner scanner = {.next = text};
  *count = number(&scanner);
  if (!accept(&scanner, '\0'))
    object(&scanner, "it is not one whole number");
  return scanner.problem;
}

// sequence: (list? ";")? list
const char *parse_sequence(Arena *arena, const char *text, FlowSequence *sequence) {
  Scanner scanner = {.next = text};
  *sequence = (FlowSequence){.scale = DSP_PRODUCT_OF(1)};
  if (strchr(text, ';') && !accept(&scanner, ';')) {
    sequence->start = list(arena, &scanner);
    accept(&scanner, ';');
  }
  sequence->cycle = list(arena, &scanner);
  if (!accept(&scanner, '\0'))
    object(&scanner, "it is not a list such as 1,0,18*32");
  return scanner.problem;
}

static char *write_list(char *next, DspPhases phases, int64_t scale) {
  for (const DspRun *run = phases.runs; run < phases.runs + phases.run_count; run++) {
    if (run > phases.runs)
      *next++ = ',';
    if (run->count > 1)
      next += sprintf(next, "%" PRId64 "*", run->count);
    next += sprintf(next, "%" PRId64, run->value * scale);
  }
  return next;
}

const char *sequence_text(Arena *arena, const FlowSequence *sequence, int64_t scale) {
  enum { RUN_BYTES = 42 }; // two numbers and two marks
  int64_t most = greater(dsp_phase_most(sequence->start), dsp_phase_most(sequence->cycle));
  if (saturated_product(most, scale) == INT64_MAX)
    return NULL;
  size_t runs = (size_t)sequence->start.run_count + (size_t)sequence->cycle.run_count;
  char *text = arena_alloc(arena, runs * RUN_BYTES + 1);
  char *next = write_list(text, sequence->start, scale);
  if (next > text)
    *next++ = ';';
  write_list(next, sequence->cycle, scale);
  return text;
}
