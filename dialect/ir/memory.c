// Building memref, vector and pointer operations.
#include "dialect/ir/memory.h"

#include "dialect/glue/shims.h"
#include "dialect/ir/affine.h"

#include <mlir-c/Dialect/LLVM.h>

static Attribute aligned(Builder *b) {
  return (Attribute){"alignment", integer_attribute(b->context, BUFFER_ALIGNMENT)};
}

MlirValue ir_alloc(Builder *b, MlirType scalar, MlirValue length) {
  int64_t fixed = DYNAMIC;
  // A negative length follows a failed check, and is never reached.
  bool is_fixed = constant_integer(length, &fixed) && fixed >= 0;
  return build_value(b, OP_ALLOC, buffer_type(scalar, is_fixed ? fixed : DYNAMIC),
                     is_fixed ? NO_VALUES : VALUES(length),
                     ATTRIBUTES(operand_segments(b, 2, (int32_t[]){!is_fixed, 0})));
}

MlirValue ir_alloca(Builder *b, MlirType type) {
  return build_value(b, OP_ALLOCA, type, NO_VALUES,
                     ATTRIBUTES(operand_segments(b, 2, (int32_t[]){0, 0}), aligned(b)));
}

MlirValue ir_alloc_length(Builder *b, MlirOperation alloc) {
  return operand_count(alloc) ? operand(alloc, 0) : ir_index(b, length_of(result(alloc, 0), 0));
}

MlirValue ir_forget_length(Builder *b, MlirValue buffer) {
  if (length_of(buffer, 0) == DYNAMIC)
    return buffer;
  return build_value(b, OP_BUFFER_CAST, buffer_type(scalar_type_of(type_of(buffer)), DYNAMIC),
                     VALUES(buffer), NO_ATTRIBUTES);
}

MlirValue ir_constant_buffer(Builder *b, MlirOperation module, const char *name,
                             MlirAttribute dense) {
  MlirType type = buffer_type(scalar_type_of(mlirAttributeGetType(dense)),
                              mlirElementsAttrGetNumElements(dense));
  if (module.ptr) {
    Builder top = builder_at_end(body_of(module, 0), b->location);
    build_effect(&top, OP_GLOBAL, NO_VALUES,
                 ATTRIBUTES({"sym_name", string_attribute(b->context, name)},
                            {"sym_visibility", string_attribute(b->context, "private")},
                            {"type", mlirTypeAttrGet(type)}, {"initial_value", dense},
                            {"constant", flag_attribute(b->context, true)}, aligned(b)));
  }
  return build_value(b, OP_GET_GLOBAL, type, NO_VALUES,
                     ATTRIBUTES({"name", mlirFlatSymbolRefAttrGet(b->context, string_ref(name))}));
}

MlirAttribute constant_contents(MlirValue buffer) {
  MlirOperation use = defined_by(buffer, OP_GET_GLOBAL);
  MlirOperation module = use;
  while (module.ptr && op_kind(module) != OP_MODULE)
    module = mlirOperationGetParentOperation(module);
  if (!module.ptr)
    return NO_ATTRIBUTE;
  MlirAttribute name = mlirStringAttrGet(mlirOperationGetContext(use),
                                         mlirFlatSymbolRefAttrGetValue(attribute_of(use, "name")));
  FOR_EACH_OP (op, body_of(module, 0))
    if (mlirAttributeEqual(attribute_of(op, "sym_name"), name) && attribute_of(op, "constant").ptr)
      return attribute_of(op, "initial_value");
  return NO_ATTRIBUTE;
}

// A load has a `type`, and a store a `value`. Vector accesses are never affine, because the stock
// affine passes take overlapping ones for independent.
static MlirOperation build_access(Builder *b, MlirType type, MlirValue value, MlirValue buffer,
                                  MlirValue index) {
  bool is_load = type.ptr;
  bool is_vector = mlirTypeIsAVector(is_load ? type : type_of(value));
  MlirValue *operands = NULL;
  append_values(&operands, is_load ? VALUES(buffer) : VALUES(value, buffer));
  MlirAttribute map = is_vector ? NO_ATTRIBUTE : affine_map_of(index, &operands);
  OpKind kind = is_load ? OP_AFFINE_LOAD : OP_AFFINE_STORE;
  if (!map.ptr) {
    static const OpKind plain[2][2] = {{OP_STORE, OP_LOAD}, {OP_VECTOR_STORE, OP_VECTOR_LOAD}};
    kind = plain[is_vector][is_load];
    arrput(operands, index);
  }
  MlirOperation op = build_op(b, (OpSpec){.kind = kind,
                                          .operands = values_of(operands),
                                          .results = &type,
                                          .result_count = is_load,
                                          .attributes = ATTRIBUTES({"map", map})});
  arrfree(operands);
  return op;
}

MlirValue ir_load(Builder *b, MlirValue buffer, MlirValue index, int lanes) {
  MlirType type = lanes_type(scalar_type_of(type_of(buffer)), lanes);
  return result(build_access(b, type, NO_VALUE, buffer, index), 0);
}

void ir_store(Builder *b, MlirValue value, MlirValue buffer, MlirValue index) {
  build_access(b, (MlirType){0}, value, buffer, index);
}

void ir_prefetch(Builder *b, MlirValue buffer, MlirValue index) {
  MlirAttribute second_level = mlirIntegerAttrGet(element_type(b->context, DSP_I32), 2);
  build_effect(b, OP_PREFETCH, VALUES(buffer, index),
               ATTRIBUTES({"isWrite", mlirBoolAttrGet(b->context, false)},
                          {"localityHint", second_level},
                          {"isDataCache", mlirBoolAttrGet(b->context, true)}));
}

MlirValue ir_splat(Builder *b, MlirValue x, int lanes) {
  if (lanes_of(x) == lanes)
    return x;
  MlirType type = lanes_type(type_of(x), lanes);
  Scalar constant;
  return constant_scalar(x, &constant)
             ? ir_constant(b, type, constant)
             : build_value(b, OP_BROADCAST, type, VALUES(x), NO_ATTRIBUTES);
}

MlirValue ir_ramp(Builder *b, MlirType scalar, int lanes, int64_t step) {
  DspElement element = element_of_type(scalar);
  int64_t data[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    scalar_store(element, data, lane,
                 is_floating(element) ? (Scalar){.re = (double)(lane * step)}
                                      : (Scalar){.integer = lane * step});
  return ir_dense_constant(b, dense_attribute(lanes_type(scalar, lanes), data));
}

static Attribute run_time_position(Builder *b) {
  return (Attribute){
      "static_position",
      mlirDenseI64ArrayGet(b->context, 1, (int64_t[]){mlirShapedTypeGetDynamicSize()})};
}

MlirValue ir_lane(Builder *b, MlirValue vector, MlirValue lane) {
  if (lanes_of(vector) == 1)
    return vector;
  return build_value(b, OP_LANE, scalar_type_of(type_of(vector)), VALUES(vector, lane),
                     ATTRIBUTES(run_time_position(b)));
}

MlirValue ir_set_lane(Builder *b, MlirValue vector, MlirValue lane, MlirValue x) {
  return build_value(b, OP_SET_LANE, type_of(vector), VALUES(x, vector, lane),
                     ATTRIBUTES(run_time_position(b)));
}

MlirValue ir_shuffle(Builder *b, MlirValue x, MlirValue y, int lanes, const int64_t *picks) {
  return build_value(b, OP_SHUFFLE, lanes_type(scalar_type_of(type_of(x)), lanes), VALUES(x, y),
                     ATTRIBUTES({"mask", mlirDenseI64ArrayGet(b->context, lanes, picks)}));
}

MlirValue ir_every(Builder *b, MlirValue x, int lanes, int64_t first, int64_t step) {
  if (lanes == lanes_of(x) && step == 1)
    return x;
  if (lanes == 1)
    return ir_lane(b, x, ir_index(b, first));
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[lane] = first + lane * step;
  return ir_shuffle(b, x, x, lanes, picks);
}

MlirValue ir_interleave(Builder *b, MlirValue x, MlirValue y) {
  int lanes = lanes_of(x);
  int64_t picks[2 * MAX_LANES];
  for (int lane = 0; lane < 2 * lanes; lane++)
    picks[lane] = lane / 2 + lane % 2 * lanes;
  return ir_shuffle(b, x, y, 2 * lanes, picks);
}

MlirValue ir_all_lanes(Builder *b, MlirValue flags) {
  if (lanes_of(flags) == 1)
    return flags;
  return build_value(b, OP_ACROSS_LANES, scalar_type_of(type_of(flags)), VALUES(flags),
                     ATTRIBUTES({"kind", shim_combine_by_and(b->context)}));
}

// The integer may have any width, which the folding of arithmetic knows nothing of.
static MlirValue convert_bits(Builder *b, OpKind kind, MlirValue x, MlirType type) {
  return mlirTypeEqual(type_of(x), type) ? x : build_value(b, kind, type, VALUES(x), NO_ATTRIBUTES);
}

static MlirType integer_as_wide(MlirType scalar, int lanes) {
  return mlirIntegerTypeGet(mlirTypeGetContext(scalar),
                            mlirIntegerTypeGetWidth(scalar) * (unsigned)lanes);
}

MlirValue ir_lanes_to_word(Builder *b, MlirValue x) {
  MlirType exact = integer_as_wide(scalar_type_of(type_of(x)), lanes_of(x));
  return convert_bits(b, OP_EXTUI, convert_bits(b, OP_LLVM_BITCAST, x, exact),
                      element_type(b->context, DSP_I64));
}

MlirValue ir_tile(Builder *b, MlirValue x, int lanes) {
  MlirType scalar = scalar_type_of(type_of(x));
  MlirValue word = convert_bits(b, OP_LLVM_BITCAST, x, integer_as_wide(scalar, lanes_of(x)));
  return convert_bits(b, OP_LLVM_BITCAST, ir_splat(b, word, lanes / lanes_of(x)),
                      lanes_type(scalar, lanes));
}

MlirValue ir_word_to_lanes(Builder *b, MlirValue word, MlirType scalar, int lanes) {
  MlirValue exact = convert_bits(b, OP_TRUNCI, word, integer_as_wide(scalar, lanes));
  return convert_bits(b, OP_LLVM_BITCAST, exact, lanes_type(scalar, lanes));
}

MlirValue ir_opaque(Builder *b, MlirValue index) {
  MlirValue x = ir_to_i64(b, index);
  return ir_to_index(
      b, build_value(b, OP_LLVM_ASSEMBLY, type_of(x), VALUES(x),
                     ATTRIBUTES({"asm_string", string_attribute(b->context, "")},
                                {"constraints", string_attribute(b->context, "=r,0")})));
}

MlirValue ir_fence(Builder *b, MlirValue x) {
  return build_value(b, OP_LLVM_INTRINSIC, type_of(x), VALUES(x),
                     ATTRIBUTES({"intrin", string_attribute(b->context, "llvm.arithmetic.fence")},
                                {"op_bundle_sizes", mlirDenseI32ArrayGet(b->context, 0, NULL)},
                                operand_segments(b, 2, (int32_t[]){1, 0})));
}

MlirType pointer_type(MlirContext context) {
  return mlirLLVMPointerTypeGet(context, 0);
}

MlirValue ir_pointer_offset(Builder *b, MlirValue pointer, MlirValue bytes) {
  if (is_integer_constant(bytes, 0))
    return pointer;
  const int32_t run_time_index = INT32_MIN;
  return build_value(
      b, OP_LLVM_OFFSET, type_of(pointer), VALUES(pointer, ir_to_i64(b, bytes)),
      ATTRIBUTES({"elem_type", mlirTypeAttrGet(element_type(b->context, DSP_I8))},
                 {"rawConstantIndices", mlirDenseI32ArrayGet(b->context, 1, &run_time_index)}));
}

MlirValue ir_pointer_load(Builder *b, MlirType type, MlirValue pointer, size_t offset) {
  MlirValue place = ir_pointer_offset(b, pointer, ir_index(b, (int64_t)offset));
  return build_value(b, OP_LLVM_LOAD, type, VALUES(place), NO_ATTRIBUTES);
}

void ir_pointer_store(Builder *b, MlirValue value, MlirValue pointer, size_t offset) {
  MlirValue place = ir_pointer_offset(b, pointer, ir_index(b, (int64_t)offset));
  build_effect(b, OP_LLVM_STORE, VALUES(value, place), NO_ATTRIBUTES);
}

MlirValue ir_load_value(Builder *b, MlirType type, MlirValue pointer, size_t offset) {
  return mlirTypeIsAIndex(type)
             ? ir_to_index(b,
                           ir_pointer_load(b, element_type(b->context, DSP_I64), pointer, offset))
             : ir_pointer_load(b, type, pointer, offset);
}

void ir_store_value(Builder *b, MlirValue value, MlirValue pointer, size_t offset) {
  ir_pointer_store(b, mlirTypeIsAIndex(type_of(value)) ? ir_to_i64(b, value) : value, pointer,
                   offset);
}

MlirValue ir_address_of(Builder *b, MlirValue pointer) {
  return build_value(b, OP_LLVM_ADDRESS, element_type(b->context, DSP_I64), VALUES(pointer),
                     NO_ATTRIBUTES);
}

MlirValue ir_pointer_at(Builder *b, MlirValue address) {
  return build_value(b, OP_LLVM_POINTER, pointer_type(b->context), VALUES(address), NO_ATTRIBUTES);
}

MlirValue ir_is_null(Builder *b, MlirValue pointer) {
  MlirValue address = ir_address_of(b, pointer);
  return ir_compare(b, EQUAL, address, ir_like(b, address, 0));
}

// The fields of the structure that a memref becomes.
enum { FIELD_ALLOCATED, FIELD_ALIGNED, FIELD_OFFSET };

static MlirType descriptor_type(MlirContext context) {
  MlirType pointer = pointer_type(context);
  MlirType integer = element_type(context, DSP_I64);
  MlirType per_axis = mlirLLVMArrayTypeGet(integer, 1);
  MlirType fields[] = {pointer, pointer, integer, per_axis, per_axis};
  return mlirLLVMStructTypeLiteralGet(context, COUNT_OF(fields), fields, false);
}

static Attribute field(Builder *b, int64_t position) {
  return (Attribute){"position", mlirDenseI64ArrayGet(b->context, 1, &position)};
}

// Lowered code never asks a buffer for its length or stride, so those fields stay undefined.
MlirValue ir_pointer_to_buffer(Builder *b, MlirValue pointer, MlirType type) {
  MlirType layout = descriptor_type(b->context);
  MlirValue fields[] = {pointer, pointer, ir_number(b, element_type(b->context, DSP_I64), 0)};
  MlirValue descriptor = build_value(b, OP_LLVM_POISON, layout, NO_VALUES, NO_ATTRIBUTES);
  for (int i = FIELD_ALLOCATED; i <= FIELD_OFFSET; i++)
    descriptor = build_value(b, OP_LLVM_INSERT, layout, VALUES(descriptor, fields[i]),
                             ATTRIBUTES(field(b, i)));
  return build_value(b, OP_UNREALIZED_CAST, type, VALUES(descriptor), NO_ATTRIBUTES);
}

MlirValue ir_buffer_to_pointer(Builder *b, MlirValue buffer) {
  MlirValue descriptor = build_value(b, OP_UNREALIZED_CAST, descriptor_type(b->context),
                                     VALUES(buffer), NO_ATTRIBUTES);
  return build_value(b, OP_LLVM_EXTRACT, pointer_type(b->context), VALUES(descriptor),
                     ATTRIBUTES(field(b, FIELD_ALIGNED)));
}

static const char parking_name[] = "dsp.parking";

void record_parking(MlirValue converted, int64_t place) {
  MlirOperation cast =
      defining_op(is_buffer(converted) ? converted : operand(defining_op(converted), 0));
  set_attribute(cast, parking_name, integer_attribute(mlirOperationGetContext(cast), place));
}

MlirAttribute parking_of(MlirOperation cast) {
  return op_kind(cast) == OP_UNREALIZED_CAST ? attribute_of(cast, parking_name) : NO_ATTRIBUTE;
}
