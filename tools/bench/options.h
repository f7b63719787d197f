// What the command line asks of one section.
#ifndef DSP_BENCH_OPTIONS_H
#define DSP_BENCH_OPTIONS_H

#include <stdbool.h>

typedef struct {
  bool is_quick;
  const char *rows; // patterns with commas between them, or NULL for all rows
} Options;

// A label is words joined by hyphens. A pattern picks those that hold its words in a row.
bool is_picked(Options options, const char *label);

#endif
