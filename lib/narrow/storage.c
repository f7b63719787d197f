// Rounding commutes with loads, stores and control flow. Values that those connect form a group,
// and a group that is only ever rounded on its way out is rounded on its way in instead.
#include "lib/narrow/narrow.h"

#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"

#include <stdio.h>

typedef struct {
  MlirValue value;
  intptr_t leader; // another member of its group, or itself
  bool stays_wide; // of a group's leader
} Member;

typedef struct {
  IndexMap *places;
  Member *members; // stb_ds array
} Groups;

static bool holds_doubles(MlirValue value) {
  return mlirTypeIsAF64(scalar_type_of(type_of(value)));
}

// Its result is made of elements of its operands.
static bool is_read(OpKind kind) {
  return kind == OP_LOAD || kind == OP_VECTOR_LOAD || kind == OP_LANE || kind == OP_SHUFFLE;
}

// Whether it has what it holds from nothing but other values of its type.
static bool can_change_type(MlirValue value) {
  MlirOperation op = defining_op(value);
  OpKind kind = op_kind(op.ptr ? op : mlirBlockGetParentOperation(defining_block(value)));
  return kind == OP_ALLOC || kind == OP_GET_GLOBAL || kind == OP_BUFFER_CAST || is_read(kind) ||
         kind == OP_SELECT || kind == OP_FOR || kind == OP_WHILE || kind == OP_IF ||
         parking_of(op).ptr;
}

// Any other number is rounded where it enters a group.
static bool is_member(MlirValue value) {
  return is_buffer(value) || can_change_type(value);
}

static intptr_t leader_of(Groups *groups, MlirValue value) {
  intptr_t place = index_map_get(groups->places, value.ptr);
  if (!groups->members || place == ABSENT) {
    index_map_put(&groups->places, value.ptr, place = arrlen(groups->members));
    arrput(groups->members, ((Member){value, place, !can_change_type(value)}));
  }
  Member *members = groups->members;
  while (members[place].leader != place)
    place = members[place].leader = members[members[place].leader].leader;
  return place;
}

static void unite(Groups *groups, MlirValue x, MlirValue y) {
  intptr_t joining = leader_of(groups, x);
  intptr_t leader = leader_of(groups, y);
  groups->members[leader].stays_wide |= groups->members[joining].stays_wide;
  groups->members[joining].leader = leader;
}

static bool stays_wide(Groups *groups, MlirValue value) {
  intptr_t leader = leader_of(groups, value);
  return groups->members[leader].stays_wide;
}

// Where an operand goes unchanged, as an stb_ds array.
static MlirValue *destinations_of(MlirOperation op, intptr_t index) {
  MlirValue *values = NULL;
  if (is_read(op_kind(op)))
    arrput(values, result(op, 0));
  else if (op_kind(op) == OP_STORE || op_kind(op) == OP_VECTOR_STORE)
    arrput(values, operand(op, 1));
  else if (parking_of(op).ptr)
    arrput(values, operand(op, 0));
  else
    append_passed_on(&values, op, index);
  return values;
}

static void note_use(Groups *groups, MlirOperation op, intptr_t index) {
  MlirValue value = operand(op, index);
  MlirValue *destinations = destinations_of(op, index);
  for (ptrdiff_t i = 0; i < arrlen(destinations); i++)
    unite(groups, is_member(value) ? value : destinations[0], destinations[i]);
  if (!destinations && is_member(value)) {
    intptr_t leader = leader_of(groups, value);
    groups->members[leader].stays_wide |= op_kind(op) != OP_TRUNCF;
  }
  arrfree(destinations);
}

static void unite_parked(Groups *groups, const MlirOperation *ops) {
  IndexMap *first = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    MlirAttribute place = parking_of(ops[i]);
    if (!place.ptr)
      continue;
    MlirValue buffer = is_buffer(operand(ops[i], 0)) ? operand(ops[i], 0) : result(ops[i], 0);
    if (!pointer_map_get(first, place.ptr))
      pointer_map_put(&first, place.ptr, buffer.ptr);
    if (holds_doubles(buffer))
      unite(groups, buffer, (MlirValue){pointer_map_get(first, place.ptr)});
  }
  index_map_free(&first);
}

static void round_on_entry(Groups *groups, MlirOperation op, intptr_t index) {
  MlirValue value = operand(op, index);
  MlirValue *destinations = destinations_of(op, index);
  if (destinations && !is_member(value) && !stays_wide(groups, destinations[0])) {
    Builder b = builder_before(op);
    MlirOperation widening = defined_by(value, OP_EXTF);
    mlirOperationSetOperand(
        op, index, widening.ptr ? operand(widening, 0) : ir_convert(&b, value, DSP_F64, DSP_F32));
  }
  arrfree(destinations);
}

static void for_each_double(Groups *groups, const MlirOperation *ops,
                            void (*visit)(Groups *, MlirOperation, intptr_t)) {
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (holds_doubles(operand(ops[i], k)))
        visit(groups, ops[i], k);
}

// `made` has the number of each table so far, and a new one gets `number`.
static void round_table(MlirOperation module, MlirValue table, intptr_t number, IndexMap **made) {
  MlirAttribute wide = constant_contents(table);
  Shape shape = {1, {length_of(table, 0)}};
  float *data = NULL;
  for (int64_t i = 0; i < shape.lengths[0]; i++)
    arrput(data, (float)dense_element(wide, i).re);
  Builder b = builder_before(defining_op(table));
  MlirAttribute dense = dense_attribute(array_type(element_type(b.context, DSP_F32), &shape), data);
  arrfree(data);
  bool is_new = index_map_get(*made, dense.ptr) == ABSENT;
  if (is_new)
    index_map_put(made, dense.ptr, number);
  char name[sizeof "rounded." + 20];
  (void)snprintf(name, sizeof name, "rounded.%d", (int)index_map_get(*made, dense.ptr));
  replace_op(defining_op(table),
             VALUES(ir_constant_buffer(&b, is_new ? module : (MlirOperation){0}, name, dense)));
}

void narrow_storage(MlirOperation module) {
  MlirOperation *ops = ops_within(module);
  Groups groups = {0};
  for_each_double(&groups, ops, note_use);
  unite_parked(&groups, ops);
  for_each_double(&groups, ops, round_on_entry);
  MlirType f32 = element_type(mlirOperationGetContext(module), DSP_F32);
  IndexMap *tables = NULL;
  for (ptrdiff_t i = 0; i < arrlen(groups.members); i++) {
    MlirValue value = groups.members[i].value;
    if (stays_wide(&groups, value))
      continue;
    if (defined_by(value, OP_GET_GLOBAL).ptr)
      round_table(module, value, i, &tables);
    else
      mlirValueSetType(value, is_buffer(value) ? buffer_type(f32, length_of(value, 0))
                                               : lanes_type(f32, lanes_of(value)));
  }
  arrfree(ops);
  ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_TRUNCF && element_of(operand(ops[i], 0)) == DSP_F32)
      replace_op(ops[i], VALUES(operand(ops[i], 0)));
  arrfree(ops);
  arrfree(groups.members);
  index_map_free(&groups.places);
  index_map_free(&tables);
}
