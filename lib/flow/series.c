// Sums over run-length phases, and their inverses.
#include "lib/flow/series.h"

#include "dialect/support/integers.h"

Series series_of(Arena *arena, DspPhases phases, int64_t scale) {
  SeriesRun *runs = ARENA_NEW(arena, SeriesRun, phases.run_count + 1);
  Series series = {.runs = runs, .least = INT64_MAX};
  for (int i = 0; i < phases.run_count; i++) {
    int64_t count = phases.runs[i].count, value = saturated_product(phases.runs[i].value, scale);
    if (count == 0)
      continue;
    if (series.run_count == 0 || runs[series.run_count - 1].value != value)
      runs[series.run_count++] = (SeriesRun){series.phases, series.sum, value};
    series.phases += count;
    series.moving += value > 0 ? count : 0;
    series.sum = saturated_sum(series.sum, saturated_product(count, value));
    series.least = lesser(series.least, value);
    series.most = greater(series.most, value);
  }
  runs[series.run_count] = (SeriesRun){series.phases, series.sum, 0};
  return series;
}

// The last run that begins at or before a phase, or else a token.
static inline const SeriesRun *find_run(const Series *series, int64_t place, bool is_token) {
  const SeriesRun *run = series->runs;
  for (int count = series->run_count; count > 1; count -= count / 2) {
    const SeriesRun *middle = run + count / 2;
    run = (is_token ? middle->before : middle->first) <= place ? middle : run;
  }
  return run;
}

int64_t series_sum(const Series *series, int64_t firings) {
  if (series->run_count <= 1)
    return saturated_product(firings, series->most);
  int64_t phase = firings % series->phases;
  const SeriesRun *run = find_run(series, phase, false);
  return saturated_sum(
      saturated_product(firings / series->phases, series->sum),
      saturated_sum(run->before, saturated_product(phase - run->first, run->value)));
}

int64_t series_fit(const Series *series, int64_t total) {
  if (series->sum == 0)
    return INT64_MAX;
  if (series->run_count == 1)
    return total / series->most;
  int64_t rest = total % series->sum;
  const SeriesRun *run = find_run(series, rest, true);
  return saturated_sum(saturated_product(total / series->sum, series->phases),
                       run->first + (rest - run->before) / run->value);
}

int64_t series_at(const Series *series, int64_t firing) {
  return series->run_count <= 1 ? series->most
                                : find_run(series, firing % series->phases, false)->value;
}

const Rate *rate_of(Arena *arena, const FlowSequence *sequence, const int64_t *values) {
  DspProduct product = sequence->scale;
  product.factor = 1;
  int64_t scale = dsp_product_at(&product, values);
  Rate rate = {series_of(arena, sequence->start, scale), series_of(arena, sequence->cycle, scale)};
  return arena_copy(arena, &rate, sizeof rate);
}

int64_t rate_sum(const Rate *rate, int64_t firings) {
  if (firings < rate->start.phases)
    return series_sum(&rate->start, firings);
  return saturated_sum(rate->start.sum, series_sum(&rate->cycle, firings - rate->start.phases));
}

int64_t rate_fit(const Rate *rate, int64_t total) {
  if (total < rate->start.sum)
    return series_fit(&rate->start, total);
  return saturated_sum(rate->start.phases, series_fit(&rate->cycle, total - rate->start.sum));
}

int64_t rate_most(const Rate *rate) {
  return greater(rate->start.most, rate->cycle.most);
}
