// The state of the analysis, shared by the files of this folder.
#ifndef DSP_RANGES_ANALYSIS_H
#define DSP_RANGES_ANALYSIS_H

#include "dialect/stream/ops.h"
#include "lib/ranges/ranges.h"

// Keyed by MLIR handles. Starts as all zeros.
typedef struct {
  IndexMap *places;
  Interval *intervals; // stb_ds array
} IntervalMap;

// What a value was before an assumption narrowed it.
typedef struct {
  MlirValue value;
  Interval interval;
} Undo;

struct Ranges {
  Question *questions;  // stb_ds array
  Interval *answers;    // likewise
  IndexMap *asked;      // from an operation to its last question
  intptr_t *earlier;    // stb_ds array: from a question to the one before at that operation
  IndexMap *relevant;   // the values that they depend on, and the operations that lead to those
  MlirOperation *keeps; // stb_ds array

  IntervalMap now;  // at this point of the walk; of a keep, what it kept
  IntervalMap ever; // at any point of a walk that counts
  Undo *undos;      // stb_ds array
  Wide
      *thresholds; // stb_ds array: what has been compared with, and so may be where a counter stops
  MlirOperation guessing; // the innermost loop around this point that still seeks its fixed point
  int replays;            // how many loops around it are being walked turn by turn
  int64_t fuel;           // operations left to visit before loops are given up on
};

// values.c

// Whether the analysis has an interval for it, and of how many bits.
bool is_countable(MlirValue value);
int width_of(MlirValue value);
// NULL if it has none.
Interval *interval_in(const IntervalMap *map, const void *key);
void interval_put(IntervalMap *map, const void *key, Interval interval);

// As it was last defined or narrowed; and that, refined from its operands.
Interval stored_interval(const Ranges *ranges, MlirValue value);
Interval interval_now(Ranges *ranges, MlirValue value);
// Of the result of an operation without regions, from its operands.
Interval derive_interval(Ranges *ranges, MlirValue value);

// conditions.c

// Narrows what a condition speaks of, and returns false if it cannot have that truth.
bool assume(Ranges *ranges, MlirValue condition, bool truth);
// Takes back all but the first `count` narrowings.
void retract(Ranges *ranges, ptrdiff_t count);

// relevance.c

void find_relevant(Ranges *ranges, MlirOperation function);
static inline bool is_relevant(const Ranges *ranges, const void *value_or_op) {
  return index_map_get(ranges->relevant, value_or_op) != ABSENT;
}

// ranges.c

void define_interval(Ranges *ranges, MlirValue value, Interval interval);
// All of a block but its terminator. What its checks show is assumed until it is retracted.
void interpret_block(Ranges *ranges, MlirBlock block);
// Joins the operands of `op` from `first` on into as many intervals.
void join_operands(Ranges *ranges, MlirOperation op, intptr_t first, Interval *into);
// An stb_ds array of empty intervals.
NEVER_NULL Interval *no_intervals(intptr_t count);

// loops.c

// An scf.for, an scf.while or a stream.repeat.
void interpret_loop(Ranges *ranges, MlirOperation loop);

#endif
