// Every operation that the compiler builds or recognises, and how to move around the IR.
#ifndef DSP_IR_OPS_H
#define DSP_IR_OPS_H

#include "dialect/support/annotations.h"

#include <mlir-c/IR.h>

enum {
  TRAIT_PURE = 1 << 0,                  // has no effect beyond its results
  TRAIT_SCALAR = (1 << 1) | TRAIT_PURE, // arithmetic, which acts on each lane of a vector
  TRAIT_RELAXED = 1 << 2,               // takes fast-math flags
  TRAIT_COSTLY = 1 << 3,                // takes far longer than a load
  TRAIT_LIBM = 1 << 4,                  // is accurate only as a call of the C library
  TRAIT_STREAM = 1 << 5,                // belongs to the stream dialect
  TRAIT_FLOW = 1 << 6,                  // belongs to the flow dialect
  TRAIT_PATTERN = 1 << 7,               // is gone after dsp-expand-patterns
};

#define TRAIT_FLOAT (TRAIT_SCALAR | TRAIT_RELAXED)
#define TRAIT_SLOW (TRAIT_SCALAR | TRAIT_COSTLY)
#define TRAIT_CALLED (TRAIT_SLOW | TRAIT_LIBM)

// X(enumerator, name, traits), sorted by name: op_kind searches it by bisection.
#define OPS(X)                                                                                     \
  X(AFFINE_FOR, "affine.for", 0)                                                                   \
  X(AFFINE_LOAD, "affine.load", 0)                                                                 \
  X(AFFINE_STORE, "affine.store", 0)                                                               \
  X(AFFINE_YIELD, "affine.yield", 0)                                                               \
  X(ADDF, "arith.addf", TRAIT_FLOAT)                                                               \
  X(ADDI, "arith.addi", TRAIT_SCALAR)                                                              \
  X(ANDI, "arith.andi", TRAIT_SCALAR)                                                              \
  X(BITCAST, "arith.bitcast", TRAIT_SCALAR)                                                        \
  X(CMPF, "arith.cmpf", TRAIT_SCALAR)                                                              \
  X(CMPI, "arith.cmpi", TRAIT_SCALAR)                                                              \
  X(CONSTANT, "arith.constant", TRAIT_PURE)                                                        \
  X(DIVF, "arith.divf", TRAIT_SLOW)                                                                \
  X(DIVSI, "arith.divsi", TRAIT_SLOW)                                                              \
  X(DIVUI, "arith.divui", TRAIT_SLOW)                                                              \
  X(EXTF, "arith.extf", TRAIT_SCALAR)                                                              \
  X(EXTSI, "arith.extsi", TRAIT_SCALAR)                                                            \
  X(EXTUI, "arith.extui", TRAIT_SCALAR)                                                            \
  X(FPTOSI, "arith.fptosi", TRAIT_SCALAR)                                                          \
  X(FPTOUI, "arith.fptoui", TRAIT_SCALAR)                                                          \
  X(INDEX_CAST, "arith.index_cast", TRAIT_SCALAR)                                                  \
  X(MAXIMUMF, "arith.maximumf", TRAIT_SCALAR)                                                      \
  X(MAXSI, "arith.maxsi", TRAIT_SCALAR)                                                            \
  X(MAXUI, "arith.maxui", TRAIT_SCALAR)                                                            \
  X(MINIMUMF, "arith.minimumf", TRAIT_SCALAR)                                                      \
  X(MINSI, "arith.minsi", TRAIT_SCALAR)                                                            \
  X(MINUI, "arith.minui", TRAIT_SCALAR)                                                            \
  X(MULF, "arith.mulf", TRAIT_FLOAT)                                                               \
  X(MULI, "arith.muli", TRAIT_SCALAR)                                                              \
  X(NEGF, "arith.negf", TRAIT_SCALAR)                                                              \
  X(ORI, "arith.ori", TRAIT_SCALAR)                                                                \
  X(REMF, "arith.remf", TRAIT_SLOW)                                                                \
  X(REMSI, "arith.remsi", TRAIT_SLOW)                                                              \
  X(REMUI, "arith.remui", TRAIT_SLOW)                                                              \
  X(SELECT, "arith.select", TRAIT_SCALAR)                                                          \
  X(SHLI, "arith.shli", TRAIT_SCALAR)                                                              \
  X(SHRSI, "arith.shrsi", TRAIT_SCALAR)                                                            \
  X(SHRUI, "arith.shrui", TRAIT_SCALAR)                                                            \
  X(SITOFP, "arith.sitofp", TRAIT_SCALAR)                                                          \
  X(SUBF, "arith.subf", TRAIT_FLOAT)                                                               \
  X(SUBI, "arith.subi", TRAIT_SCALAR)                                                              \
  X(TRUNCF, "arith.truncf", TRAIT_SCALAR)                                                          \
  X(TRUNCI, "arith.trunci", TRAIT_SCALAR)                                                          \
  X(UITOFP, "arith.uitofp", TRAIT_SCALAR)                                                          \
  X(XORI, "arith.xori", TRAIT_SCALAR)                                                              \
  X(MODULE, "builtin.module", 0)                                                                   \
  X(UNREALIZED_CAST, "builtin.unrealized_conversion_cast", TRAIT_PURE)                             \
  X(BRANCH, "cf.br", 0)                                                                            \
  X(COND_BRANCH, "cf.cond_br", 0)                                                                  \
  X(COMPLEX_ABS, "complex.abs", TRAIT_SLOW)                                                        \
  X(COMPLEX_ADD, "complex.add", TRAIT_SCALAR)                                                      \
  X(COMPLEX_CONJ, "complex.conj", TRAIT_SCALAR)                                                    \
  X(COMPLEX_CONSTANT, "complex.constant", TRAIT_PURE)                                              \
  X(COMPLEX_CREATE, "complex.create", TRAIT_SCALAR)                                                \
  X(COMPLEX_DIV, "complex.div", TRAIT_SLOW)                                                        \
  X(COMPLEX_IM, "complex.im", TRAIT_SCALAR)                                                        \
  X(COMPLEX_MUL, "complex.mul", TRAIT_SCALAR)                                                      \
  X(COMPLEX_NEG, "complex.neg", TRAIT_SCALAR)                                                      \
  X(COMPLEX_RE, "complex.re", TRAIT_SCALAR)                                                        \
  X(COMPLEX_SUB, "complex.sub", TRAIT_SCALAR)                                                      \
  X(CALL, "dsp.call", 0)                                                                           \
  X(CAST, "dsp.cast", TRAIT_PURE)                                                                  \
  X(CHECK, "dsp.check", 0)                                                                         \
  X(COLLECT, "dsp.collect", TRAIT_PURE | TRAIT_PATTERN)                                            \
  X(CONV, "dsp.conv", TRAIT_PURE)                                                                  \
  X(DEAL, "dsp.deal", TRAIT_PURE | TRAIT_PATTERN)                                                  \
  X(DELAY, "dsp.delay", TRAIT_PURE)                                                                \
  X(DFT, "dsp.dft", TRAIT_PURE)                                                                    \
  X(DOWNSAMPLE, "dsp.downsample", TRAIT_PURE)                                                      \
  X(EACH, "dsp.each", TRAIT_PATTERN)                                                               \
  X(EXTERN, "dsp.extern", 0)                                                                       \
  X(FOLD, "dsp.fold", TRAIT_PATTERN)                                                               \
  X(IIR, "dsp.iir", TRAIT_PURE)                                                                    \
  X(KERNEL, "dsp.kernel", TRAIT_PURE)                                                              \
  X(LMS, "dsp.lms", TRAIT_PURE)                                                                    \
  X(MAP, "dsp.map", TRAIT_PURE)                                                                    \
  X(OFFSETS, "dsp.offsets", TRAIT_PURE)                                                            \
  X(PACK, "dsp.pack", TRAIT_PURE)                                                                  \
  X(PRINT, "dsp.print", 0)                                                                         \
  X(RATE, "dsp.rate", TRAIT_PURE)                                                                  \
  X(REDUCE, "dsp.reduce", TRAIT_PURE)                                                              \
  X(RESHAPE, "dsp.reshape", TRAIT_PURE)                                                            \
  X(REVERSE, "dsp.reverse", TRAIT_PURE)                                                            \
  X(ROW, "dsp.row", TRAIT_PURE | TRAIT_PATTERN)                                                    \
  X(SCATTER, "dsp.scatter", TRAIT_PURE)                                                            \
  X(TRANSPOSE, "dsp.transpose", TRAIT_PURE)                                                        \
  X(UNPACK, "dsp.unpack", TRAIT_PURE)                                                              \
  X(UPFIRDN, "dsp.upfirdn", TRAIT_PURE)                                                            \
  X(UPSAMPLE, "dsp.upsample", TRAIT_PURE)                                                          \
  X(YIELD, "dsp.yield", 0)                                                                         \
  X(ACTOR, "flow.actor", TRAIT_FLOW)                                                               \
  X(CHANNEL, "flow.channel", TRAIT_FLOW)                                                           \
  X(CLUSTER, "flow.cluster", TRAIT_FLOW)                                                           \
  X(INPUT, "flow.input", TRAIT_FLOW)                                                               \
  X(OUTPUT, "flow.output", TRAIT_FLOW)                                                             \
  X(STAGE, "flow.stage", TRAIT_FLOW)                                                               \
  X(FLOW_YIELD, "flow.yield", TRAIT_FLOW)                                                          \
  X(FUNC_CALL, "func.call", 0)                                                                     \
  X(FUNC, "func.func", 0)                                                                          \
  X(RETURN, "func.return", 0)                                                                      \
  X(LLVM_BITCAST, "llvm.bitcast", TRAIT_PURE)                                                      \
  X(LLVM_INTRINSIC, "llvm.call_intrinsic", TRAIT_PURE)                                             \
  X(LLVM_EXTRACT, "llvm.extractvalue", TRAIT_PURE)                                                 \
  X(LLVM_OFFSET, "llvm.getelementptr", TRAIT_PURE)                                                 \
  X(LLVM_ASSEMBLY, "llvm.inline_asm", TRAIT_PURE)                                                  \
  X(LLVM_INSERT, "llvm.insertvalue", TRAIT_PURE)                                                   \
  X(LLVM_POINTER, "llvm.inttoptr", TRAIT_PURE)                                                     \
  X(LLVM_LOAD, "llvm.load", 0)                                                                     \
  X(LLVM_POISON, "llvm.mlir.poison", TRAIT_PURE)                                                   \
  X(LLVM_ADDRESS, "llvm.ptrtoint", TRAIT_PURE)                                                     \
  X(LLVM_STORE, "llvm.store", 0)                                                                   \
  X(ABSF, "math.absf", TRAIT_SCALAR)                                                               \
  X(ACOS, "math.acos", TRAIT_CALLED)                                                               \
  X(ACOSH, "math.acosh", TRAIT_CALLED)                                                             \
  X(ASIN, "math.asin", TRAIT_CALLED)                                                               \
  X(ASINH, "math.asinh", TRAIT_CALLED)                                                             \
  X(ATAN, "math.atan", TRAIT_CALLED)                                                               \
  X(ATAN2, "math.atan2", TRAIT_CALLED)                                                             \
  X(ATANH, "math.atanh", TRAIT_CALLED)                                                             \
  X(CEIL, "math.ceil", TRAIT_SCALAR)                                                               \
  X(COPYSIGN, "math.copysign", TRAIT_SCALAR)                                                       \
  X(COS, "math.cos", TRAIT_SLOW)                                                                   \
  X(COSH, "math.cosh", TRAIT_CALLED)                                                               \
  X(EXP, "math.exp", TRAIT_SLOW)                                                                   \
  X(EXPM1, "math.expm1", TRAIT_CALLED)                                                             \
  X(FLOOR, "math.floor", TRAIT_SCALAR)                                                             \
  X(IPOWI, "math.ipowi", TRAIT_SLOW)                                                               \
  X(LOG, "math.log", TRAIT_SLOW)                                                                   \
  X(LOG10, "math.log10", TRAIT_SLOW)                                                               \
  X(LOG1P, "math.log1p", TRAIT_CALLED)                                                             \
  X(LOG2, "math.log2", TRAIT_SLOW)                                                                 \
  X(POWF, "math.powf", TRAIT_SLOW)                                                                 \
  X(ROUNDEVEN, "math.roundeven", TRAIT_SCALAR)                                                     \
  X(SIN, "math.sin", TRAIT_SLOW)                                                                   \
  X(SINH, "math.sinh", TRAIT_CALLED)                                                               \
  X(SQRT, "math.sqrt", TRAIT_SLOW)                                                                 \
  X(TAN, "math.tan", TRAIT_CALLED)                                                                 \
  X(TANH, "math.tanh", TRAIT_CALLED)                                                               \
  X(TRUNC, "math.trunc", TRAIT_SCALAR)                                                             \
  X(ALLOC, "memref.alloc", 0)                                                                      \
  X(ALLOCA, "memref.alloca", 0)                                                                    \
  X(BUFFER_CAST, "memref.cast", TRAIT_PURE)                                                        \
  X(GET_GLOBAL, "memref.get_global", TRAIT_PURE)                                                   \
  X(GLOBAL, "memref.global", 0)                                                                    \
  X(LOAD, "memref.load", 0)                                                                        \
  X(PREFETCH, "memref.prefetch", 0)                                                                \
  X(STORE, "memref.store", 0)                                                                      \
  X(CONDITION, "scf.condition", 0)                                                                 \
  X(FOR, "scf.for", 0)                                                                             \
  X(IF, "scf.if", 0)                                                                               \
  X(WHILE, "scf.while", 0)                                                                         \
  X(SCF_YIELD, "scf.yield", 0)                                                                     \
  X(ATTEMPT, "stream.attempt", TRAIT_STREAM)                                                       \
  X(AVAILABLE, "stream.available", TRAIT_STREAM)                                                   \
  X(CAUSAL, "stream.causal", TRAIT_STREAM)                                                         \
  X(EMIT, "stream.emit", TRAIT_STREAM)                                                             \
  X(EMITS, "stream.emits", TRAIT_STREAM)                                                           \
  X(FRAME, "stream.frame", TRAIT_STREAM)                                                           \
  X(GUARD, "stream.guard", TRAIT_STREAM)                                                           \
  X(JUMP, "stream.jump", TRAIT_STREAM)                                                             \
  X(KEEP, "stream.keep", TRAIT_STREAM)                                                             \
  X(MARK, "stream.mark", TRAIT_STREAM)                                                             \
  X(PIPE, "stream.pipe", TRAIT_STREAM)                                                             \
  X(PROMISE, "stream.promise", TRAIT_STREAM)                                                       \
  X(RECALL, "stream.recall", TRAIT_STREAM)                                                         \
  X(REPEAT, "stream.repeat", TRAIT_STREAM)                                                         \
  X(TAKE, "stream.take", TRAIT_STREAM)                                                             \
  X(TAKES, "stream.takes", TRAIT_STREAM)                                                           \
  X(WANTED, "stream.wanted", TRAIT_STREAM)                                                         \
  X(STREAM_YIELD, "stream.yield", TRAIT_STREAM)                                                    \
  X(TENSOR_CAST, "tensor.cast", TRAIT_PURE)                                                        \
  X(DIM, "tensor.dim", TRAIT_PURE)                                                                 \
  X(EXTRACT, "tensor.extract", TRAIT_PURE)                                                         \
  X(FROM_ELEMENTS, "tensor.from_elements", TRAIT_PURE)                                             \
  X(INSERT, "tensor.insert", TRAIT_PURE)                                                           \
  X(POISON, "ub.poison", TRAIT_PURE)                                                               \
  X(BROADCAST, "vector.broadcast", TRAIT_PURE)                                                     \
  X(LANE, "vector.extract", TRAIT_PURE)                                                            \
  X(FMA, "vector.fma", TRAIT_PURE)                                                                 \
  X(SET_LANE, "vector.insert", TRAIT_PURE)                                                         \
  X(VECTOR_LOAD, "vector.load", 0)                                                                 \
  X(ACROSS_LANES, "vector.reduction", TRAIT_PURE)                                                  \
  X(SHUFFLE, "vector.shuffle", TRAIT_PURE)                                                         \
  X(VECTOR_STORE, "vector.store", 0)

typedef enum {
#define X(id, name, traits) OP_##id,
  OPS(X)
#undef X
      OP_UNKNOWN
} OpKind;

// OP_UNKNOWN for a null operation too.
OpKind op_kind(MlirOperation op);
OpKind op_kind_named(const char *name);
const char *op_kind_name(OpKind kind);
bool op_kind_has(OpKind kind, int trait);

// Whether it belongs to the arith or the math dialect, in the table or not.
bool is_stock_arithmetic(MlirOperation op);
// Whether the operation, and all that is nested in it, has no effect beyond its results.
bool op_is_pure(MlirOperation op);

// A list of values that someone else owns.
typedef struct {
  const MlirValue *at;
  intptr_t count;
} Values;

#define VALUES(...)                                                                                \
  ((Values){(MlirValue[]){__VA_ARGS__}, sizeof((MlirValue[]){__VA_ARGS__}) / sizeof(MlirValue)})
#define NO_VALUES ((Values){0})
#define NO_VALUE ((MlirValue){0})

static inline MlirValue operand(MlirOperation op, intptr_t index) {
  return mlirOperationGetOperand(op, index);
}
static inline intptr_t operand_count(MlirOperation op) {
  return mlirOperationGetNumOperands(op);
}
static inline MlirValue result(MlirOperation op, intptr_t index) {
  return mlirOperationGetResult(op, index);
}
static inline intptr_t result_count(MlirOperation op) {
  return mlirOperationGetNumResults(op);
}
static inline MlirValue argument(MlirBlock block, intptr_t index) {
  return mlirBlockGetArgument(block, index);
}
static inline intptr_t argument_count(MlirBlock block) {
  return mlirBlockGetNumArguments(block);
}
static inline MlirBlock body_of(MlirOperation op, intptr_t region) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, region));
}
static inline MlirValue yielded(MlirBlock block, intptr_t index) {
  return operand(mlirBlockGetTerminator(block), index);
}

#define FOR_EACH_OP(op, block)                                                                     \
  for (MlirOperation op = mlirBlockGetFirstOperation(block); (op).ptr;                             \
       (op) = mlirOperationGetNextInBlock(op))

#define FOR_EACH_USE(use, value)                                                                   \
  for (MlirOpOperand use = mlirValueGetFirstUse(value); (use).ptr;                                 \
       (use) = mlirOpOperandGetNextUse(use))

// Null for a block argument.
MlirOperation defining_op(MlirValue value);
// The operation that defines `value` if it is of this kind, otherwise null.
MlirOperation defined_by(MlirValue value, OpKind kind);
MlirValue without_casts(MlirValue array);
MlirBlock defining_block(MlirValue value);
bool is_unused(MlirValue value);
bool has_one_use(MlirValue value);

// The operation of `block` that is `op` or holds it; null if there is none.
MlirOperation ancestor_in(MlirBlock block, MlirOperation op);
bool is_defined_inside(MlirValue value, MlirOperation op);

// These return stb_ds arrays, which the caller frees.
NEVER_NULL MlirValue *operands_of(MlirOperation op);
NEVER_NULL MlirValue *results_of(MlirOperation op);
NEVER_NULL MlirValue *arguments_of(MlirBlock block);
MlirOperation *ops_of(MlirBlock block);
// All that is nested in `root`, and then `root`: operands come before users, children before
// parents.
MlirOperation *ops_within(MlirOperation root);
// Whether one of those is of this kind.
bool holds_op(MlirOperation root, OpKind kind);

// Erases the pure operations within `root` whose results are not used; `scalars_only` spares
// those that make arrays or hold regions.
void erase_dead_ops(MlirOperation root, bool scalars_only);
void replace_op(MlirOperation op, Values replacements);

#endif
