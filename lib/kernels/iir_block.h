// The block form of a recursion, which advances by whole vectors of samples.
#ifndef DSP_KERNELS_IIR_BLOCK_H
#define DSP_KERNELS_IIR_BLOCK_H

#include "lib/lower/lower.h"

typedef struct {
  Array x, b, a, state, y;
  DspElement precision; // f32 or f64
  int64_t tile_length;
  int copies; // of each number in the plain form, one in each lane
} Recursion;

typedef struct {
  MlirValue from, to;
} Stretch;

// Its scratch arrays have the precision of the recursion, and a row for each part of a number.
typedef struct {
  Array responses;
  BlockShape shape;
  Array states; // of whole groups
  Array staged; // a tile; it has no buffer if the signal is real and of that precision
} BlockForm;

BlockForm block_form(Builder *b, const Recursion *r, const Array *responses, BlockShape shape);

// Filters the whole blocks at the start of a tile, and returns where they end. If it meets a number
// that is not finite, it leaves the state as it was and returns the start: the zeros of its
// matrices would carry a NaN back to earlier outputs.
MlirValue recurse_by_blocks(Builder *b, const Recursion *r, const BlockForm *form, Stretch tile);

#endif
