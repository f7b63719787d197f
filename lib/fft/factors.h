// Chooses the radices and the width of the vectors for a length, by an estimate of their cost.
#ifndef DSP_FFT_FACTORS_H
#define DSP_FFT_FACTORS_H

#include "dialect/dsp/settings.h"

enum { MAX_PASSES = 64 };

typedef struct {
  int lanes;
  int radices[MAX_PASSES]; // in the order of the passes
  int count;
  double cycles; // infinite if the length has a factor that no butterfly takes
} Factors;

// For one transform, whose first pass takes the lanes along the signal and leaves them across its
// own bins.
Factors choose_factors(const Target *target, int most_lanes, int64_t length);
// The same for a convolution, whose last pass also multiplies and turns back.
Factors choose_convolution_factors(const Target *target, int most_lanes, int64_t length);
// For as many transforms as there are lanes.
Factors choose_column_factors(const Target *target, int lanes, int64_t length);
// The length that is the cheapest to transform among those from `least` on.
int64_t cheapest_length(const Target *target, int most_lanes, int64_t least);

#endif
