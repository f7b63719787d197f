// Scalar operations and reads of elements, in as many lanes as their operands call for.
#include "lib/kernels/vector_math.h"
#include "lib/lower/mixed_lanes.h"
#include "lib/lower/offsets.h"
#include "lib/lower/oscillator.h"
#include "lib/lower/phases.h"

#include <float.h>

bool is_uniform_value(Lowered value) {
  return !value.stride.ptr && lanes_of(value.number.re) == 1;
}

// first + stride * (0, 1, 2, ...)
static MlirValue ramp(Builder *b, MlirValue first, MlirValue stride, int lanes) {
  MlirValue steps = ir_ramp(b, type_of(first), lanes, 1);
  if (!is_integer_constant(stride, 1) && !is_real_constant(stride, 1))
    steps = ir_mul(b, steps, ir_splat(b, stride, lanes));
  return ir_add(b, ir_splat(b, first, lanes), steps);
}

Number in_all_lanes(Lowering *l, Lowered value) {
  if (value.stride.ptr)
    return (Number){.re = ramp(&l->b, value.number.re, value.stride, l->lanes)};
  return number_splat(&l->b, value.number, l->lanes);
}

static bool is_linear(Lowered value) {
  return lanes_of(value.number.re) == 1;
}

static MlirValue stride_of(Builder *b, Lowered value) {
  return value.stride.ptr ? value.stride : ir_like(b, value.number.re, 0);
}

static Lowered strided(MlirValue first, MlirValue stride) {
  return (Lowered){.number.re = first,
                   .stride = is_integer_constant(stride, 0) ? NO_VALUE : stride};
}

// A sum, a difference or a product of integers, which stays strided where it can.
static Lowered integer_arithmetic(Lowering *l, OpKind kind, Lowered x, Lowered y) {
  Builder *b = &l->b;
  if (!is_linear(x) || !is_linear(y) || (kind == OP_MULI && x.stride.ptr && y.stride.ptr)) {
    MlirType type = scalar_type_of(type_of(x.number.re));
    ScalarOp op = {.kind = kind, .from = element_of_type(type), .to = element_of_type(type)};
    Lowered known = apply_to_offsets(l, op, type, (Lowered[]){x, y}, 2);
    if (known.number.re.ptr)
      return known;
    MlirValue left = in_all_lanes(l, x).re;
    return (Lowered){.number.re = ir_binary(b, kind, left, in_all_lanes(l, y).re)};
  }
  MlirValue first = ir_binary(b, kind, x.number.re, y.number.re);
  if (!x.stride.ptr && !y.stride.ptr)
    return (Lowered){.number.re = first};
  if (kind != OP_MULI)
    return strided(first, ir_binary(b, kind, stride_of(b, x), stride_of(b, y)));
  return strided(first, x.stride.ptr ? ir_mul(b, x.stride, y.number.re)
                                     : ir_mul(b, y.stride, x.number.re));
}

// Most targets cannot convert vectors of i64, and a ramp of doubles is exact.
static MlirValue strided_to_float(Lowering *l, Lowered x, MlirType type) {
  Builder exact = exactly(&l->b);
  MlirValue first = ir_to_real(&exact, x.number.re, DSP_F64);
  MlirValue doubles = ramp(&exact, first, ir_to_real(&exact, x.stride, DSP_F64), l->lanes);
  return ir_cast(&exact, OP_TRUNCF, doubles, type);
}

// An ordering of strided integers changes at most once, so its ends speak for all lanes.
static void note_ends(Lowering *l, ScalarOp op, const Lowered *operands, Lowered *comparison) {
  Builder *b = &l->b;
  if (op.predicate < CMPI_SLT || op.predicate > CMPI_SGE || !is_linear(operands[0]) ||
      !is_linear(operands[1]))
    return;
  for (int end = 0; end < 2; end++) {
    MlirValue at[2];
    for (int i = 0; i < 2; i++)
      at[i] = ir_add(b, operands[i].number.re,
                     ir_times(b, stride_of(b, operands[i]), end ? l->lanes - 1 : 0));
    comparison->ends[end] = ir_apply(b, op, element_type(b->context, DSP_BOOL), (Values){at, 2});
  }
}

static MlirValue call_libm(Builder *b, OpKind kind, Values operands) {
  MlirValue out = operands.at[0];
  for (int lane = 0; lane < lanes_of(out); lane++) {
    MlirValue place = ir_index(b, lane);
    MlirValue arguments[MAX_SCALAR_OPERANDS] = {0};
    for (intptr_t i = 0; i < operands.count; i++)
      arguments[i] = ir_lane(b, operands.at[i], place);
    MlirValue value = scalar_math(b, kind, (Values){arguments, operands.count});
    out = lanes_of(out) == 1 ? value : ir_set_lane(b, out, place, value);
  }
  return out;
}

// Whether a value is only scaled and then rounded to f32, as a weak oscillator is when it meets a
// signal. Its phase needs 64 bits, but its own last 29 are never seen.
static bool ends_in_f32(MlirValue value) {
  while (has_one_use(value)) {
    MlirOperation user = mlirOpOperandGetOwner(mlirValueGetFirstUse(value));
    OpKind kind = op_kind(user);
    if (kind != OP_MULF && kind != OP_DIVF && kind != OP_NEGF)
      return kind == OP_TRUNCF;
    value = result(user, 0);
  }
  return false;
}

static MlirValue by_series(Lowering *l, MlirOperation op, const Number *x) {
  Builder *b = &l->b;
  const Target *target = &l->settings.target;
  if (operand_count(op) == 2)
    return vector_math_of_two(b, target, op_kind(op), x[0].re, x[1].re);
  if (op_kind(op) == OP_EXP && is_zero_or_nan(operand(op, 0)))
    return ir_add(b, x[0].re, ir_like(b, x[0].re, 1));
  return vector_math(b, target, op_kind(op), x[0].re,
                     ends_in_f32(result(op, 0)) ? DSP_F32 : element_of(x[0].re));
}

// The z of abs(z) * abs(z), which needs no root. Null for any other operation.
static MlirValue squared_number(MlirOperation op) {
  if (op_kind(op) != OP_MULF)
    return NO_VALUE;
  MlirOperation magnitude = defined_by(operand(op, 0), OP_COMPLEX_ABS);
  return magnitude.ptr && same_value(operand(op, 0), operand(op, 1)) ? operand(magnitude, 0)
                                                                     : NO_VALUE;
}

// x / y or x % y for y = 2^k. A negative x is first raised by y - 1, so that the shift truncates.
static MlirValue divide_by_shifting(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  int lanes = lanes_of(x);
  MlirValue mask = ir_splat(b, ir_plus(b, y, -1), lanes);
  MlirValue zero = ir_like(b, x, 0);
  MlirValue bias = ir_select(b, ir_compare(b, LESS, x, zero), mask, zero);
  MlirValue raised = ir_add(b, x, bias);
  if (kind == OP_REMSI)
    return ir_sub(b, ir_and(b, raised, mask), bias);
  MlirValue bits =
      ir_cast(b, OP_BITCAST, ir_to_real(b, y, DSP_F64), element_type(b->context, DSP_I64));
  MlirValue exponent = ir_binary(b, OP_SHRUI, bits, ir_like(b, bits, DBL_MANT_DIG - 1));
  MlirValue k = ir_cast(b, OP_TRUNCI, ir_plus(b, exponent, 1 - DBL_MAX_EXP), type_of(y));
  return ir_binary(b, OP_SHRSI, raised, ir_splat(b, k, lanes));
}

// No target divides vectors of integers. LLVM turns a constant divisor into a multiplication, and
// one that is only the same in all lanes is often a power of two.
static MlirValue divide_by_uniform(Builder *b, OpKind kind, MlirValue x, MlirValue y) {
  MlirValue zero = ir_like(b, y, 0);
  MlirValue has_one_bit = ir_compare(b, EQUAL, ir_and(b, y, ir_plus(b, y, -1)), zero);
  Branch shifts = branch_begin(b, ir_and(b, has_one_bit, ir_compare(b, GREATER, y, zero)));
  branch_else(b, &shifts, VALUES(divide_by_shifting(b, kind, x, y)));
  MlirValue divided = ir_binary(b, kind, x, ir_splat(b, y, lanes_of(x)));
  return result(branch_end(b, &shifts, VALUES(divided)), 0);
}

static bool has_uniform_divisor(Lowering *l, MlirOperation op) {
  if (op_kind(op) != OP_DIVSI && op_kind(op) != OP_REMSI)
    return false;
  Lowered y = lowered_of(l, operand(op, 1));
  return is_uniform_value(y) && !defined_by(y.number.re, OP_CONSTANT).ptr &&
         !mlirTypeIsAIndex(type_of(y.number.re));
}

static Number apply(Lowering *l, MlirOperation op, const Number *x, int lanes) {
  Builder *b = &l->b;
  ScalarOp scalar = scalar_op_of(op);
  if (scalar.kind == OP_SELECT)
    return (Number){ir_select(b, x[0].re, x[1].re, x[2].re),
                    x[1].im.ptr ? ir_select(b, x[0].re, x[1].im, x[2].im) : NO_VALUE};
  if (category_of(scalar.from) == DSP_COMPLEX || category_of(scalar.to) == DSP_COMPLEX)
    return number_apply_complex(b, scalar.kind, x[0], x[1]);

  Values operands = {(MlirValue[]){x[0].re, x[1].re}, operand_count(op)};
  if (lanes > 1 && has_vector_form(scalar.kind) && !l->settings.strict_fp)
    return (Number){.re = by_series(l, op, x)};
  if (op_kind_has(scalar.kind, TRAIT_LIBM))
    return (Number){.re = call_libm(b, scalar.kind, operands)};
  if (lanes > 1 && has_uniform_divisor(l, op))
    return (Number){.re = divide_by_uniform(b, scalar.kind, x[0].re, scalar_of(l, operand(op, 1)))};
  MlirValue z = b->fast_math.ptr ? squared_number(op) : NO_VALUE;
  if (z.ptr)
    return (Number){.re = number_squared_magnitude(b, lowered_of(l, z).number)};
  return (Number){.re = ir_apply(b, scalar, lanes_type(type_of(result(op, 0)), lanes), operands)};
}

// An operation that only stock passes or hand-written IR make is copied with wider types.
static void widen_unknown(Lowering *l, MlirOperation op, const Number *x, int lanes) {
  ValueMap map = {0};
  for (intptr_t i = 0; i < operand_count(op); i++)
    value_map_put(&map, operand(op, i), x[i].re);
  MlirOperation copy = build_clone(&l->b, op, &map);
  for (intptr_t i = 0; i < result_count(op); i++) {
    mlirValueSetType(result(copy, i), lanes_type(type_of(result(op, i)), lanes));
    bind_number(l, result(op, i), (Number){.re = result(copy, i)});
  }
  value_map_free(&map);
}

// What needs no work in the lanes; otherwise its number is null.
static Lowered fold_lanes(Lowering *l, MlirOperation op, const Lowered *operands) {
  int64_t holds = 0;
  if (op_kind(op) == OP_SELECT && constant_integer(operands[0].number.re, &holds))
    return operands[holds ? 1 : 2];
  if (op_kind(op) == OP_UNKNOWN)
    return (Lowered){0};
  return apply_to_offsets(l, scalar_op_of(op), type_of(result(op, 0)), operands, operand_count(op));
}

static void lower_in_lanes(Lowering *l, MlirOperation op, const Lowered *operands, int lanes) {
  Lowered value = lanes > 1 ? fold_lanes(l, op, operands) : (Lowered){0};
  if (value.number.re.ptr) {
    bind(l, result(op, 0), value);
    return;
  }
  Number x[MAX_SCALAR_OPERANDS] = {0};
  for (intptr_t i = 0; i < operand_count(op); i++)
    x[i] = lanes > 1 ? in_all_lanes(l, operands[i]) : operands[i].number;
  if (op_kind(op) == OP_UNKNOWN) {
    widen_unknown(l, op, x, lanes);
    return;
  }
  value.number = apply(l, op, x, lanes);
  if (op_kind(op) == OP_CMPI && lanes > 1)
    note_ends(l, scalar_op_of(op), operands, &value);
  bind(l, result(op, 0), value);
}

void lower_scalar(Lowering *l, MlirOperation op) {
  if (lower_rotated(l, op))
    return;
  OpKind kind = op_kind(op);
  MlirValue old = result(op, 0);
  Lowered operands[MAX_SCALAR_OPERANDS] = {0};
  int lanes = 1;
  for (intptr_t i = 0; i < operand_count(op); i++) {
    operands[i] = lowered_of(l, operand(op, i));
    lanes = is_uniform_value(operands[i]) ? lanes : l->lanes;
  }

  if (kind == OP_ADDI || kind == OP_SUBI || kind == OP_MULI) {
    bind(l, old, integer_arithmetic(l, kind, operands[0], operands[1]));
  } else if (operands[0].stride.ptr && kind == OP_INDEX_CAST && element_of(old) == DSP_I64) {
    MlirValue first = ir_cast(&l->b, kind, operands[0].number.re, type_of(old));
    bind(l, old, strided(first, ir_cast(&l->b, kind, operands[0].stride, type_of(old))));
  } else if (operands[0].stride.ptr && kind == OP_SITOFP) {
    bind_number(l, old, (Number){.re = strided_to_float(l, operands[0], type_of(old))});
  } else {
    lower_in_lanes(l, op, operands, lanes);
  }
}

Lowered lowered_position(Lowering *l, const Array *array, MlirOperation op, intptr_t first) {
  Lowered position = lowered_of(l, operand(op, first));
  for (int axis = 1; axis < array->extents.rank; axis++) {
    position = integer_arithmetic(l, OP_MULI, position,
                                  (Lowered){.number.re = array->extents.lengths[axis]});
    position = integer_arithmetic(l, OP_ADDI, position, lowered_of(l, operand(op, first + axis)));
  }
  return position;
}

// A column of a matrix whose width is known only at run time. Most such are mono or stereo
// recordings, for which a load and a shuffle will do.
static Number load_column(Lowering *l, const Array *array, Lowered at, int64_t width) {
  Builder *b = &l->b;
  if (width > 2)
    return array_load(b, array, at.number.re, at.stride, l->lanes);
  MlirValue stride = ir_index(b, width);
  Branch fits = branch_begin(b, ir_compare(b, EQUAL, at.stride, stride));
  Number x = array_load(b, array, at.number.re, stride, l->lanes);
  branch_else(b, &fits, number_parts(&x));
  x = load_column(l, array, at, width + 1);
  return number_from_results(branch_end(b, &fits, number_parts(&x)), 0, part_count(array->element));
}

// Whether the places are neither a plain run nor those of a long loop that strides.
static bool is_rearranged(const Lowering *l, Lowered at, Offsets *offsets) {
  return !is_uniform_value(at) && !(at.stride.ptr && is_integer_constant(at.stride, 1)) &&
         offsets_of(l, at, offsets) && (at.offsets || !offsets->base.ptr);
}

static Number load_at(Lowering *l, const Array *array, Lowered at) {
  if (l->mixes_lanes && at.stride.ptr)
    return load_mixed(&l->b, array, at.number.re, l->lanes);
  Offsets offsets;
  Number x = is_rearranged(l, at, &offsets) ? load_shuffled(&l->b, array, &offsets, vector_bytes(l))
                                            : (Number){0};
  if (x.re.ptr)
    return x;
  if (!is_linear(at))
    return array_gather(&l->b, array, at.number.re);
  if (array->extents.rank == 2 && mlirValueEqual(at.stride, array->extents.lengths[1]) &&
      !defined_by(at.stride, OP_CONSTANT).ptr)
    return load_column(l, array, at, 1);
  return array_load(&l->b, array, at.number.re, at.stride, at.stride.ptr ? l->lanes : 1);
}

void lower_extract(Lowering *l, MlirOperation op) {
  const Array *array = array_of(l, operand(op, 0));
  Lowered at = lowered_position(l, array, op, 1);
  Lowered known = l->lanes > 1 ? read_known(l, operand(op, 0), at) : (Lowered){0};
  bind(l, result(op, 0), known.number.re.ptr ? known : (Lowered){.number = load_at(l, array, at)});
}

// Whether no other thread can be storing into it.
static bool is_private(const Lowering *l, const Array *array) {
  MlirOperation alloc = defined_by(array->buffer, OP_ALLOC);
  return l->settings.threads <= 1 ||
         (alloc.ptr && mlirBlockEqual(mlirOperationGetBlock(alloc), l->b.block));
}

void store_at(Lowering *l, const Array *array, Lowered position, Lowered value) {
  Number number = in_all_lanes(l, value);
  Offsets offsets;
  if (is_rearranged(l, position, &offsets) && !offsets.base.ptr && is_private(l, array) &&
      store_shuffled(&l->b, array, &offsets, number, vector_bytes(l)))
    return;
  if (is_linear(position))
    array_store(&l->b, array, position.number.re, stride_of(&l->b, position), number);
  else
    array_scatter(&l->b, array, position.number.re, number);
}
