// Building and reading the operations that hold patterns. Dsp.td says what each one means.
#ifndef DSP_DSP_PATTERNS_H
#define DSP_DSP_PATTERNS_H

#include "dialect/dsp/ops.h"

// A dsp.each or a dsp.fold. Its first operand is its count, and its first region takes the index.
bool is_pattern(MlirOperation op);
bool holds_pattern(MlirOperation root);
// One that works on a share of the rows of another.
bool is_piece(MlirOperation pattern);
void mark_piece(MlirOperation pattern);

void dsp_yield(Builder *b, Values values);
MlirValue dsp_row(Builder *b, MlirValue x, MlirValue index);
// Whether it is a dsp.row at the index of `pattern`.
bool is_own_row(MlirOperation op, MlirOperation pattern);

// `lengths` has those of each row that `body` yields, in order.
MlirOperation dsp_each(Builder *b, MlirValue count, Values lengths, MlirBlock body);
// Of an axis of a result; null if the first row decides it.
MlirValue each_length(MlirValue result, int axis);
// What stands for such a length.
MlirValue undecided_length(Builder *b);

// In the order of what they allow.
typedef enum { IN_ORDER, ASSOCIATIVE, COMMUTATIVE } Grouping;

typedef struct {
  MlirValue count;
  Values initial; // none if the first terms are the state
  MlirBlock terms, step;
  Grouping grouping;
} Fold;

MlirOperation dsp_fold(Builder *b, Fold fold);
Grouping grouping_of(MlirOperation fold);

// How rows are shared out.
typedef struct {
  int64_t rows, pieces;
  bool is_interleaved;
} Dealing;

// The rows of one piece are `count` from `first`, `stride` apart.
typedef struct {
  int64_t first, stride, count;
} Share;

Share share_of_piece(Dealing dealing, int64_t piece);
// Each array has a fixed shape.
MlirOperation dsp_deal(Builder *b, MlirValue x, Dealing dealing);
MlirValue dsp_collect(Builder *b, Values pieces, Dealing dealing);
Dealing dealing_of(MlirOperation op); // of either

// The fault of one of these operations, or NULL.
const char *verify_pattern(MlirOperation op);

#endif
