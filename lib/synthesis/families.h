// The values that a kernel must compute, as flat sums of products, and grouped with their like.
#ifndef DSP_SYNTHESIS_FAMILIES_H
#define DSP_SYNTHESIS_FAMILIES_H

#include "lib/synthesis/kernel.h"

// x * y, or x alone if `y` is NONE.
typedef struct {
  int x, y;
  bool is_negative;
} Term;

// Values that are made in the same way from the same earlier families, and so may share vectors.
typedef struct {
  OpKind kind;  // OP_ADDF for sums
  int *members; // stb_ds array of expressions, in the order of their result or of the code
  int port;     // the result that they belong to, or NONE
  int most_terms;
} Family;

// The arrays are stb_ds arrays.
typedef struct {
  const Kernel *kernel;
  Family *at;   // each needs only those before it
  Term **terms; // by expression
  int term_count, product_count;
  bool has_stages; // some family needs another
} Families;

Families find_families(const Kernel *kernel);
void families_free(Families *families);

#endif
