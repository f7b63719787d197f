// The evaluator's trace leaves straight-line code, which is read here as real expressions.
#include "lib/synthesis/kernel.h"

#include "lib/eval/trace.h"
#include "lib/synthesis/slices.h"

// `im` is NONE for a real number, and both are for what has no meaning here.
typedef struct {
  int re, im;
} Parts;

static const Parts MEANINGLESS = {NONE, NONE};

typedef struct {
  Kernel *kernel;
  MlirBlock block; // of the trace
  IndexMap *places;
  Parts *parts; // stb_ds array
} Lifter;

bool is_liftable(OpKind kind) {
  static const OpKind kinds[] = {
      OP_ADDF,        OP_SUBF,       OP_MULF,        OP_NEGF,         OP_DIVF,
      OP_SQRT,        OP_ABSF,       OP_COPYSIGN,    OP_MINIMUMF,     OP_MAXIMUMF,
      OP_CMPF,        OP_SELECT,     OP_COMPLEX_ADD, OP_COMPLEX_SUB,  OP_COMPLEX_MUL,
      OP_COMPLEX_NEG, OP_COMPLEX_RE, OP_COMPLEX_IM,  OP_COMPLEX_CONJ, OP_COMPLEX_CREATE};
  for (int i = 0; i < COUNT_OF(kinds); i++)
    if (kinds[i] == kind)
      return true;
  return false;
}

static int parts_in(MlirValue value) {
  return category_of(element_of(value)) == DSP_COMPLEX ? 2 : 1;
}

static bool has_precision(const Kernel *kernel, MlirValue value) {
  return component_of(element_of(value)) == kernel->real;
}

// Its size is not positive unless its shape is fixed and small.
static KernelPort port_for(MlirValue value) {
  KernelPort port = {.value = value, .shape.rank = rank_of(value)};
  for (int axis = 0; axis < port.shape.rank; axis++)
    port.shape.lengths[axis] = known_extent(value, axis);
  int64_t count = shape_size(&port.shape);
  port.size = count > MAX_KERNEL_ELEMENTS ? 0 : (int)count * parts_in(value);
  port.row =
      port.shape.rank > 0 ? (int)port.shape.lengths[port.shape.rank - 1] * parts_in(value) : 1;
  return port;
}

static bool is_carried(MlirValue value) {
  return !defining_op(value).ptr &&
         op_kind(mlirBlockGetParentOperation(defining_block(value))) != OP_FUNC;
}

// Nests go row by row instead, as the best packings mostly do.
static bool is_written_flat(MlirValue array) {
  OpKind kind = op_kind(defining_op(array));
  return is_carried(array) || kind == OP_FROM_ELEMENTS || kind == OP_KERNEL ||
         (kind == OP_MAP && rank_of(array) == 1);
}

static bool is_read_flat(MlirValue array) {
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool is_by_rows = is_nest(mlirOperationGetParentOperation(user)) && rank_of(array) > 1;
    if (op_kind(user) != OP_RETURN && !is_by_rows)
      return true;
  }
  return false;
}

static int input_port(Kernel *kernel, MlirValue value, int part) {
  for (int i = 0; i < arrlen(kernel->ports); i++)
    if (mlirValueEqual(kernel->ports[i].value, value) && kernel->ports[i].part == part)
      return i;
  KernelPort port = port_for(value);
  port.part = part;
  port.is_local = is_written_flat(without_casts(value));
  port.is_carried = is_carried(without_casts(value));
  port.size = is_array(value) ? port.size : 1;
  arrput(kernel->ports, port);
  return (int)arrlen(kernel->ports) - 1;
}

static Parts constant_parts(Kernel *kernel, MlirValue example, Scalar value) {
  int re = kernel_constant(kernel, value.re);
  return (Parts){re, parts_in(example) == 2 ? kernel_constant(kernel, value.im) : NONE};
}

static bool is_traced(const Lifter *lifter, MlirValue value) {
  return mlirBlockEqual(defining_block(value), lifter->block);
}

static Parts parts_of(Lifter *lifter, MlirValue scalar) {
  Kernel *kernel = lifter->kernel;
  intptr_t place = index_map_get(lifter->places, scalar.ptr);
  Scalar constant;
  if (place != ABSENT && lifter->parts)
    return lifter->parts[place];
  if (!has_precision(kernel, scalar))
    return MEANINGLESS;
  if (constant_scalar(scalar, &constant))
    return constant_parts(kernel, scalar, constant);
  if (is_traced(lifter, scalar))
    return MEANINGLESS;
  int re = kernel_read(kernel, input_port(kernel, scalar, 0), 0);
  return (Parts){re, parts_in(scalar) == 2 ? kernel_read(kernel, input_port(kernel, scalar, 1), 0)
                                           : NONE};
}

// Of an array that nothing has been written to.
static Parts element_at(Lifter *lifter, MlirValue array, int position) {
  Kernel *kernel = lifter->kernel;
  if (position == NONE)
    return MEANINGLESS;
  if (constant_array(array).ptr)
    return constant_parts(kernel, array, dense_element(constant_array(array), position));
  if (is_traced(lifter, array))
    return MEANINGLESS;
  int port = input_port(kernel, array, 0);
  int parts = parts_in(array);
  if (kernel->ports[port].size <= 0)
    return MEANINGLESS;
  int re = kernel_read(kernel, port, parts * position);
  return (Parts){re, parts == 2 ? kernel_read(kernel, port, 2 * position + 1) : NONE};
}

// Where the indices from operand `first` on point; NONE unless they are constants within `shape`.
static int position_in(const Shape *shape, MlirOperation access, int first) {
  int64_t position = 0;
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t index = 0;
    if (!constant_integer(operand(access, first + axis), &index) || index < 0 ||
        index >= shape->lengths[axis])
      return NONE;
    position = position * shape->lengths[axis] + index;
  }
  return (int)position;
}

static int negated(Kernel *kernel, int x) {
  return x == NONE ? NONE : kernel_apply(kernel, OP_NEGF, x, NONE);
}

static Parts sum(Kernel *kernel, Parts x, Parts y) {
  int re = kernel_apply(kernel, OP_ADDF, x.re, y.re);
  return (Parts){re, x.im == NONE ? NONE : kernel_apply(kernel, OP_ADDF, x.im, y.im)};
}

static Parts opposite(Kernel *kernel, Parts x) {
  int re = negated(kernel, x.re);
  return (Parts){re, negated(kernel, x.im)};
}

static Parts scaled(Kernel *kernel, int factor, Parts y) {
  int re = kernel_apply(kernel, OP_MULF, factor, y.re);
  return (Parts){re, kernel_apply(kernel, OP_MULF, factor, y.im)};
}

static Parts complex_product(Kernel *kernel, Parts x, Parts y) {
  Parts by_re = scaled(kernel, x.re, y);
  return sum(kernel, by_re, scaled(kernel, x.im, (Parts){negated(kernel, y.im), y.re}));
}

static Parts lift_select(Lifter *lifter, MlirOperation op) {
  MlirOperation test = defined_by(operand(op, 0), OP_CMPF);
  if (!test.ptr || !is_traced(lifter, operand(op, 0)))
    return MEANINGLESS;
  MlirValue values[] = {operand(test, 0), operand(test, 1), operand(op, 1), operand(op, 2)};
  Expr re = {.kind = OP_SELECT, .predicate = scalar_op_of(test).predicate};
  Expr im = re;
  for (int i = 0; i < MAX_OPERANDS; i++) {
    Parts x = parts_of(lifter, values[i]);
    if (x.re == NONE)
      return MEANINGLESS;
    re.operands[i] = x.re;
    im.operands[i] = i < 2 ? x.re : x.im;
  }
  int first = kernel_expr(lifter->kernel, re);
  return (Parts){first, parts_in(values[2]) == 2 ? kernel_expr(lifter->kernel, im) : NONE};
}

static Parts lift_op(Lifter *lifter, MlirOperation op) {
  Kernel *kernel = lifter->kernel;
  OpKind kind = op_kind(op);
  if (kind == OP_SELECT)
    return lift_select(lifter, op);
  if (kind == OP_EXTRACT) {
    Shape shape = port_for(operand(op, 0)).shape;
    return element_at(lifter, operand(op, 0), position_in(&shape, op, 1));
  }
  Parts x = parts_of(lifter, operand(op, 0));
  Parts y = operand_count(op) > 1 ? parts_of(lifter, operand(op, 1)) : MEANINGLESS;
  if (x.re == NONE || (operand_count(op) > 1 && y.re == NONE))
    return MEANINGLESS;
  switch (kind) {
  case OP_COMPLEX_ADD: return sum(kernel, x, y);
  case OP_SUBF:
  case OP_COMPLEX_SUB: return sum(kernel, x, opposite(kernel, y));
  case OP_COMPLEX_MUL: return complex_product(kernel, x, y);
  case OP_COMPLEX_NEG: return opposite(kernel, x);
  case OP_COMPLEX_CONJ: return (Parts){x.re, negated(kernel, x.im)};
  case OP_COMPLEX_CREATE: return (Parts){x.re, y.re};
  case OP_COMPLEX_RE: return (Parts){x.re, NONE};
  case OP_COMPLEX_IM: return (Parts){x.im, NONE};
  default: return (Parts){kernel_apply(kernel, kind, x.re, y.re), NONE};
  }
}

// Returns false if a check is left for run time.
static bool lift_block(Lifter *lifter) {
  FOR_EACH_OP (op, lifter->block) {
    OpKind kind = op_kind(op);
    if (kind == OP_CHECK)
      return false;
    if ((kind != OP_EXTRACT && !is_liftable(kind)) || !has_precision(lifter->kernel, result(op, 0)))
      continue;
    Parts parts = lift_op(lifter, op);
    lifter->kernel->is_complex |= parts.im != NONE;
    index_map_put(&lifter->places, result(op, 0).ptr, arrlen(lifter->parts));
    arrput(lifter->parts, parts);
  }
  return true;
}

// The trace builds an array by inserting each element at most once into a blank or older one.
static bool lift_result(Lifter *lifter, MlirValue traced, KernelPort *port) {
  if (port->size <= 0 || !has_precision(lifter->kernel, traced))
    return false;
  MlirValue elements[MAX_KERNEL_ELEMENTS] = {is_array(traced) ? NO_VALUE : traced};
  MlirValue base = traced;
  while (is_traced(lifter, base) && defined_by(base, OP_CAST).ptr)
    base = operand(defining_op(base), 0);
  for (; is_traced(lifter, base) && defined_by(base, OP_INSERT).ptr;
       base = operand(defining_op(base), 1)) {
    int position = position_in(&port->shape, defining_op(base), 2);
    if (position == NONE)
      return false;
    elements[position] = operand(defining_op(base), 0);
  }
  for (int i = 0; i < port->size / parts_in(traced); i++) {
    Parts x = elements[i].ptr ? parts_of(lifter, elements[i]) : element_at(lifter, base, i);
    if (x.re == NONE)
      return false;
    arrput(port->exprs, x.re);
    if (x.im != NONE)
      arrput(port->exprs, x.im);
  }
  return true;
}

static const char *lift_trace(Lifter *lifter, Values results, const MlirValue *traced) {
  if (!lift_block(lifter))
    return "a check in it depends on the data";
  KernelPort *outputs = NULL;
  bool is_lifted = true;
  for (intptr_t i = 0; is_lifted && i < results.count; i++) {
    KernelPort port = port_for(without_casts(traced[i]));
    port.value = results.at[i];
    port.is_local = is_read_flat(port.value);
    is_lifted = lift_result(lifter, traced[i], &port);
    arrput(outputs, port);
  }
  for (ptrdiff_t i = 0; i < arrlen(outputs); i++)
    arrput(lifter->kernel->ports, outputs[i]);
  arrfree(outputs);
  return is_lifted ? NULL : "it is not just arithmetic of one precision at fixed places";
}

const char *lift_kernel(Kernel *kernel, const MlirOperation *ops, intptr_t count, Values results,
                        Budget *budget) {
  *kernel = (Kernel){.real = component_of(element_of(results.at[0]))};
  if (!is_floating(kernel->real))
    return "it gives an integer";
  Builder b = builder_before(ops[0]);
  builder_enter(&b, block_like(&b, NO_VALUES));
  Trace traced = trace(ops, count, results, budget, &b);
  Lifter lifter = {.kernel = kernel, .block = b.block};
  const char *failure =
      traced.failure ? traced.failure : lift_trace(&lifter, results, traced.results);
  index_map_free(&lifter.places);
  arrfree(lifter.parts);
  for (KernelPort *port = kernel->ports; port < kernel->ports + arrlen(kernel->ports); port++) {
    port->whole = port->exprs ? NO_VALUE : whole_of_slice(port->value, ops[count - 1]);
    port->is_local &= !port->whole.ptr;
  }
  trace_free(&traced);
  mlirBlockDestroy(b.block);
  return failure;
}
