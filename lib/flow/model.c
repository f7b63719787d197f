#include "lib/flow/model.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/flow/cost.h"
#include "lib/flow/product.h"
#include "lib/flow/times.h"

int actor_of(const Model *model, MlirValue handle) {
  return (int)index_map_get(model->places, defining_op(handle).ptr);
}

void model_free(Model *model) {
  index_map_free(&model->places);
}

MlirOperation *graphs_of(MlirOperation module) {
  MlirOperation *graphs = NULL;
  FOR_EACH_OP (op, body_of(module, 0))
    if (op_kind(op) == OP_FUNC && is_graph(op))
      arrput(graphs, op);
  return graphs;
}

static FlowSequence sequence_of(Phased phased) {
  return (FlowSequence){.cycle = phased.phases, .scale = phased.scale};
}

static FlowActor describe_actor(Arena *arena, MlirOperation node, const ActorInfo *info,
                                const int64_t *largest) {
  FlowActor actor = {.name = info->name,
                     .location = mlirOperationGetLocation(node),
                     .kind = info->kind == OP_INPUT    ? FLOW_INPUT
                             : info->kind == OP_OUTPUT ? FLOW_OUTPUT
                                                       : FLOW_ACTOR,
                     .operation = info->operation,
                     .reads = info->reads,
                     .pin = info->pin,
                     .has_effects = holds_op(node, OP_PRINT) || holds_op(node, OP_EXTERN)};
  Phased time = info->time;
  if (time.phases.run_count == 0) {
    int64_t cycles = actor.kind == FLOW_ACTOR ? firing_cycles(node, info, largest) : 0;
    time = steady_phases(arena, info->phase_count, DSP_PRODUCT_OF(cycles));
  }
  actor.time = sequence_of(time);
  for (intptr_t i = 0; i < operand_count(node); i++) {
    MlirValue state = without_casts(operand(node, i));
    Shape shape = shape_of(state);
    actor.state_bytes += shape_bytes(&shape, element_of(state));
  }
  return actor;
}

static void find_nodes(Arena *arena, Model *model) {
  MlirOperation *ops = ops_of(body_of(model->function, 0));
  model->nodes = ARENA_NEW(arena, MlirOperation, arrlen(ops));
  model->infos = ARENA_NEW(arena, ActorInfo, arrlen(ops));
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    model->link_count += op_kind(ops[i]) == OP_CHANNEL;
    if (!is_node(ops[i]) || op_kind(ops[i]) == OP_CLUSTER)
      continue;
    int actor = model->graph.actor_count++;
    index_map_put(&model->places, ops[i].ptr, actor);
    model->nodes[actor] = ops[i];
    model->infos[actor] = actor_info(arena, ops[i]);
  }
  arrfree(ops);
}

static bool describe_parameters(Arena *arena, Model *model) {
  FlowParameter *parameters = ARENA_NEW(arena, FlowParameter, model->names.count);
  int modifiers[DSP_MAX_PARAMETERS] = {0};
  for (int actor = 0; actor < model->graph.actor_count; actor++) {
    const ActorInfo *info = &model->infos[actor];
    for (const Setting *s = info->settings; s < info->settings + info->setting_count; s++) {
      modifiers[s->parameter]++;
      parameters[s->parameter] = (FlowParameter){model->names.at[s->parameter],
                                                 mlirOperationGetLocation(model->nodes[actor]),
                                                 actor,
                                                 s->period,
                                                 s->least,
                                                 s->most,
                                                 s->values,
                                                 s->value_count};
    }
  }
  model->graph.parameters = parameters;
  model->graph.parameter_count = model->names.count;
  for (int i = 0; i < model->names.count; i++) {
    if (modifiers[i] != 1) {
      error_at(model->function, "one actor must set the parameter '%s', not %d", model->names.at[i],
               modifiers[i]);
      return false;
    }
  }
  return true;
}

static FlowEnd end_at(const Model *model, MlirValue handle, PortDirection direction, int index) {
  int actor = actor_of(model, handle);
  const ActorPort *port = &model->infos[actor].ports[direction][index];
  return (FlowEnd){actor, port->token.name, sequence_of(port->rate)};
}

static const char *end_name(Arena *arena, const Model *model, const FlowEnd *end) {
  const FlowActor *actor = &model->graph.actors[end->actor];
  return actor->kind == FLOW_ACTOR ? arena_format(arena, "%s.%s", actor->name, end->port)
                                   : actor->name;
}

static FlowChannel describe_channel(Arena *arena, const Model *model, MlirOperation op) {
  ChannelLink link = channel_link(op);
  FlowChannel channel = {.location = mlirOperationGetLocation(op),
                         .from = end_at(model, link.from, OUTPUTS, link.output),
                         .to = end_at(model, link.to, INPUTS, link.input),
                         .tokens = link.tokens.ptr ? known_extent(link.tokens, 0) : 0};
  channel.name = arena_format(arena, "%s -> %s", end_name(arena, model, &channel.from),
                              end_name(arena, model, &channel.to));
  const Port *token = &model->infos[channel.to.actor].ports[INPUTS][link.input].token;
  channel.token_size = shape_bytes(&token->shape, token->element);
  return channel;
}

static FlowChannel self_loop(Arena *arena, const Model *model, int actor) {
  const FlowActor *self = &model->graph.actors[actor];
  FlowSequence one =
      sequence_of(steady_phases(arena, model->infos[actor].phase_count, DSP_PRODUCT_OF(1)));
  return (FlowChannel){arena_format(arena, "%s -> %s", self->name, self->name),
                       self->location,
                       {actor, "done", one},
                       {actor, "ready", one},
                       .tokens = 1,
                       .is_implicit = true};
}

static void describe_channels(Arena *arena, Model *model) {
  FlowGraph *graph = &model->graph;
  FlowChannel *channels = ARENA_NEW(arena, FlowChannel, model->link_count + graph->actor_count);
  model->links = ARENA_NEW(arena, ChannelLink, model->link_count);
  FOR_EACH_OP (op, body_of(model->function, 0)) {
    if (op_kind(op) == OP_CHANNEL) {
      model->links[graph->channel_count] = channel_link(op);
      channels[graph->channel_count++] = describe_channel(arena, model, op);
    }
  }
  for (int actor = 0; actor < graph->actor_count; actor++)
    if (graph->actors[actor].kind == FLOW_ACTOR)
      channels[graph->channel_count++] = self_loop(arena, model, actor);
  graph->channels = channels;
}

static const char *channel_fault(const FlowGraph *graph, const FlowChannel *channel) {
  if (channel->tokens == DYNAMIC)
    return "needs a number of initial tokens that is known at compile time";
  if (dsp_cycle_sum(channel->from.rate.cycle) == 0 || dsp_cycle_sum(channel->to.rate.cycle) == 0)
    return "has an end that never moves a token";
  for (int i = 0; i < graph->parameter_count; i++)
    if (has_parameter(channel_parameters(channel), i) && graph->parameters[i].least < 1)
      return "has a rate with a parameter that may be below 1";
  return NULL;
}

static bool check_wiring(Arena *arena, const Model *model) {
  const FlowGraph *graph = &model->graph;
  int **feeds = ARENA_NEW(arena, int *, graph->actor_count);
  for (int actor = 0; actor < graph->actor_count; actor++)
    feeds[actor] = ARENA_NEW(arena, int, model->infos[actor].port_count[INPUTS]);
  for (int i = 0; i < model->link_count; i++) {
    const FlowChannel *channel = &graph->channels[i];
    feeds[channel->to.actor][model->links[i].input]++;
    const char *fault = channel_fault(graph, channel);
    if (fault) {
      report_at(channel->location, MlirDiagnosticError, "the channel %s %s", channel->name, fault);
      return false;
    }
  }
  for (int actor = 0; actor < graph->actor_count; actor++) {
    const ActorInfo *info = &model->infos[actor];
    for (int i = 0; i < info->port_count[INPUTS]; i++) {
      if (feeds[actor][i] != 1) {
        error_at(model->nodes[actor], "'%s' of '%s' needs one channel, not %d",
                 info->ports[INPUTS][i].token.name, info->name, feeds[actor][i]);
        return false;
      }
    }
  }
  return true;
}

bool build_model(Arena *arena, MlirOperation function, Model *model) {
  *model = (Model){
      function, parameter_names(function),
      .graph = {.name = function_name(function), .location = mlirOperationGetLocation(function)}};
  if (holds_op(function, OP_STAGE)) {
    error_at(function, "the streams of a graph must first become actors, by flow-stages");
    return false;
  }
  find_nodes(arena, model);
  if (!describe_parameters(arena, model))
    return false;
  FlowActor *actors = ARENA_NEW(arena, FlowActor, model->graph.actor_count);
  const int64_t *largest = largest_values(arena, &model->graph);
  for (int i = 0; i < model->graph.actor_count; i++)
    actors[i] = describe_actor(arena, model->nodes[i], &model->infos[i], largest);
  model->graph.actors = actors;
  describe_channels(arena, model);
  return check_wiring(arena, model) &&
         apply_times(arena, settings_of(function).times, &model->graph);
}

const bool *driven_actors(Arena *arena, const FlowGraph *graph) {
  bool *is_driven = ARENA_NEW(arena, bool, graph->actor_count);
  for (int i = 0; i < graph->actor_count; i++)
    is_driven[i] = graph->actors[i].kind == FLOW_INPUT;
  for (bool has_spread = true; has_spread;) {
    has_spread = false;
    for (const FlowChannel *c = graph->channels; c < graph->channels + graph->channel_count; c++) {
      has_spread |= is_driven[c->from.actor] && !is_driven[c->to.actor];
      is_driven[c->to.actor] |= is_driven[c->from.actor];
    }
    for (int p = 0; p < graph->parameter_count; p++) {
      for (int i = 0; is_driven[graph->parameters[p].modifier] && i < graph->actor_count; i++) {
        has_spread |= has_parameter(graph->actors[i].reads, p) && !is_driven[i];
        is_driven[i] |= has_parameter(graph->actors[i].reads, p);
      }
    }
  }
  return is_driven;
}
