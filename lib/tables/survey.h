// Finds the code that would gain from tables, from the outside in, and says why the rest would not.
#ifndef DSP_TABLES_SURVEY_H
#define DSP_TABLES_SURVEY_H

#include "lib/tables/plan.h"

typedef struct {
  MlirOperation *ops;  // stb_ds array: neighbours in a block, without the constants between them
  MlirOperation loop;  // that remarks are about
  MlirOperation strip; // null, or the strip of `loop` whose body `ops` is
  int number;          // in the order of finding
  int turns;           // of the strip
  int written_turns;   // the same in turns of the program's loop, which `loop` may be a strip of
  int depth;           // how many loops repeat it
  Demand demand;
  bool is_bit_serial; // it is a stream's stage with a state, and takes several bits at a time
  double gain;        // each time it runs
  int64_t bytes;
} Candidate;

// An stb_ds array. No two have an operation in common.
Candidate *find_candidates(MlirOperation module);
// Also destroys its strip, unless that has been set to null.
void candidate_free(Candidate *candidate);

#endif
