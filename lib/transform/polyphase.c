// dsp-polyphase: a filter after upsampling need not multiply the zeros, and one before downsampling
// need not compute what is dropped. Both are one dsp.upfirdn.
#include "dialect/dsp/properties.h"
#include "dialect/dsp/remarks.h"
#include "lib/passes.h"
#include "lib/transform/slices.h"

#include <math.h>

// Per sample at the high rate, overlap-save costs about as much as this many taps.
enum { FAST_CONVOLUTION_TAPS = 64 };

// The array that a map applies one function to, the same at every position; null for any other op.
static MlirValue pointwise_input(MlirOperation op) {
  if (op_kind(op) != OP_MAP || nest_rank(op) != 1 || nest_input_count(op) == 0 ||
      !is_unused(argument(body_of(op, 0), 0)) || input_broadcasts(operand(op, 0), 1, 0))
    return NO_VALUE;
  for (int i = 1; i < nest_input_count(op); i++)
    if (!mlirValueEqual(operand(op, i), operand(op, 0)))
      return NO_VALUE;
  return operand(op, 0);
}

static MlirValue apply_pointwise(Builder *b, MlirOperation map, MlirValue x) {
  Extents extents = extents_of(b, x);
  Nest nest = nest_begin(b, &extents, VALUES(x));
  MlirValue arguments[1 + MAX_NEST_INPUTS] = {nest.indices[0]};
  for (int i = 0; i < nest_input_count(map); i++)
    arguments[1 + i] = nest.elements[0];
  Values all = {arguments, 1 + nest_input_count(map)};
  return map_end(b, &nest, build_inline(b, body_of(map, 0), all));
}

// Whether a value in a pointwise map is 0 where the input is: a gain, or a conversion.
static bool keeps_zero(MlirValue value, MlirOperation map) {
  if (is_uniform(value) || !is_defined_inside(value, map))
    return is_real_constant(value, 0);
  MlirOperation op = defining_op(value);
  if (!op.ptr)
    return true;
  switch (op_kind(op)) {
  case OP_NEGF:
  case OP_EXTF:
  case OP_TRUNCF:
  case OP_SITOFP:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_RE:
  case OP_COMPLEX_IM: return keeps_zero(operand(op, 0), map);
  case OP_COMPLEX_CREATE: return keeps_zero(operand(op, 0), map) && keeps_zero(operand(op, 1), map);
  case OP_MULF:
  case OP_COMPLEX_MUL:
    if (is_uniform(operand(op, 0)))
      return keeps_zero(operand(op, 1), map);
    __attribute__((fallthrough));
  case OP_DIVF:
  case OP_COMPLEX_DIV: return is_uniform(operand(op, 1)) && keeps_zero(operand(op, 0), map);
  default: return false;
  }
}

static bool is_gain(MlirOperation map) {
  return pointwise_input(map).ptr && keeps_zero(yielded(body_of(map, 0), 0), map);
}

// The upsampling that gives `array`, but for gains; null if there is none.
static MlirOperation upsampling_behind(MlirValue array) {
  MlirOperation op = defining_op(array);
  if (op_kind(op) == OP_CAST || is_gain(op))
    return upsampling_behind(operand(op, 0));
  return defined_by(array, OP_UPSAMPLE);
}

// Such an array without its zeros.
static MlirValue before_upsampling(Builder *b, MlirValue array) {
  MlirOperation op = defining_op(array);
  if (op_kind(op) == OP_UPSAMPLE)
    return operand(op, 0);
  MlirValue x = before_upsampling(b, operand(op, 0));
  return op_kind(op) == OP_MAP ? apply_pointwise(b, op, x) : x;
}

// The one array whose elements `op` passes on in order; null if there is none.
static MlirValue passed_on(MlirOperation op) {
  if (op_kind(op) == OP_CAST)
    return operand(op, 0);
  MlirOperation read = slice_read(op);
  return read.ptr ? operand(read, 0) : pointwise_input(op);
}

static bool is_only_reader(MlirOperation op, MlirValue array) {
  FOR_EACH_USE (use, array)
    if (!mlirOperationEqual(ancestor_in(mlirOperationGetBlock(op), mlirOpOperandGetOwner(use)), op))
      return false;
  return mlirBlockEqual(defining_block(array), mlirOperationGetBlock(op));
}

// The filter whose outputs reach a downsampling; null if there is none.
static MlirOperation filter_before(MlirOperation downsampling, bool *is_shared) {
  MlirOperation op = downsampling;
  for (MlirValue array = operand(op, 0); array.ptr; array = passed_on(op)) {
    *is_shared |= !is_only_reader(op, array);
    op = defining_op(array);
  }
  return op_kind(op) == OP_CONV ? op : (MlirOperation){0};
}

// The convolution, with the signal first: it commutes, and `convolve(h, x)` is common.
static Conv signal_first(MlirOperation filter) {
  Conv conv = conv_of(filter);
  int64_t samples = known_extent(conv.x, 0);
  int64_t taps = known_extent(conv.taps, 0);
  bool swaps = samples != DYNAMIC && (taps == DYNAMIC ? is_design(conv.x) : samples < taps);
  if (upsampling_behind(conv.x).ptr || !(swaps || upsampling_behind(conv.taps).ptr))
    return conv;
  return (Conv){.x = conv.taps, .taps = conv.x, .offset = conv.offset, .length = conv.length};
}

static bool has_infinite_constant(MlirValue taps) {
  MlirAttribute dense = constant_array(taps);
  bool is_complex = category_of(element_of(taps)) == DSP_COMPLEX;
  for (int64_t i = 0; dense.ptr && i < mlirElementsAttrGetNumElements(dense); i++)
    if (!isfinite(dense_element(dense, i).re) ||
        (is_complex && !isfinite(dense_element(dense, i).im)))
      return true;
  return false;
}

// By how much the filter's input has been upsampled, if the zeros may be skipped; otherwise null.
static MlirValue skippable_factor(MlirOperation filter) {
  Conv conv = signal_first(filter);
  MlirOperation upsampling = upsampling_behind(conv.x);
  if (!upsampling.ptr)
    return NO_VALUE;
  if (!has_infinite_constant(conv.taps))
    return operand(upsampling, 1);
  remark_missed(filter, POLYPHASE, "a tap is not finite, so the zeros do not vanish");
  return NO_VALUE;
}

// Each factor may be null, for 1.
static bool is_cheaper(MlirOperation filter, MlirValue up, MlirValue down) {
  Settings settings = settings_of(filter);
  int64_t factors[] = {1, 1};
  if (!is_enabled(&settings, FAST_CONVOLUTION) || (up.ptr && !constant_integer(up, &factors[0])) ||
      (down.ptr && !constant_integer(down, &factors[1])))
    return true;
  double taps = (double)known_extent(signal_first(filter).taps, 0);
  if (taps <= FAST_CONVOLUTION_TAPS * (double)factors[0] * (double)factors[1])
    return true;
  remark_missed(filter, POLYPHASE, "with so many taps, fast convolution costs less");
  return false;
}

// `length` elements, of which the first is at `start`, and the others `down` apart.
typedef struct {
  MlirValue up; // may be null
  MlirValue start, down, length;
} Selection;

static MlirValue select_outputs(Builder *b, MlirOperation op, Selection kept) {
  if (op_kind(op) == OP_CONV) {
    Conv conv = signal_first(op);
    Upfirdn upfirdn = {.taps = conv.taps, .down = kept.down, .length = kept.length};
    upfirdn.x = kept.up.ptr ? before_upsampling(b, conv.x) : conv.x;
    upfirdn.up = kept.up.ptr ? kept.up : ir_index(b, 1);
    upfirdn.offset = ir_add(b, conv.offset, kept.start);
    return dsp_upfirdn(b, upfirdn);
  }
  MlirOperation read = slice_read(op);
  if (read.ptr)
    kept.start = ir_add(b, kept.start, stretch_read_by(b, read).start);
  MlirValue y = select_outputs(b, defining_op(passed_on(op)), kept);
  return pointwise_input(op).ptr ? apply_pointwise(b, op, y) : y;
}

static bool is_plain_filter(MlirOperation op) {
  return op_kind(op) == OP_CONV && is_floating(element_of(result(op, 0))) &&
         !conv_of(op).history.ptr;
}

static bool skip_dropped_outputs(MlirOperation downsampling) {
  bool is_shared = false;
  MlirOperation filter = filter_before(downsampling, &is_shared);
  MlirValue down = operand(downsampling, 1);
  if (!is_plain_filter(filter) || is_integer_constant(down, 1))
    return false;
  if (is_shared) {
    remark_missed(downsampling, POLYPHASE, "the filter's output is also used at its own rate");
    return false;
  }
  MlirValue up = skippable_factor(filter);
  if (!is_cheaper(filter, up, down))
    return false;
  remark(downsampling, POLYPHASE, "the filter computes only the outputs that are kept%s",
         up.ptr ? ", and skips the zeros of upsampling" : "");
  Builder b = builder_before(downsampling);
  Selection kept = {up, ir_index(&b, 0), down, operand(downsampling, 2)};
  MlirValue y = select_outputs(&b, defining_op(operand(downsampling, 0)), kept);
  replace_op(downsampling, VALUES(ir_retype(&b, y, type_of(result(downsampling, 0)))));
  return true;
}

// The upsampled signal may have other uses, since nothing is computed twice.
static bool skip_zeros(MlirOperation filter) {
  MlirValue up = skippable_factor(filter);
  if (!up.ptr || is_integer_constant(up, 1) || !is_cheaper(filter, up, NO_VALUE))
    return false;
  remark(filter, POLYPHASE, "the filter skips the zeros of upsampling");
  Builder b = builder_before(filter);
  Selection all = {.up = up, .start = ir_index(&b, 0), .length = conv_of(filter).length};
  all.down = ir_index(&b, 1);
  MlirValue y = select_outputs(&b, filter, all);
  replace_op(filter, VALUES(ir_retype(&b, y, type_of(result(filter, 0)))));
  return true;
}

// Downsamplings go first, since they take the upsampling along.
bool pass_polyphase(MlirOperation module) {
  Settings settings = settings_of(module);
  for (int round = 0; round < 2 && is_enabled(&settings, POLYPHASE); round++) {
    MlirOperation *ops = ops_within(module);
    bool changed = false;
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      changed |= round == 0 ? op_kind(ops[i]) == OP_DOWNSAMPLE && skip_dropped_outputs(ops[i])
                            : is_plain_filter(ops[i]) && skip_zeros(ops[i]);
    arrfree(ops);
    if (changed)
      erase_dead_ops(module, false);
  }
  return true;
}
