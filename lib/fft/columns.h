// Transforms whose elements are whole vectors, so that each lane holds a transform of its own and
// nothing is shuffled. They go by decimation in frequency, in place and depth first, and the last
// pass gathers the bins in their natural order.
#ifndef DSP_FFT_COLUMNS_H
#define DSP_FFT_COLUMNS_H

#include "lib/fft/factors.h"
#include "lib/fft/roots.h"

// An entry of a schedule: a pass, and its first row of twiddles.
enum { ENTRY_RADIX, ENTRY_SIZE, ENTRY_ROW, ENTRY_FIELDS };

typedef struct {
  DspElement part;
  int lanes;
  MlirValue length;
  MlirValue leaf; // a stretch of this length goes through all its passes while it is in cache
  const int64_t *known_places; // NULL if they are computed at run time
  MlirValue places;            // of the blocks that the last pass takes, in the order of their bins
  int last_radix;
  // The passes before the last: a list of them, or for a run-time length a table in `schedule`.
  const int *radices;
  const Roots *twiddles;
  int count;
  MlirValue schedule, scheduled;
} Columns;

Columns columns_fixed(Lowering *l, DspElement part, int lanes, const int *radices, int count);
// `length` is a product of `radices`, which are tried in their order. It is at most `capacity`.
Columns columns_open(Lowering *l, DspElement part, int lanes, MlirValue length, MlirValue capacity,
                     const int *radices, int count);
// Whether `length`, which is positive, is such a product.
MlirValue is_product_of(Builder *b, MlirValue length, const int *radices, int count);

// Space for `count` columns, one after another.
MlirValue columns_alloc(Builder *b, const Columns *columns, MlirValue capacity, int count);
Number column_load(Builder *b, const Columns *columns, MlirValue work, MlirValue index);
void column_store(Builder *b, const Columns *columns, MlirValue work, MlirValue index, Number x);

typedef void BinSink(Lowering *l, const void *data, MlirValue column, MlirValue bin, Number value);

void columns_transform(Lowering *l, const Columns *columns, MlirValue work, int count,
                       BinSink *sink, const void *data);

// A convolution needs the bins in no particular order, so these leave them where they fall.

// The passes alone, in place.
void columns_scramble(Lowering *l, const Columns *columns, MlirValue work, int count);

// Transforms, multiplies by a scrambled `response` and transforms back, a leaf at a time. The
// result has its parts swapped.
void columns_convolve(Lowering *l, const Columns *columns, MlirValue work, int count,
                      MlirValue response);

#endif
