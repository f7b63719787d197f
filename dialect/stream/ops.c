#include "dialect/stream/ops.h"

#include "dialect/ir/memory.h"

#include <string.h>

static const char *const side_names[] = {[PRODUCER] = "producer", [CONSUMER] = "consumer"};

bool is_stream_op(MlirOperation op) {
  return op_kind_has(op_kind(op), TRAIT_STREAM);
}

static MlirWalkResult stop_at_stream_op(MlirOperation op, void *found) {
  *(bool *)found = is_stream_op(op);
  return *(bool *)found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

bool holds_stream_op(MlirOperation op) {
  bool found = false;
  mlirOperationWalk(op, stop_at_stream_op, &found, MlirWalkPreOrder);
  return found;
}

MlirType items_type(MlirType item, int64_t count) {
  Shape one = shape_of_type(item);
  Shape all = {one.rank + 1, {count}};
  memcpy(all.lengths + 1, one.lengths, (size_t)one.rank * sizeof *one.lengths);
  return array_type(scalar_type_of(item), &all);
}

MlirType item_type(MlirType items) {
  Shape all = shape_of_type(items);
  Shape one = {.rank = all.rank - 1};
  memcpy(one.lengths, all.lengths + 1, (size_t)one.rank * sizeof *one.lengths);
  return array_type(scalar_type_of(items), &one);
}

bool is_take(MlirOperation op) {
  return op_kind(op) == OP_TAKE || op_kind(op) == OP_TAKES;
}

bool is_emit(MlirOperation op) {
  return op_kind(op) == OP_EMIT || op_kind(op) == OP_EMITS;
}

MlirType *item_of(MlirOperation op) {
  MlirValue *components = is_take(op) ? results_of(op) : operands_of(op);
  MlirType *item = types_of(values_of(components));
  for (ptrdiff_t i = 0; i < arrlen(item); i++)
    if (op_kind(op) == OP_TAKES || op_kind(op) == OP_EMITS)
      item[i] = item_type(item[i]);
  arrfree(components);
  return item;
}

MlirOperation stream_take(Builder *b, Types item) {
  return build_op(b, (OpSpec){.kind = OP_TAKE, .results = item.at, .result_count = item.count});
}

MlirOperation stream_takes(Builder *b, MlirValue count, Types item, bool is_ready) {
  int64_t length = DYNAMIC;
  constant_integer(count, &length);
  MlirType *types = NULL;
  for (intptr_t i = 0; i < item.count; i++)
    arrput(types, items_type(item.at[i], length));
  MlirOperation op = build_op(
      b, (OpSpec){.kind = OP_TAKES,
                  .operands = VALUES(count),
                  .results = types,
                  .result_count = item.count,
                  .attributes = ATTRIBUTES({"ready", flag_attribute(b->context, is_ready)})});
  arrfree(types);
  return op;
}

bool takes_ready(MlirOperation takes) {
  return attribute_of(takes, "ready").ptr;
}

void stream_emit(Builder *b, Values item) {
  build_effect(b, OP_EMIT, item, NO_ATTRIBUTES);
}

void stream_emits(Builder *b, Values items) {
  build_effect(b, OP_EMITS, items, NO_ATTRIBUTES);
}

MlirValue stream_available(Builder *b, MlirValue needed, bool waits) {
  return build_value(b, OP_AVAILABLE, mlirIndexTypeGet(b->context), VALUES(needed),
                     ATTRIBUTES({"waits", flag_attribute(b->context, waits)}));
}

bool available_waits(MlirOperation available) {
  return attribute_of(available, "waits").ptr;
}

MlirValue stream_wanted(Builder *b) {
  return build_value(b, OP_WANTED, mlirIndexTypeGet(b->context), NO_VALUES, NO_ATTRIBUTES);
}

void stream_promise(Builder *b, MlirValue per_item, MlirValue extra) {
  build_effect(b, OP_PROMISE, VALUES(per_item, extra), NO_ATTRIBUTES);
}

void stream_yield(Builder *b, Values values) {
  build_effect(b, OP_STREAM_YIELD, values, NO_ATTRIBUTES);
}

MlirOperation stream_repeat(Builder *b, Values state, MlirBlock body, MlirBlock edge) {
  return build_op(b, (OpSpec){.kind = OP_REPEAT,
                              .operands = state,
                              .bodies = {body, edge},
                              .empty_regions = !edge.ptr});
}

void record_trailing(MlirOperation repeat) {
  set_attribute(repeat, "trails", flag_attribute(mlirOperationGetContext(repeat), true));
}

bool repeat_trails(MlirOperation repeat) {
  return attribute_of(repeat, "trails").ptr;
}

// The results are what `source` yields; none if it is null.
static MlirOperation build_yielding(Builder *b, OpSpec spec, MlirBlock source) {
  MlirValue *values = source.ptr ? operands_of(mlirBlockGetTerminator(source)) : NULL;
  MlirOperation op = build_like(b, spec, values_of(values));
  arrfree(values);
  return op;
}

MlirOperation stream_guard(Builder *b, MlirBlock body, MlirBlock finally) {
  return build_yielding(b, (OpSpec){.kind = OP_GUARD, .bodies = {body, finally}}, body);
}

MlirOperation stream_attempt(Builder *b, MlirValue condition, MlirBlock body, MlirBlock otherwise) {
  return build_yielding(
      b, (OpSpec){.kind = OP_ATTEMPT, .operands = VALUES(condition), .bodies = {body, otherwise}},
      body);
}

MlirOperation stream_pipe(Builder *b, Pipe pipe) {
  bool ends = pipe.computer != NEITHER;
  Attributes attributes = ATTRIBUTES(
      {"computer", string_attribute(b->context, ends ? side_names[pipe.computer] : NULL)},
      {"threaded", flag_attribute(b->context, pipe.is_threaded)});
  OpSpec spec = {.kind = OP_PIPE,
                 .attributes = attributes,
                 .bodies = {pipe.sides[PRODUCER], pipe.sides[CONSUMER]}};
  return build_yielding(b, spec, ends ? pipe.sides[pipe.computer] : (MlirBlock){0});
}

Pipe pipe_of(MlirOperation op) {
  Pipe pipe = {.sides = {body_of(op, PRODUCER), body_of(op, CONSUMER)},
               .computer = NEITHER,
               .is_threaded = attribute_of(op, "threaded").ptr};
  for (Side side = PRODUCER; side <= CONSUMER; side++)
    if (strcmp(string_or(attribute_of(op, "computer"), ""), side_names[side]) == 0)
      pipe.computer = side;
  return pipe;
}

void clear_threaded(MlirOperation pipe) {
  set_attribute(pipe, "threaded", NO_ATTRIBUTE);
}

MlirOperation stream_causal(Builder *b, MlirBlock body, Types items) {
  MlirAttribute *types = NULL;
  for (intptr_t i = 0; i < items.count; i++)
    arrput(types, mlirTypeAttrGet(items.at[i]));
  MlirAttribute list = types ? mlirArrayAttrGet(b->context, items.count, types) : NO_ATTRIBUTE;
  arrfree(types);
  return build_op(
      b, (OpSpec){.kind = OP_CAUSAL, .attributes = ATTRIBUTES({"items", list}), .bodies = {body}});
}

MlirType *causal_items(MlirOperation causal) {
  MlirAttribute list = attribute_of(causal, "items");
  MlirType *types = NULL;
  for (intptr_t i = 0; list.ptr && i < mlirArrayAttrGetNumElements(list); i++)
    arrput(types, mlirTypeAttrGetValue(mlirArrayAttrGetElement(list, i)));
  return types;
}

void stream_keep(Builder *b, int64_t variable, MlirValue value, bool is_shared) {
  build_effect(b, OP_KEEP, VALUES(value),
               ATTRIBUTES({"variable", integer_attribute(b->context, variable)},
                          {"shared", flag_attribute(b->context, is_shared)}));
}

MlirValue stream_recall(Builder *b, int64_t variable, MlirType type) {
  return build_value(b, OP_RECALL, type, NO_VALUES,
                     ATTRIBUTES({"variable", integer_attribute(b->context, variable)}));
}

int64_t variable_of(MlirOperation keep_or_recall) {
  return integer_or(attribute_of(keep_or_recall, "variable"), 0);
}

bool is_shared_keep(MlirOperation op) {
  return op_kind(op) == OP_KEEP && attribute_of(op, "shared").ptr;
}

int64_t unused_variable(MlirOperation op) {
  while (mlirOperationGetParentOperation(op).ptr)
    op = mlirOperationGetParentOperation(op);
  MlirOperation *ops = ops_within(op);
  int64_t unused = 0;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if ((op_kind(ops[i]) == OP_KEEP || op_kind(ops[i]) == OP_RECALL) &&
        variable_of(ops[i]) >= unused)
      unused = variable_of(ops[i]) + 1;
  arrfree(ops);
  return unused;
}

MlirValue stream_frame(Builder *b) {
  return build_value(b, OP_FRAME, pointer_type(b->context), NO_VALUES, NO_ATTRIBUTES);
}

MlirValue stream_mark(Builder *b, int64_t context) {
  return build_value(b, OP_MARK, element_type(b->context, DSP_BOOL), NO_VALUES,
                     ATTRIBUTES({"context", integer_attribute(b->context, context)}));
}

void stream_jump(Builder *b, int64_t context) {
  build_effect(b, OP_JUMP, NO_VALUES,
               ATTRIBUTES({"context", integer_attribute(b->context, context)}));
}

int64_t context_of(MlirOperation mark_or_jump) {
  return integer_or(attribute_of(mark_or_jump, "context"), CALLER_CONTEXT);
}

TableWish table_wish(MlirOperation loop) {
  MlirAttribute wish = attribute_of(loop, "stream.table");
  if (!wish.ptr || !mlirAttributeIsABool(wish))
    return TABLE_BY_COST;
  return mlirBoolAttrGetValue(wish) ? TABLE_FORCED : TABLE_FORBIDDEN;
}

void set_table_wish(MlirOperation loop, TableWish wish) {
  set_attribute(loop, "stream.table",
                wish == TABLE_BY_COST
                    ? NO_ATTRIBUTE
                    : mlirBoolAttrGet(mlirOperationGetContext(loop), wish == TABLE_FORCED));
}

static bool uses_input(MlirOperation op) {
  return is_take(op) || op_kind(op) == OP_AVAILABLE || op_kind(op) == OP_CAUSAL;
}

static MlirOperation find_on_input(MlirOperation op, bool (*matches)(MlirOperation)) {
  MlirOperation found = matches(op) ? op : (MlirOperation){0};
  // A consumer takes from its producer.
  intptr_t regions = op_kind(op) == OP_PIPE ? CONSUMER : mlirOperationGetNumRegions(op);
  for (intptr_t i = 0; i < regions && body_of(op, i).ptr; i++)
    FOR_EACH_OP (inner, body_of(op, i))
      found = found.ptr ? found : find_on_input(inner, matches);
  return found;
}

bool takes_input(MlirOperation op) {
  return find_on_input(op, uses_input).ptr;
}

MlirOperation first_take(MlirOperation op) {
  return find_on_input(op, is_take);
}
