// The body of a stream.causal, and what its values owe to the length of the input.
#ifndef DSP_CAUSAL_BODY_H
#define DSP_CAUSAL_BODY_H

#include "dialect/dsp/remarks.h"
#include "dialect/ir/uses.h"
#include "dialect/stream/ops.h"
#include "lib/causal/trend.h"

// The most items that a stage holds of one signal, and the most after which its timing repeats.
enum { MAX_HELD = 1 << 26 };

typedef struct {
  MlirOperation causal;
  MlirBlock block;
  MlirValue length;   // of the input: one more argument of the block
  int64_t shortest;   // the body has been rewritten for inputs of at least this length
  bool unrolls_lanes; // every loop over lanes is unrolled, however many they are
  bool is_refused;
  MlirLocation refusal_location;
  const char *refusal;
  IndexMap *lanes;  // for each further argument, which counts lanes, how many there are
  IndexMap *shared; // for each loop that gathers the results of lanes, the signal that it carries
  IndexMap *dependences, *trends;
  Arena arena;
} Body;

Body body_open(MlirOperation causal);
// Drops what is known of its values, as is needed once some have been erased.
void body_forget(Body *body);
void body_close(Body *body);
// Records why it cannot stream, unless there is a reason already. Returns false.
PRINTF_LIKE(3) bool refuse_at(Body *body, MlirOperation op, const char *format, ...);

// ON_LENGTH is scalar arithmetic on the length, and ON_SIGNAL anything else that is not set-up.
typedef enum { SET_UP, ON_LENGTH, ON_SIGNAL } Dependence;

// These take what is in the body's own block, or outside it.
Dependence value_dependence(Body *body, MlirValue value);
Dependence op_dependence(Body *body, MlirOperation op);
Trend trend_of(Body *body, MlirValue scalar);
// Whether it is an integer that grows with the input.
bool grows(Body *body, MlirValue value);

// The array of which this one is a cast, or an update with the same lengths; null if there is none.
MlirValue earlier_version(MlirValue array);
// extent_of, seen through updates, and with the body's own length for that of an input.
MlirValue true_extent(Body *body, Builder *b, MlirValue array, int axis);
// Whether it has a use other than such a question whose answer nobody wanted.
bool is_needed(MlirValue value);
// Has `root`, and all within it, use such extents rather than ask an array for its lengths.
void resolve_lengths(Body *body, MlirOperation root);
// The first axis whose length grows; NO_AXIS if there is none, as for a scalar.
int time_axis(Body *body, MlirValue value);

#endif
