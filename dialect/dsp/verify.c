// The verifiers of the dsp dialect. Each returns what is wrong, or NULL; the types that Dsp.td
// states have been checked already.
#include "dialect/dsp/patterns.h"
#include "dialect/dsp/remarks.h"
#include "dialect/glue/shims.h"

static bool may_be_equal(int64_t a, int64_t b) {
  return a == DYNAMIC || b == DYNAMIC || a == b;
}

static int64_t fixed_length(MlirValue index) {
  Extents extents = one_axis(index);
  return shape_from(&extents).lengths[0];
}

static bool has_elements_of(MlirValue a, MlirValue b) {
  return mlirTypeEqual(scalar_type_of(type_of(a)), scalar_type_of(type_of(b)));
}

static bool result_may_have(MlirOperation op, const Shape *shape) {
  bool agree = shape->rank == rank_of(result(op, 0));
  for (int axis = 0; agree && axis < shape->rank; axis++)
    agree = may_be_equal(shape->lengths[axis], length_of(result(op, 0), axis));
  return agree;
}

// Whether the result has the shape of the first operand, except for `length` along one axis.
static bool is_resized(MlirOperation op, int resized_axis, MlirValue length) {
  Shape shape = shape_of(operand(op, 0));
  shape.lengths[resized_axis] = fixed_length(length);
  return result_may_have(op, &shape);
}

static const char *verify_symmetry(MlirOperation op) {
  if (attribute_of(op, "symmetry").ptr && recorded_symmetry(op) == ASYMMETRIC)
    return "symmetry must be \"even\" or \"odd\"";
  return NULL;
}

static const char *verify_inputs(MlirOperation op, const Shape *shape) {
  for (int i = 0; i < nest_input_count(op); i++) {
    MlirValue input = operand(op, i);
    if (!mlirTypeEqual(type_of(argument(body_of(op, 0), shape->rank + i)),
                       scalar_type_of(type_of(input))))
      return "body must take each input's element type";
    int missing = shape->rank - rank_of(input);
    if (missing < 0)
      return "input has more axes than there are sizes";
    for (int axis = missing; axis < shape->rank; axis++)
      if (!input_broadcasts(input, shape->rank, axis) &&
          !may_be_equal(length_of(input, axis - missing), shape->lengths[axis]))
        return "input does not broadcast to the sizes";
  }
  return NULL;
}

static const char *verify_nest(MlirOperation op) {
  MlirBlock body = body_of(op, 0);
  int rank = nest_rank(op);
  if (rank < 1 || rank > DSP_MAX_RANK || nest_input_count(op) > MAX_NEST_INPUTS)
    return "needs 1 to 16 sizes and at most 8 inputs";
  if (argument_count(body) != rank + nest_input_count(op))
    return "body must take an index per size and an element per input";
  for (int axis = 0; axis < rank; axis++)
    if (!mlirTypeIsAIndex(type_of(argument(body, axis))))
      return "body must take its indices first";

  MlirOperation yield = mlirBlockGetTerminator(body);
  int positions = op_kind(op) == OP_SCATTER ? rank_of(result(op, 0)) : 0;
  intptr_t count = op_kind(yield) == OP_YIELD ? operand_count(yield) : 0;
  bool is_complete = count > 0 && (positions ? count % (1 + positions) == 0 : count == 1);
  for (intptr_t i = 0; is_complete && i < count; i += 1 + positions)
    is_complete = mlirTypeEqual(type_of(operand(yield, i)), scalar_type_of(type_of(result(op, 0))));
  if (!is_complete)
    return positions ? "body must yield an element of the target and an index per axis"
                     : "body must yield one element of the result";
  for (intptr_t i = 0; i < count; i++)
    if (i % (1 + positions) && !mlirTypeIsAIndex(type_of(operand(yield, i))))
      return "positions must be indices";
  FOR_EACH_OP (inner, body)
    if (!mlirOperationEqual(inner, yield) &&
        (!op_is_pure(inner) ||
         (result_count(inner) && is_array(result(inner, 0)) && op_kind(inner) != OP_CONSTANT)))
      return "body must only compute scalars";

  Extents extents = nest_extents(op);
  Shape shape = shape_from(&extents);
  return verify_inputs(op, &shape);
}

static const char *verify_map(MlirOperation op) {
  if (nest_rank(op) != rank_of(result(op, 0)))
    return "needs a size per axis of the result";
  Extents extents = nest_extents(op);
  for (int axis = 0; axis < extents.rank; axis++)
    if (!may_be_equal(fixed_length(extents.lengths[axis]), length_of(result(op, 0), axis)))
      return "sizes differ from the result's shape";
  const char *fault = verify_nest(op);
  return fault ? fault : verify_symmetry(op);
}

static const char *verify_reduce(MlirOperation op) {
  Reduction reduction;
  if (!reduction_named(string_or(attribute_of(op, "kind"), ""), &reduction))
    return "kind must be \"add\", \"mul\", \"min\", \"max\", \"umin\" or \"umax\"";
  if (reduction_op(reduction, element_of(result(op, 0))) == OP_UNKNOWN)
    return "kind does not apply to this element type";
  return verify_nest(op);
}

static const char *verify_transpose(MlirOperation op) {
  MlirValue x = operand(op, 0);
  int rank = rank_of(x);
  if (mlirDenseArrayGetNumElements(attribute_of(op, "axes")) != rank ||
      rank_of(result(op, 0)) != rank || !has_elements_of(x, result(op, 0)))
    return "needs an axis for each of the operand's, and keeps its rank and element type";
  bool seen[DSP_MAX_RANK] = {false};
  for (int axis = 0; axis < rank; axis++) {
    int source = transposed_axis(op, axis);
    if (source < 0 || source >= rank || seen[source])
      return "axes must be a permutation";
    seen[source] = true;
    if (!may_be_equal(length_of(x, source), length_of(result(op, 0), axis)))
      return "result's shape does not follow from the axes";
  }
  return NULL;
}

// The operands that are not indices must all have the result's element type.
static const char *verify_one_element_type(MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (!mlirTypeIsAIndex(type_of(operand(op, i))) &&
        !has_elements_of(operand(op, i), result(op, 0)))
      return "operands and result must have one element type";
  return NULL;
}

static const char *verify_resized(MlirOperation op, MlirValue length) {
  return is_resized(op, 0, length) ? verify_one_element_type(op)
                                   : "result's shape does not follow from the length";
}

static const char *verify_cast(MlirOperation op) {
  Shape shape = shape_of(operand(op, 0));
  return result_may_have(op, &shape) ? verify_one_element_type(op) : "shapes contradict each other";
}

static const char *verify_reshape(MlirOperation op) {
  if (operand_count(op) != 1 + rank_of(result(op, 0)))
    return "needs a size per axis of the result";
  Extents extents = nest_extents(op);
  Shape from = shape_of(operand(op, 0));
  Shape to = shape_from(&extents);
  return result_may_have(op, &to) && may_be_equal(shape_size(&from), shape_size(&to))
             ? verify_one_element_type(op)
             : "sizes differ from the result's shape, or from the number of elements";
}

static const char *verify_conv(MlirOperation op) {
  const char *fault = verify_resized(op, conv_of(op).length);
  return fault ? fault : verify_symmetry(op);
}

static bool is_within(int64_t length, int64_t least, int64_t most) {
  return length >= least && length <= most;
}

static const char *verify_responses(const Iir *iir) {
  if (element_of(iir->b) != DSP_F64 || element_of(iir->responses) != recursion_precision(iir))
    return "responses need real coefficients, and the precision of the recursion";
  int64_t vectors = length_of(iir->responses, 2) - 1;
  int64_t lanes = length_of(iir->responses, 3);
  if (!is_within(lanes, 2, MAX_BLOCK_LANES) || (lanes & (lanes - 1)) != 0 ||
      !is_within(vectors, 1, MAX_BLOCK_VECTORS) ||
      !is_within(length_of(iir->responses, 1) - vectors * lanes, 1, lanes))
    return "responses must be to a few whole vectors of samples, and at most one of states";
  int64_t groups = length_of(iir->responses, 0);
  Shape state = shape_of(iir->state);
  int64_t states = shape_size(&state);
  int in_group = block_shape_of(iir->responses).states;
  if (groups > 0 && states != DYNAMIC && groups != (states - 1) / in_group + 1)
    return "responses must be those of all the sections";
  return NULL;
}

static const char *verify_iir(MlirOperation op) {
  Iir iir = iir_of(op);
  DspCategory category = category_of(element_of(iir.x));
  if (!has_elements_of(iir.b, iir.a) || category_of(element_of(iir.b)) > category ||
      category_of(element_of(iir.state)) != category)
    return "the state must be complex if the signal is, and only then may the coefficients be";
  for (int axis = 0; axis < 2; axis++) {
    int64_t states = length_of(iir.state, axis);
    int64_t wanted = states == DYNAMIC ? length_of(iir.a, axis) : states + axis;
    if (!may_be_equal(length_of(iir.b, axis), wanted) ||
        !may_be_equal(length_of(iir.a, axis), wanted))
      return "each section needs as many of b as of a, and one state less";
  }
  return iir.responses.ptr ? verify_responses(&iir) : NULL;
}

static const char *verify_lms(MlirOperation op) {
  Lms lms = lms_of(op);
  if (!may_be_equal(length_of(lms.x, 0), length_of(lms.desired, 0)))
    return "the signal and the desired signal differ in length";
  return verify_one_element_type(op);
}

static const char *verify_dft(MlirOperation op) {
  Dft dft = dft_of(op);
  if (!dft_kind_named(string_or(attribute_of(op, "kind"), ""), &dft.kind))
    return "kind must be \"fft\", \"ifft\", \"rfft\" or \"irfft\"";
  if (!dft_norm_named(string_or(attribute_of(op, "norm"), ""), &dft.norm))
    return "norm must be \"backward\", \"ortho\" or \"forward\"";
  DspElement from = element_of(dft.x);
  DspElement to = element_with(dft.kind == IRFFT ? DSP_REAL : DSP_COMPLEX, bits_of(from));
  if (element_of(result(op, 0)) != to || (dft.kind == RFFT && category_of(from) != DSP_REAL) ||
      (dft.kind == IRFFT && category_of(from) != DSP_COMPLEX))
    return "element types do not suit the kind of transform";

  int last = rank_of(dft.x) - 1;
  int64_t points = fixed_length(dft.points);
  int64_t half = points > 0 ? points / 2 + 1 : points;
  if (!is_resized(op, last, operand(op, 2)) ||
      !may_be_equal(length_of(dft.x, last), dft.kind == IRFFT ? half : points) ||
      !may_be_equal(length_of(result(op, 0), last), dft.kind == RFFT ? half : points))
    return "shapes do not follow from the number of points";
  return NULL;
}

static const char *verify_print(MlirOperation op) {
  DspElement element;
  MlirType scalar = scalar_type_of(type_of(operand(op, 0)));
  if (!element_named(string_or(attribute_of(op, "element"), ""), &element) ||
      !mlirTypeEqual(element_type(mlirOperationGetContext(op), element), scalar))
    return "element must name the type of the value";
  return NULL;
}

static bool is_c_value(MlirValue value) {
  return is_array(value) ||
         (category_of(element_of(value)) != DSP_COMPLEX && bits_of(element_of(value)) > 1);
}

static const char *verify_extern(MlirOperation op) {
  intptr_t arrays = written_count(op);
  bool matches = result_count(op) == arrays ||
                 (result_count(op) == arrays + 1 && !is_array(result(op, arrays)) &&
                  is_c_value(result(op, arrays)));
  for (intptr_t i = 0, least = 0; matches && i < arrays; i++) {
    intptr_t place = written_operand(op, i);
    matches = place >= least && place < operand_count(op) && is_array(operand(op, place)) &&
              mlirTypeEqual(type_of(operand(op, place)), type_of(result(op, i)));
    least = place + 1;
  }
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (!is_c_value(operand(op, i)))
      return "cannot pass a single bit or a complex number by value";
  return matches ? NULL
                 : "must give the arrays that it writes, in order, and then at most a scalar";
}

static const char *verify_packing(MlirOperation op, intptr_t array) {
  MlirValue x = operand(op, array);
  if (operand_count(op) != array + 1 + rank_of(x))
    return "needs an index per axis";
  int64_t count = packed_count(op);
  if (is_floating(element_of(x)) || count < 1 || count > WORD_BITS / bits_of(element_of(x)))
    return "elements must be integers that fill 1 to 64 bits";
  return NULL;
}

static const char *verify_kernel(MlirOperation op) {
  MlirBlock body = body_of(op, 0);
  intptr_t inputs = operand_count(op);
  bool matches = argument_count(body) == inputs + result_count(op);
  for (intptr_t i = 0; matches && i < argument_count(body); i++) {
    MlirValue port = i < inputs ? operand(op, i) : result(op, i - inputs);
    MlirType real = element_type(mlirOperationGetContext(op), component_of(element_of(port)));
    matches = mlirTypeEqual(type_of(argument(body, i)),
                            is_array(port) ? buffer_type(real, DYNAMIC) : type_of(port));
  }
  return matches ? NULL : "body must take each input and each result, arrays as flat buffers";
}

static const char *find_fault(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_MAP: return verify_map(op);
  case OP_REDUCE: return verify_reduce(op);
  case OP_SCATTER: return verify_nest(op);
  case OP_OFFSETS:
    return may_be_equal(fixed_length(operand(op, 0)), length_of(result(op, 0), 0))
               ? NULL
               : "result's shape does not follow from the length";
  case OP_UPSAMPLE:
  case OP_DOWNSAMPLE: return verify_resized(op, operand(op, 2));
  case OP_CAST: return verify_cast(op);
  case OP_RESHAPE: return verify_reshape(op);
  case OP_TRANSPOSE: return verify_transpose(op);
  case OP_PACK: return verify_packing(op, 0);
  case OP_UNPACK: return verify_packing(op, 1);
  case OP_CONV: return verify_conv(op);
  case OP_UPFIRDN: return verify_resized(op, upfirdn_of(op).length);
  case OP_IIR: return verify_iir(op);
  case OP_LMS: return verify_lms(op);
  case OP_DFT: return verify_dft(op);
  case OP_KERNEL: return verify_kernel(op);
  case OP_CHECK: return operand_count(op) - 1 > MAX_CHECK_DETAILS ? "has too many details" : NULL;
  case OP_EXTERN: return verify_extern(op);
  case OP_PRINT: return verify_print(op);
  default: return op_kind_has(op_kind(op), TRAIT_PATTERN) ? verify_pattern(op) : NULL;
  }
}

bool dsp_verify(MlirOperation op) {
  const char *fault = find_fault(op);
  if (fault)
    error_at(op, "'%s' op %s", op_kind_name(op_kind(op)), fault);
  return !fault;
}
