// Attributes, and the constants that they hold.
#include "dialect/ir/attributes.h"

#include "dialect/support/containers.h"

MlirAttribute string_attribute(MlirContext context, const char *text) {
  return text ? mlirStringAttrGet(context, string_ref(text)) : NO_ATTRIBUTE;
}

MlirAttribute flag_attribute(MlirContext context, bool set) {
  return set ? mlirUnitAttrGet(context) : NO_ATTRIBUTE;
}

MlirAttribute integer_attribute(MlirContext context, int64_t value) {
  return mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), value);
}

MlirAttribute dictionary_attribute(MlirContext context, Attributes entries) {
  MlirNamedAttribute *named = NULL;
  for (intptr_t i = 0; i < entries.count; i++) {
    MlirIdentifier name = mlirIdentifierGet(context, string_ref(entries.at[i].name));
    if (entries.at[i].value.ptr)
      arrput(named, mlirNamedAttributeGet(name, entries.at[i].value));
  }
  MlirAttribute dictionary = mlirDictionaryAttrGet(context, arrlen(named), named);
  arrfree(named);
  return dictionary;
}

MlirAttribute attribute_of(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, string_ref(name));
}

MlirAttribute entry_of(MlirAttribute dictionary, const char *name) {
  if (!dictionary.ptr || !mlirAttributeIsADictionary(dictionary))
    return NO_ATTRIBUTE;
  return mlirDictionaryAttrGetElementByName(dictionary, string_ref(name));
}

void set_attribute(MlirOperation op, const char *name, MlirAttribute value) {
  if (value.ptr)
    mlirOperationSetAttributeByName(op, string_ref(name), value);
  else
    mlirOperationRemoveAttributeByName(op, string_ref(name));
}

const char *string_or(MlirAttribute attribute, const char *fallback) {
  if (!attribute.ptr || !mlirAttributeIsAString(attribute))
    return fallback;
  MlirStringRef text = mlirStringAttrGetValue(attribute);
  return text.length ? text.data : "";
}

int64_t integer_or(MlirAttribute attribute, int64_t fallback) {
  bool is_integer = attribute.ptr && mlirAttributeIsAInteger(attribute);
  return is_integer ? mlirIntegerAttrGetValueInt(attribute) : fallback;
}

MlirAttribute scalar_attribute(MlirType type, Scalar value) {
  MlirContext context = mlirTypeGetContext(type);
  DspElement element = element_of_type(type);
  if (mlirTypeIsAVector(type))
    return mlirDenseElementsAttrSplatGet(type, scalar_attribute(scalar_type_of(type), value));
  if (category_of(element) == DSP_COMPLEX) {
    MlirType part = mlirComplexTypeGetElementType(type);
    return mlirArrayAttrGet(context, 2,
                            (MlirAttribute[]){mlirFloatAttrDoubleGet(context, part, value.re),
                                              mlirFloatAttrDoubleGet(context, part, value.im)});
  }
  if (category_of(element) == DSP_REAL)
    return mlirFloatAttrDoubleGet(context, type, value.re);
  return mlirIntegerAttrGet(type, scalar_narrow(element, value).integer);
}

MlirAttribute dense_attribute(MlirType type, const void *data) {
  DspElement element = element_of_type(type);
  int64_t count = 1;
  for (intptr_t axis = 0; axis < mlirShapedTypeGetRank(type); axis++)
    count *= mlirShapedTypeGetDimSize(type, axis);
  if (element != DSP_BOOL)
    return mlirDenseElementsAttrRawBufferGet(type, (size_t)count * dsp_element_size(element), data);

  int *flags = NULL; // raw buffers pack i1 into bits
  for (int64_t i = 0; i < count; i++)
    arrput(flags, (int)scalar_load(element, data, i).integer);
  MlirAttribute dense = mlirDenseElementsAttrBoolGet(type, count, flags);
  arrfree(flags);
  return dense;
}

Scalar dense_element(MlirAttribute dense, int64_t index) {
  DspElement element = element_of_type(mlirAttributeGetType(dense));
  if (element == DSP_BOOL)
    return (Scalar){.integer = mlirDenseElementsAttrGetBoolValue(dense, index)};
  return scalar_load(element, mlirDenseElementsAttrGetRawData(dense),
                     mlirDenseElementsAttrIsSplat(dense) ? 0 : index);
}

bool constant_scalar(MlirValue value, Scalar *scalar) {
  MlirOperation op = defining_op(value);
  if (!op.ptr || operand_count(op) > 0)
    return false;
  OpKind kind = op_kind(op);
  if (kind != OP_CONSTANT && kind != OP_COMPLEX_CONSTANT)
    return false;
  MlirAttribute held = attribute_of(op, "value");
  if (kind == OP_COMPLEX_CONSTANT)
    *scalar = (Scalar){.re = mlirFloatAttrGetValueDouble(mlirArrayAttrGetElement(held, 0)),
                       .im = mlirFloatAttrGetValueDouble(mlirArrayAttrGetElement(held, 1))};
  else if (mlirAttributeIsAFloat(held))
    *scalar = (Scalar){.re = mlirFloatAttrGetValueDouble(held)};
  else if (mlirAttributeIsAInteger(held))
    *scalar = scalar_narrow(element_of(value), (Scalar){.integer = integer_or(held, 0)});
  else
    return false;
  return true;
}

bool constant_integer(MlirValue value, int64_t *integer) {
  Scalar scalar;
  if (!constant_scalar(value, &scalar) || is_floating(element_of(value)))
    return false;
  *integer = scalar.integer;
  return true;
}

bool is_integer_constant(MlirValue value, int64_t expected) {
  int64_t integer;
  return constant_integer(value, &integer) && integer == expected;
}

bool is_real_constant(MlirValue value, double expected) {
  Scalar scalar;
  return constant_scalar(value, &scalar) && is_floating(element_of(value)) &&
         scalar.re == expected && scalar.im == 0;
}

MlirAttribute constant_array(MlirValue value) {
  MlirOperation op = defined_by(without_casts(value), OP_CONSTANT);
  MlirAttribute held = op.ptr ? attribute_of(op, "value") : NO_ATTRIBUTE;
  return held.ptr && mlirAttributeIsADenseElements(held) ? held : NO_ATTRIBUTE;
}
