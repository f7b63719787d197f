// Lengths of arrays, and the stock tensor operations.
#include "dialect/dsp/arrays.h"

#include "dialect/dsp/patterns.h"
#include "dialect/ir/control.h"

// What a run of updates starts from. It may be thousands long, so their kind is looked up once.
static MlirValue before_inserts(MlirOperation insert) {
  MlirIdentifier name = mlirOperationGetName(insert);
  for (;;) {
    MlirValue array = operand(insert, 1);
    insert = defining_op(array);
    if (!insert.ptr || !mlirIdentifierEqual(mlirOperationGetName(insert), name))
      return array;
  }
}

LinearTerm trace_extent(MlirValue array, int axis) {
  while (length_of(array, axis) == DYNAMIC) {
    MlirOperation op = defining_op(array);
    MlirValue length = NO_VALUE;
    switch (op_kind(op)) {
    case OP_MAP: length = operand(op, nest_input_count(op) + axis); break;
    case OP_RESHAPE: length = operand(op, 1 + axis); break;
    case OP_OFFSETS:
    case OP_TAKES: length = operand(op, 0); break;
    case OP_CONV: length = conv_of(op).length; break;
    case OP_UPFIRDN: length = upfirdn_of(op).length; break;
    case OP_DFT: length = axis == rank_of(array) - 1 ? operand(op, 2) : NO_VALUE; break;
    case OP_UPSAMPLE:
    case OP_DOWNSAMPLE: length = axis == 0 ? operand(op, 2) : NO_VALUE; break;
    case OP_TRANSPOSE: axis = transposed_axis(op, axis); break;
    case OP_ROW: axis++; break;
    case OP_EACH:
      length = each_length(array, axis);
      if (!length.ptr)
        return (LinearTerm){array, axis, 1};
      break;
    case OP_UNPACK: array = operand(op, 1); continue;
    case OP_INSERT: array = before_inserts(op); continue;
    case OP_IIR:
      array = mlirOpResultGetResultNumber(array) == 0 ? iir_of(op).x : iir_of(op).state;
      continue;
    case OP_LMS:
      array = mlirOpResultGetResultNumber(array) == 0 ? lms_of(op).x : lms_of(op).weights;
      continue;
    case OP_CAST:
    case OP_RATE:
    case OP_SCATTER:
    case OP_REVERSE:
    case OP_DELAY: break;
    default: return (LinearTerm){array, axis, 1};
    }
    if (length.ptr)
      return (LinearTerm){length, NO_AXIS, 1};
    array = operand(op, 0);
  }
  return (LinearTerm){array, axis, 1};
}

MlirValue extent_of(Builder *b, MlirValue array, int axis) {
  LinearTerm source = trace_extent(array, axis);
  if (source.axis == NO_AXIS)
    return source.value;
  if (length_of(source.value, source.axis) != DYNAMIC)
    return ir_index(b, length_of(source.value, source.axis));
  MlirValue which = ir_index(b, source.axis);
  return build_value(b, OP_DIM, type_of(which), VALUES(source.value, which), NO_ATTRIBUTES);
}

Extents extents_of(Builder *b, MlirValue array) {
  Extents extents = {.rank = rank_of(array)};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = extent_of(b, array, axis);
  return extents;
}

Linear linear_extent(MlirValue array, int axis) {
  LinearTerm source = trace_extent(array, axis);
  if (source.axis == NO_AXIS)
    return linear_of(source.value);
  int64_t length = length_of(source.value, source.axis);
  return length == DYNAMIC ? (Linear){.terms = {source}, .count = 1} : (Linear){.constant = length};
}

int64_t known_extent(MlirValue array, int axis) {
  int64_t length = 0;
  bool is_known = linear_difference(linear_extent(array, axis), (Linear){0}, &length);
  return is_known && length >= 0 ? length : DYNAMIC;
}

Shape known_shape(MlirValue value) {
  Shape shape = {.rank = rank_of(value)};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = known_extent(value, axis);
  return shape;
}

MlirValue with_known_shape(Builder *b, MlirValue value) {
  Shape shape = known_shape(value);
  return shape.rank ? ir_retype(b, value, array_type(scalar_type_of(type_of(value)), &shape))
                    : value;
}

Shape shape_from(const Extents *extents) {
  Shape shape = {.rank = extents->rank};
  for (int axis = 0; axis < shape.rank; axis++)
    if (!constant_integer(extents->lengths[axis], &shape.lengths[axis]) || shape.lengths[axis] < 0)
      shape.lengths[axis] = DYNAMIC;
  return shape;
}

Extents extents_of_shape(Builder *b, Shape shape, MlirValue count) {
  Extents extents = {count.ptr ? 1 : 0, {count}};
  for (int axis = 0; axis < shape.rank; axis++)
    extents.lengths[extents.rank++] = ir_index(b, shape.lengths[axis]);
  return extents;
}

MlirValue extents_product(Builder *b, const Extents *extents) {
  MlirValue product = extents->rank ? extents->lengths[0] : ir_index(b, 1);
  for (int axis = 1; axis < extents->rank; axis++)
    product = ir_mul(b, product, extents->lengths[axis]);
  return product;
}

// Where constant indices fall in an array of fixed shape; negative if they are not all in range.
static int64_t constant_position(const Shape *shape, const MlirValue *indices) {
  int64_t position = 0;
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t index = 0;
    if (!constant_integer(indices[axis], &index) || index < 0 || index >= shape->lengths[axis])
      return -1;
    position = position * shape->lengths[axis] + index;
  }
  return position;
}

static MlirValue build_indexed(Builder *b, OpKind kind, MlirType type, Values leading,
                               Values indices) {
  MlirValue *operands = NULL;
  append_values(&operands, leading);
  append_values(&operands, indices);
  MlirValue value = build_value(b, kind, type, values_of(operands), NO_ATTRIBUTES);
  arrfree(operands);
  return value;
}

MlirValue ir_extract(Builder *b, MlirValue array, const MlirValue *indices) {
  MlirType type = scalar_type_of(type_of(array));
  MlirAttribute dense = constant_array(array);
  if (dense.ptr) {
    Shape shape = shape_of_type(mlirAttributeGetType(dense));
    int64_t position = constant_position(&shape, indices);
    if (position >= 0)
      return ir_constant(b, type, dense_element(dense, position));
  }
  return build_indexed(b, OP_EXTRACT, type, VALUES(array), (Values){indices, rank_of(array)});
}

MlirValue extract_broadcast(Builder *b, MlirValue array, const MlirValue *indices, int rank) {
  MlirValue own[DSP_MAX_RANK];
  int missing = rank - rank_of(array);
  for (int axis = missing; axis < rank; axis++)
    own[axis - missing] = input_broadcasts(array, rank, axis) ? ir_index(b, 0) : indices[axis];
  return ir_extract(b, array, own);
}

MlirValue extract_or_zero(Builder *b, MlirValue exists, MlirValue array, const MlirValue *indices) {
  Branch branch = branch_begin(b, exists);
  MlirValue element = ir_extract(b, array, indices);
  branch_else(b, &branch, VALUES(element));
  return result(branch_end(b, &branch, VALUES(ir_like(b, element, 0))), 0);
}

MlirValue ir_insert(Builder *b, MlirValue element, MlirValue array, const MlirValue *indices) {
  return build_indexed(b, OP_INSERT, type_of(array), VALUES(element, array),
                       (Values){indices, rank_of(array)});
}

MlirValue ir_from_elements(Builder *b, const Shape *shape, Values elements) {
  MlirType type = array_type(type_of(elements.at[0]), shape);
  Scalar *data = NULL; // a Scalar is as large as the largest element
  arrsetlen(data, (size_t)elements.count);
  intptr_t count = 0;
  for (Scalar known; count < elements.count && constant_scalar(elements.at[count], &known); count++)
    scalar_store(element_of_type(type), data, count, known);
  MlirValue array = count == elements.count
                        ? ir_dense_constant(b, dense_attribute(type, data))
                        : build_value(b, OP_FROM_ELEMENTS, type, elements, NO_ATTRIBUTES);
  arrfree(data);
  return array;
}

MlirValue ir_retype(Builder *b, MlirValue array, MlirType type) {
  if (mlirTypeEqual(type_of(array), type))
    return array;
  return build_value(b, OP_CAST, type, VALUES(array), NO_ATTRIBUTES);
}
