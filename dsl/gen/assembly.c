// From the nodes of a graph to its operations: follows each input back through the relays, checks
// the types on the way, and gives everything a name of its own.
#include "dsl/gen/graph.h"

#include <string.h>

#define FOR_EACH_TERMINAL(terminal, node, wanted)                                                  \
  for (const Socket *s = (node)->sockets; s < (node)->sockets + (node)->socket_count; s++)         \
    for (Terminal * (terminal) = s->terminals;                                                     \
         s->direction == (wanted) && (terminal) < s->terminals + s->count; (terminal)++)

// The ports of the entry point lead to actors that stand for the world outside.
static void add_boundary(Gen *gen, Terminal *port, PortDirection direction) {
  Node *node = ARENA_NEW(gen->arena, Node, 1);
  *node = (Node){.name = port->name,
                 .position = port->connected_at,
                 .info = {.kind = direction == INPUTS ? OP_INPUT : OP_OUTPUT, .phase_count = 1}};
  PortDirection facing = direction == INPUTS ? OUTPUTS : INPUTS;
  Terminal *own = add_socket(gen, node, port->name, facing, 0, port->item)->terminals;
  own->rate = steady_phases(gen->arena, 1, DSP_PRODUCT_OF(1));
  own->connected_at = port->connected_at;
  own->is_connected = port->is_connected = true;
  if (direction == INPUTS)
    port->source = own;
  else
    own->source = port;
  arrput(gen->assembly->actors, node);
}

static void add_boundaries(Gen *gen, const Node *entry) {
  for (const Socket *s = entry->sockets; s < entry->sockets + entry->socket_count; s++) {
    for (int i = 0; i < s->count; i++) {
      if (s->is_array) // the command line names it
        s->terminals[i].name = arena_format(gen->arena, "%s%d", s->name, i);
      add_boundary(gen, &s->terminals[i], s->direction);
    }
  }
}

// The output of an actor that feeds `input`. NULL if the way is broken, or is a ring of relays.
static Terminal *origin_of(const Gen *gen, const Terminal *input) {
  for (ptrdiff_t hops = 0; input->source && hops <= arrlen(gen->assembly->relays); hops++) {
    if (!input->source->relayed)
      return input->source;
    input = input->source->relayed;
  }
  return NULL;
}

// A stream is instantiated after the stream that feeds it, since it may be generic.
static void instantiate_streams_up_to(Gen *gen, Node *node) {
  const Stage *stage = node->stream;
  if (!stage)
    return;
  Terminal *origin = origin_of(gen, node->sockets[INPUTS].terminals);
  node->stream = NULL; // a cycle ends here
  if (origin)
    instantiate_streams_up_to(gen, origin->node);
  node->stream = stage;
  gen_at(gen, node->position);
  bool is_declared = stage->kind == STAGE_STREAM && stage->callee->input && origin && origin->whole;
  instantiate_stream(gen, node, origin && !is_declared ? origin->item : NULL);
}

// A function's array moves as one token where the other end has such tokens.
static void try_whole(Gen *gen, Terminal *terminal, const Item *other) {
  if (terminal->whole && !same_items(terminal->item, other) && same_items(terminal->whole, other)) {
    terminal->item = terminal->whole;
    terminal->rate = steady_phases(gen->arena, 1, DSP_PRODUCT_OF(1));
  }
}

static bool check_way(Gen *gen, const Terminal *origin, const Terminal *input) {
  for (; input; input = input->source->relayed) {
    gen_at(gen, input->connected_at);
    if (input->item && !same_items(input->item, origin->item))
      return !is_error(fail(gen, "'%s' of '%s' gives tokens of %s, but '%s' of '%s' takes %s",
                            origin->name, origin->node->name, describe_item(gen, origin->item),
                            input->name, input->node->name, describe_item(gen, input->item)));
  }
  return true;
}

static void report_open_input(Gen *gen, const Terminal *input) {
  for (ptrdiff_t hops = 0; input->source && hops <= arrlen(gen->assembly->relays); hops++)
    input = input->source->relayed;
  gen_at(gen, input->node->position);
  if (input->source)
    fail(gen, "the ports of '%s' are connected in a ring that has no actor", input->node->name);
  else
    fail(gen, "nothing feeds '%s' of '%s'", input->name, input->node->name);
}

static void match_ends(Gen *gen, Node *node) {
  FOR_EACH_TERMINAL (input, node, INPUTS) {
    Terminal *origin = origin_of(gen, input);
    if (origin) {
      try_whole(gen, input, origin->item);
      try_whole(gen, origin, input->item);
    }
  }
}

static void check_ends(Gen *gen, const Node *node) {
  FOR_EACH_TERMINAL (input, node, INPUTS) {
    const Terminal *origin = origin_of(gen, input);
    if (origin)
      check_way(gen, origin, input);
    else
      report_open_input(gen, input);
  }
  FOR_EACH_TERMINAL (output, node, OUTPUTS)
    if (!output->is_connected)
      report(gen->diagnostics, SEVERITY_WARNING, node->position,
             "nothing takes '%s' of '%s', so its tokens are dropped", output->name, node->name);
}

// Names

// The entry point's own name is left out.
static const char *path_of(Gen *gen, const Node *node) {
  return node->parent && node->parent->parent
             ? arena_format(gen->arena, "%s.%s", path_of(gen, node->parent), node->name)
             : node->name;
}

typedef struct {
  char *key;
  int value;
} Tally;

// Actors that would share a name are numbered.
static void name_actors(Gen *gen) {
  Node **actors = gen->assembly->actors;
  Tally *totals = NULL;
  Tally *taken = NULL;
  for (ptrdiff_t i = 0; i < arrlen(actors); i++) {
    actors[i]->info.name = path_of(gen, actors[i]);
    int total = shget(totals, actors[i]->info.name);
    shput(totals, actors[i]->info.name, total + 1);
  }
  for (ptrdiff_t i = 0; i < arrlen(actors); i++) {
    const char *name = actors[i]->info.name;
    if (shget(totals, name) == 1 || !actors[i]->body.ptr)
      continue;
    int number = shget(taken, name);
    shput(taken, name, number + 1);
    actors[i]->info.name = arena_format(gen->arena, "%s[%d]", name, number);
  }
  shfree(totals);
  shfree(taken);
}

static ParameterNames name_parameters(Gen *gen) {
  const Assembly *assembly = gen->assembly;
  ParameterNames names = {.count = assembly->parameter_count};
  for (int i = 0; i < names.count; i++) {
    const GraphParameter *parameter = &assembly->parameters[i];
    names.at[i] = parameter->name;
    for (int k = 0; k < names.count; k++)
      if (k != i && strcmp(assembly->parameters[k].name, parameter->name) == 0)
        names.at[i] =
            arena_format(gen->arena, "%s.%s", parameter->modifier->info.name, parameter->name);
  }
  return names;
}

// Operations

static void build_actor(Gen *gen, Node *node, const ParameterNames *names) {
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++) {
    ActorPort *ports = NULL;
    FOR_EACH_TERMINAL (terminal, node, direction) {
      terminal->index = (int)arrlen(ports);
      const Item *item = terminal->item;
      arrput(ports,
             ((ActorPort){{.name = terminal->name, .element = item->element, .shape = item->shape},
                          terminal->rate}));
    }
    node->info.ports[direction] = arena_copy(gen->arena, ports, arrlenu(ports) * sizeof *ports);
    node->info.port_count[direction] = (int)arrlen(ports);
    arrfree(ports);
  }
  gen_at(gen, node->position);
  node->handle = flow_node(&gen->b, &node->info, names, node->state, node->body);
}

// Those that are nearest to the input come first. Null if there are none.
static MlirValue initial_tokens(Gen *gen, const Terminal *input, const Item *item) {
  Value all = {0};
  for (const Terminal *at = input->source; at->relayed; at = at->relayed->source) {
    if (at->tokens.kind == VALUE_UNSET)
      continue;
    gen_at(gen, at->node->position);
    Value tokens = at->tokens;
    if (tokens.is_weak && category_of(item->element) == DSP_INTEGER && !tokens.is_literal)
      tokens = convert(gen, tokens, item->element); // as zeros(n) is
    tokens = fit_item(gen, tokens, item, 1);
    Value both = make_aggregate(gen, NULL, (Value[]){all, tokens}, 2);
    all = all.kind == VALUE_UNSET ? tokens : call_library(gen, "concatenate", &both, 1);
  }
  return is_number(all) ? all.ir : NO_VALUE;
}

static void build_channels(Gen *gen, const Node *node) {
  FOR_EACH_TERMINAL (input, node, INPUTS) {
    const Terminal *origin = origin_of(gen, input);
    MlirValue tokens = initial_tokens(gen, input, origin->item);
    gen_at(gen, node->body.ptr ? input->connected_at : input->source->relayed->connected_at);
    flow_channel(&gen->b, (ChannelLink){origin->node->handle, node->handle, origin->index,
                                        input->index, tokens});
  }
}

static bool has_failed(const Gen *gen) {
  return gen->diagnostics->error_count > 0;
}

ParameterNames assemble(Gen *gen, Value entry) {
  Assembly *assembly = gen->assembly;
  if (entry.kind == VALUE_NODE)
    add_boundaries(gen, entry.node);
  Node **actors = assembly->actors;
  for (ptrdiff_t i = 0; i < arrlen(actors) && !has_failed(gen); i++)
    instantiate_streams_up_to(gen, actors[i]);
  bool are_typed = !has_failed(gen);
  for (ptrdiff_t i = 0; are_typed && i < arrlen(actors); i++)
    match_ends(gen, actors[i]);
  for (ptrdiff_t i = 0; are_typed && i < arrlen(actors); i++)
    check_ends(gen, actors[i]);

  name_actors(gen);
  ParameterNames names = name_parameters(gen);
  bool is_sound = !has_failed(gen);
  for (ptrdiff_t i = 0; i < arrlen(actors); i++) {
    if (is_sound)
      build_actor(gen, actors[i], &names);
    else if (actors[i]->body.ptr)
      mlirBlockDestroy(actors[i]->body);
  }
  for (ptrdiff_t i = 0; is_sound && i < arrlen(actors); i++)
    build_channels(gen, actors[i]);
  arrfree(assembly->actors);
  arrfree(assembly->relays);
  return names;
}
