// A function as a stage. It is instantiated for whole signals, in the body of a stream.causal.
#include "dsl/gen/stream.h"

#include <string.h>

static bool is_signal(const Decl *callee, const Expr *call, const Parameter *parameter) {
  for (int i = 0; i < call->count; i++)
    if (parameter_for(callee, call, i) == parameter)
      return false;
  return !parameter->fallback;
}

int count_signals(const Decl *callee, const Expr *call) {
  int count = 0;
  for (int i = 0; i < callee->parameter_count; i++)
    count += is_signal(callee, call, &callee->parameters[i]);
  return count;
}

const Parameter *signal_at(const Stage *stage, int index) {
  const Parameter *parameter = stage->callee->parameters;
  while (!is_signal(stage->callee, stage->expr, parameter) || index-- > 0)
    parameter++;
  return parameter;
}

// The first axis whose length is left out, or is a name that only the type declares.
static int time_axis(const Decl *callee, const TypeExpr *type) {
  for (int axis = 0; type && axis < type->rank; axis++)
    if (!type->lengths[axis] || type->lengths[axis]->slot >= callee->parameter_count)
      return axis;
  return 0;
}

static bool is_literal_length(const Expr *length) {
  return length && length->kind == EXPR_LITERAL && length->token.kind == TOKEN_INTEGER &&
         length->token.integer > 0 && length->token.integer <= INT32_MAX;
}

const Item *function_input(Gen *gen, const Stage *stage) {
  if (!stage->callee || count_signals(stage->callee, stage->expr) != 1)
    return NULL;
  const TypeExpr *type = signal_at(stage, 0)->type;
  Item item = {.kind = VALUE_NUMBER};
  if (!type || type->rank == 0 || !element_named(type->name.text, &item.element))
    return NULL;
  resolve_decl(gen->program, stage->callee);
  for (int axis = 0; axis < type->rank; axis++) {
    if (axis == time_axis(stage->callee, type))
      continue;
    if (!is_literal_length(type->lengths[axis]))
      return NULL;
    item.shape.lengths[item.shape.rank++] = (int64_t)type->lengths[axis]->token.integer;
  }
  return arena_copy(gen->arena, &item, sizeof item);
}

// All the items to come, as new arguments of the current block.
static Value open_signal(Gen *gen, const Item *item, int time) {
  if (item->kind == VALUE_NUMBER) {
    Shape shape = {.rank = item->shape.rank + 1};
    for (int axis = 0; axis < shape.rank; axis++)
      shape.lengths[axis] = axis == time ? DYNAMIC : item->shape.lengths[axis - (axis > time)];
    MlirType type = array_type(element_type(gen->b.context, item->element), &shape);
    return number_value(block_add(&gen->b, gen->b.block, type), item->element);
  }
  Value *fields = ARENA_NEW(gen->arena, Value, item->count);
  for (int i = 0; i < item->count; i++)
    fields[i] = open_signal(gen, &item->fields[i], 0);
  return make_aggregate(gen, item->structure, fields, item->count);
}

static Value open_parameter(Gen *gen, const Decl *callee, const Parameter *parameter,
                            const Item *item) {
  const TypeExpr *type = parameter->type;
  DspElement element = DSP_BOOL;
  if (!type || !element_named(type->name.text, &element))
    return open_signal(gen, item, 0);
  if (type->rank == 0)
    return fail(gen, "'%s' of '%s' is left out, but it is a scalar and so cannot be the signal",
                parameter->name.text, callee->name.text);
  if (item->kind != VALUE_NUMBER || item->element != element || item->shape.rank != type->rank - 1)
    return fail(gen, "'%s' of '%s' is a signal of %s with %d ax%ss, but %s %s",
                parameter->name.text, callee->name.text, element_name(element), type->rank,
                type->rank == 1 ? "i" : "e", gen->around.input->settler,
                describe_item(gen, gen->around.input->item));
  return open_signal(gen, item, time_axis(callee, type));
}

static Value apply_function(Gen *gen, const Stage *stage, const Item *input) {
  Decl *callee = stage->callee;
  if (!callee) {
    DspElement element = DSP_BOOL;
    element_named(stage->expr->token.text, &element);
    return convert(gen, open_signal(gen, input, 0), element);
  }
  resolve_decl(gen->program, callee);
  int signals = count_signals(callee, stage->expr);
  if (signals > 1 && signals != input->count)
    return fail(
        gen, "'%s' is missing %d arguments, from '%s' on, but as a stage it gets %d signal%s of %s",
        callee->name.text, signals, signal_at(stage, 0)->name.text, input->count ? input->count : 1,
        input->count > 1 ? "s" : "", describe_item(gen, input));

  int count = stage->expr->count;
  Argument *arguments = ARENA_NEW(gen->arena, Argument, count + signals);
  memcpy(arguments, stage->arguments, (size_t)count * sizeof *arguments);
  for (int i = 0; i < signals; i++) {
    const Parameter *parameter = signal_at(stage, i);
    Value signal = open_parameter(gen, callee, parameter, signals > 1 ? &input->fields[i] : input);
    arguments[count++] = (Argument){signal, parameter->name.text, gen->position, NULL};
  }
  return instantiate(gen, callee, arguments, count);
}

// The shape of a result's items: that without its axis of time, if it is plain which that is.
static bool find_shape(Gen *gen, const char *name, Value signal, const Item *declared,
                       Shape *item) {
  Shape shape = shape_of(signal.ir);
  for (int axis = 0; axis < shape.rank; axis++)
    if (known_extent(signal.ir, axis) != DYNAMIC)
      item->lengths[item->rank++] = known_extent(signal.ir, axis);
  if (item->rank == shape.rank)
    return !is_error(fail(gen,
                          "'%s' gives %s, but a stage must give a signal that grows with its input",
                          name, describe(gen->arena, signal)));
  if (item->rank == shape.rank - 1)
    return true;
  if (!declared || declared->shape.rank != shape.rank - 1)
    return !is_error(fail(gen,
                          "the shape of the items that '%s' gives is not known at compile time; "
                          "declare it, in the next stage or in a stream around this one",
                          name));
  *item = declared->shape;
  return true;
}

// Appends the signals within a result to an stb_ds array, and finds the type of their items. They
// convert to what is `declared`, which may be NULL, if `converts`.
static bool gather_signals(Gen *gen, const char *name, Value result, const Item *declared,
                           bool converts, Item *item, MlirValue **signals) {
  if (is_number(result)) {
    if (converts && declared && declared->kind == VALUE_NUMBER)
      result = convert_implicitly(gen, result, declared->element, "the item");
    *item = (Item){.kind = VALUE_NUMBER, .element = result.element};
    append_numbers(signals, result);
    return !is_error(result) && find_shape(gen, name, result, declared, &item->shape);
  }
  if (!is_aggregate(result) || result.count == 0)
    return !is_error(fail_expected(gen, "a signal as the result of a stage", result));
  // Several results serve as a struct with as many fields.
  bool matches = declared && declared->count == result.count;
  Item *fields = ARENA_NEW(gen->arena, Item, result.count);
  const Decl *structure = matches ? declared->structure : result.structure;
  *item = (Item){structure ? VALUE_STRUCT : VALUE_TUPLE, .structure = structure, .fields = fields,
                 .count = result.count};
  for (int i = 0; i < result.count; i++)
    if (!gather_signals(gen, name, result.items[i], matches ? &declared->fields[i] : NULL, converts,
                        &fields[i], signals))
      return false;
  return true;
}

Value run_function(Gen *gen, const Stage *stage) {
  const char *name = stage->expr->token.text;
  Channel *output = gen->around.output;
  output->uses++;
  if (!gen->around.input->item)
    settle(gen, gen->around.input, function_input(gen, stage),
           arena_format(gen->arena, "'%s' takes", name));
  const Item *input = begin_taking(gen, name);
  if (!input)
    return ERROR_VALUE;

  MlirBlock body = block_like(&gen->b, NO_VALUES);
  Outside outside = enter_region(gen, body);
  Value result = apply_function(gen, stage, input);
  Item *item = ARENA_NEW(gen->arena, Item, 1);
  MlirValue *signals = NULL;
  bool is_valid = gather_signals(gen, name, result, output->item ? output->item : output->expected,
                                 output->item, item, &signals) &&
                  settle(gen, output, item, arena_format(gen->arena, "'%s' emits", name));
  stream_yield(&gen->b, values_of(signals));
  leave_region(gen, outside);
  MlirType *types = is_valid ? component_types(gen, item) : NULL;
  stream_causal(&gen->b, body, (Types){types, arrlen(types)});
  arrfree(types);
  arrfree(signals);
  return is_valid ? NEVER_VALUE : ERROR_VALUE;
}
