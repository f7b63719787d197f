// dsp.dft, unscaled: our own transform, with the maps next to it fused in, or a call of FFTW.
#include "lib/fft/transform.h"
#include "lib/kernels/kernels.h"
#include "lib/lower/plan.h"
#include "lib/runtime/support.h"

// A fused body is there once for each leg of a butterfly.
enum { MAX_FUSED_OPS = 24 };
// Up to here, a length that is not the usual one is left to the plain sum, whose code is short.
enum { MAX_SUMMED_POINTS = 2048 };

// The constant that a length is, except when a signal is too short for it: min(1024, len(x)), or
// 0 in place of it. Otherwise 0.
static int64_t usual_length(MlirValue length) {
  int64_t usual = 0;
  MlirOperation op = defining_op(length);
  switch (op_kind(op)) {
  case OP_INDEX_CAST: return usual_length(operand(op, 0));
  case OP_SELECT: return is_integer_constant(operand(op, 1), 0) ? usual_length(operand(op, 2)) : 0;
  case OP_MINSI:
    return constant_integer(operand(op, 1), &usual) || constant_integer(operand(op, 0), &usual)
               ? usual
               : 0;
  default: return constant_integer(length, &usual) ? usual : 0;
  }
}

static bool uses_fftw(const Settings *settings, MlirOperation dft) {
  return settings->fft == FFT_FFTW ||
         (settings->fft == FFT_AUTO && usual_length(dft_of(dft).points) <= 0);
}

// Such arithmetic is mostly the same for all legs.
static bool is_addressing(MlirOperation op) {
  return op_kind_has(op_kind(op), TRAIT_SCALAR) &&
         element_of(operand(op, operand_count(op) - 1)) == DSP_I64;
}

static bool is_light_map(MlirOperation map, MlirOperation dft) {
  if (op_kind(map) != OP_MAP ||
      !mlirBlockEqual(mlirOperationGetBlock(map), mlirOperationGetBlock(dft)))
    return false;
  MlirOperation *ops = ops_within(map);
  int count = 0;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    OpKind kind = op_kind(ops[i]);
    bool is_heavy = kind == OP_REDUCE || kind == OP_FOR || kind == OP_WHILE || kind == OP_POISON ||
                    (op_kind_has(kind, TRAIT_COSTLY) && kind != OP_DIVF && kind != OP_SQRT &&
                     kind != OP_COMPLEX_ABS);
    count += is_heavy ? MAX_FUSED_OPS + 1 : kind != OP_CONSTANT && !is_addressing(ops[i]);
  }
  arrfree(ops);
  return count <= MAX_FUSED_OPS;
}

static bool fuses(const Settings *settings, MlirOperation dft) {
  return op_kind(dft) == OP_DFT && settings->level >= 2 && is_enabled(settings, LOOP_FUSION) &&
         !uses_fftw(settings, dft);
}

// The map that makes the input, and nothing else; null if there is none to fuse.
static MlirOperation source_of(MlirOperation dft) {
  MlirOperation map = defining_op(dft_of(dft).x);
  return is_light_map(map, dft) && has_one_use(result(map, 0)) ? map : (MlirOperation){0};
}

// The map that takes each bin to its own place, if nothing else reads them.
static MlirOperation sink_of(MlirOperation dft) {
  MlirValue bins = result(dft, 0);
  MlirOperation map = {0};
  FOR_EACH_USE (use, bins) {
    MlirOperation read = mlirOpOperandGetOwner(use);
    MlirOperation user = ancestor_in(mlirOperationGetBlock(dft), read);
    if (!is_light_map(user, dft) || !reads_own_point(read, user) ||
        (map.ptr && !mlirOperationEqual(map, user)))
      return (MlirOperation){0};
    map = user;
  }
  for (int axis = 0; map.ptr && axis < rank_of(bins); axis++)
    if (!linear_equal(linear_extent(bins, axis), linear_extent(result(map, 0), axis)))
      return (MlirOperation){0};
  return map;
}

// A map between two transforms goes with the first.
static bool is_a_sink(const Lowering *l, MlirOperation map) {
  return index_map_get(l->fused, map.ptr) != ABSENT;
}

void fuse_with_transforms(Lowering *l, MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (!fuses(&l->settings, ops[i]))
      continue;
    MlirOperation sink = sink_of(ops[i]);
    if (sink.ptr && !is_a_sink(l, sink)) {
      mlirOperationMoveBefore(ops[i], sink);
      pointer_map_put(&l->fused, sink.ptr, ops[i].ptr);
    }
    MlirOperation source = source_of(ops[i]);
    if (source.ptr && !is_a_sink(l, source)) {
      mlirOperationMoveBefore(source, ops[i]);
      pointer_map_put(&l->fused, source.ptr, ops[i].ptr);
    }
  }
  arrfree(ops);
}

static bool is_fused_with(const Lowering *l, MlirOperation map, MlirOperation dft) {
  return map.ptr && pointer_map_get(l->fused, map.ptr) == dft.ptr;
}

// One side of the transform: an array, or a map that is computed there.
typedef struct {
  Array array;
  MlirOperation map; // may be null
  Extents extents;
  MlirValue bin; // what stands for the transform's element in a map that consumes it
} Side;

static Number compute_element(Lowering *l, const Sequence *row, MlirValue index, int lanes) {
  const Side *side = row->data;
  Builder *b = &l->b;
  MlirBlock body = body_of(side->map, 0);
  MlirValue rest = row->at;
  for (int axis = side->extents.rank - 2; axis >= 0; axis--) {
    MlirValue length = side->extents.lengths[axis];
    bind_number(l, argument(body, axis),
                (Number){.re = axis ? ir_binary(b, OP_REMUI, rest, length) : rest});
    rest = ir_binary(b, OP_DIVUI, rest, length);
  }
  l->lanes = lanes;
  MlirOperation yield =
      lower_point(l, &(NestPlan){.op = side->map, .extents = side->extents}, index, lanes);
  Number element = in_all_lanes(l, lowered_of(l, operand(yield, 0)));
  l->lanes = 1;
  return element;
}

static MlirValue row_start(Builder *b, const Side *side, MlirValue row) {
  return ir_mul(b, row, side->extents.lengths[side->extents.rank - 1]);
}

static void consume_element(Lowering *l, const Sequence *row, MlirValue index, Number value) {
  const Side *side = row->data;
  bind_number(l, side->bin, value);
  Number element = compute_element(l, row, index, lanes_of(value.re));
  array_store(&l->b, &side->array, ir_add(&l->b, row_start(&l->b, side, row->at), index), NO_VALUE,
              element);
}

static Sequence row_of(Lowering *l, const void *data, MlirValue row) {
  const Side *side = data;
  return side->map.ptr ? (Sequence){compute_element, consume_element, side, row}
                       : array_sequence(&side->array, row_start(&l->b, side, row));
}

// Turns the map's reads of the bins into one more argument of its body.
static MlirValue take_over_reads(Builder *b, MlirOperation map, MlirValue bins) {
  MlirValue bin = block_add(b, body_of(map, 0), scalar_type_of(type_of(bins)));
  while (!is_unused(bins))
    replace_op(mlirOpOperandGetOwner(mlirValueGetFirstUse(bins)), VALUES(bin));
  return bin;
}

static void call_fftw(Builder *b, const Transform *transform, const Array *x, const Array *y) {
  static const DspTransform kinds[] = {
      [FFT] = DSP_FFT, [IFFT] = DSP_IFFT, [RFFT] = DSP_RFFT, [IRFFT] = DSP_IRFFT};
  MlirType i32 = element_type(b->context, DSP_I32);
  MlirValue status = dsp_call(b, transform->part == DSP_F32 ? "dsp_fft_f32" : "dsp_fft_f64", i32,
                              VALUES(ir_integer(b, i32, kinds[transform->kind]), transform->points,
                                     transform->rows, x->buffer, y->buffer));
  dsp_check(b, ir_compare(b, EQUAL, status, ir_like(b, status, 0)),
            "FFTW cannot plan a transform of {} points", VALUES(transform->points));
}

static void transform_rows(Lowering *l, const Transform *transform) {
  (suits_batches(l, transform) ? transform_in_batches : transform_each)(l, transform);
}

static void generate(Lowering *l, Transform transform, int64_t usual) {
  Builder *b = &l->b;
  MlirAttribute relaxed = b->fast_math;
  *b = builder_in_order(b); // the order of a butterfly's sums is what makes it accurate
  if (usual <= 0 || is_integer_constant(transform.points, usual)) {
    transform_rows(l, &transform);
  } else {
    Transform special = transform;
    special.points = ir_index(b, usual);
    Branch is_usual = branch_begin(b, ir_compare(b, EQUAL, transform.points, special.points));
    transform_rows(l, &special);
    branch_else(b, &is_usual, NO_VALUES);
    transform.is_rare = usual <= MAX_SUMMED_POINTS;
    transform_each(l, &transform);
    branch_end(b, &is_usual, NO_VALUES);
  }
  b->fast_math = relaxed;
}

static Side input_side(Lowering *l, MlirOperation op) {
  Dft dft = dft_of(op);
  Side in = {0};
  if (is_fused_with(l, defining_op(dft.x), op)) {
    in.map = defining_op(dft.x);
    Extents extents = nest_extents(in.map);
    in.extents = lowered_extents(l, &extents);
    remark(op, LOOP_FUSION, "the transform computes its input as it loads it");
    return in;
  }
  bool overwrites = dft.kind == IRFFT && uses_fftw(&l->settings, op);
  in.array = overwrites ? take_array(l, op, 0) : *array_of(l, dft.x);
  in.extents = in.array.extents;
  return in;
}

static bool is_made_of_parts(MlirOperation map) {
  MlirOperation *ops = ops_within(map);
  bool reads_complex = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    reads_complex |=
        op_kind(ops[i]) == OP_EXTRACT && part_count(element_of(result(ops[i], 0))) == 2;
  arrfree(ops);
  return !reads_complex;
}

void lower_dft(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Side in = input_side(l, op);
  Side out = {.extents = in.extents};
  out.extents.lengths[out.extents.rank - 1] = scalar_of(l, operand(op, 2));
  MlirValue delivered = result(op, 0);
  MlirOperation user = is_unused(delivered)
                           ? (MlirOperation){0}
                           : ancestor_in(mlirOperationGetBlock(op),
                                         mlirOpOperandGetOwner(mlirValueGetFirstUse(delivered)));
  if (is_fused_with(l, user, op)) {
    out.map = user;
    out.bin = take_over_reads(b, user, delivered);
    delivered = result(user, 0);
    remark(user, LOOP_FUSION, "this is computed as the transform stores its result");
  }
  out.array = array_alloc(b, element_of(delivered), &out.extents);
  bind_array(l, delivered, out.array);

  Extents leading = out.extents;
  leading.rank--;
  Transform transform = {dft_of(op).kind,
                         component_of(element_of(result(op, 0))),
                         scalar_of(l, dft_of(op).points),
                         extents_product(b, &leading),
                         {row_of, &in, !in.map.ptr || !is_made_of_parts(in.map)},
                         {row_of, &out, part_count(out.array.element) == 2},
                         false};
  MlirValue has_work = ir_compare(b, GREATER, extents_product(b, &out.extents), ir_index(b, 0));
  if (is_integer_constant(has_work, 0))
    return;
  Branch branch = branch_begin(b, has_work);
  if (uses_fftw(&l->settings, op))
    call_fftw(b, &transform, &in.array, &out.array);
  else
    generate(l, transform, usual_length(dft_of(op).points));
  branch_end(b, &branch, NO_VALUES);
}
