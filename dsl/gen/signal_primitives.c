// The library's primitives on whole arrays, most of them one operation of the dsp dialect. The
// library has checked and converted their arguments, except where they come straight from a user.
#include "dsl/gen/gen.h"

static MlirValue index_of(Gen *gen, Value integer) {
  return ir_to_index(&gen->b, integer.ir);
}

// A shape is a length or a tuple of lengths.
static bool to_extents(Gen *gen, Value shape, Extents *extents) {
  bool is_tuple = shape.kind == VALUE_TUPLE;
  extents->rank = is_tuple ? shape.count : 1;
  if (extents->rank < 1 || extents->rank > DSP_MAX_RANK)
    return !is_error(fail(gen, "an array has 1 to %d axes", DSP_MAX_RANK));
  for (int axis = 0; axis < extents->rank; axis++) {
    extents->lengths[axis] = to_count(gen, is_tuple ? shape.items[axis] : shape, "a length");
    if (!extents->lengths[axis].ptr)
      return false;
  }
  return check_size(gen, extents);
}

// Runs a lambda in the body of a nest. It gets one index, or a tuple of them if `shape` is one.
static Value begin_indexed(Gen *gen, Value shape, Value lambda, Nest *nest) {
  Extents extents;
  if (!to_extents(gen, shape, &extents))
    return ERROR_VALUE;

  *nest = nest_begin(&gen->b, &extents, NO_VALUES);
  Value indices[DSP_MAX_RANK];
  for (int axis = 0; axis < extents.rank; axis++)
    indices[axis] = length_value(gen, nest->indices[axis]);
  Value index =
      shape.kind == VALUE_TUPLE ? make_aggregate(gen, NULL, indices, extents.rank) : indices[0];
  gen->in_element++;
  Value element = to_scalar(gen, call_lambda(gen, lambda, &index, 1), "an element");
  gen->in_element--;
  if (is_error(element))
    nest_abandon(&gen->b, nest);
  return element;
}

// _generate(shape, lambda): the array whose elements the lambda gives. Its indices are not checked.
static Value generate(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Nest nest;
  Value element = begin_indexed(gen, arguments[0], arguments[1], &nest);
  return is_error(element) ? element : with_ir(element, map_end(&gen->b, &nest, element.ir));
}

// _sum_of(shape, lambda): the sum of that array, in the type of its elements.
static Value sum_of(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Nest nest;
  Value term = begin_indexed(gen, arguments[0], arguments[1], &nest);
  return is_error(term) ? term : with_ir(term, reduce_end(&gen->b, &nest, REDUCE_ADD, term.ir));
}

// _blank(shape, like): an array of the type of `like`, whose elements are yet to be written.
static Value blank(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Extents extents;
  if (!to_extents(gen, arguments[0], &extents))
    return ERROR_VALUE;
  return with_ir(arguments[1],
                 dsp_blank(&gen->b, &extents, scalar_type_of(type_of(arguments[1].ir))));
}

// _reshape(x, shape)
static Value reshape(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Extents extents;
  if (!to_extents(gen, arguments[1], &extents))
    return ERROR_VALUE;
  Shape from = shape_of(arguments[0].ir);
  Shape to = shape_from(&extents);
  if (shape_size(&from) != DYNAMIC && shape_size(&to) != DYNAMIC &&
      shape_size(&from) != shape_size(&to))
    return fail(gen, "%s cannot take another number of elements",
                describe(gen->arena, arguments[0]));
  return with_ir(arguments[0], dsp_reshape(&gen->b, arguments[0].ir, &extents));
}

// _at_rate(y, x, up, down): y, which is said to have up / down times the sample rate of x.
static Value at_rate(Gen *gen, const Value *arguments, int count) {
  (void)count;
  MlirValue up = index_of(gen, arguments[2]);
  MlirValue down = index_of(gen, arguments[3]);
  return with_ir(arguments[0], dsp_rate(&gen->b, arguments[0].ir, up, down, arguments[1].ir));
}

// An axis of `rank`, counted from the end if it is negative. NO_AXIS after an error.
static int to_axis(Gen *gen, Value written, int rank) {
  written = to_integer(gen, written, "an axis");
  int64_t axis = 0;
  if (is_error(written))
    return NO_AXIS;
  if (!constant_integer(written.ir, &axis))
    fail(gen, "an axis must be known at compile time");
  else if (axis < -rank || axis >= rank)
    fail(gen, "axis %lld is out of range for an array of rank %d", (long long)axis, rank);
  else
    return (int)(axis < 0 ? axis + rank : axis);
  return NO_AXIS;
}

// _axis(x, axis): the axis, checked and counted from the start.
static Value checked_axis(Gen *gen, const Value *arguments, int count) {
  (void)count;
  if (!is_number(arguments[0]) || !is_array(arguments[0].ir))
    return fail_expected(gen, "an array", arguments[0]);
  int axis = to_axis(gen, arguments[1], rank_of(arguments[0].ir));
  return axis == NO_AXIS ? ERROR_VALUE : weak_scalar(gen, DSP_I64, (Scalar){.integer = axis});
}

// _with(tuple, place, item): the tuple with one item replaced.
static Value with_item(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Value tuple = arguments[0];
  int place = to_axis(gen, arguments[1], tuple.count);
  if (place == NO_AXIS)
    return ERROR_VALUE;
  Value *items = arena_copy(gen->arena, tuple.items, (size_t)tuple.count * sizeof(Value));
  items[place] = arguments[2];
  return make_aggregate(gen, NULL, items, tuple.count);
}

// _reduce(kind, x, axis), where the axis may be none.
static Value reduce(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Reduction reduction;
  reduction_named(arguments[0].text, &reduction);
  if (!is_number(arguments[1]))
    return fail_expected(gen, "numbers", arguments[1]);
  if (arguments[2].kind == VALUE_NONE)
    return gen_reduce(gen, reduction, arguments[1], NO_AXIS);
  int axis = to_axis(gen, arguments[2], rank_of(arguments[1].ir));
  return axis == NO_AXIS ? ERROR_VALUE : gen_reduce(gen, reduction, arguments[1], axis);
}

// _transpose(x, axes), where none reverses them; _transpose(x, a, b) swaps two.
static Value transpose(Gen *gen, const Value *arguments, int count) {
  Value x = arguments[0];
  Value order = arguments[1];
  int rank = rank_of(x.ir);
  if (count == 2 && order.kind != VALUE_NONE && (order.kind != VALUE_TUPLE || order.count != rank))
    return fail_expected(gen, arena_format(gen->arena, "a tuple of %d axes", rank), order);
  int first = count == 3 ? to_axis(gen, arguments[1], rank) : 0;
  int second = count == 3 ? to_axis(gen, arguments[2], rank) : 0;

  int64_t axes[DSP_MAX_RANK];
  unsigned seen = 0;
  bool moves = false;
  for (int axis = 0; axis < rank; axis++) {
    if (count == 3)
      axes[axis] = axis == first || axis == second ? first + second - axis : axis;
    else
      axes[axis] =
          order.kind == VALUE_NONE ? rank - 1 - axis : to_axis(gen, order.items[axis], rank);
    if (axes[axis] == NO_AXIS || first == NO_AXIS || second == NO_AXIS)
      return ERROR_VALUE;
    if (seen >> axes[axis] & 1)
      return fail(gen, "axis %lld is named twice", (long long)axes[axis]);
    seen |= 1U << axes[axis];
    moves |= axes[axis] != axis;
  }
  return moves ? with_ir(x, dsp_transpose(&gen->b, x.ir, axes)) : x;
}

// _offsets(n)
static Value offsets(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return derived_value(dsp_offsets(&gen->b, index_of(gen, arguments[0])), DSP_F64, NULL, 0);
}

// _reverse(x)
static Value reverse(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return with_ir(arguments[0], dsp_reverse(&gen->b, arguments[0].ir));
}

// _delay(x, samples)
static Value delay(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return with_ir(arguments[0], dsp_delay(&gen->b, arguments[0].ir, index_of(gen, arguments[1])));
}

// _upsample(x, factor)
static Value upsample(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return with_ir(arguments[0], dsp_upsample(&gen->b, arguments[0].ir, index_of(gen, arguments[1])));
}

// _downsample(x, factor)
static Value downsample(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return with_ir(arguments[0],
                 dsp_downsample(&gen->b, arguments[0].ir, index_of(gen, arguments[1])));
}

// _conv(x, taps, offset, length)
static Value conv(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Conv op = {.x = arguments[0].ir,
             .taps = arguments[1].ir,
             .offset = index_of(gen, arguments[2]),
             .length = index_of(gen, arguments[3])};
  return with_ir(arguments[0], dsp_conv(&gen->b, op));
}

// _upfirdn(x, taps, up, down, offset, length)
static Value upfirdn(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Upfirdn op = {arguments[0].ir,
                arguments[1].ir,
                index_of(gen, arguments[2]),
                index_of(gen, arguments[3]),
                index_of(gen, arguments[4]),
                index_of(gen, arguments[5])};
  return with_ir(arguments[0], dsp_upfirdn(&gen->b, op));
}

// _iir(x, b, a, state): the output and the final state.
static Value iir(Gen *gen, const Value *arguments, int count) {
  (void)count;
  MlirOperation op = dsp_iir(&gen->b, (Iir){.x = arguments[0].ir,
                                            .b = arguments[1].ir,
                                            .a = arguments[2].ir,
                                            .state = arguments[3].ir});
  Value results[] = {with_ir(arguments[0], result(op, 0)), with_ir(arguments[3], result(op, 1))};
  return make_aggregate(gen, NULL, results, 2);
}

// _lms(x, desired, weights, step): the output and the final weights.
static Value lms(Gen *gen, const Value *arguments, int count) {
  (void)count;
  MlirValue step = arguments[3].ir;
  MlirOperation op = dsp_lms(&gen->b, (Lms){.x = arguments[0].ir,
                                            .desired = arguments[1].ir,
                                            .weights = arguments[2].ir,
                                            .step = step,
                                            .gain = ir_like(&gen->b, step, 1)});
  Value results[] = {with_ir(arguments[0], result(op, 0)), with_ir(arguments[0], result(op, 1))};
  return make_aggregate(gen, NULL, results, 2);
}

// _dft(kind, x, points, norm), where the norm is the user's.
static Value dft(Gen *gen, const Value *arguments, int count) {
  (void)count;
  Dft op = {.x = arguments[1].ir, .points = index_of(gen, arguments[2])};
  dft_kind_named(arguments[0].text, &op.kind);
  Value norm = arguments[3];
  if (norm.kind != VALUE_NONE &&
      (norm.kind != VALUE_STRING || !dft_norm_named(norm.text, &op.norm)))
    return fail(gen, "'norm' must be \"backward\", \"ortho\" or \"forward\"");
  MlirValue ir = dsp_dft(&gen->b, op);
  return derived_value(ir, element_of(ir), &arguments[1], 1);
}

// _half_spectrum(points): the number of bins of a real transform.
static Value half_spectrum(Gen *gen, const Value *arguments, int count) {
  (void)count;
  return length_value(gen, half_spectrum_length(&gen->b, index_of(gen, arguments[0])));
}

const Builtin signal_primitives[] = {
    {"_generate", 2, 2, generate},
    {"_sum_of", 2, 2, sum_of},
    {"_blank", 2, 2, blank},
    {"_reshape", 2, 2, reshape},
    {"_at_rate", 4, 4, at_rate},
    {"_axis", 2, 2, checked_axis},
    {"_with", 3, 3, with_item},
    {"_reduce", 3, 3, reduce},
    {"_transpose", 2, 3, transpose},
    {"_offsets", 1, 1, offsets},
    {"_reverse", 1, 1, reverse},
    {"_delay", 2, 2, delay},
    {"_upsample", 2, 2, upsample},
    {"_downsample", 2, 2, downsample},
    {"_conv", 4, 4, conv},
    {"_upfirdn", 6, 6, upfirdn},
    {"_iir", 4, 4, iir},
    {"_lms", 4, 4, lms},
    {"_dft", 4, 4, dft},
    {"_half_spectrum", 1, 1, half_spectrum},
    {0},
};
