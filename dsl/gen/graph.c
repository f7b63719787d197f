// The body of a graph: its nodes, and the connections between them.
#include "dsl/gen/graph.h"

#include "dsl/limits.h"

#include <string.h>

bool in_graph(const Gen *gen) {
  return gen->frame && gen->frame->decl->kind == DECL_GRAPH && !gen->in_lambda;
}

Value node_value(Node *node) {
  return node ? (Value){.kind = VALUE_NODE, .node = node} : ERROR_VALUE;
}

static bool is_unconditional(Gen *gen) {
  return mlirBlockEqual(gen->b.block, gen->top) ||
         !is_error(fail(gen, "a graph is built at compile time, so this cannot be under a "
                             "condition that only run time decides"));
}

Node *new_node(Gen *gen, const char *name) {
  if (!is_unconditional(gen))
    return NULL;
  if (arrlen(gen->assembly->actors) >= MAX_GRAPH_ACTORS) {
    fail(gen, "a graph has at most %d actors", MAX_GRAPH_ACTORS);
    return NULL;
  }
  Node node = {.name = name, .position = gen->position, .parent = gen->assembly->current};
  return arena_copy(gen->arena, &node, sizeof node);
}

static Socket *append_socket(Gen *gen, Node *node, Socket socket) {
  Socket *sockets = ARENA_NEW(gen->arena, Socket, node->socket_count + 1);
  for (int i = 0; i < node->socket_count; i++)
    sockets[i] = node->sockets[i];
  node->sockets = sockets;
  sockets[node->socket_count] = socket;
  return &sockets[node->socket_count++];
}

Socket *add_socket(Gen *gen, Node *node, const char *name, PortDirection direction, int count,
                   const Item *item) {
  Socket socket = {name, direction, .count = count ? count : 1, .is_array = count > 0};
  socket.terminals = ARENA_NEW(gen->arena, Terminal, socket.count);
  for (int i = 0; i < socket.count; i++)
    socket.terminals[i] =
        (Terminal){node, count ? arena_format(gen->arena, "%s[%d]", name, i) : name, item,
                   .connected_at = gen->position};
  return append_socket(gen, node, socket);
}

// An input of `outer` that comes out of an output of `inner`. Returns the latter.
static Socket *add_relay(Gen *gen, Node *outer, Node *inner, const char *name, int count,
                         const Item *item) {
  Terminal *inputs = add_socket(gen, outer, name, INPUTS, count, item)->terminals;
  Socket *outputs = add_socket(gen, inner, name, OUTPUTS, count, item);
  for (int i = 0; i < outputs->count; i++) {
    outputs->terminals[i].relayed = &inputs[i];
    inputs[i].node = outputs->terminals[i].node = outer->name ? outer : inner;
    arrput(gen->assembly->relays, &inputs[i]);
  }
  return outputs;
}

const Item *declared_port(Gen *gen, const Stmt *port, int *count) {
  int64_t length = 0;
  if (port->limit &&
      !to_known_count(gen, gen_expr(gen, port->limit), "the number of ports", 1, &length))
    return NULL;
  *count = (int)length;
  gen_at(gen, port->target->token.position);
  const Item *item = declared_item(gen, port->type, NULL);
  if (length > MAX_PORT_ARRAY)
    fail(gen, "an array has at most %d ports", MAX_PORT_ARRAY);
  else if (item && item->kind != VALUE_NUMBER)
    fail(gen, "a token is a number or an array; give each field of a struct a port of its own");
  else if (item && item->shape.rank + 2 > DSP_MAX_RANK)
    fail(gen, "a token has at most %d axes", DSP_MAX_RANK - 2);
  else
    return item;
  return NULL;
}

// From inside, an input of the graph is an output, and the other way round.
void gen_graph_port(Gen *gen, const Stmt *port) {
  int count = 0;
  const Item *item = declared_port(gen, port, &count);
  Node *graph = gen->assembly->current;
  Node *inside = item ? ARENA_NEW(gen->arena, Node, 1) : NULL;
  bool is_input = strcmp(port->token.text, "in") == 0;
  if (inside)
    add_relay(gen, is_input ? graph : inside, is_input ? inside : graph, port->target->token.text,
              count, item);
  gen->frame->slots[port->target->slot] = node_value(inside);
}

Value gen_node_body(Gen *gen) {
  const Decl *decl = gen->frame->decl;
  const Frame *caller = gen->frame->caller;
  if (!gen->assembly || (caller && caller->decl->kind != DECL_GRAPH) || gen->in_lambda)
    return fail(gen, "'%s' is %s, and can be made only in the body of a graph", decl->name.text,
                decl->kind == DECL_ACTOR ? "an actor" : "a graph");
  Node *node = new_node(gen, decl->name.text);
  if (!node)
    return ERROR_VALUE;
  node->frame = gen->frame;
  node->info = (ActorInfo){.kind = OP_ACTOR, .operation = decl->operation};
  Node *outer = gen->assembly->current;
  node->errors_before = gen->diagnostics->error_count;
  gen->assembly->current = node;
  gen_block(gen, decl->body);
  gen->assembly->current = outer;
  if (gen->diagnostics->error_count > node->errors_before)
    return ERROR_VALUE;
  gen_at(gen, decl->name.position);
  return decl->kind == DECL_GRAPH || node->body.ptr
             ? node_value(node)
             : fail(gen, "the actor '%s' needs a 'fire' block as its last part", decl->name.text);
}

void name_node(Value node, const char *name) {
  if (node.node->name && !node.node->is_named) {
    node.node->name = name;
    node.node->is_named = true;
  }
}

// Connections

static const char *sockets_text(Gen *gen, const Node *node, PortDirection direction) {
  const char *text = "";
  for (int i = 0; i < node->socket_count; i++)
    if (node->sockets[i].direction == direction)
      text = arena_format(gen->arena, "%s%s'%s'", text, *text ? ", " : " (", node->sockets[i].name);
  return *text ? arena_format(gen->arena, "%s)", text) : text;
}

// An stb_ds array.
static Terminal **terminals_of(const Node *node, PortDirection direction) {
  Terminal **terminals = NULL;
  for (int i = 0; i < node->socket_count; i++)
    for (int k = 0; node->sockets[i].direction == direction && k < node->sockets[i].count; k++)
      arrput(terminals, &node->sockets[i].terminals[k]);
  return terminals;
}

static bool join_terminals(Gen *gen, Terminal *output, Terminal *input) {
  if (input->is_connected) {
    fail(gen, "'%s' of '%s' has a channel already, and an input can have only one", input->name,
         input->node->name);
    report(gen->diagnostics, SEVERITY_NOTE, input->connected_at, "it is connected here");
    return false;
  }
  output->is_connected = input->is_connected = true;
  input->source = output;
  input->connected_at = gen->position;
  return true;
}

static void adopt_sockets(Gen *gen, Node *view, const Node *node, PortDirection direction) {
  for (int i = 0; i < node->socket_count; i++)
    if (node->sockets[i].direction == direction)
      append_socket(gen, view, node->sockets[i]);
}

// The result has the inputs of the left side, and the outputs of the right.
static Value connect(Gen *gen, const Node *left, const Node *right) {
  Terminal **outputs = terminals_of(left, OUTPUTS);
  Terminal **inputs = terminals_of(right, INPUTS);
  bool fits = arrlen(outputs) == arrlen(inputs) && arrlen(inputs) > 0;
  if (!fits)
    fail(gen,
         "the left side of '>>>' has %td output%s%s, and the right side %td input%s%s; pick ports "
         "as in 'a.y >>> b.x'",
         arrlen(outputs), arrlen(outputs) == 1 ? "" : "s", sockets_text(gen, left, OUTPUTS),
         arrlen(inputs), arrlen(inputs) == 1 ? "" : "s", sockets_text(gen, right, INPUTS));
  for (ptrdiff_t i = 0; fits && i < arrlen(inputs); i++)
    fits = join_terminals(gen, outputs[i], inputs[i]);
  arrfree(outputs);
  arrfree(inputs);
  Node *both = ARENA_NEW(gen->arena, Node, 1);
  adopt_sockets(gen, both, left, INPUTS);
  adopt_sockets(gen, both, right, OUTPUTS);
  return fits ? node_value(both) : ERROR_VALUE;
}

static Value gen_side(Gen *gen, const Expr *side) {
  Value value = is_stage(gen, side) ? gen_node(gen, side) : gen_expr(gen, side);
  gen_at(gen, side->token.position);
  return value.kind == VALUE_NODE ? value
                                  : fail_expected(gen, "an actor, a graph or a port", value);
}

Value gen_node(Gen *gen, const Expr *expr) {
  if (expr->kind != EXPR_PIPE) {
    const Stage *stage = gen_stage(gen, expr);
    gen_at(gen, expr->token.position);
    if (!stage)
      return ERROR_VALUE;
    return (stage->kind == STAGE_FUNCTION ? function_as_actor : stream_as_actor)(gen, stage);
  }
  Value left = gen_side(gen, expr->items[0]);
  Value right = gen_side(gen, expr->items[1]);
  gen_at(gen, expr->token.position);
  if (expr->token.kind != TOKEN_PIPE)
    return fail(gen, "a graph is connected with '>>>'; its threads follow from --cores");
  return is_error(left) || is_error(right) || !is_unconditional(gen)
             ? ERROR_VALUE
             : connect(gen, left.node, right.node);
}

// Parts of nodes

static Value view_of(Gen *gen, Socket socket) {
  Node *view = ARENA_NEW(gen->arena, Node, 1);
  append_socket(gen, view, socket);
  return node_value(view);
}

Value gen_node_field(Gen *gen, Value node, Token name) {
  Suggestion suggestion = {.unknown = name.text};
  for (int i = 0; i < node.node->socket_count; i++) {
    if (strcmp(node.node->sockets[i].name, name.text) == 0)
      return view_of(gen, node.node->sockets[i]);
    suggestion_consider(&suggestion, node.node->sockets[i].name);
  }
  const Frame *frame = node.node->frame;
  for (int slot = 0; frame && slot < frame->decl->local_count; slot++) {
    ValueKind kind = frame->slots[slot].kind;
    if (kind != VALUE_PARAMETER && kind != VALUE_NODE)
      continue;
    if (strcmp(frame->decl->locals[slot].name, name.text) == 0)
      return frame->slots[slot];
    suggestion_consider(&suggestion, frame->decl->locals[slot].name);
  }
  return fail(gen, "'%s' has no port or parameter '%s'%s",
              node.node->name ? node.node->name : "this", name.text,
              suggestion_text(gen->arena, &suggestion));
}

Value gen_port_element(Gen *gen, Value node, const Expr *index) {
  if (node.node->socket_count != 1 || !node.node->sockets[0].is_array || index->count != 2)
    return fail(gen, "only an array of ports can be indexed, and with one number");
  Socket socket = node.node->sockets[0];
  int64_t at = 0;
  if (!to_known_count(gen, gen_expr(gen, index->items[1]), "the index of a port", 0, &at))
    return ERROR_VALUE;
  if (at >= socket.count)
    return fail(gen, "'%s' has %d ports, so there is none at %lld", socket.name, socket.count,
                (long long)at);
  return view_of(gen, (Socket){socket.name, socket.direction, &socket.terminals[at], .count = 1});
}

// Loops

static bool goes_on(Gen *gen, const Stmt *loop) {
  Value condition = to_condition(gen, gen_expr(gen, loop->value));
  int64_t holds = 0;
  if (!is_error(condition) && !constant_integer(condition.ir, &holds))
    fail(gen, "the condition of a loop in a graph must be known at compile time");
  return holds;
}

void unroll_loop(Gen *gen, const Stmt *loop) {
  const char *what = "the bound of a loop in a graph";
  int64_t turn = 0;
  int64_t end = INT64_MAX;
  if (loop->kind == STMT_FOR &&
      !(to_known_count(gen, gen_expr(gen, loop->value), what, INT64_MIN, &turn) &&
        to_known_count(gen, gen_expr(gen, loop->limit), what, INT64_MIN, &end)))
    return;
  int errors = gen->diagnostics->error_count;
  for (; turn < end && gen->diagnostics->error_count == errors; turn++) {
    gen_spend(gen, COST_OF_OPERATION, 1);
    if (loop->kind == STMT_FOR)
      gen->frame->slots[loop->target->slot] = weak_scalar(gen, DSP_I64, (Scalar){.integer = turn});
    else if (!goes_on(gen, loop))
      break;
    gen_block(gen, loop->body);
  }
}

// Builtins

static Value builtin_initial(Gen *gen, const Value *arguments, int count) {
  (void)count;
  if (!is_number(arguments[0]) || !is_array(arguments[0].ir))
    return fail_expected(gen, "an array of tokens", arguments[0]);
  Node *node = new_node(gen, "initial");
  if (node)
    add_relay(gen, node, node, "tokens", 0, NULL)->terminals->tokens = arguments[0];
  return node_value(node);
}

static void pin_within(const Gen *gen, const Node *whole, const char *core) {
  for (ptrdiff_t i = 0; i < arrlen(gen->assembly->actors); i++)
    for (const Node *node = gen->assembly->actors[i]; node; node = node->parent)
      if (node == whole)
        gen->assembly->actors[i]->info.pin = core;
}

static Value builtin_pin(Gen *gen, const Value *arguments, int count) {
  (void)count;
  if (arguments[0].kind != VALUE_NODE || !arguments[0].node->name)
    return fail_expected(gen, "an actor or a graph to pin", arguments[0]);
  int64_t number = 0;
  bool is_named = arguments[1].kind == VALUE_STRING;
  if (!is_unconditional(gen) ||
      (!is_named && !to_known_count(gen, arguments[1], "the number of a core", 0, &number)))
    return ERROR_VALUE;
  pin_within(gen, arguments[0].node,
             is_named ? arguments[1].text : arena_format(gen->arena, "%lld", (long long)number));
  return arguments[0];
}

const Builtin graph_builtins[] = {
    {"initial", 1, 1, builtin_initial},
    {"pin", 2, 2, builtin_pin},
    {0},
};
