// A rate or a time at given values of the parameters, indexed so that the sum over any number of
// firings takes one search among its runs.
#ifndef DSP_FLOW_SERIES_H
#define DSP_FLOW_SERIES_H

#include "lib/flow/graph.h"

typedef struct {
  int64_t first;  // the number of its first phase
  int64_t before; // the sum of the phases before it
  int64_t value;
} SeriesRun;

// Firings count from 0. Sums saturate at INT64_MAX.
typedef struct {
  const SeriesRun *runs; // neighbours differ; one more, of no phases, closes the list
  int run_count;
  int64_t phases, sum;
  int64_t moving; // phases whose value is not 0
  int64_t least, most;
} Series;

Series series_of(Arena *arena, DspPhases phases, int64_t scale);

// Of the first firings, as the phases repeat for ever.
int64_t series_sum(const Series *series, int64_t firings);
// The most firings whose sum is within `total`, which is also the firing that moves the token of
// that number. INT64_MAX if there is no end to them.
int64_t series_fit(const Series *series, int64_t total);
int64_t series_at(const Series *series, int64_t firing);

// The same with phases that happen once, before the others.
typedef struct {
  Series start, cycle;
} Rate;

const Rate *rate_of(Arena *arena, const FlowSequence *sequence, const int64_t *values);
int64_t rate_sum(const Rate *rate, int64_t firings);
int64_t rate_fit(const Rate *rate, int64_t total);
int64_t rate_most(const Rate *rate);

#endif
