// Decodes operations, and runs scalars, control flow and nests.
#include "lib/eval/machine.h"

#include "dialect/ir/liveness.h"

#include <stdlib.h>
#include <string.h>

// What making an array costs, besides its elements.
enum { ALLOCATION_STEPS = 16 };
enum { MAX_DEMAND_DEPTH = 2000 };

static void release(Datum *datum) {
  if (datum->elements && --datum->elements->references == 0)
    free(datum->elements);
  datum->elements = NULL;
}

static void assign(Machine *machine, int slot, Datum datum) {
  release(&machine->slots[slot]);
  machine->slots[slot] = datum;
}

Scalar *new_array(Machine *machine, int slot, const Shape *shape) {
  for (int axis = 0; axis < shape->rank; axis++)
    if (shape->lengths[axis] < 0)
      return NULL;
  int64_t count = shape_size(shape);
  if (count > machine->budget->elements || !spend(machine, ALLOCATION_STEPS + count / 4))
    return NULL;
  Elements *elements = calloc(1, sizeof *elements + (size_t)count * sizeof(Scalar));
  if (!elements)
    return NULL;
  elements->references = 1;
  elements->count = count;
  assign(machine, slot,
         (Datum){.elements = elements, .shape = arena_copy(&machine->arena, shape, sizeof *shape)});
  return elements->at;
}

Scalar compute(OpKind kind, DspElement element, Scalar x, Scalar y) {
  return scalar_apply((ScalarOp){kind, element, element, 0}, (Scalar[MAX_SCALAR_OPERANDS]){x, y});
}

static int add_slot(Decoder *decoder, MlirValue value) {
  int slot = (int)arrlen(decoder->machine->slots);
  arrput(decoder->machine->slots, (Datum){0});
  index_map_put(&decoder->slots, value.ptr, slot);
  return slot;
}

static int load_constant(Decoder *decoder, MlirValue value) {
  Scalar scalar = {.re = 0, .im = 0};
  MlirAttribute dense = constant_array(value);
  bool is_blank = defined_by(value, OP_POISON).ptr && !is_array(value);
  if (!dense.ptr && !is_blank && !constant_scalar(value, &scalar))
    return ABSENT;
  int slot = add_slot(decoder, value);
  if (!dense.ptr) {
    decoder->machine->slots[slot].scalar = scalar;
    return slot;
  }
  Shape shape = shape_of_type(mlirAttributeGetType(dense));
  Scalar *elements = new_array(decoder->machine, slot, &shape);
  for (int64_t i = 0; elements && i < shape_size(&shape); i++)
    elements[i] = dense_element(dense, i);
  return elements ? slot : ABSENT;
}

static bool decode(Decoder *decoder, MlirOperation op, Node *node);

static bool run(Machine *machine, const Node *node) {
  return machine->tracer ? trace_node(machine->tracer, node) : run_known(machine, node);
}

bool decode_and_run(Decoder *decoder, MlirOperation op, Node *node) {
  MlirOperation outer = decoder->root;
  decoder->root = op;
  bool done = decode(decoder, op, node) && run(decoder->machine, node);
  decoder->root = outer;
  return done;
}

int slot_of(Decoder *decoder, MlirValue value) {
  int slot = (int)index_map_get(decoder->slots, value.ptr);
  if (slot == ABSENT && decoder->machine->tracer) {
    slot = add_slot(decoder, value);
    decoder->machine->slots[slot] = trace_input(decoder->machine->tracer, value);
  }
  slot = slot == ABSENT ? load_constant(decoder, value) : slot;
  if (slot != ABSENT || decoder->demands_left == 0 || !defining_op(value).ptr)
    return slot;
  Node node;
  decoder->demands_left--;
  bool done = decode_and_run(decoder, defining_op(value), &node);
  decoder->demands_left++;
  return done ? (int)index_map_get(decoder->slots, value.ptr) : ABSENT;
}

static bool decode_body(Decoder *decoder, MlirBlock block, Body *body) {
  body->first_argument = (int)arrlen(decoder->machine->slots);
  for (intptr_t i = 0; i < argument_count(block); i++)
    add_slot(decoder, argument(block, i));
  MlirOperation *ops = ops_of(block);
  body->nodes = ARENA_NEW(&decoder->machine->arena, Node, arrlen(ops));
  bool decoded = true;
  for (ptrdiff_t i = 0; decoded && i < arrlen(ops); i++) {
    OpKind kind = op_kind(ops[i]);
    if (kind != OP_CONSTANT && kind != OP_COMPLEX_CONSTANT) // those are loaded where they are used
      decoded = decode(decoder, ops[i], &body->nodes[body->count++]);
  }
  arrfree(ops);
  return decoded;
}

static bool decode(Decoder *decoder, MlirOperation op, Node *node) {
  Arena *arena = &decoder->machine->arena;
  *node = (Node){.op = op,
                 .kind = op_kind(op),
                 .operand_count = (int)operand_count(op),
                 .result_count = (int)result_count(op)};
  node->is_scalar = op_kind_has(node->kind, TRAIT_SCALAR) && !is_array(result(op, 0));
  if (node->is_scalar)
    node->scalar = scalar_op_of(op);
  node->operands = ARENA_NEW(arena, int, node->operand_count);
  node->is_last_use = ARENA_NEW(arena, bool, node->operand_count);
  for (int i = 0; i < node->operand_count; i++) {
    MlirValue value = operand(op, i);
    node->operands[i] = slot_of(decoder, value);
    if (node->operands[i] == ABSENT)
      return false;
    node->is_last_use[i] = is_array(value) && node->kind != OP_EXTRACT && node->kind != OP_DIM &&
                           !constant_array(value).ptr && is_defined_inside(value, decoder->root) &&
                           is_last_use(op, i);
  }
  for (int i = 0; i < COUNT_OF(node->bodies) && i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr && !decode_body(decoder, body_of(op, i), &node->bodies[i]))
      return false;
  node->first_result = (int)arrlen(decoder->machine->slots);
  for (int i = 0; i < node->result_count; i++)
    add_slot(decoder, result(op, i));
  return true;
}

static Datum take(const Machine *machine, const Node *node, int index) {
  Datum *source = input(machine, node, index);
  Datum datum = *source;
  if (node->is_last_use[index])
    source->elements = NULL;
  else if (datum.elements)
    datum.elements->references++;
  return datum;
}

void pass_on(Machine *machine, const Node *node, int first, int slot) {
  ptrdiff_t spare = arrlen(machine->slots);
  for (int i = first; i < node->operand_count; i++) {
    Datum datum = take(machine, node, i);
    arrput(machine->slots, datum);
  }
  for (int i = first; i < node->operand_count; i++)
    assign(machine, slot + i - first, machine->slots[spare + i - first]);
  arrsetlen(machine->slots, (size_t)spare);
}

// Makes the result a copy of an operand that can be written, without copying if it can.
static Scalar *writable_result(Machine *machine, const Node *node, int index) {
  release(&machine->slots[node->first_result]);
  Datum old = take(machine, node, index);
  if (old.elements->references == 1) {
    assign(machine, node->first_result, old);
    return old.elements->at;
  }
  Scalar *copy = new_array(machine, node->first_result, old.shape);
  if (copy)
    memcpy(copy, old.elements->at, (size_t)old.elements->count * sizeof(Scalar));
  release(&old);
  return copy;
}

// Where the indices in the operands from `first` on fall; negative if out of range.
static int64_t position_in(const Machine *machine, const Shape *shape, const Node *node,
                           int first) {
  int64_t position = 0;
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t index = input(machine, node, first + axis)->scalar.integer;
    if (index < 0 || index >= shape->lengths[axis])
      return -1;
    position = position * shape->lengths[axis] + index;
  }
  return position;
}

const Node *run_body(Machine *machine, const Body *body) {
  if (!spend(machine, body->count))
    return NULL;
  for (int i = 0; i < body->count - 1; i++)
    if (!run(machine, &body->nodes[i]))
      return NULL;
  return &body->nodes[body->count - 1];
}

static bool run_if(Machine *machine, const Node *node) {
  const Body *arm = &node->bodies[!input(machine, node, 0)->scalar.integer];
  const Node *yield = arm->count ? run_body(machine, arm) : NULL;
  if (yield)
    pass_on(machine, yield, 0, node->first_result);
  return yield || arm->count == 0;
}

static bool run_for(Machine *machine, const Node *node) {
  int64_t from = input(machine, node, 0)->scalar.integer;
  int64_t to = input(machine, node, 1)->scalar.integer;
  int64_t step = input(machine, node, 2)->scalar.integer;
  int counter = node->bodies[0].first_argument;
  if (((double)to - (double)from) / (double)step * node->bodies[0].count >
      (double)machine->budget->steps)
    return false;
  pass_on(machine, node, 3, counter + 1);
  for (int64_t i = from; i < to; i += step) {
    machine->slots[counter].scalar.integer = i;
    const Node *yield = run_body(machine, &node->bodies[0]);
    if (!yield)
      return false;
    pass_on(machine, yield, 0, counter + 1);
  }
  for (int i = 0; i < node->result_count; i++) {
    assign(machine, node->first_result + i, machine->slots[counter + 1 + i]);
    machine->slots[counter + 1 + i].elements = NULL;
  }
  return true;
}

static bool run_while(Machine *machine, const Node *node) {
  for (const Node *from = node; from; from = run_body(machine, &node->bodies[1])) {
    pass_on(machine, from, 0, node->bodies[0].first_argument);
    const Node *condition = run_body(machine, &node->bodies[0]);
    if (!condition)
      return false;
    bool again = input(machine, condition, 0)->scalar.integer;
    pass_on(machine, condition, 1, again ? node->bodies[1].first_argument : node->first_result);
    if (!again)
      return true;
  }
  return false;
}

// Sets the body's arguments for the point at `flat`. False if an input is too short.
static bool enter_point(Machine *machine, const Node *node, const Shape *shape, int64_t flat) {
  Datum *arguments = &machine->slots[node->bodies[0].first_argument];
  int64_t indices[DSP_MAX_RANK] = {0};
  unravel(shape, flat, indices);
  for (int axis = 0; axis < shape->rank; axis++)
    arguments[axis].scalar.integer = indices[axis];
  int inputs = node->kind == OP_SCATTER ? 0 : node->operand_count - shape->rank;
  for (int i = 0; i < inputs; i++) {
    const Datum *array = input(machine, node, i);
    int64_t position = 0;
    for (int own = 0; own < array->shape->rank; own++) {
      int axis = own + shape->rank - array->shape->rank;
      int64_t length = array->shape->lengths[own];
      if (length != 1 && length != shape->lengths[axis])
        return false;
      position = position * length + (length == 1 ? 0 : arguments[axis].scalar.integer);
    }
    arguments[shape->rank + i].scalar = array->elements->at[position];
  }
  return true;
}

static bool store_yielded(const Machine *machine, const Node *scatter, const Node *yield,
                          Scalar *out) {
  const Shape *shape = machine->slots[scatter->first_result].shape;
  for (int i = 0; i < yield->operand_count; i += 1 + shape->rank) {
    int64_t place = position_in(machine, shape, yield, i + 1);
    if (place < 0)
      return false;
    out[place] = input(machine, yield, i)->scalar;
  }
  return true;
}

static bool run_nest(Machine *machine, const Node *node) {
  Shape shape = {.rank = nest_rank(node->op)};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] =
        input(machine, node, node->operand_count - shape.rank + axis)->scalar.integer;
  int64_t count = shape_size(&shape);
  if (count < 0 || (double)count * node->bodies[0].count > (double)machine->budget->steps)
    return false;

  // A reduction is carried in 64 bits: in any order, it may be more accurate, not less.
  DspElement element = element_of(result(node->op, 0));
  DspElement wide = is_floating(element) ? element_with(category_of(element), 64) : element;
  Reduction reduction = node->kind == OP_REDUCE ? reduction_of(node->op) : REDUCE_ADD;
  Scalar total = reduction_identity(reduction, element);
  Scalar *out = &total;
  if (node->kind != OP_REDUCE)
    out = node->kind == OP_MAP ? new_array(machine, node->first_result, &shape)
                               : writable_result(machine, node, 0);
  for (int64_t flat = 0; out && flat < count; flat++) {
    const Node *yield =
        enter_point(machine, node, &shape, flat) ? run_body(machine, &node->bodies[0]) : NULL;
    if (!yield || (node->kind == OP_SCATTER && !store_yielded(machine, node, yield, out)))
      return false;
    if (node->kind == OP_REDUCE)
      total =
          compute(reduction_op(reduction, element), wide, total, input(machine, yield, 0)->scalar);
    else if (node->kind == OP_MAP)
      out[flat] = input(machine, yield, 0)->scalar;
  }
  if (node->kind == OP_REDUCE)
    machine->slots[node->first_result].scalar = scalar_narrow(element, total);
  return out;
}

static bool run_element_access(Machine *machine, const Node *node) {
  int array = node->kind == OP_INSERT;
  int64_t position = position_in(machine, input(machine, node, array)->shape, node, array + 1);
  if (position < 0)
    return false;
  if (node->kind == OP_EXTRACT) {
    machine->slots[node->first_result].scalar = input(machine, node, 0)->elements->at[position];
    return true;
  }
  Scalar *elements = writable_result(machine, node, array);
  if (elements)
    elements[position] = input(machine, node, 0)->scalar;
  return elements;
}

static bool run_from_elements(Machine *machine, const Node *node) {
  Shape shape = shape_of(result(node->op, 0));
  Scalar *elements = new_array(machine, node->first_result, &shape);
  for (int i = 0; elements && i < node->operand_count; i++)
    elements[i] = input(machine, node, i)->scalar;
  return elements;
}

static bool run_reshape(Machine *machine, const Node *node) {
  Shape shape = {.rank = node->operand_count - 1};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = input(machine, node, 1 + axis)->scalar.integer;
  if (shape_size(&shape) != input(machine, node, 0)->elements->count)
    return false;
  assign(machine, node->first_result, take(machine, node, 0));
  machine->slots[node->first_result].shape = arena_copy(&machine->arena, &shape, sizeof shape);
  return true;
}

bool run_known(Machine *machine, const Node *node) {
  if (node->is_scalar) {
    Scalar operands[MAX_SCALAR_OPERANDS] = {0};
    for (int i = 0; i < node->operand_count; i++)
      operands[i] = input(machine, node, i)->scalar;
    machine->slots[node->first_result].scalar = scalar_apply(node->scalar, operands);
    return true;
  }
  switch (node->kind) {
  case OP_IF: return run_if(machine, node);
  case OP_FOR: return run_for(machine, node);
  case OP_WHILE: return run_while(machine, node);
  case OP_MAP:
  case OP_REDUCE:
  case OP_SCATTER: return run_nest(machine, node);
  case OP_EXTRACT:
  case OP_INSERT: return run_element_access(machine, node);
  case OP_FROM_ELEMENTS: return run_from_elements(machine, node);
  case OP_CHECK: return input(machine, node, 0)->scalar.integer;
  case OP_POISON: return !is_array(result(node->op, 0));
  case OP_RESHAPE: return run_reshape(machine, node);
  case OP_RATE:
  case OP_CAST: assign(machine, node->first_result, take(machine, node, 0)); return true;
  case OP_SELECT:
    assign(machine, node->first_result,
           take(machine, node, input(machine, node, 0)->scalar.integer ? 1 : 2));
    return true;
  case OP_DIM:
    machine->slots[node->first_result].scalar.integer =
        input(machine, node, 0)->shape->lengths[input(machine, node, 1)->scalar.integer];
    return true;
  default: return run_signal_op(machine, node);
  }
}

static MlirValue build_constant(Machine *machine, Builder *b, const Datum *datum, MlirType type) {
  if (!datum->elements)
    return ir_constant(b, type, datum->scalar);
  void *data = ARENA_NEW(&machine->arena, Scalar, datum->elements->count);
  DspElement element = element_of_type(type);
  for (int64_t i = 0; i < datum->elements->count; i++)
    scalar_store(element, data, i, datum->elements->at[i]);
  MlirAttribute dense = dense_attribute(array_type(scalar_type_of(type), datum->shape), data);
  return ir_retype(b, ir_dense_constant(b, dense), type);
}

void decoder_free(Decoder *decoder) {
  Machine *machine = decoder->machine;
  for (ptrdiff_t i = 0; i < arrlen(machine->slots); i++)
    release(&machine->slots[i]);
  arrfree(machine->slots);
  arena_free(&machine->arena);
  index_map_free(&decoder->slots);
}

static bool evaluate_to_depth(MlirOperation op, int depth, Budget *budget, Builder *b,
                              MlirValue **constants) {
  Machine machine = {.budget = budget};
  Decoder decoder = {.machine = &machine, .demands_left = depth};
  Node node;
  bool done = decode_and_run(&decoder, op, &node);
  for (int i = 0; done && i < node.result_count; i++) {
    MlirValue constant =
        build_constant(&machine, b, &machine.slots[node.first_result + i], type_of(result(op, i)));
    arrput(*constants, constant);
  }
  decoder_free(&decoder);
  return done;
}

bool evaluate(MlirOperation op, Budget *budget, Builder *b, MlirValue **constants) {
  return evaluate_to_depth(op, 0, budget, b, constants);
}

bool evaluate_on_demand(MlirOperation op, Budget *budget, Builder *b, MlirValue **constants) {
  return evaluate_to_depth(op, MAX_DEMAND_DEPTH, budget, b, constants);
}

MlirAttribute evaluate_array(MlirValue array) {
  MlirAttribute dense = constant_array(array);
  MlirOperation op = defining_op(array);
  if (dense.ptr || !op.ptr)
    return dense;
  Builder scratch = builder_before(op);
  builder_enter(&scratch, block_like(&scratch, NO_VALUES));
  MlirValue *constants = NULL;
  if (evaluate_on_demand(op, &(Budget){MAX_STEPS_PER_OP, MAX_FOLDED_ELEMENTS}, &scratch,
                         &constants) &&
      constants)
    dense = constant_array(constants[mlirOpResultGetResultNumber(array)]);
  mlirBlockDestroy(scratch.block);
  arrfree(constants);
  return dense;
}
