// Reads and stores at places that lie at known distances, as whole vectors and shuffles.
#ifndef DSP_LOWER_SHUFFLES_H
#define DSP_LOWER_SHUFFLES_H

#include "lib/lower/array.h"

// Lane k is base + at[k].
typedef struct {
  MlirValue base; // null for 0
  int lanes;
  int64_t at[MAX_LANES];
} Offsets;

// Null if the places are too far apart for that to pay.
Number load_shuffled(Builder *b, const Array *array, const Offsets *positions, int vector_bytes);
// Returns false in that case. It also rewrites what lies between the places, unchanged.
bool store_shuffled(Builder *b, const Array *array, const Offsets *positions, Number value,
                    int vector_bytes);

#endif
