// Conversions between MLIR types and elements and shapes.
#include "dialect/ir/types.h"

#include "dialect/support/integers.h"

#include <string.h>

bool element_named(const char *name, DspElement *element) {
  for (int i = 0; i < DSP_ELEMENT_COUNT; i++) {
    if (strcmp(element_name((DspElement)i), name) == 0) {
      *element = (DspElement)i;
      return true;
    }
  }
  return false;
}

DspElement element_with(DspCategory category, int bits) {
  for (int i = 0; i < DSP_ELEMENT_COUNT; i++)
    if (category_of((DspElement)i) == category && bits_of((DspElement)i) == bits)
      return (DspElement)i;
  return DSP_BOOL;
}

DspElement component_of(DspElement element) {
  return category_of(element) == DSP_COMPLEX ? element_with(DSP_REAL, bits_of(element)) : element;
}

MlirType element_type(MlirContext context, DspElement element) {
  switch (category_of(element)) {
  case DSP_COMPLEX: return mlirComplexTypeGet(element_type(context, component_of(element)));
  case DSP_REAL: return element == DSP_F32 ? mlirF32TypeGet(context) : mlirF64TypeGet(context);
  default: return mlirIntegerTypeGet(context, (unsigned)bits_of(element));
  }
}

static int64_t mlir_length(int64_t length) {
  return length == DYNAMIC ? mlirShapedTypeGetDynamicSize() : length;
}

MlirType array_type(MlirType scalar, const Shape *shape) {
  if (shape->rank == 0)
    return scalar;
  int64_t lengths[DSP_MAX_RANK];
  for (int axis = 0; axis < shape->rank; axis++)
    lengths[axis] = mlir_length(shape->lengths[axis]);
  return mlirRankedTensorTypeGet(shape->rank, lengths, scalar, (MlirAttribute){0});
}

MlirType buffer_type(MlirType scalar, int64_t length) {
  return mlirMemRefTypeContiguousGet(scalar, 1, (int64_t[]){mlir_length(length)},
                                     (MlirAttribute){0});
}

MlirType lanes_type(MlirType scalar, int lanes) {
  return lanes == 1 ? scalar : mlirVectorTypeGet(1, (int64_t[]){lanes}, scalar);
}

MlirType scalar_type_of(MlirType type) {
  return mlirTypeIsAShaped(type) ? mlirShapedTypeGetElementType(type) : type;
}

DspElement element_of_type(MlirType type) {
  MlirType scalar = scalar_type_of(type);
  if (mlirTypeIsAComplex(scalar))
    return mlirTypeIsAF32(mlirComplexTypeGetElementType(scalar)) ? DSP_CF32 : DSP_CF64;
  if (mlirTypeIsAFloat(scalar))
    return mlirTypeIsAF32(scalar) ? DSP_F32 : DSP_F64;
  if (!mlirTypeIsAInteger(scalar))
    return DSP_I64;
  int bits = (int)mlirIntegerTypeGetWidth(scalar);
  return bits == 1 ? DSP_BOOL : element_with(DSP_INTEGER, bits);
}

DspElement element_of(MlirValue value) {
  return element_of_type(type_of(value));
}

bool is_supported_type(MlirType type) {
  if (mlirTypeIsAShaped(type) &&
      !(mlirTypeIsARankedTensor(type) && mlirShapedTypeGetRank(type) >= 1 &&
        mlirShapedTypeGetRank(type) <= DSP_MAX_RANK))
    return false;
  MlirType described = element_type(mlirTypeGetContext(type), element_of_type(type));
  return mlirTypeIsAIndex(type) || mlirTypeEqual(scalar_type_of(type), described);
}

bool is_array(MlirValue value) {
  return mlirTypeIsARankedTensor(type_of(value));
}

bool is_buffer(MlirValue value) {
  return mlirTypeIsAMemRef(type_of(value));
}

int lanes_of(MlirValue value) {
  return mlirTypeIsAVector(type_of(value)) ? (int)length_of(value, 0) : 1;
}

int rank_of(MlirValue value) {
  return is_array(value) ? (int)mlirShapedTypeGetRank(type_of(value)) : 0;
}

static int64_t length_in(MlirType type, int axis) {
  return mlirShapedTypeIsDynamicDim(type, axis) ? DYNAMIC : mlirShapedTypeGetDimSize(type, axis);
}

int64_t length_of(MlirValue array, int axis) {
  return length_in(type_of(array), axis);
}

Shape shape_of_type(MlirType type) {
  Shape shape = {.rank = mlirTypeIsARankedTensor(type) ? (int)mlirShapedTypeGetRank(type) : 0};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = length_in(type, axis);
  return shape;
}

Shape shape_of(MlirValue value) {
  return shape_of_type(type_of(value));
}

int64_t shape_size(const Shape *shape) {
  int64_t size = 1;
  for (int axis = 0; axis < shape->rank; axis++) {
    if (shape->lengths[axis] == DYNAMIC)
      return DYNAMIC;
    if (__builtin_mul_overflow(size, shape->lengths[axis], &size))
      size = INT64_MAX;
  }
  return size;
}

int64_t shape_bytes(const Shape *shape, DspElement element) {
  int64_t size = shape_size(shape);
  return size == DYNAMIC ? 0 : saturated_product(size, (int64_t)dsp_element_size(element));
}

void unravel(const Shape *shape, int64_t position, int64_t *indices) {
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    indices[axis] = position % shape->lengths[axis];
    position /= shape->lengths[axis];
  }
}
