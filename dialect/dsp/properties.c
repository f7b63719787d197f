// Derives properties from definitions. Symmetry is parity: the offsets from the middle are odd, a
// constant is even, and each scalar operation has its rule, such as odd * odd = even.
#include "dialect/dsp/properties.h"

#include <math.h>

// Deep enough for any design, and a bound on the stack for long chains.
enum { MAX_DEPTH = 400 };

typedef struct {
  IndexMap *known;
  int depth;
} Query;

static Symmetry symmetry_in(Query *query, MlirValue value);

static bool mirrors(MlirAttribute dense, double sign, double tolerance) {
  DspElement element = element_of_type(mlirAttributeGetType(dense));
  int64_t count = mlirElementsAttrGetNumElements(dense);
  for (int64_t i = 0; i < (count + 1) / 2; i++) {
    Scalar a = dense_element(dense, i);
    Scalar b = dense_element(dense, count - 1 - i);
    bool matches = is_floating(element) ? hypot(a.re - sign * b.re, a.im - sign * b.im) <= tolerance
                                        : sign > 0 && a.integer == b.integer;
    if (!matches)
      return false;
  }
  return true;
}

bool is_nearly_symmetric(MlirValue array) {
  MlirAttribute dense = constant_array(array);
  if (!dense.ptr || !is_floating(element_of(array)))
    return false;
  double peak = 0;
  for (int64_t i = 0; i < mlirElementsAttrGetNumElements(dense); i++)
    peak = fmax(peak, hypot(dense_element(dense, i).re, dense_element(dense, i).im));
  double tolerance = peak * (bits_of(element_of(array)) == 32 ? 1e-6 : 1e-14);
  return mirrors(dense, 1, tolerance) || mirrors(dense, -1, tolerance);
}

static Symmetry product_symmetry(Symmetry a, Symmetry b) {
  if (a == ASYMMETRIC || b == ASYMMETRIC)
    return ASYMMETRIC;
  return a == b ? EVEN : ODD;
}

static Symmetry common_symmetry(Symmetry a, Symmetry b) {
  return a == b ? a : ASYMMETRIC;
}

static Symmetry operand_symmetry(Query *query, MlirOperation op, intptr_t index) {
  return symmetry_in(query, operand(op, index));
}

// Of two operands that must agree, where a zero agrees with anything.
static Symmetry pair_symmetry(Query *query, MlirOperation op, intptr_t first) {
  if (is_real_constant(operand(op, first), 0))
    return operand_symmetry(query, op, first + 1);
  if (is_real_constant(operand(op, first + 1), 0))
    return operand_symmetry(query, op, first);
  return common_symmetry(operand_symmetry(query, op, first),
                         operand_symmetry(query, op, first + 1));
}

// Any function of even arguments is even.
static Symmetry even_if_all_even(Query *query, MlirOperation op) {
  for (intptr_t i = op_kind(op) == OP_EXTRACT ? 1 : 0; i < operand_count(op); i++)
    if (operand_symmetry(query, op, i) != EVEN)
      return ASYMMETRIC;
  return EVEN;
}

static Symmetry scalar_symmetry(Query *query, MlirOperation op) {
  OpKind kind = op_kind(op);
  switch (kind) {
  case OP_MULF:
  case OP_DIVF:
  case OP_COMPLEX_MUL:
  case OP_COMPLEX_DIV:
    return product_symmetry(operand_symmetry(query, op, 0), operand_symmetry(query, op, 1));
  case OP_ADDF:
  case OP_SUBF:
  case OP_COMPLEX_ADD:
  case OP_COMPLEX_SUB:
  case OP_COMPLEX_CREATE: return pair_symmetry(query, op, 0);
  case OP_SELECT:
    return operand_symmetry(query, op, 0) == EVEN ? pair_symmetry(query, op, 1) : ASYMMETRIC;
  case OP_CMPF: {
    int predicate = scalar_op_of(op).predicate;
    bool ignores_sign = predicate == CMPF_OEQ || predicate == CMPF_UNE;
    return ignores_sign && pair_symmetry(query, op, 0) == ODD ? EVEN : even_if_all_even(query, op);
  }
  case OP_COS:
  case OP_COSH:
  case OP_ABSF:
  case OP_COMPLEX_ABS: return operand_symmetry(query, op, 0) == ASYMMETRIC ? ASYMMETRIC : EVEN;
  case OP_NEGF:
  case OP_SIN:
  case OP_SINH:
  case OP_TAN:
  case OP_TANH:
  case OP_ATAN:
  case OP_EXTF:
  case OP_TRUNCF:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_CONJ:
  case OP_COMPLEX_RE:
  case OP_COMPLEX_IM: return operand_symmetry(query, op, 0);
  case OP_REDUCE: {
    Symmetry terms = symmetry_in(query, yielded(body_of(op, 0), 0));
    bool keeps = terms == EVEN || reduction_of(op) == REDUCE_ADD;
    return keeps && nest_input_count(op) == 0 && even_if_all_even(query, op) ? terms : ASYMMETRIC;
  }
  default:
    return op_kind_has(kind, TRAIT_SCALAR) || kind == OP_EXTRACT ? even_if_all_even(query, op)
                                                                 : ASYMMETRIC;
  }
}

static Symmetry array_symmetry(Query *query, MlirValue array) {
  if (rank_of(array) != 1)
    return ASYMMETRIC;
  if (length_of(array, 0) == 1)
    return EVEN;
  MlirAttribute dense = constant_array(array);
  if (dense.ptr && mirrors(dense, 1, 0))
    return EVEN;
  if (dense.ptr)
    return mirrors(dense, -1, 0) ? ODD : ASYMMETRIC;

  MlirOperation op = defining_op(array);
  switch (op_kind(op)) {
  case OP_OFFSETS: return ODD;
  case OP_CAST:
  case OP_REVERSE: return operand_symmetry(query, op, 0);
  case OP_MAP:
    return recorded_symmetry(op) ? recorded_symmetry(op)
                                 : symmetry_in(query, yielded(body_of(op, 0), 0));
  case OP_FROM_ELEMENTS:
    for (intptr_t i = 0; i < operand_count(op) / 2; i++)
      if (!same_value(operand(op, i), operand(op, operand_count(op) - 1 - i)))
        return ASYMMETRIC;
    return EVEN;
  case OP_CONV: {
    Conv conv = conv_of(op);
    if (conv.autocorrelation)
      return EVEN;
    if (!is_full_convolution(&conv))
      return ASYMMETRIC;
    return product_symmetry(symmetry_in(query, conv.taps), symmetry_in(query, conv.x));
  }
  default: return ASYMMETRIC;
  }
}

// The outermost nest whose body holds the definition of `value`.
static MlirOperation enclosing_nest(MlirValue value) {
  MlirOperation outermost = {0};
  for (MlirOperation op = mlirBlockGetParentOperation(defining_block(value)); op.ptr;
       op = mlirOperationGetParentOperation(op))
    if (is_nest(op))
      outermost = op;
  return outermost;
}

// The input whose element a block argument is; null for an index, and for other values.
static MlirValue input_behind(MlirValue value) {
  if (!mlirValueIsABlockArgument(value))
    return NO_VALUE;
  MlirOperation nest = mlirBlockGetParentOperation(defining_block(value));
  intptr_t input = is_nest(nest) ? mlirBlockArgumentGetArgNumber(value) - nest_rank(nest) : -1;
  return input < 0 ? NO_VALUE : operand(nest, input);
}

static Symmetry derive_symmetry(Query *query, MlirValue value) {
  if (is_array(value))
    return array_symmetry(query, value);
  if (is_uniform(value))
    return EVEN;
  if (mlirValueIsAOpResult(value))
    return scalar_symmetry(query, defining_op(value));
  MlirOperation owner = mlirBlockGetParentOperation(defining_block(value));
  if (!mlirOperationEqual(owner, enclosing_nest(value)))
    return op_kind(owner) == OP_REDUCE ? EVEN : ASYMMETRIC; // a term's index is no position
  MlirValue input = input_behind(value);
  return input.ptr ? symmetry_in(query, input) : ASYMMETRIC;
}

static Symmetry symmetry_in(Query *query, MlirValue value) {
  intptr_t known = index_map_get(query->known, value.ptr);
  if (known != ABSENT)
    return (Symmetry)known;
  query->depth++;
  Symmetry symmetry = query->depth > MAX_DEPTH ? ASYMMETRIC : derive_symmetry(query, value);
  query->depth--;
  index_map_put(&query->known, value.ptr, symmetry);
  return symmetry;
}

Symmetry symmetry_of(MlirValue array) {
  Query query = {0};
  Symmetry symmetry = symmetry_in(&query, array);
  index_map_free(&query.known);
  return symmetry;
}

bool is_real(MlirValue array) {
  if (category_of(element_of(array)) != DSP_COMPLEX)
    return true;
  MlirAttribute dense = constant_array(array);
  for (int64_t i = 0; dense.ptr && i < mlirElementsAttrGetNumElements(dense); i++)
    if (dense_element(dense, i).im != 0)
      return false;
  // A map that reads by index is not a chain, but still says how its elements are made.
  MlirOperation map = defined_by(without_casts(array), OP_MAP);
  MlirOperation create =
      element_op(map.ptr ? yielded(body_of(map, 0), 0) : array, OP_COMPLEX_CREATE);
  return dense.ptr || (create.ptr && is_real_constant(element_source(operand(create, 1)), 0));
}

bool is_design(MlirValue array) {
  IndexMap *seen = NULL;
  MlirValue *pending = NULL;
  arrput(pending, array);
  bool is_designed = true;
  while (is_designed && arrlen(pending) > 0) {
    MlirOperation op = defining_op(arrpop(pending));
    is_designed = op.ptr && op_kind_has(op_kind(op), TRAIT_PURE);
    if (!is_designed || index_map_get(seen, op.ptr) != ABSENT)
      continue;
    index_map_put(&seen, op.ptr, 0);
    for (intptr_t i = 0; i < operand_count(op); i++)
      if (is_array(operand(op, i)))
        arrput(pending, operand(op, i));
  }
  index_map_free(&seen);
  arrfree(pending);
  return is_designed;
}

static bool is_broadcast(MlirValue input, MlirOperation nest) {
  Extents extents = nest_extents(nest);
  for (int axis = 0; axis < extents.rank; axis++)
    if (input_broadcasts(input, extents.rank, axis) &&
        !(rank_of(input) == extents.rank && is_integer_constant(extents.lengths[axis], 1)))
      return true;
  return false;
}

MlirValue element_source(MlirValue value) {
  for (;;) {
    MlirValue input = input_behind(value);
    if (input.ptr && !is_broadcast(input, enclosing_nest(value)))
      value = input;
    else if (defined_by(value, OP_CAST).ptr)
      value = operand(defining_op(value), 0);
    else if (defined_by(value, OP_MAP).ptr && nest_input_count(defining_op(value)) > 0)
      value = yielded(body_of(defining_op(value), 0), 0);
    else
      return value;
  }
}

MlirOperation element_op(MlirValue value, OpKind kind) {
  MlirValue source = element_source(value);
  return is_uniform(source) ? (MlirOperation){0} : defined_by(source, kind);
}

bool is_uniform(MlirValue source) {
  Scalar constant;
  return !is_array(source) && (!enclosing_nest(source).ptr || constant_scalar(source, &constant));
}

// The one operation that uses a value, however often; null if there are several.
static MlirOperation only_user(MlirValue value) {
  MlirOperation user = {0};
  FOR_EACH_USE (use, value) {
    if (user.ptr && !mlirOperationEqual(user, mlirOpOperandGetOwner(use)))
      return (MlirOperation){0};
    user = mlirOpOperandGetOwner(use);
  }
  return user;
}

bool serves_only(MlirValue source, MlirValue array) {
  while (!mlirValueEqual(source, array)) {
    MlirOperation user = only_user(source);
    if (op_kind(user) != OP_MAP && op_kind(user) != OP_CAST)
      return false;
    source = result(user, 0);
  }
  return true;
}
