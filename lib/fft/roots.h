// Tables of roots of unity. A short one of known size is a constant, and any other is computed in
// the work area.
#ifndef DSP_FFT_ROOTS_H
#define DSP_FFT_ROOTS_H

#include "lib/lower/lower.h"

enum { MAX_CONSTANT_ROOTS = 1 << 17 };

// The exponent of exp(-2 pi j / order) in a lane of a column of the row that starts at s.
typedef enum {
  ROOTS_ALONG,  // (s + lane) * (column + 1)
  ROOTS_POWERS, // s * (lane + 1)
  ROOTS_CHIRP,  // (s + lane)^2
} RootPattern;

typedef struct {
  RootPattern pattern;
  DspElement part;
  int lanes;
  bool is_separated; // the lanes are in the order of separated_lane
  int columns;
  int64_t row_step;     // between the starts of rows
  MlirValue last_start; // which none exceeds; may be null
  MlirValue rows, order;
  MlirValue buffer; // each column of each row: its real parts, then its imaginary parts
} Roots;

// Gives `roots` a buffer that holds them.
void roots_make(Lowering *l, Roots *roots);
// The same in two steps, for tables that share a buffer of `rows` rows.
void roots_alloc(Builder *b, Roots *roots, MlirValue rows);
void roots_fill(Lowering *l, const Roots *roots, MlirValue first_row);
// The roots for 0..count, a vector to a row.
Roots roots_in_order(Lowering *l, RootPattern pattern, DspElement part, int lanes, MlirValue count,
                     MlirValue order);

Number roots_vector(Builder *b, const Roots *roots, MlirValue row, int column);
Number roots_lane(Builder *b, const Roots *roots, MlirValue row, MlirValue lane);
// Of roots in order: one, or a whole row.
Number roots_at(Builder *b, const Roots *roots, MlirValue index, int lanes);

#endif
