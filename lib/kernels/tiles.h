// Runs a filter over a signal tile by tile, so that its inner loop never meets an edge. A tile
// whose samples are all in the signal reads them in place. Any other reads a staged copy, in which
// the filter's state stands before the signal and zeros stand around both; this is the only place
// where a kernel sees its history.
#ifndef DSP_KERNELS_TILES_H
#define DSP_KERNELS_TILES_H

#include "lib/lower/lower.h"

typedef struct {
  Array samples;
  MlirValue base; // where the first that was asked for lies
} Window;

// `reach` samples from `first` on, wherever they lie. `history` is NULL for a zero state.
Window open_window(Lowering *l, const Array *signal, const Array *history, MlirValue first,
                   MlirValue reach);

typedef struct {
  const Array *signal;
  const Array *history; // NULL for a zero state
  MlirValue offset;     // the newest sample that output 0 reads
  MlirValue span;       // how many samples one output reads
  MlirValue length;     // of the output
  int64_t tile_length;
  bool overlaps; // the last tile moves back so as to be whole, and repeats some outputs
} Tiling;

typedef struct {
  Loop loop;       // its index is `start`, unless tiles overlap
  MlirValue count; // of outputs, less than the tile's length only at the end
  MlirValue first; // the oldest sample that it reads, which may lie before the signal
  Array window;    // holds that sample at `base`, and what a whole tile reads after it
  MlirValue base;
  MlirValue start; // its first output
} Tile;

// The caller ends the tile's loop.
Tile tile_begin(Lowering *l, const Tiling *tiling);

// `a` if the condition holds, else `b`, as a one-dimensional array.
Array choose_array(Builder *builder, MlirValue condition, const Array *a, const Array *b);

#endif
