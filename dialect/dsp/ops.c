// Builders and accessors of the dsp dialect's operations.
#include "dialect/dsp/ops.h"

#include <math.h>
#include <string.h>

static const char *const symmetry_names[] = {NULL, "even", "odd"};
static const char *const reduction_names[] = {"add", "mul", "min", "max", "umin", "umax"};
static const char *const dft_kind_names[] = {"fft", "ifft", "rfft", "irfft"};
static const char *const dft_norm_names[] = {"backward", "ortho", "forward"};

static int find_name(const char *const *names, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (names[i] && strcmp(names[i], name) == 0)
      return i;
  return ABSENT;
}

static const char *text_of(MlirOperation op, const char *name) {
  return string_or(attribute_of(op, name), "");
}

Symmetry recorded_symmetry(MlirOperation op) {
  int found = find_name(symmetry_names, COUNT_OF(symmetry_names), text_of(op, "symmetry"));
  return found == ABSENT ? ASYMMETRIC : (Symmetry)found;
}

void record_symmetry(MlirOperation op, Symmetry symmetry) {
  set_attribute(op, "symmetry",
                string_attribute(mlirOperationGetContext(op), symmetry_names[symmetry]));
}

bool reduction_named(const char *name, Reduction *reduction) {
  int found = find_name(reduction_names, COUNT_OF(reduction_names), name);
  *reduction = found == ABSENT ? REDUCE_ADD : (Reduction)found;
  return found != ABSENT;
}

Reduction reduction_of(MlirOperation reduce) {
  Reduction reduction;
  reduction_named(text_of(reduce, "kind"), &reduction);
  return reduction;
}

OpKind reduction_op(Reduction reduction, DspElement element) {
  static const OpKind integers[] = {OP_ADDI, OP_MULI, OP_MINSI, OP_MAXSI, OP_MINUI, OP_MAXUI};
  static const OpKind reals[] = {OP_ADDF,     OP_MULF,    OP_MINIMUMF,
                                 OP_MAXIMUMF, OP_UNKNOWN, OP_UNKNOWN};
  if (category_of(element) != DSP_COMPLEX)
    return is_floating(element) ? reals[reduction] : integers[reduction];
  if (reduction == REDUCE_ADD)
    return OP_COMPLEX_ADD;
  return reduction == REDUCE_MUL ? OP_COMPLEX_MUL : OP_UNKNOWN;
}

Scalar reduction_identity(Reduction reduction, DspElement element) {
  int64_t greatest = INT64_MAX >> (64 - bits_of(element));
  const int64_t integers[] = {0, 1, greatest, -greatest - 1, -1, 0};
  const double reals[] = {0, 1, INFINITY, -INFINITY, 0, 0};
  return is_floating(element) ? (Scalar){.re = reals[reduction]}
                              : scalar_narrow(element, (Scalar){.integer = integers[reduction]});
}

Nest nest_begin(Builder *b, const Extents *extents, Values inputs) {
  Nest nest = {.extents = *extents, .input_count = (int)inputs.count};
  MlirBlock body = block_like(b, NO_VALUES);
  for (int axis = 0; axis < extents->rank; axis++)
    nest.indices[axis] = block_add(b, body, mlirIndexTypeGet(b->context));
  for (int i = 0; i < nest.input_count; i++) {
    nest.inputs[i] = inputs.at[i];
    nest.elements[i] = block_add(b, body, scalar_type_of(type_of(inputs.at[i])));
  }
  nest.outside = builder_enter(b, body);
  return nest;
}

static MlirValue nest_end(Builder *b, const Nest *nest, OpSpec spec, Values yields) {
  build_effect(b, OP_YIELD, yields, NO_ATTRIBUTES);
  spec.bodies[0] = b->block;
  *b = nest->outside;

  MlirValue *operands = NULL;
  append_values(&operands, spec.operands);
  append_values(&operands, (Values){nest->inputs, nest->input_count});
  append_values(&operands, (Values){nest->extents.lengths, nest->extents.rank});
  spec.operands = values_of(operands);
  spec.result_count = 1;
  MlirOperation op = build_op(b, spec);
  arrfree(operands);
  return result(op, 0);
}

static Attribute nest_segments(Builder *b, const Nest *nest) {
  return operand_segments(b, 2, (int32_t[]){nest->input_count, nest->extents.rank});
}

MlirValue map_end(Builder *b, const Nest *nest, MlirValue element) {
  Shape shape = shape_from(&nest->extents);
  MlirType type = array_type(type_of(element), &shape);
  OpSpec spec = {
      .kind = OP_MAP, .results = &type, .attributes = ATTRIBUTES(nest_segments(b, nest))};
  return nest_end(b, nest, spec, VALUES(element));
}

MlirValue reduce_end(Builder *b, const Nest *nest, Reduction reduction, MlirValue term) {
  MlirType type = type_of(term);
  Attribute kind = {"kind", string_attribute(b->context, reduction_names[reduction])};
  OpSpec spec = {
      .kind = OP_REDUCE, .results = &type, .attributes = ATTRIBUTES(nest_segments(b, nest), kind)};
  return nest_end(b, nest, spec, VALUES(term));
}

MlirValue scatter_end_many(Builder *b, const Nest *nest, MlirValue target, Values stores) {
  MlirType type = type_of(target);
  OpSpec spec = {.kind = OP_SCATTER, .operands = VALUES(target), .results = &type};
  return nest_end(b, nest, spec, stores);
}

MlirValue scatter_end(Builder *b, const Nest *nest, MlirValue target, MlirValue element,
                      const MlirValue *position) {
  MlirValue store[1 + DSP_MAX_RANK] = {element};
  for (int axis = 0; axis < rank_of(target); axis++)
    store[1 + axis] = position[axis];
  return scatter_end_many(b, nest, target, (Values){store, 1 + rank_of(target)});
}

void nest_abandon(Builder *b, const Nest *nest) {
  mlirBlockDestroy(b->block);
  *b = nest->outside;
}

bool is_nest(MlirOperation op) {
  OpKind kind = op_kind(op);
  return kind == OP_MAP || kind == OP_REDUCE || kind == OP_SCATTER;
}

int nest_rank(MlirOperation nest) {
  int rank = 0;
  while (rank < operand_count(nest) && !is_array(operand(nest, operand_count(nest) - 1 - rank)))
    rank++;
  return rank;
}

int nest_input_count(MlirOperation nest) {
  return op_kind(nest) == OP_SCATTER ? 0 : (int)operand_count(nest) - nest_rank(nest);
}

Extents nest_extents(MlirOperation nest) {
  Extents extents = {.rank = nest_rank(nest)};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = operand(nest, operand_count(nest) - extents.rank + axis);
  return extents;
}

bool input_broadcasts(MlirValue input, int rank, int axis) {
  int own_axis = axis - (rank - rank_of(input));
  return own_axis < 0 || length_of(input, own_axis) == 1;
}

MlirValue dsp_fill(Builder *b, const Extents *extents, MlirValue scalar) {
  Nest nest = nest_begin(b, extents, NO_VALUES);
  return map_end(b, &nest, scalar);
}

MlirValue placeholder(Builder *b, MlirType type) {
  MlirValue zero = ir_number(b, scalar_type_of(type), 0);
  Shape shape = shape_of_type(type);
  Extents extents = {.rank = shape.rank};
  for (int axis = 0; axis < shape.rank; axis++)
    extents.lengths[axis] = ir_index(b, shape.lengths[axis] == DYNAMIC ? 0 : shape.lengths[axis]);
  return shape.rank ? ir_retype(b, dsp_fill(b, &extents, zero), type) : zero;
}

MlirValue dsp_blank(Builder *b, const Extents *extents, MlirType scalar) {
  return dsp_fill(b, extents, build_value(b, OP_POISON, scalar, NO_VALUES, NO_ATTRIBUTES));
}

// The type of `x` with another element, and another length along one axis.
static MlirType resized_type(MlirValue x, MlirType scalar, int axis, MlirValue length) {
  Shape shape = shape_of(x);
  Extents extents = one_axis(length);
  shape.lengths[axis] = shape_from(&extents).lengths[0];
  return array_type(scalar, &shape);
}

MlirValue dsp_offsets(Builder *b, MlirValue length) {
  Extents extents = one_axis(length);
  Shape shape = shape_from(&extents);
  return build_value(b, OP_OFFSETS, array_type(element_type(b->context, DSP_F64), &shape),
                     VALUES(length), NO_ATTRIBUTES);
}

MlirValue dsp_reshape(Builder *b, MlirValue x, const Extents *extents) {
  MlirValue operands[1 + DSP_MAX_RANK] = {x};
  memcpy(operands + 1, extents->lengths, (size_t)extents->rank * sizeof(MlirValue));
  Shape shape = shape_from(extents);
  return build_value(b, OP_RESHAPE, array_type(scalar_type_of(type_of(x)), &shape),
                     (Values){operands, 1 + extents->rank}, NO_ATTRIBUTES);
}

MlirValue dsp_pack(Builder *b, MlirValue x, const MlirValue *position, int count) {
  MlirValue operands[1 + DSP_MAX_RANK] = {x};
  memcpy(operands + 1, position, (size_t)rank_of(x) * sizeof *position);
  return build_value(b, OP_PACK, element_type(b->context, DSP_I64),
                     (Values){operands, 1 + rank_of(x)},
                     ATTRIBUTES({"count", integer_attribute(b->context, count)}));
}

MlirValue dsp_unpack(Builder *b, MlirValue word, MlirValue target, const MlirValue *position,
                     int count) {
  MlirValue operands[2 + DSP_MAX_RANK] = {word, target};
  memcpy(operands + 2, position, (size_t)rank_of(target) * sizeof *position);
  return build_value(b, OP_UNPACK, type_of(target), (Values){operands, 2 + rank_of(target)},
                     ATTRIBUTES({"count", integer_attribute(b->context, count)}));
}

int64_t packed_count(MlirOperation pack_or_unpack) {
  return integer_or(attribute_of(pack_or_unpack, "count"), 0);
}

MlirValue dsp_rate(Builder *b, MlirValue x, MlirValue up, MlirValue down, MlirValue source) {
  return build_value(b, OP_RATE, type_of(x), VALUES(x, up, down, source), NO_ATTRIBUTES);
}

MlirValue dsp_reverse(Builder *b, MlirValue x) {
  return build_value(b, OP_REVERSE, type_of(x), VALUES(x), NO_ATTRIBUTES);
}

MlirValue dsp_delay(Builder *b, MlirValue x, MlirValue samples) {
  return build_value(b, OP_DELAY, type_of(x), VALUES(x, samples), NO_ATTRIBUTES);
}

static MlirValue change_rate(Builder *b, OpKind kind, MlirValue x, MlirValue factor,
                             MlirValue length) {
  return build_value(b, kind, resized_type(x, scalar_type_of(type_of(x)), 0, length),
                     VALUES(x, factor, length), NO_ATTRIBUTES);
}

MlirValue dsp_upsample(Builder *b, MlirValue x, MlirValue factor) {
  return change_rate(b, OP_UPSAMPLE, x, factor, ir_mul(b, extent_of(b, x, 0), factor));
}

MlirValue dsp_downsample(Builder *b, MlirValue x, MlirValue factor) {
  // Sizes are also computed before the check of the factor has run, and must not trap there.
  MlirValue divisor = ir_max(b, factor, ir_index(b, 1));
  MlirValue padded = ir_add(b, extent_of(b, x, 0), ir_plus(b, divisor, -1));
  return change_rate(b, OP_DOWNSAMPLE, x, factor, ir_binary(b, OP_DIVUI, padded, divisor));
}

MlirValue dsp_transpose(Builder *b, MlirValue x, const int64_t *axes) {
  Shape shape = {.rank = rank_of(x)};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.lengths[axis] = length_of(x, (int)axes[axis]);
  return build_value(b, OP_TRANSPOSE, array_type(scalar_type_of(type_of(x)), &shape), VALUES(x),
                     ATTRIBUTES({"axes", mlirDenseI64ArrayGet(b->context, shape.rank, axes)}));
}

int transposed_axis(MlirOperation transpose, int axis) {
  return (int)mlirDenseI64ArrayGetElement(attribute_of(transpose, "axes"), axis);
}

MlirValue dsp_conv(Builder *b, Conv conv) {
  MlirValue operands[] = {conv.x, conv.taps, conv.offset, conv.length, conv.history};
  return build_value(
      b, OP_CONV, resized_type(conv.x, scalar_type_of(type_of(conv.x)), 0, conv.length),
      (Values){operands, COUNT_OF(operands) - !conv.history.ptr},
      ATTRIBUTES({"symmetry", string_attribute(b->context, symmetry_names[conv.symmetry])},
                 {"autocorrelation", flag_attribute(b->context, conv.autocorrelation)}));
}

static MlirValue optional_operand(MlirOperation op, intptr_t index) {
  return index < operand_count(op) ? operand(op, index) : NO_VALUE;
}

Conv conv_of(MlirOperation op) {
  return (Conv){.x = operand(op, 0),
                .taps = operand(op, 1),
                .offset = operand(op, 2),
                .length = operand(op, 3),
                .history = optional_operand(op, 4),
                .symmetry = recorded_symmetry(op),
                .autocorrelation = attribute_of(op, "autocorrelation").ptr};
}

void record_autocorrelation(MlirOperation conv) {
  set_attribute(conv, "autocorrelation", flag_attribute(mlirOperationGetContext(conv), true));
}

// The library writes the full length as `n + m - 1 if both have samples, else 0`, and an empty
// result satisfies every identity.
static MlirValue length_unless_empty(MlirValue length) {
  MlirValue inner = length;
  while (defined_by(inner, OP_INDEX_CAST).ptr)
    inner = operand(defining_op(inner), 0);
  MlirOperation choice = defined_by(inner, OP_SELECT);
  return choice.ptr && is_integer_constant(operand(choice, 2), 0) ? operand(choice, 1) : length;
}

bool is_full_convolution(const Conv *conv) {
  Linear full = linear_extent(conv->x, 0);
  Linear taps = linear_extent(conv->taps, 0);
  linear_add_sum(&full, &taps, 1);
  full.constant--;
  return !conv->history.ptr && is_integer_constant(conv->offset, 0) &&
         linear_equal(linear_of(length_unless_empty(conv->length)), full);
}

MlirValue dsp_upfirdn(Builder *b, Upfirdn upfirdn) {
  MlirType type = resized_type(upfirdn.x, scalar_type_of(type_of(upfirdn.x)), 0, upfirdn.length);
  return build_value(
      b, OP_UPFIRDN, type,
      VALUES(upfirdn.x, upfirdn.taps, upfirdn.up, upfirdn.down, upfirdn.offset, upfirdn.length),
      NO_ATTRIBUTES);
}

Upfirdn upfirdn_of(MlirOperation op) {
  return (Upfirdn){operand(op, 0), operand(op, 1), operand(op, 2),
                   operand(op, 3), operand(op, 4), operand(op, 5)};
}

MlirOperation dsp_iir(Builder *b, Iir iir) {
  MlirValue operands[] = {iir.x, iir.b, iir.a, iir.state, iir.responses};
  return build_op(
      b, (OpSpec){.kind = OP_IIR,
                  .operands = {operands, COUNT_OF(operands) - !iir.responses.ptr},
                  .results = (MlirType[]){type_of(iir.x), type_of(iir.state)},
                  .result_count = 2,
                  .attributes = ATTRIBUTES({"narrow", flag_attribute(b->context, iir.narrow)})});
}

Iir iir_of(MlirOperation op) {
  return (Iir){.x = operand(op, 0),
               .b = operand(op, 1),
               .a = operand(op, 2),
               .state = operand(op, 3),
               .narrow = attribute_of(op, "narrow").ptr,
               .responses = optional_operand(op, 4)};
}

void record_narrow(MlirOperation iir) {
  set_attribute(iir, "narrow", flag_attribute(mlirOperationGetContext(iir), true));
}

DspElement recursion_precision(const Iir *iir) {
  return iir->narrow ? component_of(element_of(iir->x)) : DSP_F64;
}

BlockShape block_shape_of(MlirValue responses) {
  int lanes = (int)length_of(responses, 3);
  int samples = ((int)length_of(responses, 2) - 1) * lanes;
  return (BlockShape){samples, (int)length_of(responses, 1) - samples, lanes};
}

MlirOperation dsp_lms(Builder *b, Lms lms) {
  MlirValue operands[] = {lms.x, lms.desired, lms.weights, lms.step, lms.gain, lms.history};
  return build_op(b, (OpSpec){.kind = OP_LMS,
                              .operands = {operands, COUNT_OF(operands) - !lms.history.ptr},
                              .results = (MlirType[]){type_of(lms.x), type_of(lms.weights)},
                              .result_count = 2});
}

Lms lms_of(MlirOperation op) {
  return (Lms){operand(op, 0), operand(op, 1), operand(op, 2),
               operand(op, 3), operand(op, 4), optional_operand(op, 5)};
}

bool dft_kind_named(const char *name, DftKind *kind) {
  int found = find_name(dft_kind_names, COUNT_OF(dft_kind_names), name);
  *kind = found == ABSENT ? FFT : (DftKind)found;
  return found != ABSENT;
}

bool dft_norm_named(const char *name, DftNorm *norm) {
  int found = find_name(dft_norm_names, COUNT_OF(dft_norm_names), name);
  *norm = found == ABSENT ? NORM_BACKWARD : (DftNorm)found;
  return found != ABSENT;
}

MlirValue half_spectrum_length(Builder *b, MlirValue points) {
  return ir_min(b, ir_plus(b, ir_over(b, points, 2), 1), points);
}

MlirValue dsp_dft(Builder *b, Dft dft) {
  DspElement element =
      element_with(dft.kind == IRFFT ? DSP_REAL : DSP_COMPLEX, bits_of(element_of(dft.x)));
  MlirValue length = dft.kind == RFFT ? half_spectrum_length(b, dft.points) : dft.points;
  return build_value(
      b, OP_DFT, resized_type(dft.x, element_type(b->context, element), rank_of(dft.x) - 1, length),
      VALUES(dft.x, dft.points, length),
      ATTRIBUTES({"kind", string_attribute(b->context, dft_kind_names[dft.kind])},
                 {"norm", string_attribute(b->context, dft_norm_names[dft.norm])},
                 {"hermitian", flag_attribute(b->context, dft.hermitian)}));
}

Dft dft_of(MlirOperation op) {
  Dft dft = {.x = operand(op, 0),
             .points = operand(op, 1),
             .hermitian = attribute_of(op, "hermitian").ptr};
  dft_kind_named(text_of(op, "kind"), &dft.kind);
  dft_norm_named(text_of(op, "norm"), &dft.norm);
  return dft;
}

void record_hermitian(MlirOperation dft) {
  set_attribute(dft, "hermitian", flag_attribute(mlirOperationGetContext(dft), true));
}

int dft_scaling(const Dft *dft) {
  if (dft->norm == NORM_ORTHO)
    return 1;
  return is_inverse(dft->kind) == (dft->norm == NORM_BACKWARD) ? 2 : 0;
}

MlirOperation dsp_kernel(Builder *b, Values inputs, const MlirType *results, intptr_t count,
                         MlirBlock body) {
  Builder inside = builder_at_end(body, b->location);
  build_effect(&inside, OP_YIELD, NO_VALUES, NO_ATTRIBUTES);
  return build_op(b, (OpSpec){.kind = OP_KERNEL,
                              .operands = inputs,
                              .results = results,
                              .result_count = count,
                              .bodies = {body}});
}

void dsp_check(Builder *b, MlirValue condition, const char *message, Values details) {
  if (is_integer_constant(condition, 1))
    return;
  MlirValue *operands = NULL;
  arrput(operands, condition);
  append_values(&operands, details);
  build_effect(b, OP_CHECK, values_of(operands),
               ATTRIBUTES({"message", string_attribute(b->context, message)}));
  arrfree(operands);
}

const char *check_message(MlirOperation check) {
  return text_of(check, "message");
}

void dsp_print_value(Builder *b, MlirValue value, DspElement element) {
  build_effect(b, OP_PRINT, VALUES(value),
               ATTRIBUTES({"element", string_attribute(b->context, element_name(element))}));
}

DspElement printed_element(MlirOperation print) {
  DspElement element = element_of(operand(print, 0));
  element_named(text_of(print, "element"), &element);
  return element;
}

MlirOperation dsp_extern(Builder *b, const char *callee, Values inputs, const int64_t *written,
                         intptr_t count, MlirType type) {
  MlirType *types = NULL;
  for (intptr_t i = 0; i < count; i++)
    arrput(types, type_of(inputs.at[written[i]]));
  if (type.ptr)
    arrput(types, type);
  Attributes attributes = ATTRIBUTES({"callee", string_attribute(b->context, callee)},
                                     {"written", mlirDenseI64ArrayGet(b->context, count, written)});
  MlirOperation call = build_op(b, (OpSpec){.kind = OP_EXTERN,
                                            .operands = inputs,
                                            .results = types,
                                            .result_count = arrlen(types),
                                            .attributes = attributes});
  arrfree(types);
  return call;
}

intptr_t written_count(MlirOperation call) {
  return mlirDenseArrayGetNumElements(attribute_of(call, "written"));
}

intptr_t written_operand(MlirOperation call, intptr_t index) {
  return mlirDenseI64ArrayGetElement(attribute_of(call, "written"), index);
}

bool is_observable(MlirOperation op) {
  return op_kind(op) == OP_PRINT || op_kind(op) == OP_EXTERN;
}

const char *extern_name(const char *callee) {
  size_t length = strlen(EXTERN_PREFIX);
  return strncmp(callee, EXTERN_PREFIX, length) == 0 ? callee + length : NULL;
}

MlirValue dsp_call(Builder *b, const char *callee, MlirType type, Values inputs) {
  MlirOperation call = build_op(
      b, (OpSpec){.kind = OP_CALL,
                  .operands = inputs,
                  .results = &type,
                  .result_count = type.ptr ? 1 : 0,
                  .attributes = ATTRIBUTES({"callee", string_attribute(b->context, callee)})});
  return type.ptr ? result(call, 0) : NO_VALUE;
}

const char *callee_of(MlirOperation call) {
  return text_of(call, "callee");
}
