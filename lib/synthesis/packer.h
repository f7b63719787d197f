// Builds the code that follows from a choice of packing for each family.
#ifndef DSP_SYNTHESIS_PACKER_H
#define DSP_SYNTHESIS_PACKER_H

#include "lib/synthesis/code.h"
#include "lib/synthesis/families.h"

// Which terms of different lanes are computed together.
typedef enum { IN_ORDER, BY_FIRST_FACTOR, BY_SECOND_FACTOR, ALIGNMENT_COUNT } Alignment;

// What becomes of the end of a row that fills no vector. One that overlaps starts earlier instead,
// and computes some members again.
typedef enum { PADDED_TAIL, OVERLAPPING_TAIL, WIDE_TAIL, TAIL_COUNT } Tail;

typedef struct {
  int lanes;
  int row;            // no vector spans the end of a row, unless it holds whole rows
  bool is_transposed; // the rows are taken across the members
  bool is_spread;     // the lanes hold the terms of one sum, and are added up afterwards
  Tail tail;
  Alignment alignment;
  int tile;         // how many vectors advance together, and so share their operands in registers
  bool is_isolated; // each tile is a piece
} Packing;

// Where a computed value is.
typedef struct {
  int step, lane;
} Home;

typedef struct {
  const Families *families;
  Code *code;
  Home *homes; // by expression
  int *stored; // by port: how many places are done
} Packer;

// A vector of sums.
typedef struct {
  int lanes;
  const Term *terms[MOST_LANES]; // stb_ds arrays; NULL where a lane is not used
  int step;                      // that holds it, once it is computed
} Sums;

// gather.c: a step with these expressions in its lanes, and anything where one is NONE.
int gather_lanes(Packer *packer, const int *wanted, int lanes);

// sums.c
void compute_sums(Packer *packer, Sums *tile, int count, Alignment alignment);

// stores.c: stores as much of each result as has been computed without a gap.
void store_ready(Packer *packer);

// packer.c: replaces the steps of `code`.
void pack_kernel(const Families *families, const Packing *packings, Code *code);

// search.c: returns the cost of the cheapest code that it finds, which may be infinite. What it
// does is taken from `work`, in terms packed.
double search_packings(const Families *families, Code *code, int64_t *work);

#endif
