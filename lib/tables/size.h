// A cheap first look at an operation, which spares most programs any tracing.
#ifndef DSP_TABLES_SIZE_H
#define DSP_TABLES_SIZE_H

#include "dialect/dsp/ops.h"

// What one run of an operation goes through, taking unknown counts as small.
typedef struct {
  double steps;
  double bit_steps;  // those that work on bits or on narrow integers
  bool is_traceable; // all of it, and in few enough steps
  bool has_loop;     // an scf.for or an scf.while
  bool has_array;    // that it makes
} Size;

Size size_of(MlirOperation op);
Size size_of_block(MlirBlock block);
void size_add(Size *size, Size other, double times);
// Of an scf.for or a nest; DYNAMIC unless it is a constant.
int64_t turn_count(MlirOperation op);

#endif
