// Conversions between element types, and to scalars, conditions and counts.
#include "dsl/gen/gen.h"

#include "dialect/dsp/ports.h"
#include "dsl/limits.h"

#include <math.h>

static Value convert_element(Gen *gen, const Value *scalars, int count, const void *target) {
  (void)count;
  DspElement to = *(const DspElement *)target;
  return number_value(ir_convert(&gen->b, scalars[0].ir, scalars[0].element, to), to);
}

// So that a list of taps, or a default, is a constant at every level.
static MlirValue convert_constant(Gen *gen, Value number, MlirAttribute dense, DspElement to) {
  MlirType scalar = scalar_type_of(type_of(number.ir));
  Shape shape = shape_of(number.ir);
  void *data = ARENA_NEW(gen->arena, Scalar, shape_size(&shape));
  Builder outside = builder_enter(&gen->b, block_like(&gen->b, NO_VALUES));
  for (int64_t i = 0; i < shape_size(&shape); i++) {
    Scalar converted = {0};
    MlirValue element = ir_constant(&gen->b, scalar, dense_element(dense, i));
    constant_scalar(ir_convert(&gen->b, element, number.element, to), &converted);
    scalar_store(to, data, i, converted);
  }
  mlirBlockDestroy(gen->b.block);
  gen->b = outside;
  MlirType type = array_type(element_type(gen->b.context, to), &shape);
  return ir_dense_constant(&gen->b, dense_attribute(type, data));
}

Value convert(Gen *gen, Value number, DspElement element) {
  if (!is_number(number))
    return fail_expected(gen, "a number", number);
  if (category_of(number.element) == DSP_COMPLEX && category_of(element) != DSP_COMPLEX &&
      element != DSP_BOOL)
    return fail(gen, "cannot convert %s to %s; take real(), imag() or abs() of a complex number",
                describe(gen->arena, number), element_name(element));

  Value converted = number_value(number.ir, element);
  converted.is_varying = number.is_varying;
  if (number.element == element)
    return converted;
  if (is_array(number.ir) && defined_by(number.ir, OP_CONSTANT).ptr)
    converted.ir = convert_constant(gen, number, constant_array(number.ir), element);
  else
    converted.ir = gen_elementwise(gen, &number, 1, convert_element, &element).ir;
  return converted;
}

bool check_literal(Gen *gen, Value number, DspElement element) {
  if (!number.is_literal || is_floating(element))
    return true;
  MlirAttribute dense = constant_array(number.ir);
  for (int64_t i = 0; i < (dense.ptr ? mlirElementsAttrGetNumElements(dense) : 1); i++) {
    Scalar literal = dense.ptr ? dense_element(dense, i) : (Scalar){0};
    if (!dense.ptr)
      constant_scalar(number.ir, &literal);
    if (!integer_fits(literal.integer, element)) {
      fail(gen, "the literal %lld does not fit in %s", (long long)literal.integer,
           element_name(element));
      return false;
    }
  }
  return true;
}

bool is_whole_constant(Value number) {
  Scalar constant;
  return category_of(number.element) == DSP_REAL && constant_scalar(number.ir, &constant) &&
         constant.re == floor(constant.re) && fabs(constant.re) < 0x1p63;
}

Value convert_implicitly(Gen *gen, Value number, DspElement element, const char *what) {
  if (!is_number(number))
    return is_error(number)
               ? number
               : fail(gen, "%s must be a number, not %s", what, describe(gen->arena, number));
  bool is_flag = element == DSP_BOOL && (number.element == DSP_BIT || number.is_literal);
  if (category_of(number.element) > category_of(element) && !is_flag)
    return fail(gen, "%s is %s, and cannot take %s implicitly; %s", what, element_name(element),
                describe(gen->arena, number),
                category_of(number.element) == DSP_COMPLEX
                    ? "take real(), imag() or abs() of a complex number"
                    : arena_format(gen->arena, "convert it with %s(...)", element_name(element)));
  return check_literal(gen, number, element) ? convert(gen, number, element) : ERROR_VALUE;
}

bool unify(Gen *gen, Value *numbers, int count, bool floating) {
  for (int i = 0; i < count; i++) {
    if (!is_number(numbers[i])) {
      fail_expected(gen, "a number", numbers[i]);
      return false;
    }
  }
  Value type = common_type(numbers, count);
  DspElement element = floating ? floating_element(type) : type.element;
  for (int i = 0; i < count; i++) {
    if (!check_literal(gen, numbers[i], element))
      return false;
    numbers[i] = convert(gen, numbers[i], element);
    numbers[i].is_weak = type.is_weak;
    numbers[i].is_literal = type.is_literal && !floating;
  }
  return true;
}

Value to_scalar(Gen *gen, Value value, const char *what) {
  if (is_error(value) || (is_number(value) && !is_array(value.ir)))
    return value;
  Shape shape = is_number(value) ? shape_of(value.ir) : (Shape){0};
  if (!is_number(value) || shape_size(&shape) != 1)
    return fail(gen, "%s must be a scalar, not %s", what, describe(gen->arena, value));
  value.ir = extract_broadcast(&gen->b, value.ir, NULL, shape.rank);
  return value;
}

Value to_condition(Gen *gen, Value value) {
  value = to_scalar(gen, value, "a condition");
  return is_error(value) ? value : convert(gen, value, DSP_BOOL);
}

Value to_integer(Gen *gen, Value value, const char *what) {
  value = to_scalar(gen, value, what);
  if (is_error(value))
    return value;
  if (is_floating(value.element) && !is_whole_constant(value))
    return fail(gen, "%s must be an integer, not %s; convert it with i64(...)", what,
                element_name(value.element));
  Value integer = convert(gen, value, DSP_I64);
  integer.is_weak = value.is_weak;
  return integer;
}

MlirValue to_count(Gen *gen, Value value, const char *what) {
  Value integer = to_integer(gen, value, what);
  if (is_error(integer))
    return NO_VALUE;
  Builder *b = &gen->b;
  MlirValue count = ir_to_index(b, integer.ir);
  if (defined_by(count, OP_DIM).ptr)
    return count;
  MlirValue zero = ir_index(b, 0);
  const char *negative = arena_format(gen->arena, "%s must not be negative, but is {}", what);
  const char *huge = arena_format(gen->arena, "%s is too large: {}", what);
  MlirValue most = ir_number(b, type_of(count), MAX_ARRAY_ELEMENTS);
  bool valid = gen_check(gen, ir_compare(b, GREATER_EQUAL, count, zero), negative, VALUES(count)) &&
               gen_check(gen, ir_compare(b, LESS_EQUAL, count, most), huge, VALUES(count));
  return valid ? count : NO_VALUE;
}

bool check_size(Gen *gen, const Extents *extents) {
  if (extents->rank < 2)
    return true;
  Builder *b = &gen->b;
  MlirValue size = ir_to_real(b, extents->lengths[0], DSP_F64);
  for (int axis = 1; axis < extents->rank; axis++)
    size = ir_mul(b, size, ir_to_real(b, extents->lengths[axis], DSP_F64));
  MlirValue rough = ir_convert(b, size, DSP_F64, DSP_F32); // which dsp-narrow-floats can compute
  return gen_check(gen, ir_compare(b, LESS_EQUAL, rough, ir_like(b, rough, MAX_ARRAY_ELEMENTS)),
                   "an array of {} elements is too large; the limit is 2^48", VALUES(size));
}

// One open length is within the limit already, and a few times as much still cannot overflow.
bool check_product(Gen *gen, const Extents *extents) {
  enum { HARMLESS_FACTOR = 1 << 14 };
  Shape fixed = shape_from(extents);
  int open_count = dynamic_count(&fixed);
  for (int axis = 0; axis < fixed.rank; axis++)
    fixed.lengths[axis] = fixed.lengths[axis] == DYNAMIC ? 1 : fixed.lengths[axis];
  return (open_count <= 1 && shape_size(&fixed) <= HARMLESS_FACTOR) || check_size(gen, extents);
}
