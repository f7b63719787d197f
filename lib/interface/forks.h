// Shares the turns of parallel loops between threads. An interface first chooses the loops, then
// gives each worker its own copy of the buffers that are allocated inside, and at last outlines
// them.
//
// A loop becomes a function, its "part": i32 PART(worker, workers, captured values...), which runs
// one worker's contiguous range of the turns and returns 0 or the code of a check. In its place
// stands a call of FORK_PREFIX PART(workers, captured values...), which the backend defines.
//
// How LLVM orders and fuses arithmetic depends on the code around it. A request for one thread
// therefore outlines the same loops as one for many, and gives the same bits.
#ifndef DSP_INTERFACE_FORKS_H
#define DSP_INTERFACE_FORKS_H

#include "dialect/ir/builder.h"

#define PART_PREFIX "part."
#define FORK_PREFIX "fork."

// The first arguments of a part.
enum { PART_WORKER, PART_WORKERS, PART_CAPTURES };

typedef struct {
  MlirOperation loop;
  MlirValue workers; // how many this run of the loop gets; defined before it
  MlirValue worker;  // which of them this is; for use inside it
} Fork;

// The outermost parallel loops that may be worth threads, as an stb_ds array.
Fork *choose_forks(MlirOperation function);
void forks_free(Fork *forks);
// The one whose loop holds `op`, or NULL.
const Fork *fork_around(const Fork *forks, MlirOperation op);
void outline_forks(MlirOperation function, const Fork *forks);

// The name of the part that a function of this name runs; NULL unless it is a fork.
const char *part_of_fork(const char *name);

#endif
