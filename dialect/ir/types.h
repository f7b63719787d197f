// MLIR types, in terms of the language's elements. Integers in the IR have no sign: as an element,
// i1 reads as DSP_BOOL, index as DSP_I64 and any other as the signed type of its width.
#ifndef DSP_IR_TYPES_H
#define DSP_IR_TYPES_H

#include "include/dspopt/element.h"

#include <mlir-c/BuiltinTypes.h>

// A length that the type does not give.
enum { DYNAMIC = -1 };

typedef struct {
  int rank;
  int64_t lengths[DSP_MAX_RANK];
} Shape;

static inline MlirType type_of(MlirValue value) {
  return mlirValueGetType(value);
}
static inline DspCategory category_of(DspElement element) {
  return dsp_element_info(element)->category;
}
static inline int bits_of(DspElement element) {
  return dsp_element_info(element)->bits;
}
static inline const char *element_name(DspElement element) {
  return dsp_element_info(element)->name;
}
static inline bool is_floating(DspElement element) {
  return category_of(element) >= DSP_REAL;
}

bool element_named(const char *name, DspElement *element);
// The element of this category and width; a signed one if there is a choice.
DspElement element_with(DspCategory category, int bits);
// The type of one part of a complex number; any other element is its own component.
DspElement component_of(DspElement element);

MlirType element_type(MlirContext context, DspElement element);
// A tensor; for rank 0, the scalar itself.
MlirType array_type(MlirType scalar, const Shape *shape);
// A one-dimensional memref, whose length may be DYNAMIC.
MlirType buffer_type(MlirType scalar, int64_t length);
// A vector; for one lane, the scalar itself.
MlirType lanes_type(MlirType scalar, int lanes);

// The scalar type of a tensor, a buffer or a vector; a scalar is its own.
MlirType scalar_type_of(MlirType type);
DspElement element_of_type(MlirType type);
DspElement element_of(MlirValue value);
// Whether element_of_type can describe this type.
bool is_supported_type(MlirType type);
bool is_array(MlirValue value);
bool is_buffer(MlirValue value);
int lanes_of(MlirValue value);
// 0 for a scalar.
int rank_of(MlirValue value);
int64_t length_of(MlirValue array, int axis);
Shape shape_of_type(MlirType type);
Shape shape_of(MlirValue value);

// DYNAMIC if a length is; saturates rather than overflows.
int64_t shape_size(const Shape *shape);
// In bytes; 0 if it is not fixed.
int64_t shape_bytes(const Shape *shape, DspElement element);
// The indices of the element at a row-major position.
void unravel(const Shape *shape, int64_t position, int64_t *indices);

#endif
