// Runs the rows of a table, and prints each as soon as it is measured.
#include "tools/bench/table.h"

#include "tools/bench/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 26, COLUMN_WIDTH = 12 };

static const char *const UNIT_NAMES[] = {
    [NANOSECONDS_PER_SAMPLE] = "Nanoseconds per input sample",
    [NANOSECONDS_PER_RUN] = "Nanoseconds per run",
    [MICROSECONDS_PER_RUN] = "Microseconds per run",
};

static size_t count_columns(const Table *table) {
  size_t count = 0;
  while (count < MAX_CONTENDERS && table->columns[count])
    count++;
  return count;
}

static void print_head(const Table *table) {
  printf("\n%s\n%s.\n%*s", table->caption, UNIT_NAMES[table->unit], LABEL_WIDTH, "");
  for (size_t i = 0; i < count_columns(table); i++)
    printf(" %*s", COLUMN_WIDTH, table->columns[i]);
  printf("    ratio%s\n", table->row_target > 0 ? "  target" : "");
}

static const Contender *contender_named(const Race *race, const char *name) {
  for (size_t i = 0; i < race->count; i++)
    if (strcmp(race->contenders[i].name, name) == 0)
      return &race->contenders[i];
  return NULL;
}

// NaN for a column that has nobody in this race.
static double time_in_column(const Table *table, const Race *race, size_t column) {
  const Contender *contender = contender_named(race, table->columns[column]);
  if (!contender)
    return NAN;
  if (table->unit == NANOSECONDS_PER_SAMPLE)
    return 1e9 * contender->seconds / (double)contender->input.length;
  return (table->unit == NANOSECONDS_PER_RUN ? 1e9 : 1e6) * contender->seconds;
}

static double ratio_to_rivals(const Table *table, const Race *race) {
  double rival = NAN;
  for (size_t i = 1; i <= table->rivals; i++)
    rival = (table->takes_slowest_rival ? fmax : fmin)(rival, time_in_column(table, race, i));
  return rival / time_in_column(table, race, 0);
}

static void print_time(double time) {
  int decimals = time < 1 ? 3 : time < 100 ? 2 : 0;
  if (isnan(time))
    printf(" %*s", COLUMN_WIDTH, "-");
  else
    printf(" %*.*f", COLUMN_WIDTH, decimals, time);
}

static void print_row(const Table *table, const char *label, const Race *race) {
  printf("%-*s", LABEL_WIDTH, label);
  for (size_t i = 0; i < count_columns(table); i++)
    print_time(time_in_column(table, race, i));
  double ratio = ratio_to_rivals(table, race);
  printf(" %7.2fx", ratio);
  if (table->row_target > 0)
    printf("  %.2gx %-6s", table->row_target, verdict(ratio >= table->row_target));
  for (size_t i = 0; i < race->count; i++)
    if (race->contenders[i].variant)
      printf("  [%s: %s]", race->contenders[i].name, race->contenders[i].variant);
  if (race->note)
    printf("  %s", race->note);
  putchar('\n');
}

static void add_ratio(Ratios *ratios, double ratio) {
  if (isnan(ratio))
    return;
  ratios->least = ratios->count == 0 ? ratio : fmin(ratios->least, ratio);
  ratios->log_sum += log(ratio);
  ratios->count++;
}

static void add_ratios(Table *table, const Race *race) {
  add_ratio(&table->over_rivals, ratio_to_rivals(table, race));
  for (size_t i = 0; i < count_columns(table); i++)
    add_ratio(&table->over_column[i],
              time_in_column(table, race, i) / time_in_column(table, race, 0));
}

void table_row(Table *table, Lineup *lineup, const void *subject, const char *label_format, ...) {
  Scope scope = {0};
  va_list arguments;
  va_start(arguments, label_format);
  const char *label = scope_vformat(&scope, label_format, arguments);
  va_end(arguments);
  if (is_picked(table->options, label)) {
    if (table->rows_run++ == 0)
      print_head(table);
    Race race = {.scope = &scope, .is_quick = table->options.is_quick, .agreement = ROUNDING};
    lineup(&race, subject);
    if (run_race(&race)) {
      print_row(table, label, &race);
      add_ratios(table, &race);
    } else {
      fail("%s has no result", label);
      table->has_failed = true;
    }
  } else {
    table->rows_left_out++;
  }
  scope_close(&scope);
}

static double geometric_mean(Ratios ratios) {
  return exp(ratios.log_sum / ratios.count);
}

static void print_ratios(const char *against, Ratios ratios) {
  printf("Over %s, in %d rows: least %.2fx, geometric mean %.2fx", against, ratios.count,
         ratios.least, geometric_mean(ratios));
}

static void print_means(const Table *table) {
  print_ratios(table->rivals == 1 ? table->columns[1] : "the fastest rival", table->over_rivals);
  // A verdict on some of the rows would pass for one on all.
  if (table->rows_left_out == 0 && !table->has_failed)
    printf(" (target %gx): %s", table->mean_target,
           verdict(geometric_mean(table->over_rivals) >= table->mean_target));
  putchar('\n');
  for (size_t i = 1 + table->rivals; i < count_columns(table); i++) {
    if (table->over_column[i].count > 0) {
      print_ratios(table->columns[i], table->over_column[i]);
      putchar('\n');
    }
  }
}

bool table_end(const Table *table) {
  if (table->mean_target > 0 && table->over_rivals.count > 0)
    print_means(table);
  return !table->has_failed;
}
