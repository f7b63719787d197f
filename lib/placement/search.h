// Finding a good placement. Work is counted in steps, and chance has a fixed seed, so the result
// does not depend on the machine.
#ifndef DSP_PLACEMENT_SEARCH_H
#define DSP_PLACEMENT_SEARCH_H

#include "lib/placement/objective.h"

typedef struct {
  const Option **chosen; // NULL for an actor that has found no core
  Score score;
  CriticalCycle critical;
} Placement;

// search.c

// The placement that a tally holds, with its true score.
Placement judge(Arena *arena, Tally *tally);
// The best that it finds, which may not fit. `effort` is 1, or less for a share of the usual work.
Placement search_placement(const Problem *problem, double effort);

// greedy.c

// Fills an empty tally in this order. Each actor goes where the busiest of the cores and links that
// it touches is least so. Loads below `level` count alike, and then it stays near its neighbours.
void place_greedily(Tally *tally, const int *order, double level);

// moves.c

// Both start from the tally's placement, and leave it with one that is no worse. Annealing seeks a
// short period; `heat` is the share of that by which it lets a step go uphill at first.
void anneal(Tally *tally, double heat, int64_t work, uint64_t *seed);
// This breaks ties, with periods below `floor` counting alike.
void polish(Tally *tally, double floor, int64_t work, uint64_t *seed);

// exhaustive.c

// Replaces `best` by the placement of the least period that fits, if that is better. Returns false
// if the work ran out first; `best` is then the best so far.
bool search_exhaustively(const Problem *problem, Placement *best, int64_t work);

#endif
