// A tree of pipes as the row of its stages. How `>>>` is grouped makes no difference.
#ifndef DSP_STREAM_LINEUP_H
#define DSP_STREAM_LINEUP_H

#include "dialect/stream/ops.h"

typedef struct {
  MlirOperation pipe;
  MlirBlock *stages;  // stb_ds array; each is a side of one of the pipes
  ptrdiff_t computer; // ABSENT if there is none
} Lineup;

// A thread boundary stays where it is, and a side that does more than set up a pipe is one stage.
Lineup lineup_of(MlirOperation pipe);

// The first stream operation of a stage, if all before it is set-up that could as well run before
// the pipeline starts; otherwise null.
MlirOperation after_setup(MlirBlock stage);
// Moves all that precedes `op`, up to the side of the lineup's pipe that holds it, before that
// pipe.
void hoist_setup(const Lineup *lineup, MlirOperation op);

// Puts `stage`, a block that belongs to no region, in the place of `count` transformers.
void merge_stages(Lineup *lineup, ptrdiff_t first, ptrdiff_t count, MlirBlock stage);
// Replaces the pipe by one of the stages as they are now, and frees the lineup.
void rebuild_pipe(Lineup *lineup);

#endif
