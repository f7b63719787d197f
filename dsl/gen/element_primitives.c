// The library's primitives on types and on single elements.
#include "dsl/gen/gen.h"

#include <string.h>

static Value string_value(const char *text) {
  return (Value){.kind = VALUE_STRING, .text = text};
}

// _kind(x): "bool", "integer", "real" or "complex" for a number, else "string", "zipped", "tuple"
// or "other".
static Value kind(Gen *gen, const Value *arguments, int count) {
  (void)gen, (void)count;
  static const char *const categories[] = {"bool", "integer", "real", "complex"};
  if (arguments[0].depth > 0)
    return string_value("zipped");
  switch (arguments[0].kind) {
  case VALUE_NUMBER: return string_value(categories[category_of(arguments[0].element)]);
  case VALUE_STRING: return string_value("string");
  case VALUE_TUPLE: return string_value("tuple");
  default: return string_value("other");
  }
}

// _known(condition): whether it is true already at compile time.
static Value known(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Value condition = to_condition(gen, arguments[0]);
  if (is_error(condition))
    return condition;
  return weak_scalar(gen, DSP_BOOL, (Scalar){.integer = is_integer_constant(condition.ir, 1)});
}

// _lacks_doubles(): whether the target computes f64 in software.
static Value lacks_doubles(Gen *gen, const Value *arguments, int count) {
  (void)arguments, (void)count;
  return weak_scalar(gen, DSP_BOOL, (Scalar){.integer = gen->program->lacks_doubles});
}

static Value unified(Gen *gen, const Value *arguments, int count, bool floating) {
  Value *numbers = arena_copy(gen->arena, arguments, (size_t)count * sizeof(Value));
  if (!unify(gen, numbers, count, floating))
    return ERROR_VALUE;
  return count == 1 ? numbers[0] : make_aggregate(gen, NULL, numbers, count);
}

// _promote(a, ...): the numbers in their common type.
static Value promote(Gen *gen, const Value *arguments, int count) {
  return unified(gen, arguments, count, false);
}

// _floating(a, ...): the same, with integers made floats.
static Value floating(Gen *gen, const Value *arguments, int count) {
  return unified(gen, arguments, count, true);
}

// _cast(x, type): as by the type's name, but weak if the type is that of a weak number.
static Value cast(Gen *gen, const Value *arguments, int count) {
  (void)count;
  if (arguments[1].kind != VALUE_TYPE)
    return fail_expected(gen, "a type such as f32", arguments[1]);
  Value converted = convert(gen, arguments[0], arguments[1].element);
  converted.is_weak = arguments[1].is_weak;
  return converted;
}

// _scalar(x, name)
static Value scalar(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return to_scalar(gen, arguments[0], arguments[1].text);
}

// _count(n, name): an i64 that is not negative.
static Value checked_count(Gen *gen, const Value *arguments, int count) {
  (void)count;
  MlirValue index = to_count(gen, arguments[0], arguments[1].text);
  return index.ptr ? length_value(gen, index) : ERROR_VALUE;
}

// _whole_count(n, name): the same, also of a float that proves whole at run time, such as a rate.
static Value whole_count(Gen *gen, const Value *arguments, int count) {
  const char *name = arguments[1].text;
  Value n = to_scalar(gen, arguments[0], name);
  if (is_number(n) && category_of(n.element) == DSP_REAL) {
    MlirValue real = convert(gen, n, DSP_F64).ir;
    n = convert(gen, n, DSP_I64);
    MlirValue is_whole = ir_compare(&gen->b, EQUAL, convert(gen, n, DSP_F64).ir, real);
    const char *message = arena_format(gen->arena, "%s must be a whole number, but is {}", name);
    if (!gen_check(gen, is_whole, message, VALUES(real)))
      return ERROR_VALUE;
  }
  return checked_count(gen, (Value[]){n, arguments[1]}, count);
}

static Value math_rule(Gen *gen, const Value *scalars, int count, const void *data) {
  OpKind op = *(const OpKind *)data;
  Builder *b = &gen->b;
  MlirValue x = scalars[0].ir;
  DspElement element = scalars[0].element;
  if (op == OP_COMPLEX_CREATE)
    return derived_value(ir_complex(b, x, scalars[1].ir),
                         element_with(DSP_COMPLEX, bits_of(element)), scalars, count);
  if (op == OP_COMPLEX_RE || op == OP_COMPLEX_IM || op == OP_COMPLEX_ABS)
    return derived_value(ir_part(b, op, x), component_of(element), scalars, count);
  return derived_value(count == 1 ? ir_unary(b, op, x) : ir_binary(b, op, x, scalars[1].ir),
                       element, scalars, count);
}

// _math(name, x) and _math(name, x, y): a scalar operation of MLIR, on floats. Only those of the
// complex dialect take complex numbers.
static Value math(Gen *gen, const Value *arguments, int count) {
  OpKind op = op_kind_named(arguments[0].text);
  Value numbers[2];
  memcpy(numbers, arguments + 1, (size_t)(count - 1) * sizeof(Value));
  if (!unify(gen, numbers, count - 1, true))
    return ERROR_VALUE;
  bool takes_complex = op >= OP_COMPLEX_ABS && op <= OP_COMPLEX_SUB && op != OP_COMPLEX_CREATE;
  if (category_of(numbers[0].element) == DSP_COMPLEX && !takes_complex)
    return fail_expected(gen, "real numbers", numbers[0]);
  return gen_elementwise(gen, numbers, count - 1, math_rule, &op);
}

static Value select_rule(Gen *gen, const Value *scalars, int count, const void *data) {
  (void)count, (void)data;
  Value choices[] = {scalars[1], scalars[2]};
  MlirValue condition = convert(gen, scalars[0], DSP_BOOL).ir;
  if (!unify(gen, choices, 2, false))
    return ERROR_VALUE;
  return derived_value(ir_select(&gen->b, condition, choices[0].ir, choices[1].ir),
                       choices[0].element, choices, 2);
}

// _select(condition, a, b)
static Value select_elements(Gen *gen, const Value *arguments, int count) {
  return gen_elementwise(gen, arguments, count, select_rule, NULL);
}

static Value extremum_rule(Gen *gen, const Value *scalars, int count, const void *data) {
  Reduction which = *(const Reduction *)data;
  DspElement element = scalars[0].element;
  if (!is_signed(element))
    which = which == REDUCE_MIN ? REDUCE_UMIN : REDUCE_UMAX;
  return derived_value(
      ir_binary(&gen->b, reduction_op(which, element), scalars[0].ir, scalars[1].ir), element,
      scalars, count);
}

// _extremum("min" or "max", a, b)
static Value extremum(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Reduction which;
  reduction_named(arguments[0].text, &which);
  Value numbers[] = {arguments[1], arguments[2]};
  if (!unify(gen, numbers, 2, false))
    return ERROR_VALUE;
  if (category_of(numbers[0].element) == DSP_COMPLEX)
    return fail(gen, "complex numbers have no order; take abs() or real() first");
  return gen_elementwise(gen, numbers, 2, extremum_rule, &which);
}

static Value lambda_rule(Gen *gen, const Value *scalars, int count, const void *lambda) {
  return call_lambda(gen, *(const Value *)lambda, scalars, count);
}

// _map(lambda, x, ...)
static Value map(Gen *gen, const Value *arguments, int count) {
  return gen_elementwise(gen, arguments + 1, count - 1, lambda_rule, arguments);
}

// _call(lambda, a, ...)
static Value call(Gen *gen, const Value *arguments, int count) {
  return call_lambda(gen, arguments[0], arguments + 1, count - 1);
}

// _trusted(lambda, a, ...): the same without checks, for a loop that keeps its indices in range.
static Value trusted(Gen *gen, const Value *arguments, int count) {
  gen->in_element++;
  Value value = call(gen, arguments, count);
  gen->in_element--;
  return value;
}

// _limits(x): the least and the greatest value of an integer's type.
static Value limits(Gen *gen, const Value *arguments, int count) {
  (void)count;
  DspElement element = arguments[0].element;
  Value bounds[2];
  for (int i = 0; i < 2; i++) {
    static const Reduction identities[2][2] = {{REDUCE_UMAX, REDUCE_UMIN},
                                               {REDUCE_MAX, REDUCE_MIN}};
    Scalar bound = reduction_identity(identities[is_signed(element)][i], element);
    bounds[i] =
        number_value(ir_constant(&gen->b, element_type(gen->b.context, element), bound), element);
  }
  return make_aggregate(gen, NULL, bounds, 2);
}

// _widen(x): an integer in the type of twice its width.
static Value widen(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Value x = arguments[0];
  if (category_of(x.element) != DSP_INTEGER || bits_of(x.element) == 64)
    return fail_expected(gen, "integers of at most 32 bits", x);
  return convert(gen, x, x.element == DSP_BIT ? DSP_U8 : x.element + 1);
}

const Builtin element_primitives[] = {
    {"_kind", 1, 1, kind},
    {"_known", 1, 1, known},
    {"_lacks_doubles", 0, 0, lacks_doubles},
    {"_promote", 1, MAX_NEST_INPUTS, promote},
    {"_floating", 1, MAX_NEST_INPUTS, floating},
    {"_cast", 2, 2, cast},
    {"_scalar", 2, 2, scalar},
    {"_count", 2, 2, checked_count},
    {"_whole_count", 2, 2, whole_count},
    {"_math", 2, 3, math},
    {"_select", 3, 3, select_elements},
    {"_extremum", 3, 3, extremum},
    {"_map", 2, 1 + MAX_NEST_INPUTS, map},
    {"_call", 1, INT32_MAX, call},
    {"_trusted", 1, INT32_MAX, trusted},
    {"_limits", 1, 1, limits},
    {"_widen", 1, 1, widen},
    {0},
};
