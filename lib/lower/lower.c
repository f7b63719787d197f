// The walk over a function, its signature, and the operations that need no file of their own.
#include "lib/lower/lower.h"

#include "dialect/dsp/ports.h"
#include "dialect/ir/liveness.h"
#include "dialect/stream/function.h"
#include "lib/backend/target.h"
#include "lib/kernels/kernels.h"
#include "lib/passes.h"
#include "lib/stream/agreement.h"
#include "lib/stream/lowering.h"

void bind(Lowering *l, MlirValue old, Lowered lowered) {
  index_map_put(&l->places, old.ptr, arrlen(l->lowered));
  arrput(l->lowered, lowered);
}

void bind_number(Lowering *l, MlirValue old, Number number) {
  bind(l, old, (Lowered){.number = number});
}

void bind_array(Lowering *l, MlirValue old, Array array) {
  for (int axis = 0; axis < array.extents.rank; axis++)
    if (length_of(old, axis) != DYNAMIC &&
        !defined_by(array.extents.lengths[axis], OP_CONSTANT).ptr)
      array.extents.lengths[axis] = ir_index(&l->b, length_of(old, axis));
  bind(l, old, (Lowered){.array = arena_copy(&l->arena, &array, sizeof array)});
}

Lowered lowered_of(Lowering *l, MlirValue old) {
  Lowered value = l->lowered[index_map_get(l->places, old.ptr)];
  if (!l->lane.ptr || value.array)
    return value;
  if (!value.stride.ptr)
    return (Lowered){.number = number_lane(&l->b, value.number, l->lane)};
  MlirValue lane = ir_cast(&l->b, OP_INDEX_CAST, l->lane, type_of(value.stride));
  return (Lowered){.number.re = ir_add(&l->b, value.number.re, ir_mul(&l->b, lane, value.stride))};
}

MlirValue scalar_of(Lowering *l, MlirValue old) {
  return lowered_of(l, old).number.re;
}

const Array *array_of(Lowering *l, MlirValue old) {
  return lowered_of(l, old).array;
}

Extents lowered_extents(Lowering *l, const Extents *old) {
  Extents extents = {.rank = old->rank};
  for (int axis = 0; axis < old->rank; axis++)
    extents.lengths[axis] = scalar_of(l, old->lengths[axis]);
  return extents;
}

int vector_bytes(const Lowering *l) {
  return is_enabled(&l->settings, VECTORIZE) ? l->settings.target.vector_bytes : 0;
}

DspElement guard_precision(const Lowering *l, DspElement part) {
  return l->settings.target.lacks_doubles ? part : DSP_F64;
}

Array copy_of(Lowering *l, const Array *array) {
  Builder *b = &l->b;
  Array copy = array_alloc(b, array->element, &array->extents);
  MlirValue zero = ir_index(b, 0);
  array_copy(b, &copy, zero, array, zero, extents_product(b, &array->extents), vector_bytes(l));
  return copy;
}

Array take_array(Lowering *l, MlirOperation op, intptr_t index) {
  const Array *array = array_of(l, operand(op, index));
  return array->is_owned && is_last_use(op, index) ? *array : copy_of(l, array);
}

MlirValue constant_buffer(Lowering *l, DspElement element, const void *data, int64_t count) {
  Shape flat = {1, {count * part_count(element)}};
  MlirAttribute dense =
      dense_attribute(array_type(storage_type(l->b.context, element), &flat), data);
  intptr_t number = index_map_get(l->tables, dense.ptr);
  bool is_new = number == ABSENT;
  if (is_new)
    index_map_put(&l->tables, dense.ptr, number = l->constant_count++);
  const char *name = arena_format(&l->arena, "table.%d", (int)number);
  return ir_constant_buffer(&l->b, is_new ? l->module : (MlirOperation){0}, name, dense);
}

static Array constant_table(Lowering *l, MlirValue old) {
  Builder *b = &l->b;
  MlirAttribute dense = constant_array(old);
  Array array = {.element = element_of(old),
                 .extents = extents_of_shape(b, shape_of(old), NO_VALUE)};
  int64_t count = mlirElementsAttrGetNumElements(dense);
  if (count == 0)
    return array_alloc(b, array.element, &array.extents);
  void *data = arena_alloc(&l->arena, (size_t)count * dsp_element_size(array.element));
  for (int64_t i = 0; i < count; i++)
    scalar_store(array.element, data, i, dense_element(dense, i));
  array.buffer = constant_buffer(l, array.element, data, count);
  return array;
}

// ub.poison is as good as zero.
static void lower_constant(Lowering *l, MlirValue old) {
  Scalar value = {.re = 0, .im = 0};
  constant_scalar(old, &value);
  if (is_array(old))
    bind_array(l, old, constant_table(l, old));
  else
    bind_number(l, old, number_constant(&l->b, type_of(old), value));
}

static void lower_from_elements(Lowering *l, MlirOperation op) {
  Extents extents = extents_of_shape(&l->b, shape_of(result(op, 0)), NO_VALUE);
  Array array = array_alloc(&l->b, element_of(result(op, 0)), &extents);
  for (intptr_t i = 0; i < operand_count(op); i++)
    array_store(&l->b, &array, ir_index(&l->b, i), NO_VALUE, lowered_of(l, operand(op, i)).number);
  bind_array(l, result(op, 0), array);
}

static void lower_insert(Lowering *l, MlirOperation op) {
  Array array = take_array(l, op, 1);
  store_at(l, &array, lowered_position(l, &array, op, 2), lowered_of(l, operand(op, 0)));
  bind_array(l, result(op, 0), array);
}

// Also a reshape. A buffer that nobody may write can be shared.
static void lower_cast(Lowering *l, MlirOperation op) {
  Array array = *array_of(l, operand(op, 0));
  if (array.is_owned)
    array = take_array(l, op, 0);
  if (op_kind(op) == OP_RESHAPE) {
    Extents extents = nest_extents(op);
    array.extents = lowered_extents(l, &extents);
  }
  bind_array(l, result(op, 0), array);
}

static void lower_dim(Lowering *l, MlirOperation op) {
  const Extents *extents = &array_of(l, operand(op, 0))->extents;
  MlirValue axis = scalar_of(l, operand(op, 1));
  MlirValue length = extents->lengths[0];
  for (int other = 1; other < extents->rank; other++)
    length = ir_select(&l->b, ir_compare(&l->b, EQUAL, axis, ir_index(&l->b, other)),
                       extents->lengths[other], length);
  bind_number(l, result(op, 0), (Number){.re = length});
}

static void lower_check(Lowering *l, MlirOperation op) {
  if (lower_attempted_check(l, op))
    return;
  MlirValue details[MAX_CHECK_DETAILS];
  for (intptr_t i = 1; i < operand_count(op); i++)
    details[i - 1] = scalar_of(l, operand(op, i));
  dsp_check(&l->b, scalar_of(l, operand(op, 0)), check_message(op),
            (Values){details, operand_count(op) - 1});
}

static Array boxed(Lowering *l, MlirValue old) {
  Array box = array_alloc(&l->b, element_of(old), &(Extents){0});
  array_store(&l->b, &box, ir_index(&l->b, 0), NO_VALUE, lowered_of(l, old).number);
  return box;
}

static void lower_print(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  MlirValue old = operand(op, 0);
  Array array = is_array(old) ? *array_of(l, old) : boxed(l, old);
  int rank = array.extents.rank;
  MlirValue shape = ir_alloc(b, element_type(b->context, DSP_I64), ir_index(b, rank + 1));
  for (int axis = 0; axis < rank; axis++)
    ir_store(b, ir_to_i64(b, array.extents.lengths[axis]), shape, ir_index(b, axis));
  MlirType i32 = element_type(b->context, DSP_I32);
  dsp_call(b, "dsp_print", (MlirType){0},
           VALUES(ir_integer(b, i32, printed_element(op)), ir_integer(b, i32, rank), shape,
                  array.buffer));
}

static void lower_extern(Lowering *l, MlirOperation op) {
  MlirValue *inputs = NULL;
  intptr_t written = 0;
  for (intptr_t i = 0; i < operand_count(op); i++) {
    MlirValue old = operand(op, i);
    if (written < written_count(op) && written_operand(op, written) == i) {
      Array array = take_array(l, op, i);
      bind_array(l, result(op, written++), array);
      arrput(inputs, array.buffer);
    } else {
      arrput(inputs, is_array(old) ? array_of(l, old)->buffer : scalar_of(l, old));
    }
  }
  MlirType type = result_count(op) > written ? type_of(result(op, written)) : (MlirType){0};
  const char *callee = arena_format(&l->arena, EXTERN_PREFIX "%s", callee_of(op));
  MlirValue returned = dsp_call(&l->b, callee, type, values_of(inputs));
  if (type.ptr)
    bind_number(l, result(op, written), (Number){.re = returned});
  arrfree(inputs);
}

static void lower_kernel(Lowering *l, MlirOperation op) {
  MlirValue *ports = NULL;
  for (intptr_t i = 0; i < operand_count(op); i++) {
    MlirValue old = operand(op, i);
    arrput(ports, is_array(old) ? array_of(l, old)->buffer : scalar_of(l, old));
  }
  for (intptr_t i = 0; i < result_count(op); i++) {
    Extents extents = extents_of_shape(&l->b, shape_of(result(op, i)), NO_VALUE);
    Array array = array_alloc(&l->b, element_of(result(op, i)), &extents);
    bind_array(l, result(op, i), array);
    arrput(ports, array.buffer);
  }
  build_inline(&l->b, body_of(op, 0), values_of(ports));
  arrfree(ports);
}

static bool has_supported_types(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_supported_type(type_of(result(op, i))))
      return false;
  return true;
}

typedef void Lowerer(Lowering *l, MlirOperation op);

// NULL for an operation that cannot be lowered.
static Lowerer *lowerer_of(MlirOperation op) {
  static Lowerer *const table[OP_UNKNOWN + 1] = {[OP_CHECK] = lower_check,
                                                 [OP_CONV] = lower_conv,
                                                 [OP_DFT] = lower_dft,
                                                 [OP_EXTERN] = lower_extern,
                                                 [OP_KERNEL] = lower_kernel,
                                                 [OP_LMS] = lower_lms,
                                                 [OP_MAP] = lower_map,
                                                 [OP_PRINT] = lower_print,
                                                 [OP_REDUCE] = lower_reduce,
                                                 [OP_SCATTER] = lower_scatter,
                                                 [OP_FOR] = lower_for,
                                                 [OP_IF] = lower_if,
                                                 [OP_WHILE] = lower_while,
                                                 [OP_IIR] = lower_iir,
                                                 [OP_UPFIRDN] = lower_upfirdn,
                                                 [OP_CAST] = lower_cast,
                                                 [OP_RESHAPE] = lower_cast,
                                                 [OP_DIM] = lower_dim,
                                                 [OP_EXTRACT] = lower_extract,
                                                 [OP_INSERT] = lower_insert,
                                                 [OP_PACK] = lower_pack,
                                                 [OP_UNPACK] = lower_unpack,
                                                 [OP_FROM_ELEMENTS] = lower_from_elements,
                                                 [OP_TAKE] = lower_take,
                                                 [OP_TAKES] = lower_takes,
                                                 [OP_EMIT] = lower_emit,
                                                 [OP_EMITS] = lower_emits,
                                                 [OP_AVAILABLE] = lower_available,
                                                 [OP_WANTED] = lower_wanted,
                                                 [OP_PIPE] = lower_pipe,
                                                 [OP_GUARD] = lower_guard,
                                                 [OP_ATTEMPT] = lower_attempt,
                                                 [OP_KEEP] = lower_keep,
                                                 [OP_RECALL] = lower_recall};
  OpKind kind = op_kind(op);
  if (!has_supported_types(op))
    return NULL;
  if (table[kind])
    return table[kind];
  if (result_count(op) > 0 && is_array(result(op, 0)))
    return kind == OP_SELECT && !is_array(operand(op, 0)) ? lower_if : NULL;
  return op_kind_has(kind, TRAIT_SCALAR) || is_stock_arithmetic(op) ? lower_scalar : NULL;
}

static bool is_constant_op(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind != OP_CONSTANT && kind != OP_COMPLEX_CONSTANT && kind != OP_POISON)
    return false;
  return has_supported_types(op) && (!is_array(result(op, 0)) || constant_array(result(op, 0)).ptr);
}

void lower_block(Lowering *l, MlirBlock block) {
  MlirLocation outer = l->b.location;
  FOR_EACH_OP (op, block) {
    if (!mlirOperationGetNextInBlock(op).ptr)
      break;
    l->b.location = mlirOperationGetLocation(op);
    if (is_constant_op(op))
      lower_constant(l, result(op, 0));
    else if (index_map_get(l->fused, op.ptr) == ABSENT)
      lowerer_of(op)(l, op);
  }
  l->b.location = outer;
}

static bool is_in_kernel(MlirOperation op) {
  while (op.ptr && op_kind(op) != OP_KERNEL)
    op = mlirOperationGetParentOperation(op);
  return op.ptr;
}

// Hand-written IR may hold anything, so all of it is vetted before the walk starts.
static bool can_lower(MlirOperation function) {
  MlirBlock body = body_of(function, 0);
  bool can = !mlirBlockGetNextInRegion(body).ptr;
  for (intptr_t i = 0; i < argument_count(body); i++)
    can &= is_supported_type(type_of(argument(body, i)));
  if (!can)
    error_at(function, "a function must have one block, and take only the language's types");
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; can && i < arrlen(ops) - 1; i++) {
    can = !mlirOperationGetNextInBlock(ops[i]).ptr || is_constant_op(ops[i]) ||
          lowerer_of(ops[i]) || is_in_kernel(ops[i]);
    if (!can)
      error_at(ops[i], "cannot lower '%s' with these types",
               mlirIdentifierStr(mlirOperationGetName(ops[i])).data);
  }
  arrfree(ops);
  return can && items_agree(function);
}

static void lower_parameter(Lowering *l, MlirValue old) {
  Builder *b = &l->b;
  DspElement element = element_of(old);
  if (!is_array(old)) {
    MlirType part = part_count(element) == 2 ? storage_type(b->context, element) : type_of(old);
    MlirValue re = block_add(b, b->block, part);
    bind_number(l, old,
                (Number){re, part_count(element) == 2 ? block_add(b, b->block, part) : NO_VALUE});
    return;
  }
  Shape shape = shape_of(old);
  int64_t size = shape_size(&shape);
  MlirType type = buffer_type(storage_type(b->context, element),
                              size == DYNAMIC ? DYNAMIC : size * part_count(element));
  Array array = {
      .buffer = block_add(b, b->block, type), .element = element, .extents.rank = shape.rank};
  for (int axis = 0; axis < shape.rank; axis++)
    array.extents.lengths[axis] = shape.lengths[axis] == DYNAMIC
                                      ? block_add(b, b->block, mlirIndexTypeGet(b->context))
                                      : ir_index(b, shape.lengths[axis]);
  bind_array(l, old, array);
}

// Each result is an allocation of its own, which the interface can then put where the caller wants.
static void lower_return(Lowering *l, MlirOperation op, Port *ports) {
  MlirValue *values = NULL;
  for (intptr_t i = 0; i < operand_count(op); i++) {
    MlirValue old = operand(op, i);
    l->b.location = mlirValueGetLocation(old);
    Array array = is_array(old) ? take_array(l, op, i) : boxed(l, old);
    if (!defined_by(array.buffer, OP_ALLOC).ptr)
      array = copy_of(l, &array);
    arrput(values, array.buffer);
    ports[i].shape = shape_from(&array.extents);
    for (int axis = 0; axis < array.extents.rank; axis++)
      if (ports[i].shape.lengths[axis] == DYNAMIC)
        arrput(values, array.extents.lengths[axis]);
  }
  ir_return(&l->b, values_of(values));
  arrfree(values);
}

static void lower_function(Lowering *l, MlirOperation old) {
  MlirBlock body = body_of(old, 0);
  l->b = builder_before(old);
  if (l->settings.level >= 2 && !l->settings.strict_fp)
    builder_relax(&l->b);
  MlirOperation function = ir_function(&l->b, function_name(old), block_like(&l->b, NO_VALUES));
  builder_enter(&l->b, body_of(function, 0));
  for (intptr_t i = 0; i < argument_count(body); i++)
    lower_parameter(l, argument(body, i));
  fuse_with_transforms(l, old);
  if (is_stream(old))
    begin_stream(l, old);
  lower_block(l, body);
  if (is_stream(old))
    end_stream(l, old, function);

  Port *ports[] = {ports_of(old, PARAMETERS), ports_of(old, RESULTS)};
  lower_return(l, mlirBlockGetTerminator(body), ports[RESULTS]);
  function_update_type(function);
  for (PortSide side = PARAMETERS; side <= RESULTS; side++) {
    ports_attach_typed(function, side, ports[side]);
    arrfree(ports[side]);
  }
  erase_dead_ops(function, true);
}

bool pass_lower(MlirOperation module) {
  pass_unfold(module);
  pass_expand(module);
  Lowering l = {.settings = settings_of(module), .module = module, .lanes = 1, .copies = 1};
  l.settings.target = target_or_host(l.settings.target);
  MlirOperation *functions = functions_of(module);
  bool lowered = true;
  for (ptrdiff_t i = 0; i < arrlen(functions); i++) {
    if (is_lowered(functions[i]))
      continue;
    lowered = can_lower(functions[i]);
    if (!lowered)
      break;
    lower_function(&l, functions[i]);
    mlirOperationDestroy(functions[i]);
    index_map_free(&l.places);
    index_map_free(&l.fixed_loop);
    index_map_free(&l.fused);
  }
  arrfree(functions);
  arrfree(l.lowered);
  index_map_free(&l.tables);
  arena_free(&l.arena);
  return lowered;
}
