// The DSP theorems, as canonicalization patterns. Each is a function that inspects one operation
// and either calls `fires` and rewrites it, or calls `misses` if it nearly applied.
#ifndef DSP_THEOREMS_THEOREMS_H
#define DSP_THEOREMS_THEOREMS_H

#include "dialect/dsp/properties.h"
#include "dialect/dsp/remarks.h"

typedef struct {
  MlirOperation op;
  Optimization name;
  Settings settings;
  Builder b; // before `op`; it has no rewriter when near misses are being looked for
} Match;

// Returns whether the operation was changed.
typedef bool Theorem(Match *match);

// Gives the remark, and says whether to go on and rewrite.
bool fires(Match *match, const char *what);
// Always false.
bool misses(Match *match, const char *why);
// These replace the operation's results, keeping their types. Always true.
bool replace_all_with(Match *match, Values values);
bool replace_with(Match *match, MlirValue value);

// Canonicalization retries each pattern many times, so near misses are reported apart, once.
void explain_near_misses(MlirOperation root);

// symmetry.c
Theorem symmetric_design, symmetric_fir, autocorrelation, dft_symmetry;
// spectra.c
Theorem parseval, dft_fusion;
// cancellation.c
Theorem inverse_transform, double_reverse, double_transpose, resample_pair;
// gain.c
Theorem lms_gain;
// pattern_fusion.c
Theorem map_fusion, map_into_reduce, double_reshape, deal_of_collect, iterate_decomposition;
// pattern_division.c
Theorem split_join, partial_reduction;

// If each element of `value` is the squared magnitude of an element of one complex array, that
// array.
MlirValue squared_magnitude_source(MlirValue value);

#endif
