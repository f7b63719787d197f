// The specification of a kernel: an expression for each real number that it puts out.
#ifndef DSP_SYNTHESIS_KERNEL_H
#define DSP_SYNTHESIS_KERNEL_H

#include "lib/eval/evaluator.h"

enum { NONE = -1, MAX_OPERANDS = 4, MAX_KERNEL_ELEMENTS = 5000 };

// OP_EXTRACT reads a place of a port. OP_ADDF, OP_NEGF and OP_MULF make polynomials, and the others
// are opaque. OP_SELECT compares its first two operands, and gives the third or else the fourth.
typedef struct {
  OpKind kind;
  int predicate;
  int operands[MAX_OPERANDS]; // earlier expressions, and then NONE
  int port, place;
  double constant;
} Expr;

// An array, as the real numbers that lie in its buffer, or one part of a scalar.
typedef struct {
  MlirValue value;
  MlirValue whole; // of which it is a slice that is read in place, or null
  int part;
  Shape shape; // of rank 0 for a scalar
  int size, row;
  bool is_local;   // other code has just written it, or is about to read it, as one flat run
  bool is_carried; // by a loop around the kernel
  int *exprs;      // what a result holds, as an stb_ds array; NULL for an input
} KernelPort;

// The arrays are stb_ds arrays.
typedef struct {
  DspElement real;
  bool is_complex;
  Expr *exprs;
  IndexMap *known;
  KernelPort *ports; // the inputs come first
} Kernel;

// Equal expressions are one. Adding a zero and negating twice make nothing new.
int kernel_expr(Kernel *kernel, Expr expr);
int kernel_constant(Kernel *kernel, double value);
int kernel_read(Kernel *kernel, int port, int place);
// `y` is NONE if there is one operand.
int kernel_apply(Kernel *kernel, OpKind kind, int x, int y);
void kernel_free(Kernel *kernel);

// Whether the operation on floats has a meaning as expressions.
bool is_liftable(OpKind kind);
// Evaluates the operations symbolically. Returns NULL, or why they are no kernel.
const char *lift_kernel(Kernel *kernel, const MlirOperation *ops, intptr_t count, Values results,
                        Budget *budget);

#endif
