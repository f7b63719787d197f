// A table has a race in each row and a contender in each column, and holds ours to a target.
#ifndef DSP_BENCH_TABLE_H
#define DSP_BENCH_TABLE_H

#include "tools/bench/options.h"
#include "tools/bench/race.h"

typedef enum { NANOSECONDS_PER_SAMPLE, NANOSECONDS_PER_RUN, MICROSECONDS_PER_RUN } Unit;

typedef struct {
  int count;
  double log_sum;
  double least;
} Ratios;

typedef struct {
  Options options;
  const char *caption;
  Unit unit;
  // The names of ours, of its rivals, and of any others. A row's ratio is the fastest rival's time
  // over ours.
  const char *columns[MAX_CONTENDERS];
  size_t rivals;
  bool takes_slowest_rival;
  double row_target;  // the least ratio, or 0 for none
  double mean_target; // the least geometric mean of the ratios, or 0 for none

  // What the rows have come to so far.
  int rows_run;
  int rows_left_out;
  bool has_failed;
  Ratios over_rivals;
  Ratios over_column[MAX_CONTENDERS];
} Table;

// Enters the contenders for one subject, such as a filter's length, under their columns' names.
typedef void Lineup(Race *race, const void *subject);

// Runs a race and prints it, if the options pick the label that is formatted from the rest.
__attribute__((format(printf, 4, 5))) void
table_row(Table *table, Lineup *lineup, const void *subject, const char *label_format, ...);

// Prints the means, if there is a target for them. Returns false if a row has no result.
bool table_end(const Table *table);

#endif
