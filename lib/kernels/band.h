// The inner kernel of a resampler. The outputs are a banded matrix times the samples, and the band
// repeats after a period. A period is cut into groups of consecutive outputs. A block is one group
// in each of several periods, held in registers, so that each vector of taps serves all of them.
//
// A step loads a few consecutive samples and repeats them along a vector, which then holds that
// many partial sums of each of its outputs. With one sample per step, nothing is left to add up at
// the end; with a whole vector, the group is so short that its band has few zeros. The ratio and
// the number of taps decide.
#ifndef DSP_KERNELS_BAND_H
#define DSP_KERNELS_BAND_H

#include "dialect/support/integers.h"
#include "lib/lower/lower.h"

static inline int64_t known_or_dynamic(MlirValue value) {
  int64_t known = 0;
  return constant_integer(value, &known) ? known : DYNAMIC;
}

static inline MlirValue divide_up(Builder *b, MlirValue x, MlirValue y) {
  return ir_div(b, ir_add(b, x, ir_plus(b, y, -1)), y);
}

typedef struct {
  int lanes;          // real numbers per vector
  int parts;          // of a sample
  bool mixes_parts;   // the taps have imaginary parts
  int loaded;         // real numbers per step
  int vectors;        // of sums per group
  int periods;        // per block
  int64_t repeats;    // of the shortest period in the one that is used
  double output_cost; // in cycles
} BandBlocking;

// What a blocking is chosen for. Each number may be DYNAMIC.
typedef struct {
  DspElement element;
  bool has_real_taps;
  int64_t up, down, taps, length;
} BandProblem;

BandBlocking choose_band_blocking(const Target *target, BandProblem problem);
int group_length(const BandBlocking *blocking);

// Output i weighs sample n by taps[phase + i * down - n * up].
typedef struct {
  BandBlocking blocking;
  MlirValue up, down, phase;
  MlirValue period, advance; // in outputs, and in samples
  MlirValue groups;          // per period
  MlirValue width;           // the samples that a group reads
  MlirValue table;           // the taps, by group, step and lane
} Band;

// All but the table.
Band band_layout(Builder *b, const BandBlocking *blocking, MlirValue up, MlirValue down,
                 MlirValue phase, MlirValue taps);
// For constant taps, a constant ratio and a constant phase.
MlirValue band_constant_table(Lowering *l, const Band *band, MlirAttribute taps);
MlirValue band_fill_table(Lowering *l, const Band *band, const Array *taps);

// Computes a block's periods into `out` from `at` on. `window` has sample 0 at `origin`, with
// `width` samples before it and one beyond the periods. Returns `total` plus all the outputs, lane
// by lane.
typedef struct {
  const Array *window, *out;
  MlirValue origin, at;
} BandPlace;

MlirValue band_periods(Builder *b, const Band *band, const BandPlace *place, MlirValue total);

#endif
