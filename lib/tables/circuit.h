// The bits of each value of traced code, in terms of those of its sources: the integers that come
// from outside, that are read from arrays, or that depend on too much to be followed further.
#ifndef DSP_TABLES_CIRCUIT_H
#define DSP_TABLES_CIRCUIT_H

#include "lib/eval/trace.h"
#include "lib/tables/bits.h"

// A word that holds consecutive input bits: one source, or neighbours in an array.
typedef struct {
  MlirValue value; // of an array: one of the elements read
  int count;       // of elements; 0 if it is not a piece of an array
  bool is_whole;   // the piece is all of the array; otherwise it starts at `value`
  int first_input; // ABSENT until it is needed
  int width;
} Carrier;

typedef struct {
  MlirValue value;
  int first_input, width;
  uint64_t ones; // the bits that it can have
} Source;

typedef struct {
  Algebra algebra;
  MlirBlock block;
  IndexMap *words;
  IndexMap *pieces; // from an element that is read to its Piece
  IndexMap *is_source;
  Carrier *carriers; // stb_ds array
  Source *sources;   // stb_ds array
  int input_count;
  int carrier_of[MAX_INPUT_BITS];
} Circuit;

void circuit_init(Circuit *circuit, MlirBlock block, const Trace *trace, int key_limit);
void circuit_free(Circuit *circuit);

const Word *word_of(Circuit *circuit, MlirValue scalar);
// The operation that computes `value` from other scalars in the block; null if there is none.
MlirOperation computing_op(const Circuit *circuit, MlirValue value);
// Whether it is a source although an operation computes it.
bool is_cut(const Circuit *circuit, MlirValue value);

#endif
