// dsp-filter-merge: filters are linear, so gains, sums and cascades of them move onto their taps,
// which are few. A delay is never merged: as zero taps, it would spread NaNs further.
#include "dialect/dsp/properties.h"
#include "dialect/dsp/remarks.h"
#include "lib/passes.h"

// The FIR that gives `value` element for element; null if there is none.
static MlirOperation filter_behind(MlirValue value) {
  MlirOperation op = defined_by(element_source(value), OP_CONV);
  if (!op.ptr || !is_floating(element_of(result(op, 0))))
    return (MlirOperation){0};
  Conv conv = conv_of(op);
  return conv.history.ptr || conv.autocorrelation ? (MlirOperation){0} : op;
}

// Merging recomputes the filter at `user`, so it must not be needed elsewhere, nor run more often.
static bool can_absorb(MlirOperation filter, MlirOperation user, MlirValue through) {
  if (!mlirBlockEqual(mlirOperationGetBlock(filter), mlirOperationGetBlock(user)))
    return false;
  if (serves_only(result(filter, 0), through))
    return true;
  remark_missed(user, FILTER_MERGE, "the filter's output is also used by itself");
  return false;
}

static void replace_by_filter(Builder *b, MlirOperation op, Conv conv) {
  replace_op(op, VALUES(ir_retype(b, dsp_conv(b, conv), type_of(result(op, 0)))));
}

// Whether an element is `sample` times something that is the same for every element, where the
// sample is the map's one input.
static bool is_scaling(MlirOperation map, MlirValue element) {
  if (mlirValueEqual(element, argument(body_of(map, 0), 1)))
    return true;
  MlirOperation op = defining_op(element);
  if (!op.ptr || !is_defined_inside(element, map))
    return false;
  switch (op_kind(op)) {
  case OP_NEGF:
  case OP_COMPLEX_NEG:
  case OP_COMPLEX_RE:
  case OP_COMPLEX_IM: return is_scaling(map, operand(op, 0));
  case OP_MULF:
  case OP_COMPLEX_MUL:
    if (is_uniform(operand(op, 0)))
      return is_scaling(map, operand(op, 1));
    __attribute__((fallthrough));
  case OP_DIVF:
  case OP_COMPLEX_DIV: return is_uniform(operand(op, 1)) && is_scaling(map, operand(op, 0));
  default: return false;
  }
}

// A real gain on complex samples is written part by part: (re * g, im * g).
static bool is_gain(MlirOperation map) {
  MlirValue element = yielded(body_of(map, 0), 0);
  if (nest_rank(map) != 1 || nest_input_count(map) != 1 ||
      element_of(element) != element_of(operand(map, 0)))
    return false;
  MlirOperation create = defined_by(element, OP_COMPLEX_CREATE);
  if (!create.ptr)
    return is_scaling(map, element);
  MlirOperation re = defining_op(operand(create, 0));
  MlirOperation im = defining_op(operand(create, 1));
  return (op_kind(re) == OP_MULF || op_kind(re) == OP_DIVF) && op_kind(im) == op_kind(re) &&
         defined_by(operand(re, 0), OP_COMPLEX_RE).ptr &&
         defined_by(operand(im, 0), OP_COMPLEX_IM).ptr &&
         same_value(operand(re, 1), operand(im, 1)) && is_scaling(map, operand(create, 0)) &&
         is_scaling(map, operand(create, 1));
}

// The gain's own map, applied to the taps instead.
static MlirValue gain_on(Builder *b, MlirOperation gain, MlirValue taps) {
  Extents extents = extents_of(b, taps);
  Nest nest = nest_begin(b, &extents, VALUES(taps));
  MlirValue tap = build_inline(b, body_of(gain, 0), VALUES(nest.indices[0], nest.elements[0]));
  return map_end(b, &nest, tap);
}

static bool merge_gain_after(MlirOperation map) {
  MlirOperation filter = is_gain(map) ? filter_behind(operand(map, 0)) : (MlirOperation){0};
  if (!filter.ptr || !can_absorb(filter, map, result(map, 0)))
    return false;
  remark(map, FILTER_MERGE, "the gain moves into the filter's taps");
  Builder b = builder_before(map);
  Conv conv = conv_of(filter);
  conv.taps = gain_on(&b, map, conv.taps);
  replace_by_filter(&b, map, conv);
  return true;
}

static bool merge_gain_before(MlirOperation filter) {
  Conv conv = conv_of(filter);
  MlirOperation map = defined_by(conv.x, OP_MAP);
  if (!map.ptr || !is_gain(map) || !has_one_use(conv.x) || is_design(conv.x) ||
      length_of(operand(map, 0), 0) == 1)
    return false;
  remark(filter, FILTER_MERGE, "the gain of the input moves into the filter's taps");
  Builder b = builder_before(filter);
  conv.x = operand(map, 0);
  conv.taps = gain_on(&b, map, conv.taps);
  replace_by_filter(&b, filter, conv);
  return true;
}

// a + b or a - b, with the shorter one padded. Both start at delay 0, so the sum has no new zeros.
static MlirValue combine_taps(Builder *b, OpKind kind, const MlirValue *taps) {
  MlirValue lengths[] = {extent_of(b, taps[0], 0), extent_of(b, taps[1], 0)};
  if (linear_equal(linear_extent(taps[0], 0), linear_extent(taps[1], 0))) {
    Extents extents = one_axis(lengths[0]);
    Nest nest = nest_begin(b, &extents, (Values){taps, 2});
    return map_end(b, &nest, ir_binary(b, kind, nest.elements[0], nest.elements[1]));
  }
  Extents extents = one_axis(ir_max(b, lengths[0], lengths[1]));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue padded[2];
  for (int side = 0; side < 2; side++)
    padded[side] = extract_or_zero(b, ir_compare(b, LESS, nest.indices[0], lengths[side]),
                                   taps[side], nest.indices);
  return map_end(b, &nest, ir_binary(b, kind, padded[0], padded[1]));
}

static bool merge_sum(MlirOperation map) {
  MlirOperation sum = defining_op(yielded(body_of(map, 0), 0));
  OpKind kind = op_kind(sum);
  if (kind != OP_ADDF && kind != OP_SUBF && kind != OP_COMPLEX_ADD && kind != OP_COMPLEX_SUB)
    return false;
  MlirOperation filters[] = {filter_behind(operand(sum, 0)), filter_behind(operand(sum, 1))};
  if (!filters[0].ptr || !filters[1].ptr)
    return false;
  Conv first = conv_of(filters[0]);
  Conv second = conv_of(filters[1]);
  if (!same_value(first.x, second.x) || !same_value(first.offset, second.offset)) {
    remark_missed(map, FILTER_MERGE, "the two filters have different inputs or delays");
    return false;
  }
  if (!can_absorb(filters[0], map, result(map, 0)) || !can_absorb(filters[1], map, result(map, 0)))
    return false;
  remark(map, FILTER_MERGE, "a sum of filters of one input is one filter");
  Builder b = builder_before(map);
  first.taps = combine_taps(&b, kind, (MlirValue[]){first.taps, second.taps});
  first.symmetry = ASYMMETRIC;
  replace_by_filter(&b, map, first);
  return true;
}

// Convolving m1 by m2 taps costs m1 * m2, and saves a pass over the signal. Constants cost nothing.
static bool is_cascade_cheaper(const Conv *inner, const Conv *outer) {
  enum { ASSUMED_LENGTH = 1 << 14 };
  int64_t first = known_extent(inner->taps, 0);
  int64_t second = known_extent(outer->taps, 0);
  int64_t length = known_extent(inner->x, 0);
  if (first < 1 || second < 1)
    return false;
  return (constant_array(inner->taps).ptr && constant_array(outer->taps).ptr) ||
         first <= (length == DYNAMIC ? ASSUMED_LENGTH : length) / second;
}

static bool merge_cascade(MlirOperation filter) {
  Conv outer = conv_of(filter);
  MlirOperation before = filter_behind(outer.x);
  if (!before.ptr)
    return false;
  Conv inner = conv_of(before);
  bool stays_within = is_integer_constant(inner.offset, 0) &&
                      is_integer_constant(outer.offset, 0) &&
                      linear_equal(linear_of(outer.length), linear_of(inner.length));
  const char *obstacle = NULL;
  if (!is_full_convolution(&inner) && !stays_within)
    obstacle = "the first filter cuts off samples that the second would read";
  else if (!has_one_use(outer.x))
    obstacle = "the first filter's output is also used by itself";
  else if (!is_cascade_cheaper(&inner, &outer))
    obstacle = "convolving the taps might cost more than it saves";
  if (obstacle)
    remark_missed(filter, FILTER_MERGE, "%s", obstacle);
  if (obstacle || !can_absorb(before, filter, outer.x))
    return false;

  remark(filter, FILTER_MERGE, "a cascade of filters is one filter");
  Builder b = builder_before(filter);
  MlirValue count = ir_index(&b, known_extent(inner.taps, 0) + known_extent(outer.taps, 0) - 1);
  outer.taps = dsp_conv(
      &b, (Conv){.x = inner.taps, .taps = outer.taps, .offset = ir_index(&b, 0), .length = count});
  outer.x = inner.x;
  // Rounding makes the product of two symmetric filters only nearly so.
  outer.symmetry = ASYMMETRIC;
  replace_by_filter(&b, filter, outer);
  return true;
}

static bool merge_at(MlirOperation op) {
  if (op_kind(op) == OP_MAP)
    return merge_gain_after(op) || merge_sum(op);
  return op_kind(op) == OP_CONV && filter_behind(result(op, 0)).ptr &&
         (merge_cascade(op) || merge_gain_before(op));
}

bool pass_filter_merge(MlirOperation module) {
  Settings settings = settings_of(module);
  // What a merge leaves behind still counts as a use, until it is swept away for the next round.
  for (bool changed = is_enabled(&settings, FILTER_MERGE); changed;) {
    changed = false;
    erase_dead_ops(module, false);
    MlirOperation *ops = ops_within(module);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      changed |= merge_at(ops[i]);
    arrfree(ops);
  }
  return true;
}
