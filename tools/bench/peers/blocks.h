// FIR filters that work a block at a time, so that a chain of steps can stay in the cache.
#ifndef DSP_BENCH_BLOCKS_H
#define DSP_BENCH_BLOCKS_H

#include "tools/bench/contender.h"

// Lengths here count floats, so a complex sample is two.
typedef struct BlockFilter {
  const char *method;
  size_t size; // of its transforms, or 0
  bool is_paired;
  size_t history;
  size_t block;
  // Computes a block of y from the same block of x, and the history before it.
  void (*run)(const struct BlockFilter *self, const float *x, float *y);
  void *state;
  // Room for the blocks that reach beyond a signal's ends.
  float *staged_input; // has the history before it
  float *staged_output;
} BlockFilter;

// A vectorised loop, for real signals.
BlockFilter direct_filter(Scope *scope, Signal taps);

// The same for an odd number of symmetric taps, in which two samples share a multiplication.
BlockFilter folded_filter(Scope *scope, Signal taps);

// Overlap-save on FFTW. `size` is that of the transforms. Two blocks of a real signal can go
// through them as the parts of one complex signal.
BlockFilter overlap_save(Scope *scope, Signal taps, Element element, size_t size, bool is_paired);

BlockFilter fastest_filter(const BlockFilter *filters, size_t count, Signal input);

// The fastest overlap-save for signals like `input`.
BlockFilter best_overlap_save(Scope *scope, Signal taps, Signal input);

// The fastest of that and the direct filter.
BlockFilter best_filter(Scope *scope, Signal taps, Signal input);

// A direct or overlap-save filter of a real signal, with as many other taps.
BlockFilter filter_like(Scope *scope, const BlockFilter *model, Signal taps);

// The block of x that starts at `from`, with zeros where it or its history lies outside x.
const float *input_block(const BlockFilter *filter, const float *x, size_t length, size_t from);

// Filters a block into y, which has room for only so many floats.
void filter_block(const BlockFilter *filter, const float *x, float *y, size_t room);

// The first `length` samples of the convolution.
Contender block_fir(Scope *scope, const char *name, BlockFilter filter, Signal input,
                    size_t length);

// Gives a filter its staging room.
BlockFilter with_staging(Scope *scope, BlockFilter filter);

#endif
