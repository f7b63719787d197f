// The body of a cluster. Each channel that touches it is an array, which its producer sets and its
// consumer reads. Where there are initial tokens, those come first, and as many stay behind.
#include "lib/flow/fusion.h"

#include "dialect/ir/control.h"
#include "dialect/ir/lists.h"
#include "dialect/stream/ops.h"
#include "lib/flow/batch.h"
#include "lib/flow/product.h"

typedef struct {
  Builder b;
  Arena *arena;
  const Model *model;
  const FlowCluster *cluster;
  ActorInfo info;
  MlirValue values[DSP_MAX_PARAMETERS];
  Values *states;                // for each actor of the graph
  MlirValue *waiting, *produced; // for each channel
} Fuser;

typedef enum { ELSEWHERE, ENTERING, LEAVING, PASSING, STAYING } Course;

static Course course_of(const Fuser *f, int channel) {
  const FlowChannel *c = &f->model->graph.channels[channel];
  bool starts = place_in(f->cluster, c->from.actor) != DSP_NONE;
  bool ends = place_in(f->cluster, c->to.actor) != DSP_NONE;
  if (starts && ends)
    return f->model->links[channel].tokens.ptr ? STAYING : PASSING;
  return starts ? LEAVING : ends ? ENTERING : ELSEWHERE;
}

// The port of a member at one end of a channel, as a firing of the cluster uses it.
static ActorPort port_at(const Fuser *f, int channel, PortDirection direction) {
  const FlowChannel *c = &f->model->graph.channels[channel];
  const ChannelLink *link = &f->model->links[channel];
  const FlowEnd *end = direction == INPUTS ? &c->to : &c->from;
  const ActorInfo *member = &f->model->infos[end->actor];
  ActorPort port = member->ports[direction][direction == INPUTS ? link->input : link->output];
  port.token.name = arena_format(f->arena, "%s.%s", member->name, port.token.name);
  port.rate = steady_phases(f->arena, 1,
                            cluster_total(&f->model->graph, f->cluster, end->actor, &end->rate));
  return port;
}

static MlirValue receive(Fuser *f, MlirType type) {
  return block_add(&f->b, f->b.block, type);
}

static void receive_state(Fuser *f) {
  const Model *model = f->model;
  for (int actor = 0; actor < model->graph.actor_count; actor++) {
    if (place_in(f->cluster, actor) == DSP_NONE)
      continue;
    MlirOperation node = model->nodes[actor];
    MlirValue *state = ARENA_NEW(f->arena, MlirValue, operand_count(node));
    for (intptr_t i = 0; i < operand_count(node); i++)
      state[i] = receive(f, type_of(operand(node, i)));
    f->states[actor] = (Values){state, operand_count(node)};
  }
  for (int i = 0; i < model->link_count; i++)
    if (course_of(f, i) == STAYING)
      f->waiting[i] = receive(f, items_type(item_type(type_of(model->links[i].tokens)),
                                            model->graph.channels[i].tokens));
}

static void add_ports(Fuser *f) {
  for (int i = 0; i < f->model->link_count; i++) {
    Course course = course_of(f, i);
    if (course != ENTERING && course != LEAVING)
      continue;
    PortDirection direction = course == ENTERING ? INPUTS : OUTPUTS;
    ActorPort port = port_at(f, i, direction);
    f->info.ports[direction][f->info.port_count[direction]++] = port;
    if (course != ENTERING)
      continue;
    const FlowEnd *end = &f->model->graph.channels[i].to;
    const ActorInfo *member = &f->model->infos[end->actor];
    MlirBlock body = body_of(f->model->nodes[end->actor], 0);
    MlirValue own = argument(body, argument_count(body) - member->port_count[INPUTS] +
                                       f->model->links[i].input);
    // A single token stays one, so that a chain of elementwise actors is elementwise.
    bool is_single = constant_rate(&port.rate) == 1 && rank_of(own) == port.token.shape.rank;
    f->produced[i] = receive(f, (is_single ? token_type : tokens_type)(f->b.context, &port));
  }
}

static MlirValue tokens_of_firing(Fuser *f, int channel) {
  ActorPort port = port_at(f, channel, INPUTS);
  return phased_value(&f->b, &port.rate, ir_index(&f->b, 0), f->values);
}

static MlirValue all_tokens(Fuser *f, int channel) {
  if (!f->produced[channel].ptr)
    return f->waiting[channel];
  MlirValue produced =
      as_tokens(&f->b, f->arena, f->produced[channel], item_type(type_of(f->waiting[channel])));
  return joined_tokens(&f->b, f->arena, f->waiting[channel], produced);
}

static MlirValue consumed_tokens(Fuser *f, int channel) {
  return f->waiting[channel].ptr ? some_tokens(&f->b, all_tokens(f, channel), ir_index(&f->b, 0),
                                               tokens_of_firing(f, channel))
                                 : f->produced[channel];
}

static void fire_member(Fuser *f, int place) {
  const Model *model = f->model;
  int actor = f->cluster->members[place];
  const ActorInfo *info = &model->infos[actor];
  MlirValue *inputs = ARENA_NEW(f->arena, MlirValue, info->port_count[INPUTS]);
  for (int i = 0; i < model->link_count; i++)
    if (model->graph.channels[i].to.actor == actor)
      inputs[model->links[i].input] = consumed_tokens(f, i);
  Batch batch = {product_value(&f->b, &f->cluster->firings[place], f->values),
                 ir_index(&f->b, 0),
                 f->values,
                 f->states[actor],
                 {inputs, info->port_count[INPUTS]}};
  f->b.location = mlirOperationGetLocation(model->nodes[actor]);
  Values results = fire_batch(&f->b, f->arena, info, body_of(model->nodes[actor], 0), batch);
  f->states[actor].at = results.at;
  for (int i = 0; i < model->link_count; i++)
    if (model->graph.channels[i].from.actor == actor)
      f->produced[i] = results.at[batch.state.count + model->links[i].output];
}

static void yield_all(Fuser *f) {
  const Model *model = f->model;
  Builder *b = &f->b;
  MlirValue *yields = NULL;
  for (int actor = 0; actor < model->graph.actor_count; actor++)
    append_values(&yields, f->states[actor]);
  for (int i = 0; i < model->link_count; i++) {
    if (course_of(f, i) != STAYING)
      continue;
    MlirValue left = some_tokens(b, all_tokens(f, i), tokens_of_firing(f, i),
                                 ir_index(b, model->graph.channels[i].tokens));
    arrput(yields, ir_retype(b, left, type_of(f->waiting[i])));
  }
  for (int i = 0; i < model->link_count; i++)
    if (course_of(f, i) == LEAVING)
      arrput(yields, f->produced[i]);
  flow_yield(b, values_of(yields));
  arrfree(yields);
}

MlirOperation build_cluster(Arena *arena, const Model *model, const FlowCluster *cluster) {
  const FlowGraph *graph = &model->graph;
  Builder outside = builder_before(mlirBlockGetTerminator(body_of(model->function, 0)));
  outside.location = graph->actors[cluster->members[0]].location;
  Fuser f = {outside,
             arena,
             model,
             cluster,
             .info = {OP_CLUSTER,
                      cluster_name(arena, graph, cluster),
                      {ARENA_NEW(arena, ActorPort, model->link_count),
                       ARENA_NEW(arena, ActorPort, model->link_count)},
                      .phase_count = 1,
                      .reads = cluster_reads(graph, cluster)},
             .states = ARENA_NEW(arena, Values, graph->actor_count),
             .waiting = ARENA_NEW(arena, MlirValue, model->link_count),
             .produced = ARENA_NEW(arena, MlirValue, model->link_count)};
  MlirBlock body = block_like(&outside, NO_VALUES);
  builder_enter(&f.b, body);
  receive(&f, mlirIndexTypeGet(f.b.context));
  for (int i = 0; i < graph->parameter_count; i++)
    if (has_parameter(f.info.reads, i))
      f.values[i] = receive(&f, element_type(f.b.context, DSP_I64));
  receive_state(&f);
  add_ports(&f);
  MlirValue *members = ARENA_NEW(arena, MlirValue, cluster->count);
  for (int i = 0; i < cluster->count; i++) {
    fire_member(&f, i);
    members[i] = result(model->nodes[cluster->members[i]], 0);
  }
  yield_all(&f);
  return defining_op(
      flow_node(&outside, &f.info, &model->names, (Values){members, cluster->count}, body));
}

MlirOperation *recover_clusters(const Model *model, FlowClusters *clusters) {
  MlirOperation *ops = NULL;
  FOR_EACH_OP (op, body_of(model->function, 0)) {
    if (op_kind(op) != OP_CLUSTER)
      continue;
    int *members = ARENA_NEW(clusters->arena, int, operand_count(op));
    for (intptr_t i = 0; i < operand_count(op); i++)
      members[i] = actor_of(model, operand(op, i));
    arrput(clusters->all, solve_cluster(clusters, members, (int)operand_count(op)));
    arrput(ops, op);
  }
  return ops;
}
