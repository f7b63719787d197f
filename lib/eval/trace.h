// Runs operations whose inputs are not all known, and leaves straight-line code for what depends on
// those. Loops unroll, branches become selects, and local arrays dissolve into their elements. An
// array from outside is only viewed: x[i * k + j] reads it at the origin i * k and the offset j.
#ifndef DSP_EVAL_TRACE_H
#define DSP_EVAL_TRACE_H

#include "lib/eval/evaluator.h"

// Places in row-major order whose origins are equal lie a known distance apart.
typedef struct {
  int origin;
  int64_t offset;
} Place;

enum { CONSTANT_ORIGIN = 0 };

// A tensor.extract from an array from outside that is not a constant.
typedef struct {
  MlirValue element;
  Place place;
} Load;

// The arrays are stb_ds arrays.
typedef struct {
  MlirValue *results;
  Load *loads;
  double work;         // what the operations take as they are, in the units of cost_of
  const char *failure; // NULL, or what could not be traced
} Trace;

// Builds scalar operations, reads and checks at `b`, and after them the arrays among `results`.
// The budget's elements are those of an array that is made or written whole.
Trace trace(const MlirOperation *ops, intptr_t count, Values results, Budget *budget, Builder *b);
void trace_free(Trace *trace);
// The values that are used beyond these operations of one block. An stb_ds array.
MlirValue *values_left_by(const MlirOperation *ops, intptr_t count);

// Whether this kind of operation can be traced, if its lengths and counts allow.
bool is_traceable(MlirOperation op);
// So can such a convolution, though it has a kernel that is better unless it is very short.
bool is_traceable_conv(MlirOperation op);
// About how many instructions an operation without regions takes. Addressing is free.
double cost_of(MlirOperation op);

// Loops on vectors take about this many elements at a time.
enum { TYPICAL_LANES = 8 };

#endif
