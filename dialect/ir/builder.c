// Creating, inserting and copying operations.
#include "dialect/ir/builder.h"

#include "dialect/glue/shims.h"

Builder builder_at_end(MlirBlock block, MlirLocation location) {
  return (Builder){
      .context = mlirLocationGetContext(location), .location = location, .block = block};
}

Builder builder_before(MlirOperation op) {
  Builder b = builder_at_end(mlirOperationGetBlock(op), mlirOperationGetLocation(op));
  b.before = op;
  return b;
}

Builder builder_enter(Builder *b, MlirBlock block) {
  Builder outer = *b;
  b->block = block;
  b->before = (MlirOperation){0};
  // A driver must not hear of an operation that is not yet part of the function.
  b->rewriter = (MlirRewriterBase){0};
  return outer;
}

void builder_relax(Builder *b) {
  b->fast_math = shim_fast_math(b->context, "reassoc,contract");
}

Builder builder_in_order(const Builder *b) {
  Builder ordered = *b;
  if (b->fast_math.ptr)
    ordered.fast_math = shim_fast_math(b->context, "contract");
  return ordered;
}

MlirOperation build_insert(Builder *b, MlirOperation op) {
  if (b->rewriter.ptr) {
    mlirRewriterBaseSetInsertionPointBefore(b->rewriter, b->before);
    return mlirRewriterBaseInsert(b->rewriter, op);
  }
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, op);
  return op;
}

static void add_region(MlirOperationState *state, MlirBlock body) {
  MlirRegion region = mlirRegionCreate();
  if (body.ptr)
    mlirRegionAppendOwnedBlock(region, body);
  mlirOperationStateAddOwnedRegions(state, 1, &region);
}

MlirOperation build_op(Builder *b, OpSpec spec) {
  MlirOperationState state =
      mlirOperationStateGet(string_ref(op_kind_name(spec.kind)), b->location);
  if (spec.operands.count)
    mlirOperationStateAddOperands(&state, spec.operands.count, spec.operands.at);
  if (spec.result_count)
    mlirOperationStateAddResults(&state, spec.result_count, spec.results);
  for (intptr_t i = 0; i < spec.attributes.count; i++) {
    Attribute attribute = spec.attributes.at[i];
    MlirNamedAttribute named = {mlirIdentifierGet(b->context, string_ref(attribute.name)),
                                attribute.value};
    if (attribute.value.ptr)
      mlirOperationStateAddAttributes(&state, 1, &named);
  }
  for (int i = 0; i < COUNT_OF(spec.bodies) && spec.bodies[i].ptr; i++)
    add_region(&state, spec.bodies[i]);
  for (int i = 0; i < spec.empty_regions; i++)
    add_region(&state, (MlirBlock){0});
  return build_insert(b, mlirOperationCreate(&state));
}

MlirOperation build_like(Builder *b, OpSpec spec, Values examples) {
  MlirType *types = types_of(examples);
  spec.results = types;
  spec.result_count = examples.count;
  MlirOperation op = build_op(b, spec);
  arrfree(types);
  return op;
}

MlirValue build_value(Builder *b, OpKind kind, MlirType type, Values operands,
                      Attributes attributes) {
  return result(build_op(b, (OpSpec){.kind = kind,
                                     .operands = operands,
                                     .results = &type,
                                     .result_count = 1,
                                     .attributes = attributes}),
                0);
}

void build_effect(Builder *b, OpKind kind, Values operands, Attributes attributes) {
  build_op(b, (OpSpec){.kind = kind, .operands = operands, .attributes = attributes});
}

Attribute operand_segments(Builder *b, int count, const int32_t *sizes) {
  return (Attribute){"operandSegmentSizes", mlirDenseI32ArrayGet(b->context, count, sizes)};
}

MlirBlock block_like(Builder *b, Values examples) {
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  for (intptr_t i = 0; i < examples.count; i++)
    block_add(b, block, type_of(examples.at[i]));
  return block;
}

MlirValue block_add(Builder *b, MlirBlock block, MlirType type) {
  return mlirBlockAddArgument(block, type, b->location);
}

void append_values(MlirValue **stb_array, Values values) {
  for (intptr_t i = 0; i < values.count; i++)
    arrput(*stb_array, values.at[i]);
}

MlirType *types_of(Values values) {
  MlirType *types = NULL;
  for (intptr_t i = 0; i < values.count; i++)
    arrput(types, type_of(values.at[i]));
  return types;
}

void value_map_put(ValueMap *map, MlirValue from, MlirValue to) {
  pointer_map_put(&map->table, from.ptr, to.ptr);
}

MlirValue value_map_get(const ValueMap *map, MlirValue from) {
  MlirValue to = {pointer_map_get(map->table, from.ptr)};
  return to.ptr ? to : from;
}

void value_map_free(ValueMap *map) {
  index_map_free(&map->table);
}

MlirOperation add_results(MlirOperation op, Values examples) {
  Builder b = builder_before(op);
  MlirValue *operands = operands_of(op);
  MlirValue *results = results_of(op);
  append_values(&results, examples);
  OpSpec spec = {.kind = op_kind(op),
                 .operands = values_of(operands),
                 .empty_regions = (int)mlirOperationGetNumRegions(op)};
  MlirOperation wider = build_like(&b, spec, values_of(results));
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++) {
    MlirNamedAttribute attribute = mlirOperationGetAttribute(op, i);
    mlirOperationSetAttributeByName(wider, mlirIdentifierStr(attribute.name), attribute.attribute);
  }
  for (intptr_t i = 0; i < spec.empty_regions; i++)
    mlirRegionTakeBody(mlirOperationGetRegion(wider, i), mlirOperationGetRegion(op, i));
  for (intptr_t i = 0; i < result_count(op); i++)
    mlirValueReplaceAllUsesOfWith(result(op, i), result(wider, i));
  mlirOperationDestroy(op);
  arrfree(operands);
  arrfree(results);
  return wider;
}

static MlirWalkResult map_operands(MlirOperation op, void *map) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    mlirOperationSetOperand(op, i, value_map_get(map, operand(op, i)));
  return MlirWalkResultAdvance;
}

MlirOperation build_clone(Builder *b, MlirOperation op, ValueMap *map) {
  MlirOperation copy = mlirOperationClone(op);
  mlirOperationWalk(copy, map_operands, map, MlirWalkPreOrder);
  for (intptr_t i = 0; i < result_count(op); i++)
    value_map_put(map, result(op, i), result(copy, i));
  return build_insert(b, copy);
}

ValueMap clone_body(Builder *b, MlirBlock block, Values arguments) {
  ValueMap map = {0};
  for (intptr_t i = 0; i < arguments.count; i++)
    value_map_put(&map, argument(block, i), arguments.at[i]);
  FOR_EACH_OP (op, block)
    if (mlirOperationGetNextInBlock(op).ptr)
      build_clone(b, op, &map);
  return map;
}

MlirValue build_inline(Builder *b, MlirBlock block, Values arguments) {
  ValueMap map = clone_body(b, block, arguments);
  bool yields = operand_count(mlirBlockGetTerminator(block)) > 0;
  MlirValue value = yields ? value_map_get(&map, yielded(block, 0)) : NO_VALUE;
  value_map_free(&map);
  return value;
}
