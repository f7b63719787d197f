// What the scalar operations compute. The builder folds constants with it, and the evaluator
// interprets with it, so the two cannot disagree.
#ifndef DSP_IR_SCALAR_H
#define DSP_IR_SCALAR_H

#include "dialect/ir/ops.h"
#include "dialect/ir/types.h"

// An integer is held sign-extended from its width, except that a true i1 is 1. An f32 is held as
// the double that equals it.
typedef union {
  int64_t integer;
  struct {
    double re, im;
  };
} Scalar;

// The predicates of arith.cmpi and arith.cmpf, by their values there.
enum {
  CMPI_EQ,
  CMPI_NE,
  CMPI_SLT,
  CMPI_SLE,
  CMPI_SGT,
  CMPI_SGE,
  CMPI_ULT,
  CMPI_ULE,
  CMPI_UGT,
  CMPI_UGE
};
enum {
  CMPF_FALSE,
  CMPF_OEQ,
  CMPF_OGT,
  CMPF_OGE,
  CMPF_OLT,
  CMPF_OLE,
  CMPF_ONE,
  CMPF_ORD,
  CMPF_UEQ,
  CMPF_UGT,
  CMPF_UGE,
  CMPF_ULT,
  CMPF_ULE,
  CMPF_UNE,
  CMPF_UNO,
  CMPF_TRUE
};

enum { MAX_SCALAR_OPERANDS = 3 };

typedef struct {
  OpKind kind;     // one with TRAIT_SCALAR
  DspElement from; // of the last operand
  DspElement to;
  int predicate;
} ScalarOp;

ScalarOp scalar_op_of(MlirOperation op);

// Total: what the IR leaves undefined, such as a division by zero, gives 0.
Scalar scalar_apply(ScalarOp op, const Scalar *operands);
// The same for columns of operands, of which those that `op` does not take are NULL.
void scalar_apply_each(ScalarOp op, const Scalar *const *operands, int count, Scalar *results);

static inline uint64_t low_ones(int count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// Without the zeros at its top.
static inline int bit_length(uint64_t value) {
  return value ? 64 - __builtin_clzll(value) : 0;
}

// Wraps an integer or rounds a float to the element's width.
Scalar scalar_narrow(DspElement element, Scalar value);

// Element `index` of an array as it lies in memory.
Scalar scalar_load(DspElement element, const void *data, int64_t index);
void scalar_store(DspElement element, void *data, int64_t index, Scalar value);

#endif
