// The type rules, and small operations on values.
#include "dsl/gen/value.h"

#include <string.h>

Value derived_value(MlirValue ir, DspElement element, const Value *sources, int count) {
  Value value = number_value(ir, element);
  Scalar constant;
  value.is_weak = true;
  value.is_literal = element == DSP_I64 && constant_scalar(ir, &constant);
  for (int i = 0; i < count; i++) {
    value.is_weak &= sources[i].is_weak;
    value.is_literal &= sources[i].is_literal;
    value.is_varying |= sources[i].is_varying;
  }
  return value;
}

Value with_ir(Value value, MlirValue ir) {
  value.ir = ir;
  value.is_literal = false;
  return value;
}

bool identical_values(Value a, Value b) {
  if (a.kind != b.kind || a.element != b.element || a.count != b.count)
    return false;
  switch (a.kind) {
  case VALUE_NUMBER: return mlirValueEqual(a.ir, b.ir) && a.is_weak == b.is_weak;
  case VALUE_STRING: return strcmp(a.text, b.text) == 0;
  case VALUE_LAMBDA: return a.lambda == b.lambda && a.captured == b.captured;
  case VALUE_STREAM: return a.stage == b.stage;
  case VALUE_NODE: return a.node == b.node;
  case VALUE_PARAMETER: return a.product == b.product;
  case VALUE_TUPLE:
  case VALUE_STRUCT:
    for (int i = 0; a.items != b.items && i < a.count; i++)
      if (!identical_values(a.items[i], b.items[i]))
        return false;
    return a.structure == b.structure;
  default: return true;
  }
}

void collect_numbers(Value value, Value **numbers) {
  if (is_number(value))
    arrput(*numbers, value);
  for (int i = 0; is_aggregate(value) && i < value.count; i++)
    collect_numbers(value.items[i], numbers);
}

void append_numbers(MlirValue **values, Value value) {
  Value *numbers = NULL;
  collect_numbers(value, &numbers);
  for (ptrdiff_t i = 0; i < arrlen(numbers); i++)
    arrput(*values, numbers[i].ir);
  arrfree(numbers);
}

static int greater(int a, int b) {
  return a > b ? a : b;
}

// The precision that holds an element: f32 for integers of up to 16 bits.
static int precision_of(DspElement element) {
  if (is_floating(element))
    return bits_of(element);
  return bits_of(element) <= 16 ? 32 : 64;
}

// numpy's promotion of two arrays.
static DspElement promote(DspElement a, DspElement b) {
  if (a == b || b == DSP_BOOL)
    return a;
  if (a == DSP_BOOL)
    return b;
  if (is_floating(a) || is_floating(b))
    return element_with((DspCategory)greater((int)category_of(a), (int)category_of(b)),
                        greater(precision_of(a), precision_of(b)));
  if (is_signed(a) == is_signed(b))
    return bits_of(a) > bits_of(b) ? a : b;
  int signed_bits = bits_of(is_signed(a) ? a : b);
  int unsigned_bits = bits_of(is_signed(a) ? b : a);
  if (unsigned_bits == 64)
    return DSP_F64;
  return element_with(DSP_INTEGER, greater(signed_bits, 2 * unsigned_bits));
}

static Value meet(Value a, Value b) {
  Value type = {.kind = VALUE_NUMBER,
                .element = promote(a.element, b.element),
                .is_weak = a.is_weak && b.is_weak,
                .is_literal = a.is_literal && b.is_literal};
  if (!is_floating(a.element) && !is_floating(b.element)) {
    Value other = a.is_literal ? b : a;
    if ((a.is_literal || b.is_literal) && other.element != DSP_BOOL)
      type.element = other.element;
    else if (is_floating(type.element) && (a.is_weak || b.is_weak))
      type.element = DSP_I64; // a sum of unsigned samples, meeting a length
    return type;
  }
  Value strong = a.is_weak ? b : a;
  if (type.is_weak || (a.is_weak != b.is_weak && strong.element == DSP_BOOL)) {
    // A mask has no precision to give.
    type.element = element_with(category_of(type.element), 64);
    type.is_weak = true;
  } else if (a.is_weak != b.is_weak) {
    type.element = element_with(category_of(type.element), precision_of(strong.element));
  }
  return type;
}

Value common_type(const Value *numbers, int count) {
  // Signals go first, so that the order of operands does not matter.
  Value type = {0};
  for (int weak = 0; weak < 2; weak++)
    for (int i = 0; i < count; i++)
      if (numbers[i].is_weak == weak)
        type = type.kind == VALUE_UNSET ? numbers[i] : meet(type, numbers[i]);
  type.ir = NO_VALUE;
  return type;
}

DspElement floating_element(Value number) {
  if (is_floating(number.element))
    return number.element;
  return element_with(DSP_REAL, number.is_weak ? 64 : precision_of(number.element));
}

DspElement summing_element(DspElement element) {
  if (is_floating(element))
    return element;
  return is_signed(element) || bits_of(element) == 1 ? DSP_I64 : DSP_U64;
}

bool integer_fits(int64_t integer, DspElement element) {
  int spare_bits = 64 - bits_of(element);
  if (is_signed(element))
    return integer <= INT64_MAX >> spare_bits && integer >= INT64_MIN >> spare_bits;
  return integer >= 0 && (uint64_t)integer <= UINT64_MAX >> spare_bits;
}

const char *describe_shape(Arena *arena, const Shape *shape) {
  const char *text = "";
  for (int axis = 0; axis < shape->rank; axis++) {
    const char *separator = axis ? ", " : "";
    text = shape->lengths[axis] == DYNAMIC
               ? arena_format(arena, "%s%s", text, axis ? "," : "")
               : arena_format(arena, "%s%s%lld", text, separator, (long long)shape->lengths[axis]);
  }
  return shape->rank ? arena_format(arena, "[%s]", text) : "";
}

const char *describe(Arena *arena, Value value) {
  switch (value.kind) {
  case VALUE_NUMBER: {
    Shape shape = shape_of(value.ir);
    return arena_format(arena, "%s%s", element_name(value.element), describe_shape(arena, &shape));
  }
  case VALUE_NONE: return "none";
  case VALUE_STRING: return arena_format(arena, "the string \"%s\"", value.text);
  case VALUE_TYPE: return arena_format(arena, "the type %s", element_name(value.element));
  case VALUE_TUPLE:
    return arena_format(arena, value.depth ? "an array of tuples of %d" : "%d values", value.count);
  case VALUE_STRUCT: return arena_format(arena, "struct %s", value.structure->name.text);
  case VALUE_LAMBDA: return "a lambda";
  case VALUE_STREAM: return "a stream";
  case VALUE_NODE: return "a part of a graph";
  case VALUE_PARAMETER: return "a parameter, which is a number only within 'fire'";
  default: return "no value";
  }
}
