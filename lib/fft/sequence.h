// What a transform reads and writes. A sequence builds the code for some consecutive elements, so
// it may be memory, or a computation that then fuses into the transform's first or last pass.
#ifndef DSP_FFT_SEQUENCE_H
#define DSP_FFT_SEQUENCE_H

#include "lib/lower/lower.h"

typedef struct Sequence Sequence;

// An element may be read more than once, and written more than once with the same value.
struct Sequence {
  Number (*read)(Lowering *l, const Sequence *self, MlirValue index, int lanes);
  void (*write)(Lowering *l, const Sequence *self, MlirValue index, Number value);
  const void *data;
  MlirValue at; // such as a row, or where the sequence starts in its data
};

static inline Number sequence_read(Lowering *l, const Sequence *x, MlirValue index, int lanes) {
  return x->read(l, x, index, lanes);
}
static inline void sequence_write(Lowering *l, const Sequence *x, MlirValue index, Number value) {
  x->write(l, x, index, value);
}

// The elements of an array from `start` on. Each sequence lives as long as what it is made from.
Sequence array_sequence(const Array *array, MlirValue start);
// With real and imaginary parts exchanged, which turns a transform into its inverse.
Sequence swapped_sequence(const Sequence *x);
// Real numbers as complex ones: each alone, or two to one.
Sequence real_sequence(const Sequence *x);
Sequence paired_sequence(const Sequence *x);

// Complex numbers as their real parts and then their imaginary parts, which need no shuffles.
typedef struct {
  MlirValue buffer;
  MlirValue apart;
} Planes;

// There is room for one element more, which a mirror image about `length` writes.
Planes planes_alloc(Builder *b, DspElement part, MlirValue length);
Planes planes_constant(Lowering *l, DspElement part, const Scalar *values, int64_t length);
Sequence planes_sequence(const Planes *planes);

// How many of `part` a vector holds.
int lanes_for(const Lowering *l, DspElement part);
// Elements from..to. A NULL source is all zeros of `part`.
void sequence_copy(Lowering *l, const Sequence *target, const Sequence *source, MlirValue from,
                   MlirValue to, DspElement part);
Number number_reversed(Builder *b, Number x);

#endif
