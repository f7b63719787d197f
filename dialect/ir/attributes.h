// Making and reading attributes, constants among them.
#ifndef DSP_IR_ATTRIBUTES_H
#define DSP_IR_ATTRIBUTES_H

#include "dialect/ir/scalar.h"

#include <mlir-c/BuiltinAttributes.h>

// An attribute with a null value is left out when an operation is built.
typedef struct {
  const char *name;
  MlirAttribute value;
} Attribute;

typedef struct {
  const Attribute *at;
  intptr_t count;
} Attributes;

#define ATTRIBUTES(...)                                                                            \
  ((Attributes){(Attribute[]){__VA_ARGS__}, sizeof((Attribute[]){__VA_ARGS__}) / sizeof(Attribute)})
#define NO_ATTRIBUTES ((Attributes){0})
#define NO_ATTRIBUTE ((MlirAttribute){0})

static inline MlirStringRef string_ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

// Null for NULL, and for false.
MlirAttribute string_attribute(MlirContext context, const char *text);
MlirAttribute flag_attribute(MlirContext context, bool set);
MlirAttribute integer_attribute(MlirContext context, int64_t value);
MlirAttribute dictionary_attribute(MlirContext context, Attributes entries);

// Each is null if there is no such attribute, or if `dictionary` is none.
MlirAttribute attribute_of(MlirOperation op, const char *name);
MlirAttribute entry_of(MlirAttribute dictionary, const char *name);
// A null value removes the attribute.
void set_attribute(MlirOperation op, const char *name, MlirAttribute value);

// The fallback unless the attribute is a string or an integer. Strings live as long as the context.
const char *string_or(MlirAttribute attribute, const char *fallback);
int64_t integer_or(MlirAttribute attribute, int64_t fallback);

// The value of a constant of `type`: a scalar, or a vector with this value in every lane.
MlirAttribute scalar_attribute(MlirType type, Scalar value);
// The value of a constant tensor or vector, whose elements lie in `data` as scalar_load reads them.
MlirAttribute dense_attribute(MlirType type, const void *data);
Scalar dense_element(MlirAttribute dense, int64_t index);

// Whether `value` is a constant scalar, and which.
bool constant_scalar(MlirValue value, Scalar *scalar);
bool constant_integer(MlirValue value, int64_t *integer);
bool is_integer_constant(MlirValue value, int64_t expected);
bool is_real_constant(MlirValue value, double expected);
// The elements of a constant array, seen through casts; null for any other value.
MlirAttribute constant_array(MlirValue value);

#endif
