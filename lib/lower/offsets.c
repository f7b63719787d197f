// The vector of such an integer is always built too, and is erased if nothing comes to need it.
#include "lib/lower/offsets.h"

static bool is_integer(MlirType type) {
  return !is_floating(element_of_type(type));
}

static int64_t wrapping(OpKind kind, int64_t x, int64_t y) {
  Scalar operands[MAX_SCALAR_OPERANDS] = {{.integer = x}, {.integer = y}};
  return scalar_apply((ScalarOp){.kind = kind, .from = DSP_I64, .to = DSP_I64}, operands).integer;
}

bool offsets_of(const Lowering *l, Lowered value, Offsets *offsets) {
  if (value.offsets) {
    *offsets = *value.offsets;
    return true;
  }
  MlirValue first = value.number.re;
  int64_t stride = 0;
  if (!is_enabled(&l->settings, SMALL_ARRAYS) || lanes_of(first) > 1 ||
      !is_integer(type_of(first)) || (value.stride.ptr && !constant_integer(value.stride, &stride)))
    return false;
  int64_t start = 0;
  offsets->base = constant_integer(first, &start) ? NO_VALUE : first;
  offsets->lanes = l->lanes;
  for (int lane = 0; lane < l->lanes; lane++)
    offsets->at[lane] = wrapping(OP_ADDI, start, wrapping(OP_MULI, lane, stride));
  return true;
}

static bool are_all_equal(const Offsets *x) {
  for (int lane = 1; lane < x->lanes; lane++)
    if (x->at[lane] != x->at[0])
      return false;
  return true;
}

static Lowered lowered_offsets(Lowering *l, MlirType type, const Offsets *x) {
  Builder *b = &l->b;
  if (are_all_equal(x))
    return (Lowered){.number.re = x->base.ptr ? ir_plus(b, x->base, x->at[0])
                                              : ir_integer(b, type, x->at[0])};
  int64_t data[MAX_LANES];
  for (int lane = 0; lane < x->lanes; lane++)
    scalar_store(element_of_type(type), data, lane, (Scalar){.integer = x->at[lane]});
  MlirValue vector = ir_dense_constant(b, dense_attribute(lanes_type(type, x->lanes), data));
  if (x->base.ptr)
    vector = ir_add(b, ir_splat(b, x->base, x->lanes), vector);
  return (Lowered){.number.re = vector, .offsets = arena_copy(&l->arena, x, sizeof *x)};
}

static bool is_constant(const Offsets *x) {
  return !x->base.ptr && are_all_equal(x);
}

// Whether x is the counter of the loop and its successors, and these start at a multiple of `step`.
static bool counts_from_multiple(const Lowering *l, const Offsets *x, int64_t step) {
  MlirOperation cast = defined_by(x->base, OP_INDEX_CAST);
  bool counts = step > 0 && l->lanes % step == 0 &&
                mlirValueEqual(cast.ptr ? operand(cast, 0) : x->base, l->aligned_counter);
  for (int lane = 0; lane < x->lanes; lane++)
    counts &= x->at[lane] == lane;
  return counts;
}

// What an operation with the constant y divides by, or takes the remainder of; otherwise 0.
static int64_t period_of(OpKind kind, int64_t y) {
  switch (kind) {
  case OP_DIVSI:
  case OP_REMSI: return y;
  case OP_ANDI: return y < MAX_LANES ? y + 1 : 0;
  case OP_SHRSI:
  case OP_SHRUI: return y >= 0 && y < bit_length(MAX_LANES) ? 1 << y : 0;
  default: return 0;
  }
}

// Whether the operation can be done on the bases and on the offsets separately.
static bool distributes(const Lowering *l, ScalarOp op, const Offsets *x) {
  if (op.from != DSP_I64 || op.to != DSP_I64)
    return false;
  switch (op.kind) {
  case OP_INDEX_CAST:
  case OP_ADDI:
  case OP_SUBI: return true;
  case OP_MULI: return is_constant(&x[0]) || is_constant(&x[1]);
  case OP_SHLI: return is_constant(&x[1]);
  default:
    return x[0].base.ptr && period_of(op.kind, x[1].at[0]) && is_constant(&x[1]) &&
           counts_from_multiple(l, &x[0], period_of(op.kind, x[1].at[0]));
  }
}

static MlirValue apply_to_bases(Builder *b, OpKind kind, MlirType type, const Offsets *x) {
  if (kind == OP_INDEX_CAST)
    return ir_cast(b, kind, x[0].base, type);
  if (kind == OP_REMSI || kind == OP_ANDI)
    return NO_VALUE;
  bool is_sum = kind == OP_ADDI || kind == OP_SUBI;
  MlirValue bases[2];
  for (int i = 0; i < 2; i++)
    bases[i] = x[i].base.ptr ? x[i].base : ir_integer(b, type, is_sum ? 0 : x[i].at[0]);
  return ir_binary(b, kind, bases[0], bases[1]);
}

Lowered apply_to_offsets(Lowering *l, ScalarOp op, MlirType type, const Lowered *operands,
                         intptr_t count) {
  Offsets x[MAX_SCALAR_OPERANDS] = {0};
  Offsets y = {.lanes = l->lanes};
  bool has_base = false;
  for (intptr_t i = 0; i < count; i++) {
    if (!is_integer(type) || !offsets_of(l, operands[i], &x[i]))
      return (Lowered){0};
    has_base |= x[i].base.ptr != NULL;
  }
  if (has_base && !distributes(l, op, x))
    return (Lowered){0};
  if (has_base)
    y.base = apply_to_bases(&l->b, op.kind, type, x);
  for (int lane = 0; lane < y.lanes; lane++) {
    Scalar known[MAX_SCALAR_OPERANDS] = {0};
    for (intptr_t i = 0; i < count; i++)
      known[i].integer = x[i].at[lane];
    y.at[lane] = scalar_apply(op, known).integer;
  }
  return lowered_offsets(l, type, &y);
}

Lowered read_known(Lowering *l, MlirValue old_array, Lowered position) {
  MlirAttribute dense = constant_array(old_array);
  MlirType type = scalar_type_of(type_of(old_array));
  Offsets x = {0};
  if (!dense.ptr || !is_integer(type) || !offsets_of(l, position, &x) || x.base.ptr)
    return (Lowered){0};
  for (int lane = 0; lane < x.lanes; lane++) {
    if (x.at[lane] < 0 || x.at[lane] >= mlirElementsAttrGetNumElements(dense))
      return (Lowered){0};
    x.at[lane] = dense_element(dense, x.at[lane]).integer;
  }
  return lowered_offsets(l, type, &x);
}
