// Runs block filters over whole signals, and chooses between them.
#include "tools/bench/peers/blocks.h"

#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"

#include <string.h>

// Sums that are computed together: enough vectors to keep the FMA units busy.
enum { SUMS = 64, DIRECT_BLOCK = 8 * SUMS };

// Transforms are tried from about twice the taps up, in so many doublings.
enum { LEAST_SIZE = 64, DOUBLINGS = 6 };

BlockFilter with_staging(Scope *scope, BlockFilter filter) {
  float *window = scope_allocate(scope, filter.history + filter.block, sizeof *window);
  filter.staged_input = window + filter.history;
  filter.staged_output = scope_allocate(scope, filter.block, sizeof(float));
  return filter;
}

static void run_direct(const BlockFilter *self, const float *x, float *y) {
  const float *taps = self->state;
  for (size_t done = 0; done < DIRECT_BLOCK; done += SUMS) {
    float sums[SUMS] = {0};
    for (size_t k = 0; k <= self->history; k++)
#pragma clang loop vectorize(assume_safety)
      for (size_t i = 0; i < SUMS; i++)
        sums[i] += taps[k] * (x + done - k)[i];
    memcpy(y + done, sums, sizeof sums);
  }
}

BlockFilter direct_filter(Scope *scope, Signal taps) {
  return with_staging(scope, (BlockFilter){.method = "direct",
                                           .history = taps.length - 1,
                                           .block = DIRECT_BLOCK,
                                           .run = run_direct,
                                           .state = taps.data});
}

static void run_folded(const BlockFilter *self, const float *x, float *y) {
  const float *taps = self->state;
  size_t middle = self->history / 2;
  for (size_t done = 0; done < DIRECT_BLOCK; done += SUMS) {
    const float *centre = x + done - middle;
    float sums[SUMS];
    for (size_t i = 0; i < SUMS; i++)
      sums[i] = taps[middle] * centre[i];
    for (size_t k = 1; k <= middle; k++)
#pragma clang loop vectorize(assume_safety)
      for (size_t i = 0; i < SUMS; i++)
        sums[i] += taps[middle + k] * ((centre - k)[i] + (centre + k)[i]);
    memcpy(y + done, sums, sizeof sums);
  }
}

BlockFilter folded_filter(Scope *scope, Signal taps) {
  BlockFilter filter = direct_filter(scope, taps);
  filter.method = "folded";
  filter.run = run_folded;
  return filter;
}

const float *input_block(const BlockFilter *filter, const float *x, size_t length, size_t from) {
  if (from >= filter->history && from + filter->block <= length)
    return x + from;
  copy_padded(filter->staged_input - filter->history, filter->history + filter->block, x, length,
              (ptrdiff_t)from - (ptrdiff_t)filter->history);
  return filter->staged_input;
}

void filter_block(const BlockFilter *filter, const float *x, float *y, size_t room) {
  bool fits = room >= filter->block;
  filter->run(filter, x, fits ? y : filter->staged_output);
  if (!fits)
    memcpy(y, filter->staged_output, room * sizeof *y);
}

static int run_blocks(Contender *self) {
  const BlockFilter *filter = self->state;
  size_t inputs = bytes_of(self->input) / sizeof(float);
  size_t outputs = bytes_of(self->outputs[0]) / sizeof(float);
  float *y = self->outputs[0].data;
  for (size_t done = 0; done < outputs; done += filter->block)
    filter_block(filter, input_block(filter, self->input.data, inputs, done), y + done,
                 outputs - done);
  return 0;
}

Contender block_fir(Scope *scope, const char *name, BlockFilter filter, Signal input,
                    size_t length) {
  BlockFilter *state = scope_allocate(scope, 1, sizeof *state);
  *state = filter;
  Signal output = make_zeros(scope, length, input.element);
  return as_variant(make_contender(name, run_blocks, state, input, output), filter.method);
}

BlockFilter fastest_filter(const BlockFilter *filters, size_t count, Signal input) {
  Scope scope = {0};
  Contender *variants = scope_allocate(&scope, count, sizeof *variants);
  for (size_t i = 0; i < count; i++)
    variants[i] = block_fir(&scope, filters[i].method, filters[i], input, input.length);
  BlockFilter fastest = *(const BlockFilter *)fastest_of(variants, count).state;
  scope_close(&scope);
  return fastest;
}

BlockFilter best_overlap_save(Scope *scope, Signal taps, Signal input) {
  size_t size = LEAST_SIZE;
  while (size < 2 * taps.length)
    size *= 2;
  BlockFilter filters[2 * DOUBLINGS];
  size_t count = 0;
  for (int i = 0; i < DOUBLINGS && (i == 0 || size <= input.length / 2); i++, size *= 2) {
    filters[count++] = overlap_save(scope, taps, input.element, size, false);
    if (input.element == F32)
      filters[count++] = overlap_save(scope, taps, F32, size, true);
  }
  return fastest_filter(filters, count, input);
}

BlockFilter best_filter(Scope *scope, Signal taps, Signal input) {
  BlockFilter filters[] = {direct_filter(scope, taps), best_overlap_save(scope, taps, input)};
  return fastest_filter(filters, COUNT_OF(filters), input);
}

BlockFilter filter_like(Scope *scope, const BlockFilter *model, Signal taps) {
  return model->size == 0 ? direct_filter(scope, taps)
                          : overlap_save(scope, taps, F32, model->size, model->is_paired);
}

Contender overlap_save_fir(Scope *scope, Signal input, Signal taps) {
  return block_fir(scope, OVERLAP_SAVE, best_overlap_save(scope, taps, input), input, input.length);
}
