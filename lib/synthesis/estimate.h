// A cheap first look at an operation, which spares most programs any tracing.
#ifndef DSP_SYNTHESIS_ESTIMATE_H
#define DSP_SYNTHESIS_ESTIMATE_H

#include "dialect/dsp/ops.h"
#include "dialect/dsp/settings.h"

// Of one run of some code.
typedef struct {
  double steps;           // of the evaluator
  double products;        // of real numbers
  double scalar_products; // those that the ordinary lowering makes one at a time
  int written_products;   // the multiplications in its text, outside nests
  int depth;              // of the loops around a product
  double cost;            // under the ordinary lowering, in the units of cost.c
  double longest_sum;     // in real terms
  unsigned precisions;    // a bit for each real element in which something is multiplied or added
  bool has_many_sums;     // a reduction within a map
  bool has_array;
} Estimate;

Estimate estimate_of(MlirOperation op, const Target *target);
void estimate_add(Estimate *total, Estimate part, double times);

// Whether it is arithmetic on floats of small fixed shapes, which no integer from outside steers.
bool is_fixed_arithmetic(MlirOperation op);
// Whether it is such a loop but for where it reads and writes, and carries only arrays of floats.
bool is_shifted_arithmetic(MlirOperation op);

#endif
