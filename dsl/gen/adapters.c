// Functions of fixed sizes, and streams, as actors.
#include "dsl/gen/graph.h"

#include <string.h>

// The first axis of an array counts its tokens.
static void add_function_port(Gen *gen, Node *node, const char *name, PortDirection direction,
                              const Item *whole) {
  Item *row = arena_copy(gen->arena, whole, sizeof *whole);
  bool has_rows = whole->shape.rank > 0;
  row->shape.rank -= has_rows;
  memcpy(row->shape.lengths, whole->shape.lengths + 1, (size_t)row->shape.rank * sizeof(int64_t));
  Terminal *terminal = add_socket(gen, node, name, direction, 0, row)->terminals;
  terminal->whole = whole;
  terminal->rate =
      steady_phases(gen->arena, 1, DSP_PRODUCT_OF(has_rows ? whole->shape.lengths[0] : 1));
}

// The type of a parameter that is left out. It may name those that are given.
static const Item *fixed_signal(Gen *gen, const Stage *stage, const Parameter *signal) {
  bool is_fixed = signal->type && element_named(signal->type->name.text, &(DspElement){0});
  Frame frame;
  push_frame(gen, &frame, stage->callee);
  for (int i = 0; i < stage->callee->parameter_count; i++) {
    const Expr *fallback = stage->callee->parameters[i].fallback;
    if (fallback && !names_locals(fallback))
      frame.slots[i] = gen_expr(gen, fallback);
  }
  for (int i = 0; i < stage->expr->count; i++) {
    const Parameter *given = parameter_for(stage->callee, stage->expr, i);
    if (given)
      frame.slots[given - stage->callee->parameters] = stage->arguments[i].value;
  }
  for (int axis = 0; is_fixed && axis < signal->type->rank; axis++)
    is_fixed = signal->type->lengths[axis] && !is_unbound_length(gen, signal->type->lengths[axis]);
  const Item *item = is_fixed ? declared_item(gen, signal->type, NULL) : NULL;
  pop_frame(gen);
  if (!is_fixed)
    fail(gen,
         "'%s' of '%s' needs a type with fixed lengths, such as f32[64], to be the input of an "
         "actor; an 'actor' can call any function, and can keep a state",
         signal->name.text, stage->callee->name.text);
  return item;
}

static Value apply_to_ports(Gen *gen, const Stage *stage, Node *node) {
  int count = stage->expr->count;
  int signals = count_signals(stage->callee, stage->expr);
  Argument *arguments = ARENA_NEW(gen->arena, Argument, count + signals);
  memcpy(arguments, stage->arguments, (size_t)count * sizeof *arguments);
  for (int i = 0; i < signals; i++) {
    const Parameter *signal = signal_at(stage, i);
    const Item *item = fixed_signal(gen, stage, signal);
    if (!item)
      return ERROR_VALUE;
    add_function_port(gen, node, signal->name.text, INPUTS, item);
    MlirType type = array_type(element_type(gen->b.context, item->element), &item->shape);
    arguments[count++] =
        (Argument){number_value(block_add(&gen->b, node->body, type), item->element),
                   signal->name.text, gen->position, NULL};
  }
  return instantiate(gen, stage->callee, arguments, count);
}

static bool yield_results(Gen *gen, Node *node, Value result) {
  Value *numbers = NULL;
  MlirValue *yields = NULL;
  collect_numbers(result, &numbers);
  for (ptrdiff_t i = 0; i < arrlen(numbers) && i == arrlen(yields); i++) {
    const Item *item = infer_item(gen, numbers[i], 0);
    if (!item)
      break;
    add_function_port(gen, node,
                      arrlen(numbers) > 1 ? arena_format(gen->arena, "out%td", i) : "out", OUTPUTS,
                      item);
    arrput(yields, fit_item(gen, numbers[i], item, 0).ir);
  }
  bool is_complete = arrlen(yields) == arrlen(numbers);
  flow_yield(&gen->b, values_of(yields));
  arrfree(numbers);
  arrfree(yields);
  return is_complete && !is_error(result);
}

Value function_as_actor(Gen *gen, const Stage *stage) {
  if (!stage->callee)
    return fail(gen, "a conversion is no actor by itself; put it in a 'def' or a 'stream'");
  Node *node = new_node(gen, stage->callee->name.text);
  if (!node)
    return ERROR_VALUE;
  node->info = (ActorInfo){.kind = OP_ACTOR, .operation = node->name, .phase_count = 1};
  node->body = block_like(&gen->b, NO_VALUES);
  block_add(&gen->b, node->body, mlirIndexTypeGet(gen->b.context));
  arrput(gen->assembly->actors, node);
  Outside outside = enter_region(gen, node->body);
  bool is_valid = yield_results(gen, node, apply_to_ports(gen, stage, node));
  leave_region(gen, outside);
  return is_valid ? node_value(node) : ERROR_VALUE;
}

Value stream_as_actor(Gen *gen, const Stage *stage) {
  Node *node = new_node(gen, stage->expr->token.text);
  if (!node)
    return ERROR_VALUE;
  node->info = (ActorInfo){.kind = OP_STAGE, .operation = node->name, .phase_count = 1};
  node->stream = stage;
  Phased rate = steady_phases(gen->arena, 1, DSP_PRODUCT_OF(1));
  add_socket(gen, node, "in", INPUTS, 0, NULL)->terminals->rate = rate;
  add_socket(gen, node, "out", OUTPUTS, 0, NULL)->terminals->rate = rate;
  arrput(gen->assembly->actors, node);
  return node_value(node);
}

// A stream that never takes has no input, and one that never emits no output.
static void settle_stream_port(Gen *gen, Node *node, PortDirection direction,
                               const Channel *channel) {
  Socket *socket = &node->sockets[direction];
  socket->count = channel->uses > 0;
  socket->terminals->item = channel->item;
  if (channel->uses == 0 && socket->terminals->is_connected)
    fail(gen, "'%s' never %s, so no channel can be connected there", node->info.operation,
         direction == INPUTS ? "takes" : "emits");
  else if (channel->uses > 0 && channel->item && channel->item->kind != VALUE_NUMBER)
    fail(gen, "a token is a number or an array, but '%s' has items of %s", node->info.operation,
         describe_item(gen, channel->item));
}

void instantiate_stream(Gen *gen, Node *node, const Item *input) {
  const Stage *stage = node->stream;
  node->stream = NULL;
  Channel channels[] = {[INPUTS] = {.item = input, .settler = "the channel before it carries"},
                        [OUTPUTS] = {0}};
  Surroundings around = gen->around;
  gen->around = (Surroundings){&channels[INPUTS], &channels[OUTPUTS], NULL};
  node->body = block_like(&gen->b, NO_VALUES);
  Outside outside = enter_region(gen, node->body);
  Value outcome = run_stage(gen, stage);
  gen_at(gen, node->position);
  flow_yield(&gen->b, NO_VALUES);
  leave_region(gen, outside);
  gen->around = around;
  if (is_error(outcome))
    return;
  if (outcome.kind != VALUE_NEVER)
    fail(gen, "'%s' is a computer, but an actor never ends", node->info.operation);
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++)
    settle_stream_port(gen, node, direction, &channels[direction]);
}
