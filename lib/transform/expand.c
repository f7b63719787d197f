// dsp-expand: leaves only kernels, and nests that read their arrays by index. Rearrangements and
// broadcasts become index arithmetic, and a recorded symmetry becomes a half and its mirror image,
// so that one fusion and one vectoriser serve them all.
#include "lib/transform/expand.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"
#include "lib/passes.h"

// The array whose element i is half[i] while that exists, and after that half[pivot - i], which
// `flip` changes unless it is OP_UNKNOWN. Along the last axis.
static MlirValue mirror(Builder *b, MlirValue half, MlirValue length, MlirValue pivot,
                        OpKind flip) {
  Extents extents = extents_of(b, half);
  int last = extents.rank - 1;
  MlirValue half_length = extents.lengths[last];
  extents.lengths[last] = length;
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  Branch branch = branch_begin(b, ir_compare(b, LESS, nest.indices[last], half_length));
  branch_else(b, &branch, VALUES(ir_extract(b, half, nest.indices)));
  nest.indices[last] = ir_sub(b, pivot, nest.indices[last]);
  MlirValue image = ir_extract(b, half, nest.indices);
  image = flip == OP_UNKNOWN ? image : ir_unary(b, flip, image);
  return map_end(b, &nest, result(branch_end(b, &branch, VALUES(image)), 0));
}

static MlirValue first_half_length(Builder *b, MlirValue length) {
  return ir_over(b, ir_plus(b, length, 1), 2);
}

static MlirValue expand_nest(Builder *b, MlirOperation op) {
  Symmetry symmetry =
      op_kind(op) == OP_MAP && nest_rank(op) == 1 ? recorded_symmetry(op) : ASYMMETRIC;
  if (nest_input_count(op) == 0 && !symmetry)
    return NO_VALUE;
  Extents extents = nest_extents(op);
  MlirValue length = extents.lengths[0];
  if (symmetry)
    extents.lengths[0] = first_half_length(b, length);

  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue *arguments = NULL;
  append_values(&arguments, (Values){nest.indices, extents.rank});
  for (int i = 0; i < nest_input_count(op); i++) {
    MlirValue element = extract_broadcast(b, operand(op, i), nest.indices, extents.rank);
    arrput(arguments, element);
  }
  MlirValue element = build_inline(b, body_of(op, 0), values_of(arguments));
  arrfree(arguments);
  if (op_kind(op) == OP_REDUCE)
    return reduce_end(b, &nest, reduction_of(op), element);

  if (!symmetry)
    return map_end(b, &nest, element);

  // Each element is stored at both of its places as it is computed.
  Extents whole = one_axis(length);
  MlirValue blank = dsp_blank(&nest.outside, &whole, type_of(element));
  MlirValue image = symmetry == ODD ? ir_neg(b, element) : element;
  MlirValue opposite = ir_sub(b, ir_plus(b, length, -1), nest.indices[0]);
  return scatter_end_many(b, &nest, blank, VALUES(image, opposite, element, nest.indices[0]));
}

static MlirValue expand_offsets(Builder *b, MlirOperation op) {
  Extents extents = one_axis(operand(op, 0));
  MlirValue last = ir_to_real(b, ir_plus(b, operand(op, 0), -1), DSP_F64);
  MlirValue middle = ir_mul(b, last, ir_like(b, last, 0.5));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, ir_sub(b, ir_to_real(b, nest.indices[0], DSP_F64), middle));
}

static MlirValue expand_rearrangement(Builder *b, MlirOperation op) {
  MlirValue x = operand(op, 0);
  Extents extents = extents_of(b, result(op, 0));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue source[DSP_MAX_RANK];
  for (int axis = 0; axis < extents.rank; axis++)
    source[op_kind(op) == OP_TRANSPOSE ? transposed_axis(op, axis) : axis] = nest.indices[axis];

  MlirValue time = nest.indices[0];
  if (op_kind(op) == OP_DELAY) {
    source[0] = ir_sub(b, time, operand(op, 1));
    MlirValue has_arrived = ir_compare(b, GREATER_EQUAL, time, operand(op, 1));
    return map_end(b, &nest, extract_or_zero(b, has_arrived, x, source));
  }
  if (op_kind(op) == OP_REVERSE)
    source[0] = ir_sub(b, ir_plus(b, extents.lengths[0], -1), time);
  else if (op_kind(op) == OP_DOWNSAMPLE)
    source[0] = ir_mul(b, time, operand(op, 1));
  return map_end(b, &nest, ir_extract(b, x, source));
}

static MlirValue expand_upsample(Builder *b, MlirOperation op) {
  MlirValue x = operand(op, 0);
  Extents all = extents_of(b, result(op, 0));
  MlirValue zeros = dsp_fill(b, &all, ir_number(b, scalar_type_of(type_of(x)), 0));
  Extents given = extents_of(b, x);
  Nest nest = nest_begin(b, &given, NO_VALUES);
  MlirValue sample = ir_extract(b, x, nest.indices);
  nest.indices[0] = ir_mul(b, nest.indices[0], operand(op, 1));
  return scatter_end(b, &nest, zeros, sample, nest.indices);
}

static MlirValue expand_conv(Builder *b, MlirOperation op) {
  Conv conv = conv_of(op);
  if (!conv.autocorrelation)
    return NO_VALUE;
  MlirValue length = conv.length;
  conv.length = first_half_length(b, length);
  conv.autocorrelation = false;
  return mirror(b, dsp_conv(b, conv), length, ir_plus(b, length, -1), OP_UNKNOWN);
}

// A map by index from x to its real part, its conjugate, or (complex.create) its complex form.
static MlirValue map_complex(Builder *b, OpKind kind, MlirValue x) {
  Extents extents = extents_of(b, x);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue z = ir_extract(b, x, nest.indices);
  if (kind == OP_COMPLEX_CREATE)
    return map_end(b, &nest, ir_complex(b, z, ir_like(b, z, 0)));
  return map_end(b, &nest, kind == OP_COMPLEX_RE ? ir_part(b, kind, z) : ir_unary(b, kind, z));
}

// The kernel takes only unscaled transforms, with complex input unless it is "rfft".
static MlirValue expand_dft(Builder *b, MlirOperation op) {
  Dft dft = dft_of(op);
  int scaling = dft_scaling(&dft);
  bool is_real = category_of(element_of(dft.x)) == DSP_REAL;
  if (scaling == 0 && !dft.hermitian && is_real == (dft.kind == RFFT))
    return NO_VALUE;

  MlirValue y;
  if (dft.hermitian) {
    MlirValue x = is_real ? dft.x : map_complex(b, OP_COMPLEX_RE, dft.x);
    y = dsp_dft(b, (Dft){.x = x, .points = dft.points, .kind = RFFT});
    y = mirror(b, y, dft.points, dft.points, OP_COMPLEX_CONJ);
    y = dft.kind == IFFT ? map_complex(b, OP_COMPLEX_CONJ, y) : y;
  } else {
    dft.x = is_real && dft.kind != RFFT ? map_complex(b, OP_COMPLEX_CREATE, dft.x) : dft.x;
    dft.norm = is_inverse(dft.kind) ? NORM_FORWARD : NORM_BACKWARD;
    y = dsp_dft(b, dft);
  }
  if (scaling == 0)
    return y;
  MlirValue points = ir_to_real(b, dft.points, component_of(element_of(y)));
  MlirValue divisor = scaling == 1 ? ir_unary(b, OP_SQRT, points) : points;
  MlirValue factor = ir_div(b, ir_like(b, points, 1), divisor);
  Extents extents = extents_of(b, y);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  return map_end(b, &nest, ir_scale(b, OP_MULF, ir_extract(b, y, nest.indices), factor));
}

// The one value that fills a constant or a map; null if there is none.
static MlirValue filling_of(Builder *b, MlirValue array) {
  MlirAttribute dense = is_array(array) ? constant_array(array) : NO_ATTRIBUTE;
  if (dense.ptr && mlirDenseElementsAttrIsSplat(dense) && mlirElementsAttrGetNumElements(dense) > 1)
    return ir_constant(b, scalar_type_of(type_of(array)), dense_element(dense, 0));
  MlirOperation map = defined_by(array, OP_MAP);
  MlirValue element = map.ptr ? yielded(body_of(map, 0), 0) : NO_VALUE;
  return map.ptr && !has_one_use(array) && !is_defined_inside(element, map) ? element : NO_VALUE;
}

// An array of one repeated value is filled afresh for each user that may update it, rather than
// being stored in the program or copied.
static void refill(MlirOperation op) {
  Builder b = builder_before(op);
  MlirValue array = result(op, 0);
  MlirValue value = filling_of(&b, array);
  MlirOpOperand *uses = NULL;
  FOR_EACH_USE (use, array)
    arrput(uses, use);
  for (ptrdiff_t i = 0; value.ptr && i < arrlen(uses); i++) {
    MlirOperation user = mlirOpOperandGetOwner(uses[i]);
    b = builder_before(user);
    if (op_kind(user) == OP_EXTRACT) {
      replace_op(user, VALUES(value));
    } else if (op_kind(user) != OP_CONV) {
      Extents extents = extents_of(&b, array);
      mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(uses[i]),
                              ir_retype(&b, dsp_fill(&b, &extents, value), type_of(array)));
    }
  }
  if (value.ptr && is_unused(array))
    mlirOperationDestroy(op);
  arrfree(uses);
}

MlirValue expansion_of(Builder *b, MlirOperation op) {
  switch (op_kind(op)) {
  case OP_MAP:
  case OP_REDUCE: return expand_nest(b, op);
  case OP_RATE: return operand(op, 0);
  case OP_OFFSETS: return expand_offsets(b, op);
  case OP_REVERSE:
  case OP_DELAY:
  case OP_DOWNSAMPLE:
  case OP_TRANSPOSE: return expand_rearrangement(b, op);
  case OP_UPSAMPLE: return expand_upsample(b, op);
  case OP_CONV: return expand_conv(b, op);
  case OP_DFT: return expand_dft(b, op);
  default: return NO_VALUE;
  }
}

// In a nest that the expansion copies, every operation has been expanded already.
void expand_all(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) == OP_MODULE)
      continue;
    Builder b = builder_before(ops[i]);
    MlirValue value = expansion_of(&b, ops[i]);
    if (value.ptr)
      replace_op(ops[i], VALUES(ir_retype(&b, value, type_of(result(ops[i], 0)))));
  }
  arrfree(ops);
}

bool pass_expand(MlirOperation module) {
  pass_expand_patterns(module);
  expand_all(module);

  MlirOperation *sources = NULL;
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) == OP_EXTRACT)
      mlirOperationSetOperand(ops[i], 0, without_casts(operand(ops[i], 0)));
    else if (op_kind(ops[i]) == OP_CONSTANT || op_kind(ops[i]) == OP_MAP)
      arrput(sources, ops[i]);
  }
  for (ptrdiff_t i = 0; i < arrlen(sources); i++)
    refill(sources[i]);
  arrfree(sources);
  arrfree(ops);
  erase_dead_ops(module, true);
  return true;
}
