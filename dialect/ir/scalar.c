// The semantics of arith, math and complex operations on scalars. f32 results are computed in
// double and rounded once.
#include "dialect/ir/scalar.h"

#include <math.h>
#include <mlir-c/BuiltinAttributes.h>
#include <string.h>

ScalarOp scalar_op_of(MlirOperation op) {
  ScalarOp decoded = {.kind = op_kind(op),
                      .from = element_of(operand(op, operand_count(op) - 1)),
                      .to = element_of(result(op, 0))};
  if (decoded.kind == OP_CMPI || decoded.kind == OP_CMPF)
    decoded.predicate = (int)mlirIntegerAttrGetValueInt(
        mlirOperationGetInherentAttributeByName(op, mlirStringRefCreateFromCString("predicate")));
  return decoded;
}

static int64_t as_signed(int64_t value, int bits) {
  return (int64_t)((uint64_t)value << (64 - bits)) >> (64 - bits);
}

static uint64_t as_unsigned(int64_t value, int bits) {
  return (uint64_t)value << (64 - bits) >> (64 - bits);
}

static int64_t wrap(int64_t value, int bits) {
  return bits == 1 ? value & 1 : as_signed(value, bits);
}

Scalar scalar_narrow(DspElement element, Scalar value) {
  int bits = bits_of(element);
  if (!is_floating(element))
    return (Scalar){.integer = wrap(value.integer, bits)};
  return bits == 32 ? (Scalar){.re = (float)value.re, .im = (float)value.im} : value;
}

static bool compare_integers(int predicate, int64_t a, int64_t b, int bits) {
  bool less = predicate >= CMPI_ULT ? as_unsigned(a, bits) < as_unsigned(b, bits)
                                    : as_signed(a, bits) < as_signed(b, bits);
  switch (predicate) {
  case CMPI_EQ: return a == b;
  case CMPI_NE: return a != b;
  case CMPI_SLT:
  case CMPI_ULT: return less;
  case CMPI_SLE:
  case CMPI_ULE: return less || a == b;
  case CMPI_SGT:
  case CMPI_UGT: return !less && a != b;
  default: return !less;
  }
}

static bool compare_floats(int predicate, double a, double b) {
  if (isnan(a) || isnan(b))
    return predicate >= CMPF_UEQ;
  switch (predicate) {
  case CMPF_OEQ:
  case CMPF_UEQ: return a == b;
  case CMPF_OGT:
  case CMPF_UGT: return a > b;
  case CMPF_OGE:
  case CMPF_UGE: return a >= b;
  case CMPF_OLT:
  case CMPF_ULT: return a < b;
  case CMPF_OLE:
  case CMPF_ULE: return a <= b;
  case CMPF_ONE:
  case CMPF_UNE: return a != b;
  default: return predicate == CMPF_ORD || predicate == CMPF_TRUE;
  }
}

static uint64_t integer_power(uint64_t base, int64_t exponent) {
  uint64_t power = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2)
      power *= base;
  return power;
}

static uint64_t apply_integer(ScalarOp op, int bits, int64_t x, int64_t y) {
  int64_t a = as_signed(x, bits);
  int64_t b = as_signed(y, bits);
  uint64_t u = as_unsigned(x, bits);
  uint64_t v = as_unsigned(y, bits);
  switch (op.kind) {
  case OP_ADDI: return u + v;
  case OP_SUBI: return u - v;
  case OP_MULI: return u * v;
  case OP_DIVSI: return b == -1 ? -u : (uint64_t)(b ? a / b : 0);
  case OP_DIVUI: return v ? u / v : 0;
  case OP_REMSI: return (uint64_t)(b == 0 || b == -1 ? 0 : a % b);
  case OP_REMUI: return v ? u % v : 0;
  case OP_ANDI: return u & v;
  case OP_ORI: return u | v;
  case OP_XORI: return u ^ v;
  case OP_SHLI: return v < 64 ? u << v : 0;
  case OP_SHRSI: return (uint64_t)(v < 64 ? a >> v : 0);
  case OP_SHRUI: return v < 64 ? u >> v : 0;
  case OP_MINSI: return a < b ? u : v;
  case OP_MAXSI: return a > b ? u : v;
  case OP_MINUI: return u < v ? u : v;
  case OP_MAXUI: return u > v ? u : v;
  case OP_IPOWI: return integer_power(u, b);
  case OP_CMPI: return compare_integers(op.predicate, x, y, bits);
  case OP_EXTUI: return u;
  default: return (uint64_t)a; // extsi, trunci, index_cast
  }
}

static double apply_real(OpKind kind, double a, double b) {
  switch (kind) {
  case OP_ADDF: return a + b;
  case OP_SUBF: return a - b;
  case OP_MULF: return a * b;
  case OP_DIVF: return a / b;
  case OP_REMF: return fmod(a, b);
  case OP_NEGF: return -a;
  case OP_MAXIMUMF: return isnan(a) || a > b || (a == b && !signbit(a)) ? a : b;
  case OP_MINIMUMF: return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;
  case OP_ABSF: return fabs(a);
  case OP_ACOS: return acos(a);
  case OP_ACOSH: return acosh(a);
  case OP_ASIN: return asin(a);
  case OP_ASINH: return asinh(a);
  case OP_ATAN: return atan(a);
  case OP_ATAN2: return atan2(a, b);
  case OP_ATANH: return atanh(a);
  case OP_CEIL: return ceil(a);
  case OP_COPYSIGN: return copysign(a, b);
  case OP_COS: return cos(a);
  case OP_COSH: return cosh(a);
  case OP_EXP: return exp(a);
  case OP_EXPM1: return expm1(a);
  case OP_FLOOR: return floor(a);
  case OP_LOG: return log(a);
  case OP_LOG10: return log10(a);
  case OP_LOG1P: return log1p(a);
  case OP_LOG2: return log2(a);
  case OP_POWF: return pow(a, b);
  case OP_ROUNDEVEN: return nearbyint(a);
  case OP_SIN: return sin(a);
  case OP_SINH: return sinh(a);
  case OP_SQRT: return sqrt(a);
  case OP_TAN: return tan(a);
  case OP_TANH: return tanh(a);
  case OP_TRUNC: return trunc(a);
  default: return a; // extf, truncf
  }
}

// Smith's method, as in numpy and in generated code.
static Scalar divide_complex(Scalar a, Scalar b) {
  if (b.re == 0 && b.im == 0)
    return (Scalar){.re = a.re / fabs(b.re), .im = a.im / fabs(b.re)};
  if (fabs(b.re) < fabs(b.im)) { // turn both by a quarter, which leaves the quotient alone
    a = (Scalar){.re = a.im, .im = -a.re};
    b = (Scalar){.re = b.im, .im = -b.re};
  }
  double ratio = b.im / b.re;
  double norm = b.re + b.im * ratio;
  return (Scalar){.re = (a.re + a.im * ratio) / norm, .im = (a.im - a.re * ratio) / norm};
}

static Scalar apply_complex(OpKind kind, Scalar a, Scalar b) {
  switch (kind) {
  case OP_COMPLEX_ADD: return (Scalar){.re = a.re + b.re, .im = a.im + b.im};
  case OP_COMPLEX_SUB: return (Scalar){.re = a.re - b.re, .im = a.im - b.im};
  case OP_COMPLEX_MUL:
    return (Scalar){.re = a.re * b.re - a.im * b.im, .im = a.re * b.im + a.im * b.re};
  case OP_COMPLEX_DIV: return divide_complex(a, b);
  case OP_COMPLEX_NEG: return (Scalar){.re = -a.re, .im = -a.im};
  case OP_COMPLEX_CONJ: return (Scalar){.re = a.re, .im = -a.im};
  case OP_COMPLEX_ABS: return (Scalar){.re = hypot(a.re, a.im)};
  case OP_COMPLEX_RE: return (Scalar){.re = a.re};
  default: return (Scalar){.re = a.im};
  }
}

// Converts straight to the target's width: going through double would round twice.
static Scalar integer_to_float(ScalarOp op, int64_t value) {
  int64_t a = as_signed(value, bits_of(op.from));
  uint64_t u = as_unsigned(value, bits_of(op.from));
  if (op.to == DSP_F32)
    return (Scalar){.re = op.kind == OP_SITOFP ? (float)a : (float)u};
  return (Scalar){.re = op.kind == OP_SITOFP ? (double)a : (double)u};
}

static Scalar apply_unnarrowed(ScalarOp op, const Scalar *x) {
  switch (op.kind) {
  case OP_SELECT: return x[0].integer ? x[1] : x[2];
  case OP_CMPF: return (Scalar){.integer = compare_floats(op.predicate, x[0].re, x[1].re)};
  case OP_SITOFP:
  case OP_UITOFP: return integer_to_float(op, x[0].integer);
  case OP_FPTOSI:
    return (Scalar){.integer = x[0].re >= -0x1p63 && x[0].re < 0x1p63 ? (int64_t)x[0].re : 0};
  case OP_FPTOUI:
    return (Scalar){.integer = x[0].re >= 0 && x[0].re < 0x1p64 ? (int64_t)(uint64_t)x[0].re : 0};
  case OP_COMPLEX_CREATE: return (Scalar){.re = x[0].re, .im = x[1].re};
  case OP_BITCAST: {
    int64_t bytes = 0;
    scalar_store(op.from, &bytes, 0, x[0]);
    return scalar_load(op.to, &bytes, 0);
  }
  default: break;
  }
  switch (category_of(op.from)) {
  case DSP_COMPLEX: return apply_complex(op.kind, x[0], x[1]);
  case DSP_REAL: return (Scalar){.re = apply_real(op.kind, x[0].re, x[1].re)};
  default:
    return (Scalar){.integer =
                        (int64_t)apply_integer(op, bits_of(op.from), x[0].integer, x[1].integer)};
  }
}

Scalar scalar_apply(ScalarOp op, const Scalar *operands) {
  return scalar_narrow(op.to, apply_unnarrowed(op, operands));
}

// Logic needs no narrowing: its results have their signs extended if its operands have.
void scalar_apply_each(ScalarOp op, const Scalar *const *operands, int count, Scalar *results) {
  const Scalar *x = operands[0];
  const Scalar *y = operands[1] ? operands[1] : x;
  const Scalar *z = operands[2] ? operands[2] : x;
  int from = bits_of(op.from);
  int to = bits_of(op.to);
  bool is_integer = !is_floating(op.from) && !is_floating(op.to) && op.kind != OP_BITCAST;
  for (int i = 0; i < count; i++) {
    if (op.kind == OP_XORI) {
      results[i].integer = x[i].integer ^ y[i].integer;
    } else if (op.kind == OP_ANDI) {
      results[i].integer = x[i].integer & y[i].integer;
    } else if (op.kind == OP_SELECT) {
      results[i] = *(x[i].integer ? &y[i] : &z[i]);
    } else if (is_integer) {
      results[i].integer = wrap((int64_t)apply_integer(op, from, x[i].integer, y[i].integer), to);
    } else {
      results[i] = scalar_apply(op, (Scalar[]){x[i], y[i], z[i]});
    }
  }
}

// Both copy the low bytes of a wider value, so they hold on little-endian hosts only.
Scalar scalar_load(DspElement element, const void *data, int64_t index) {
  size_t size = dsp_element_size(element);
  const char *place = (const char *)data + (size_t)index * size;
  if (component_of(element) == DSP_F32) {
    float parts[2] = {0};
    memcpy(parts, place, size);
    return (Scalar){.re = parts[0], .im = parts[1]};
  }
  Scalar value = {.re = 0, .im = 0};
  memcpy(&value, place, size);
  return scalar_narrow(element, value);
}

void scalar_store(DspElement element, void *data, int64_t index, Scalar value) {
  size_t size = dsp_element_size(element);
  char *place = (char *)data + (size_t)index * size;
  if (component_of(element) == DSP_F32)
    memcpy(place, (float[]){(float)value.re, (float)value.im}, size);
  else
    memcpy(place, &value, size);
}
