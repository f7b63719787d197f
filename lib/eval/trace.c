// Follows scalars, control flow and nests. Both arms of an undecided branch run, each on a `path`
// that disarms its checks and divisions when it is not the one taken.
#include "lib/eval/tracer.h"

#include "lib/eval/widths.h"

enum { MAX_UNDECIDED_TURNS = 64, BRANCH_COST = 2, COSTLY_COST = 10 };

bool give_up(Tracer *tracer, const char *reason) {
  if (!tracer->trace.failure)
    tracer->trace.failure = reason;
  return false;
}

static bool is_index(MlirValue value) {
  return mlirTypeIsAIndex(type_of(value));
}

double cost_of(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_EXTRACT || kind == OP_INSERT || kind == OP_PACK || kind == OP_UNPACK)
    return 1;
  if (!op_kind_has(kind, TRAIT_SCALAR) || kind == OP_EXTUI || kind == OP_TRUNCI ||
      is_index(result(op, 0)) || is_index(operand(op, 0)))
    return 0;
  bool is_by_constant = constant_scalar(operand(op, operand_count(op) - 1), &(Scalar){0});
  return op_kind_has(kind, TRAIT_COSTLY) && !is_by_constant ? COSTLY_COST : 1;
}

Datum datum_of(Tracer *tracer, MlirValue scalar) {
  Datum datum = {0};
  if (!constant_scalar(scalar, &datum.scalar) && !defined_by(scalar, OP_POISON).ptr)
    datum.symbol = arena_copy(&tracer->machine.arena, &(Symbol){.value = scalar}, sizeof(Symbol));
  return datum;
}

Datum trace_input(Tracer *tracer, MlirValue value) {
  return is_array(value) ? view_of(tracer, value) : datum_of(tracer, value);
}

MlirValue value_of(Tracer *tracer, Datum scalar, MlirType type) {
  return scalar.symbol ? scalar.symbol->value : ir_constant(tracer->b, type, scalar.scalar);
}

Datum combine(Tracer *tracer, OpKind kind, MlirType type, Datum x, Datum y) {
  if (!x.symbol && !y.symbol)
    return (Datum){.scalar = compute(kind, element_of_type(type), x.scalar, y.scalar)};
  MlirValue left = value_of(tracer, x, type);
  return datum_of(tracer, ir_binary(tracer->b, kind, left, value_of(tracer, y, type)));
}

Datum either(Tracer *tracer, MlirType type, Datum condition, Datum if_true, Datum if_false) {
  if (!condition.symbol)
    return condition.scalar.integer ? if_true : if_false;
  if (mlirTypeIsARankedTensor(type))
    return merge_arrays(tracer, condition, if_true, if_false);
  if (!if_true.symbol && !if_false.symbol && !is_floating(element_of_type(type)) &&
      if_true.scalar.integer == if_false.scalar.integer)
    return if_true;
  MlirValue first = value_of(tracer, if_true, type);
  return datum_of(tracer, ir_select(tracer->b, condition.symbol->value, first,
                                    value_of(tracer, if_false, type)));
}

static Datum logic(Tracer *tracer, OpKind kind, Datum x, Datum y) {
  return combine(tracer, kind, element_type(tracer->b->context, DSP_BOOL), x, y);
}

static Datum negation(Tracer *tracer, Datum x) {
  return logic(tracer, OP_XORI, x, known_integer(1));
}

static Datum operand_at(const Tracer *tracer, const Node *node, int index) {
  return *input(&tracer->machine, node, index);
}

// The operands from `first` on, which stay as they are when their slots are used again.
static Datum *operands_from(Tracer *tracer, const Node *node, int first) {
  Datum *data = ARENA_NEW(&tracer->machine.arena, Datum, node->operand_count - first);
  for (int i = first; i < node->operand_count; i++)
    data[i - first] = operand_at(tracer, node, i);
  return data;
}

static bool set_result(Tracer *tracer, const Node *node, int index, Datum datum) {
  tracer->machine.slots[node->first_result + index] = datum;
  return true;
}

static void charge(Tracer *tracer, double cost) {
  tracer->trace.work += tracer->share * cost;
}

// (x + a) + b is x + (a + b), so that counting leaves no chain of additions.
static void join_increments(Tracer *tracer, Datum *x) {
  MlirOperation earlier =
      x[1].symbol ? (MlirOperation){0} : defined_by(x[0].symbol->value, OP_ADDI);
  Scalar increment;
  if (!earlier.ptr || !mlirBlockEqual(mlirOperationGetBlock(earlier), tracer->b->block) ||
      !constant_scalar(operand(earlier, 1), &increment))
    return;
  x[0] = datum_of(tracer, operand(earlier, 0));
  x[1].scalar = compute(OP_ADDI, element_of(result(earlier, 0)), x[1].scalar, increment);
}

static bool trace_scalar(Tracer *tracer, const Node *node) {
  Datum x[MAX_SCALAR_OPERANDS] = {0};
  bool is_known = true;
  for (int i = 0; i < node->operand_count; i++) {
    x[i] = operand_at(tracer, node, i);
    is_known &= !x[i].symbol;
  }
  if (is_known)
    return set_result(tracer, node, 0, (Datum){0}) && run_known(&tracer->machine, node);

  MlirType type = type_of(result(node->op, 0));
  OpKind kind = node->kind;
  bool divides = kind == OP_DIVSI || kind == OP_DIVUI || kind == OP_REMSI || kind == OP_REMUI;
  if (divides && (x[1].symbol || x[1].scalar.integer == 0 || x[1].scalar.integer == -1))
    x[1] = either(tracer, type, tracer->path, x[1], known_integer(1));
  if (kind == OP_ADDI)
    join_increments(tracer, x);
  MlirValue values[MAX_SCALAR_OPERANDS];
  for (int i = 0; i < node->operand_count; i++)
    values[i] = value_of(tracer, x[i], type_of(operand(node->op, i)));
  charge(tracer, cost_of(node->op));
  MlirValue value = ir_apply(tracer->b, node->scalar, type, (Values){values, node->operand_count});
  return set_result(tracer, node, 0, datum_of(tracer, value));
}

static bool trace_select(Tracer *tracer, const Node *node) {
  const Datum *x = operands_from(tracer, node, 0);
  charge(tracer, x[0].symbol ? 1 : 0);
  return set_result(tracer, node, 0,
                    either(tracer, type_of(result(node->op, 0)), x[0], x[1], x[2]));
}

static bool trace_check(Tracer *tracer, const Node *node) {
  Datum holds = logic(tracer, OP_ORI, negation(tracer, tracer->path), operand_at(tracer, node, 0));
  if (!holds.symbol)
    return holds.scalar.integer || give_up(tracer, "a check in it must fail");
  MlirValue details[MAX_CHECK_DETAILS];
  for (int i = 1; i < node->operand_count; i++)
    details[i - 1] = value_of(tracer, operand_at(tracer, node, i), type_of(operand(node->op, i)));
  dsp_check(tracer->b, holds.symbol->value, check_message(node->op),
            (Values){details, node->operand_count - 1});
  return true;
}

// Returns what the arm yields, or NULL if it cannot be traced.
static const Datum *trace_arm(Tracer *tracer, const Body *arm, Datum condition) {
  Datum outer = tracer->path;
  tracer->path = logic(tracer, OP_ANDI, outer, condition);
  const Node *yield = run_body(&tracer->machine, arm);
  tracer->path = outer;
  return yield ? operands_from(tracer, yield, 0) : NULL;
}

static bool trace_if(Tracer *tracer, const Node *node) {
  Datum condition = operand_at(tracer, node, 0);
  if (!condition.symbol)
    return run_known(&tracer->machine, node);
  charge(tracer, BRANCH_COST);
  const Datum *taken = trace_arm(tracer, &node->bodies[0], condition);
  if (!taken || node->bodies[1].count == 0)
    return taken;
  const Datum *other = trace_arm(tracer, &node->bodies[1], negation(tracer, condition));
  for (int i = 0; other && i < node->result_count; i++)
    set_result(tracer, node, i,
               either(tracer, type_of(result(node->op, i)), condition, taken[i], other[i]));
  return other;
}

static bool trace_for(Tracer *tracer, const Node *node) {
  for (int i = 0; i < 3; i++)
    if (operand_at(tracer, node, i).symbol)
      return give_up(tracer, "the length of a loop in it is not a constant");
  return run_known(&tracer->machine, node);
}

static bool may_hold(Datum condition) {
  return condition.symbol ? used_width(condition.symbol->value) : condition.scalar.integer;
}

// Turn follows turn for as long as the loop may be running, each on the path that reaches it.
static bool trace_while(Tracer *tracer, const Node *node) {
  Machine *machine = &tracer->machine;
  const Datum *state = operands_from(tracer, node, 0);
  Datum running = known_integer(1);
  for (int undecided = 0; state && undecided <= MAX_UNDECIDED_TURNS;
       undecided += !!running.symbol) {
    for (int i = 0; i < node->operand_count; i++)
      machine->slots[node->bodies[0].first_argument + i] = state[i];
    const Datum *test = trace_arm(tracer, &node->bodies[0], running);
    if (!test)
      return false;
    for (int i = 0; i < node->result_count; i++) {
      machine->slots[node->bodies[1].first_argument + i] = test[1 + i];
      set_result(tracer, node, i,
                 either(tracer, type_of(result(node->op, i)), running, test[1 + i],
                        machine->slots[node->first_result + i]));
    }
    running = logic(tracer, OP_ANDI, running, test[0]);
    if (!may_hold(test[0]))
      return true;
    state = trace_arm(tracer, &node->bodies[1], running);
  }
  return state && give_up(tracer, "a loop in it has no bound");
}

// Reads the last `rank` operands.
static bool find_shape(Tracer *tracer, const Node *node, int rank, Shape *shape) {
  *shape = (Shape){.rank = rank};
  for (int axis = 0; axis < rank; axis++) {
    Datum length = operand_at(tracer, node, node->operand_count - rank + axis);
    if (length.symbol || length.scalar.integer < 0)
      return give_up(tracer, "the length of an array in it is not a constant");
    shape->lengths[axis] = length.scalar.integer;
  }
  return shape_size(shape) <= tracer->machine.budget->elements ||
         give_up(tracer, "an array in it is too long");
}

// What a nest has made once its point `n` has yielded.
static Datum after_point(Tracer *tracer, const Node *nest, Datum made, int64_t n,
                         const Node *yield) {
  const Datum *x = operands_from(tracer, yield, 0);
  charge(tracer, 1);
  if (nest->kind == OP_MAP)
    return write_element(tracer, made, nth_position(tracer, made, n), x[0]);
  MlirValue whole = result(nest->op, 0);
  if (nest->kind == OP_REDUCE)
    return combine(tracer, reduction_op(reduction_of(nest->op), element_of(whole)), type_of(whole),
                   made, x[0]);
  for (int i = 0; i < yield->operand_count; i += 1 + rank_of(whole))
    made = write_element(tracer, made, position_at(tracer, made, x + i + 1), x[i]);
  return made;
}

static bool trace_nest(Tracer *tracer, const Node *node) {
  Shape shape;
  if (!find_shape(tracer, node, nest_rank(node->op), &shape))
    return false;
  MlirValue whole = result(node->op, 0);
  Datum made = operand_at(tracer, node, 0);
  if (node->kind == OP_REDUCE)
    made = (Datum){.scalar = reduction_identity(reduction_of(node->op), element_of(whole))};
  if (node->kind == OP_MAP)
    made = blank_array(tracer, scalar_type_of(type_of(whole)), &shape);
  bool is_blank = defined_by(yielded(body_of(node->op, 0), 0), OP_POISON).ptr;
  int64_t count = node->kind == OP_MAP && is_blank ? 0 : shape_size(&shape);

  double outer_share = tracer->share;
  if (count >= TYPICAL_LANES)
    tracer->share = 1.0 / TYPICAL_LANES;
  for (int64_t n = 0; n < count; n++) {
    int64_t indices[DSP_MAX_RANK] = {0};
    unravel(&shape, n, indices);
    for (int axis = 0; axis < shape.rank; axis++)
      tracer->machine.slots[node->bodies[0].first_argument + axis] = known_integer(indices[axis]);
    const Node *yield = run_body(&tracer->machine, &node->bodies[0]);
    if (!yield)
      return false;
    made = after_point(tracer, node, made, n, yield);
  }
  tracer->share = outer_share;
  return set_result(tracer, node, 0, made);
}

static bool trace_access(Tracer *tracer, const Node *node) {
  const Datum *x = operands_from(tracer, node, 0);
  charge(tracer, 1);
  return set_result(tracer, node, 0,
                    node->kind == OP_EXTRACT
                        ? read_element(tracer, x[0], position_at(tracer, x[0], x + 1))
                        : write_element(tracer, x[1], position_at(tracer, x[1], x + 2), x[0]));
}

static bool trace_from_elements(Tracer *tracer, const Node *node) {
  Shape shape = shape_of(result(node->op, 0));
  Datum array = blank_array(tracer, scalar_type_of(type_of(result(node->op, 0))), &shape);
  for (int i = 0; i < node->operand_count; i++)
    array =
        write_element(tracer, array, nth_position(tracer, array, i), operand_at(tracer, node, i));
  charge(tracer, node->operand_count);
  return set_result(tracer, node, 0, array);
}

static bool trace_reshape(Tracer *tracer, const Node *node) {
  Shape shape;
  return find_shape(tracer, node, node->operand_count - 1, &shape) &&
         set_result(tracer, node, 0, reshaped(tracer, operand_at(tracer, node, 0), &shape));
}

static bool trace_conv(Tracer *tracer, const Node *node) {
  enum { X, TAPS, OFFSET, LENGTH };
  const Datum *x = operands_from(tracer, node, 0);
  int64_t samples = x[X].symbol->shape->lengths[0];
  int64_t taps = x[TAPS].symbol->shape->lengths[0];
  Shape shape;
  if (!is_traceable_conv(node->op) || samples == DYNAMIC || taps == DYNAMIC || x[OFFSET].symbol)
    return give_up(tracer, "a convolution in it is not of a fixed size");
  if (!find_shape(tracer, node, 1, &shape) || !spend(&tracer->machine, 4 * taps * shape.lengths[0]))
    return false;
  MlirType type = x[X].symbol->scalar;
  Datum made = blank_array(tracer, type, &shape);
  for (int64_t i = 0; i < shape.lengths[0]; i++) {
    MlirValue sum = ir_number(tracer->b, type, 0);
    for (int64_t k = 0, at = x[OFFSET].scalar.integer + i; k < taps; k++, at--) {
      if (at < 0 || at >= samples)
        continue;
      Datum sample = read_element(tracer, x[X], nth_position(tracer, x[X], at));
      Datum tap = read_element(tracer, x[TAPS], nth_position(tracer, x[TAPS], k));
      MlirValue factor = value_of(tracer, sample, type);
      sum = ir_add(tracer->b, sum, ir_mul(tracer->b, factor, value_of(tracer, tap, type)));
    }
    made = write_element(tracer, made, nth_position(tracer, made, i), datum_of(tracer, sum));
  }
  return set_result(tracer, node, 0, made);
}

static bool trace_dim(Tracer *tracer, const Node *node) {
  const Symbol *array = operand_at(tracer, node, 0).symbol;
  int axis = (int)operand_at(tracer, node, 1).scalar.integer;
  int64_t length = array->shape->lengths[axis];
  return set_result(tracer, node, 0,
                    length == DYNAMIC ? datum_of(tracer, extent_of(tracer->b, array->value, axis))
                                      : known_integer(length));
}

static bool trace_by_kind(Tracer *tracer, const Node *node) {
  switch (node->kind) {
  case OP_SELECT: return trace_select(tracer, node);
  case OP_CHECK: return trace_check(tracer, node);
  case OP_IF: return trace_if(tracer, node);
  case OP_FOR: return trace_for(tracer, node);
  case OP_WHILE: return trace_while(tracer, node);
  case OP_MAP:
  case OP_REDUCE:
  case OP_SCATTER: return trace_nest(tracer, node);
  case OP_EXTRACT:
  case OP_INSERT: return trace_access(tracer, node);
  case OP_FROM_ELEMENTS: return trace_from_elements(tracer, node);
  case OP_RESHAPE: return trace_reshape(tracer, node);
  case OP_CONV: return trace_conv(tracer, node);
  case OP_DIM: return trace_dim(tracer, node);
  default: return node->is_scalar ? trace_scalar(tracer, node) : run_known(&tracer->machine, node);
  }
}

bool trace_node(Tracer *tracer, const Node *node) {
  MlirLocation outer = tracer->b->location;
  tracer->b->location = mlirOperationGetLocation(node->op);
  bool done = trace_by_kind(tracer, node);
  tracer->b->location = outer;
  return done && !tracer->trace.failure;
}

bool is_traceable_conv(MlirOperation op) {
  return op_kind(op) == OP_CONV && !conv_of(op).history.ptr &&
         element_of(conv_of(op).x) == element_of(conv_of(op).taps);
}

bool is_traceable(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_supported_type(type_of(result(op, i))))
      return false;
  int64_t axis = 0;
  switch (op_kind(op)) {
  case OP_MAP:
  case OP_REDUCE: return nest_input_count(op) == 0;
  case OP_DIM:
    return constant_integer(operand(op, 1), &axis) && axis >= 0 && axis < rank_of(operand(op, 0));
  case OP_SELECT: return !is_array(operand(op, 0));
  case OP_CONSTANT: return !is_array(result(op, 0)) || constant_array(result(op, 0)).ptr;
  case OP_POISON: return !is_array(result(op, 0));
  case OP_CAST:
  case OP_CHECK:
  case OP_COMPLEX_CONSTANT:
  case OP_CONDITION:
  case OP_EXTRACT:
  case OP_FOR:
  case OP_FROM_ELEMENTS:
  case OP_IF:
  case OP_INSERT:
  case OP_RESHAPE:
  case OP_SCATTER:
  case OP_SCF_YIELD:
  case OP_WHILE:
  case OP_YIELD: return true;
  default: return op_kind_has(op_kind(op), TRAIT_SCALAR) && !is_array(result(op, 0));
  }
}

Trace trace(const MlirOperation *ops, intptr_t count, Values results, Budget *budget, Builder *b) {
  Tracer tracer = {.machine = {.budget = budget, .tracer = &tracer},
                   .b = b,
                   .path = known_integer(1),
                   .share = 1};
  arrput(tracer.origins, (Linear){0});
  Decoder decoder = {.machine = &tracer.machine};
  for (intptr_t i = 0; !tracer.trace.failure && i < count; i++) {
    OpKind kind = op_kind(ops[i]);
    if (kind != OP_CONSTANT && kind != OP_COMPLEX_CONSTANT &&
        !decode_and_run(&decoder, ops[i], &(Node){0}))
      give_up(&tracer, "it takes too many steps");
  }
  for (intptr_t i = 0; !tracer.trace.failure && i < results.count; i++) {
    int slot = slot_of(&decoder, results.at[i]);
    Datum datum = tracer.machine.slots[slot];
    MlirType type = type_of(results.at[i]);
    MlirValue value = is_array(results.at[i]) ? ir_retype(b, build_array(&tracer, datum), type)
                                              : value_of(&tracer, datum, type);
    arrput(tracer.trace.results, value);
  }
  decoder_free(&decoder);
  arrfree(tracer.origins);
  return tracer.trace;
}

MlirValue *values_left_by(const MlirOperation *ops, intptr_t count) {
  IndexMap *members = NULL;
  for (intptr_t i = 0; i < count; i++)
    index_map_put(&members, ops[i].ptr, i);
  MlirValue *values = NULL;
  MlirBlock block = mlirOperationGetBlock(ops[0]);
  for (intptr_t i = 0; i < count; i++) {
    for (intptr_t k = 0; k < result_count(ops[i]); k++) {
      bool escapes = false;
      FOR_EACH_USE (use, result(ops[i], k))
        escapes |=
            index_map_get(members, ancestor_in(block, mlirOpOperandGetOwner(use)).ptr) == ABSENT;
      if (escapes)
        arrput(values, result(ops[i], k));
    }
  }
  index_map_free(&members);
  return values;
}

void trace_free(Trace *trace) {
  arrfree(trace->results);
  arrfree(trace->loads);
}
