// Builds the code that follows from a choice of packing for each family.
#ifndef DSP_SYNTHESIS_PACKER_H
#define DSP_SYNTHESIS_PACKER_H

#include "lib/synthesis/code.h"
#include "lib/synthesis/families.h"

// Which terms of different lanes are computed together. CROSSED is in order, except that odd
// lanes swap each pair, as in the other way to multiply complex numbers.
typedef enum { IN_ORDER, BY_FIRST_FACTOR, BY_SECOND_FACTOR, CROSSED, ALIGNMENT_COUNT } Alignment;

// What becomes of the end of a row that fills no vector. One that overlaps starts earlier instead,
// and computes some members again.
typedef enum { PADDED_TAIL, OVERLAPPING_TAIL, WIDE_TAIL, TAIL_COUNT } Tail;

// What is negated where the lanes of a round differ in sign.
typedef enum { FLIP_TOTAL, FLIP_FIRST_FACTOR, FLIP_SECOND_FACTOR, FLIP_COUNT } Flip;

typedef struct {
  int lanes;
  int row;            // no vector spans the end of a row, unless it holds whole rows
  bool is_transposed; // the rows are taken across the members
  bool is_spread;     // the lanes hold the terms of one sum, and are added up afterwards
  bool is_by_strips;  // tiles go down a result, one vector wide; only with tails that overlap
  bool is_halved;     // each sum is two, which do not wait for each other
  Tail tail;
  Alignment alignment;
  Flip flip;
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

typedef struct {
  int start, width;
} Span;

// gather.c

// A small local array is copied in whole and then ever shorter vectors. An access that crosses
// those keeps LLVM from holding it in registers, and makes the processor wait for its stores.
bool is_in_registers(const Code *code, int port);
// The vector of such an array that has this place, or all of any other array.
Span span_around(const Code *code, int port, int place);
// A step with these expressions in its lanes, and anything where one is NONE.
int gather_lanes(Packer *packer, const int *wanted, int lanes);

// sums.c

// `y` may be NONE.
int add_vectors(Code *code, int x, int y);
void compute_sums(Packer *packer, Sums *tile, int count, const Packing *packing);

// stores.c

void add_store(Code *code, int port, int place, int value);
// Stores as much of each result as has been computed without a gap.
void store_ready(Packer *packer);

// packer.c: replaces the steps of `code`.
void pack_kernel(const Families *families, const Packing *packings, Code *code);

// search.c: leaves the cheapest code that it finds, and returns false if none is short enough. What
// it does is taken from `work`, in terms and steps packed.
bool search_packings(const Families *families, Code *code, int64_t *work);

#endif
