// Building arithmetic, with folding.
#include "dialect/ir/arith.h"

#include <math.h>

MlirValue ir_constant(Builder *b, MlirType type, Scalar value) {
  return build_value(b, mlirTypeIsAComplex(type) ? OP_COMPLEX_CONSTANT : OP_CONSTANT, type,
                     NO_VALUES, ATTRIBUTES({"value", scalar_attribute(type, value)}));
}

MlirValue ir_dense_constant(Builder *b, MlirAttribute dense) {
  return build_value(b, OP_CONSTANT, mlirAttributeGetType(dense), NO_VALUES,
                     ATTRIBUTES({"value", dense}));
}

MlirValue ir_integer(Builder *b, MlirType type, int64_t value) {
  return ir_constant(b, type, (Scalar){.integer = value});
}

MlirValue ir_number(Builder *b, MlirType type, double value) {
  return is_floating(element_of_type(type)) ? ir_constant(b, type, (Scalar){.re = value})
                                            : ir_integer(b, type, (int64_t)value);
}

MlirValue ir_like(Builder *b, MlirValue example, double value) {
  return ir_number(b, type_of(example), value);
}

MlirValue ir_index(Builder *b, int64_t value) {
  return ir_integer(b, mlirIndexTypeGet(b->context), value);
}

MlirValue ir_bool(Builder *b, bool value) {
  return ir_integer(b, element_type(b->context, DSP_BOOL), value);
}

// The operand that `x kind y` equals whatever the other is, or null.
static MlirValue fold_identity(OpKind kind, bool is_bool, MlirValue x, MlirValue y) {
  int64_t c = 0;
  if (!constant_integer(y, &c))
    return NO_VALUE;
  switch (kind) {
  case OP_ADDI:
  case OP_SUBI:
  case OP_XORI: return c == 0 ? x : NO_VALUE;
  case OP_DIVSI: return c == 1 ? x : NO_VALUE;
  case OP_ORI:
    if (c == 0)
      return x;
    return is_bool ? y : NO_VALUE;
  case OP_ANDI:
  case OP_MULI:
    if (c == 0)
      return y;
    return c == 1 && (is_bool || kind == OP_MULI) ? x : NO_VALUE;
  default: return NO_VALUE;
  }
}

static MlirValue simplify(Builder *b, ScalarOp op, MlirType type, Values operands) {
  const MlirValue *x = operands.at;
  int64_t condition = 0;
  if (op.kind == OP_SELECT && constant_integer(x[0], &condition))
    return condition ? x[1] : x[2];
  if (op.kind == OP_SELECT)
    return mlirValueEqual(x[1], x[2]) ? x[1] : NO_VALUE;
  if (op.kind == OP_INDEX_CAST) {
    MlirOperation inner = defined_by(x[0], OP_INDEX_CAST);
    bool round_trip = inner.ptr && op.from == DSP_I64 && op.to == DSP_I64 &&
                      mlirTypeEqual(type_of(operand(inner, 0)), type);
    return round_trip ? operand(inner, 0) : NO_VALUE;
  }
  if (operands.count != 2 || is_floating(op.from))
    return NO_VALUE;

  if (mlirValueEqual(x[0], x[1])) {
    if (op.kind == OP_MINSI || op.kind == OP_MAXSI)
      return x[0];
    if (op.kind == OP_SUBI || op.kind == OP_CMPI)
      return ir_constant(b, type, scalar_apply(op, (Scalar[MAX_SCALAR_OPERANDS]){0}));
  }
  MlirValue same = fold_identity(op.kind, op.from == DSP_BOOL, x[0], x[1]);
  bool commutes = op.kind != OP_SUBI && op.kind != OP_DIVSI;
  return same.ptr || !commutes ? same : fold_identity(op.kind, op.from == DSP_BOOL, x[1], x[0]);
}

MlirValue ir_apply(Builder *b, ScalarOp op, MlirType type, Values operands) {
  op.from = element_of(operands.at[operands.count - 1]);
  op.to = element_of_type(type);
  Scalar known[MAX_SCALAR_OPERANDS] = {0};
  intptr_t count = 0;
  while (count < operands.count && constant_scalar(operands.at[count], &known[count]))
    count++;
  if (count == operands.count)
    return ir_constant(b, type, scalar_apply(op, known));

  MlirValue simpler = simplify(b, op, type, operands);
  if (simpler.ptr)
    return simpler;
  bool compares = op.kind == OP_CMPI || op.kind == OP_CMPF;
  return build_value(
      b, op.kind, type, operands,
      ATTRIBUTES(
          {"predicate", compares ? integer_attribute(b->context, op.predicate) : NO_ATTRIBUTE},
          {"fastmath", op_kind_has(op.kind, TRAIT_RELAXED) ? b->fast_math : NO_ATTRIBUTE}));
}

MlirValue ir_unary(Builder *b, OpKind kind, MlirValue x) {
  return ir_apply(b, (ScalarOp){.kind = kind}, type_of(x), VALUES(x));
}

MlirValue ir_binary(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  return ir_apply(b, (ScalarOp){.kind = kind}, type_of(x), VALUES(x, y));
}

MlirValue ir_cast(Builder *b, OpKind kind, MlirValue x, MlirType scalar) {
  MlirType type = lanes_type(scalar, lanes_of(x));
  return mlirTypeEqual(type, type_of(x)) ? x
                                         : ir_apply(b, (ScalarOp){.kind = kind}, type, VALUES(x));
}

static OpKind kind_for(MlirValue x, OpKind integer, OpKind real, OpKind complex_kind) {
  switch (category_of(element_of(x))) {
  case DSP_COMPLEX: return complex_kind;
  case DSP_REAL: return real;
  default: return integer;
  }
}

MlirValue ir_add(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, kind_for(x, OP_ADDI, OP_ADDF, OP_COMPLEX_ADD), x, y);
}

MlirValue ir_sub(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, kind_for(x, OP_SUBI, OP_SUBF, OP_COMPLEX_SUB), x, y);
}

MlirValue ir_mul(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, kind_for(x, OP_MULI, OP_MULF, OP_COMPLEX_MUL), x, y);
}

MlirValue ir_div(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, kind_for(x, OP_DIVSI, OP_DIVF, OP_COMPLEX_DIV), x, y);
}

MlirValue ir_min(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, is_floating(element_of(x)) ? OP_MINIMUMF : OP_MINSI, x, y);
}

MlirValue ir_max(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, is_floating(element_of(x)) ? OP_MAXIMUMF : OP_MAXSI, x, y);
}

MlirValue ir_neg(Builder *b, MlirValue x) {
  OpKind kind = kind_for(x, OP_SUBI, OP_NEGF, OP_COMPLEX_NEG);
  return kind == OP_SUBI ? ir_sub(b, ir_like(b, x, 0), x) : ir_unary(b, kind, x);
}

MlirValue ir_mul_add(Builder *b, MlirValue x, MlirValue y, MlirValue z) {
  if (lanes_of(x) == 1 || !is_floating(element_of(x)))
    return ir_add(b, ir_mul(b, x, y), z);
  return build_value(b, OP_FMA, type_of(x), VALUES(x, y, z), NO_ATTRIBUTES);
}

MlirValue ir_plus(Builder *b, MlirValue x, int64_t constant) {
  return constant == 0 ? x : ir_add(b, x, ir_integer(b, type_of(x), constant));
}

MlirValue ir_times(Builder *b, MlirValue x, int64_t constant) {
  return constant == 1 ? x : ir_mul(b, x, ir_integer(b, type_of(x), constant));
}

MlirValue ir_over(Builder *b, MlirValue x, int64_t constant) {
  return constant == 1 ? x : ir_div(b, x, ir_integer(b, type_of(x), constant));
}

MlirValue ir_round_down(Builder *b, MlirValue x, int64_t step) {
  return ir_times(b, ir_over(b, x, step), step);
}

MlirValue ir_clamp(Builder *b, MlirValue x, MlirValue low, MlirValue high) {
  return ir_min(b, ir_max(b, x, low), high);
}

static MlirValue compare(Builder *b, OpKind kind, int predicate, MlirValue x, MlirValue y) {
  return ir_apply(b, (ScalarOp){.kind = kind, .predicate = predicate},
                  lanes_type(element_type(b->context, DSP_BOOL), lanes_of(x)), VALUES(x, y));
}

MlirValue ir_compare(Builder *b, Relation relation, MlirValue x, MlirValue y) {
  static const int integers[] = {CMPI_EQ, CMPI_NE, CMPI_SLT, CMPI_SLE, CMPI_SGT, CMPI_SGE};
  static const int floats[] = {CMPF_OEQ, CMPF_UNE, CMPF_OLT, CMPF_OLE, CMPF_OGT, CMPF_OGE};
  if (category_of(element_of(x)) == DSP_COMPLEX) {
    MlirValue parts[2];
    for (int i = 0; i < 2; i++) {
      OpKind part = i == 0 ? OP_COMPLEX_RE : OP_COMPLEX_IM;
      parts[i] = ir_compare(b, relation, ir_part(b, part, x), ir_part(b, part, y));
    }
    return relation == EQUAL ? ir_and(b, parts[0], parts[1]) : ir_or(b, parts[0], parts[1]);
  }
  return is_floating(element_of(x)) ? compare(b, OP_CMPF, floats[relation], x, y)
                                    : compare(b, OP_CMPI, integers[relation], x, y);
}

MlirValue ir_compare_unsigned(Builder *b, Relation relation, MlirValue x, MlirValue y) {
  static const int predicates[] = {CMPI_EQ, CMPI_NE, CMPI_ULT, CMPI_ULE, CMPI_UGT, CMPI_UGE};
  return compare(b, OP_CMPI, predicates[relation], x, y);
}

MlirValue ir_is_finite(Builder *b, MlirValue x) {
  return ir_compare(b, LESS, ir_unary(b, OP_ABSF, x), ir_like(b, x, INFINITY));
}

MlirValue ir_and(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, OP_ANDI, x, y);
}

MlirValue ir_or(Builder *b, MlirValue x, MlirValue y) {
  return ir_binary(b, OP_ORI, x, y);
}

MlirValue ir_not(Builder *b, MlirValue x) {
  return ir_binary(b, OP_XORI, x, ir_like(b, x, -1));
}

MlirValue ir_select(Builder *b, MlirValue condition, MlirValue if_true, MlirValue if_false) {
  return ir_apply(b, (ScalarOp){.kind = OP_SELECT}, type_of(if_true),
                  VALUES(condition, if_true, if_false));
}

MlirValue ir_complex(Builder *b, MlirValue re, MlirValue im) {
  return ir_apply(b, (ScalarOp){.kind = OP_COMPLEX_CREATE}, mlirComplexTypeGet(type_of(re)),
                  VALUES(re, im));
}

MlirValue ir_part(Builder *b, OpKind kind, MlirValue z) {
  return ir_cast(b, kind, z, mlirComplexTypeGetElementType(type_of(z)));
}

MlirValue ir_scale(Builder *b, OpKind kind, MlirValue x, MlirValue factor) {
  if (category_of(element_of(x)) != DSP_COMPLEX)
    return ir_binary(b, kind, x, factor);
  MlirValue re = ir_binary(b, kind, ir_part(b, OP_COMPLEX_RE, x), factor);
  return ir_complex(b, re, ir_binary(b, kind, ir_part(b, OP_COMPLEX_IM, x), factor));
}

MlirValue ir_squared_magnitude(Builder *b, MlirValue x) {
  if (category_of(element_of(x)) != DSP_COMPLEX)
    return ir_mul(b, x, x);
  MlirValue re_squared = ir_squared_magnitude(b, ir_part(b, OP_COMPLEX_RE, x));
  return ir_add(b, re_squared, ir_squared_magnitude(b, ir_part(b, OP_COMPLEX_IM, x)));
}

MlirValue ir_to_index(Builder *b, MlirValue x) {
  return ir_cast(b, OP_INDEX_CAST, x, mlirIndexTypeGet(b->context));
}

MlirValue ir_to_i64(Builder *b, MlirValue x) {
  return ir_cast(b, OP_INDEX_CAST, x, element_type(b->context, DSP_I64));
}

MlirValue ir_to_real(Builder *b, MlirValue x, DspElement element) {
  if (mlirTypeIsAIndex(scalar_type_of(type_of(x))))
    x = ir_to_i64(b, x);
  return ir_cast(b, OP_SITOFP, x, element_type(b->context, element));
}

static MlirValue saturate(Builder *b, MlirValue x, DspElement to) {
  MlirType type = element_type(b->context, to);
  bool is_signed = dsp_element_info(to)->is_signed;
  int magnitude_bits = bits_of(to) - is_signed;
  int64_t greatest = (int64_t)(UINT64_MAX >> (64 - magnitude_bits));
  // Unlike the greatest integer, the power of two above it is exact in either precision.
  double limit = ldexp(1, magnitude_bits);

  MlirValue whole = ir_unary(b, OP_ROUNDEVEN, x);
  MlirValue least = ir_like(b, x, is_signed ? -limit : 0);
  if (bits_of(to) <= 16) {
    // Both bounds are exact, so the clamp comes first and vectors are narrowed only once.
    MlirValue most = ir_like(b, x, limit - 1);
    whole = ir_select(b, ir_compare(b, EQUAL, whole, whole), whole, ir_like(b, x, 0));
    whole = ir_select(b, ir_compare(b, GREATER, whole, least), whole, least);
    whole = ir_select(b, ir_compare(b, LESS, whole, most), whole, most);
    return ir_cast(b, is_signed ? OP_FPTOSI : OP_FPTOUI, whole, type);
  }
  MlirValue too_large = ir_compare(b, GREATER_EQUAL, whole, ir_like(b, x, limit));
  whole = ir_select(b, ir_compare(b, LESS, whole, least), least, whole);
  whole = ir_select(b, ir_compare(b, LESS, whole, ir_like(b, x, limit)), whole, ir_like(b, x, 0));
  return ir_select(b, too_large, ir_integer(b, type, greatest),
                   ir_cast(b, is_signed ? OP_FPTOSI : OP_FPTOUI, whole, type));
}

MlirValue ir_convert(Builder *b, MlirValue x, DspElement from, DspElement to) {
  if (from == to)
    return x;
  if (to == DSP_BOOL)
    return ir_compare(b, NOT_EQUAL, x, ir_like(b, x, 0));
  if (category_of(to) == DSP_COMPLEX) {
    DspElement part = component_of(to);
    if (category_of(from) != DSP_COMPLEX)
      return ir_complex(b, ir_convert(b, x, from, part),
                        ir_number(b, element_type(b->context, part), 0));
    MlirValue re = ir_convert(b, ir_part(b, OP_COMPLEX_RE, x), component_of(from), part);
    return ir_complex(b, re, ir_convert(b, ir_part(b, OP_COMPLEX_IM, x), component_of(from), part));
  }

  MlirType type = element_type(b->context, to);
  bool narrows = bits_of(to) < bits_of(from);
  if (is_floating(from))
    return is_floating(to) ? ir_cast(b, narrows ? OP_TRUNCF : OP_EXTF, x, type)
                           : saturate(b, x, to);
  bool is_signed = dsp_element_info(from)->is_signed;
  if (is_floating(to))
    return ir_cast(b, is_signed ? OP_SITOFP : OP_UITOFP, x, type);
  if (narrows)
    return ir_cast(b, OP_TRUNCI, x, type);
  return ir_cast(b, is_signed ? OP_EXTSI : OP_EXTUI, x, type);
}
