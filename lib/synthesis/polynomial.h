// Normal forms of real expressions: equal forms are equal functions of the inputs.
//
// The variables are the inputs, the constants, the opaque functions of normal forms, and any factor
// that is itself more than a variable. The last keeps a chain of products from growing
// exponentially. Coefficients only count, so they are exact. Nothing cancels and zero is a factor
// like any other, so a form also tells x + 0 * y and x + y - y from x, as an infinity would.
#ifndef DSP_SYNTHESIS_POLYNOMIAL_H
#define DSP_SYNTHESIS_POLYNOMIAL_H

#include "dialect/support/arena.h"
#include "dialect/support/containers.h"

#include <stdbool.h>

// `times` times the variable x, and times y unless that is 0.
typedef struct {
  int x, y;
  int is_negative;
  int times;
} Monomial;

// All zeros is rubbish, which equals nothing and spoils whatever it enters.
typedef struct {
  const Monomial *at; // sorted
  int count;
  bool is_known;
} Polynomial;

// Starts as all zeros.
typedef struct {
  Arena arena;
  IndexMap *variables;
  int variable_count;
  int64_t monomial_count;
} Algebra;

Polynomial polynomial_constant(Algebra *algebra, double value);
Polynomial polynomial_input(Algebra *algebra, int port, int place);
Polynomial polynomial_opaque(Algebra *algebra, int kind, int predicate, const Polynomial *operands,
                             int count);
Polynomial polynomial_negated(Algebra *algebra, Polynomial p);
Polynomial polynomial_sum(Algebra *algebra, Polynomial p, Polynomial q);
Polynomial polynomial_product(Algebra *algebra, Polynomial p, Polynomial q);
bool polynomial_equal(Polynomial p, Polynomial q);
void algebra_free(Algebra *algebra);

#endif
