// Shares the turns of parallel loops between threads. An interface first chooses the loops, then
// gives each worker its own copy of the buffers that are allocated inside, and at last outlines
// them.
//
// The turns are cut into contiguous shares, several for each worker, so that one that is slow or
// starts late can take fewer. A loop becomes a function, its "part", which runs one share with one
// worker's buffers, and returns 0 or the code of a check:
//
//   i32 PART(worker, share, shares, captured values...)
//
// In its place stands a call of this function, which the backend defines:
//
//   i32 FORK_PREFIX PART(workers, shares, captured values...)
//
// How LLVM orders and fuses arithmetic depends on the code around it. A request for one thread
// therefore outlines the same loops as one for many, and gives the same bits.
#ifndef DSP_INTERFACE_FORKS_H
#define DSP_INTERFACE_FORKS_H

#include "dialect/ir/builder.h"

#define PART_PREFIX "part."
#define FORK_PREFIX "fork."

// The first arguments of a part, and of a fork.
enum { PART_WORKER, PART_SHARE, PART_SHARES, PART_CAPTURES };
enum { FORK_WORKERS, FORK_SHARES };

typedef struct {
  MlirOperation loop;
  MlirValue workers, shares; // how many this run of the loop gets; defined before it
  MlirValue worker, share;   // which of them this is; for use inside it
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
