// flow-outline: a function for each unit, with the arguments that lib/runtime/graph.h lists. What a
// body uses from around it is copied if it is a constant, and otherwise computed once, at the
// start.
#include "lib/flow/outline.h"

#include "dialect/ir/control.h"
#include "dialect/ir/lists.h"
#include "dialect/stream/ops.h"
#include "lib/flow/batch.h"
#include "lib/passes.h"

#include <string.h>

typedef struct {
  Arena *arena;
  const Model *model;
  CompiledGraph *compiled;
  MlirValue *initial; // stb_ds array
} Outliner;

static bool is_literal(MlirValue value) {
  MlirOperation op = defining_op(without_casts(value));
  return op_kind(op) == OP_CONSTANT || op_kind(op) == OP_COMPLEX_CONSTANT ||
         op_kind(op) == OP_POISON;
}

// Functions take and return no indices, and a length that is known belongs in the type.
static MlirValue exported(const Outliner *o, MlirValue value) {
  Builder b = builder_before(mlirBlockGetTerminator(body_of(o->model->function, 0)));
  Extents extents = extents_of(&b, value);
  Shape shape = shape_from(&extents);
  return mlirTypeIsAIndex(type_of(value))
             ? ir_to_i64(&b, value)
             : ir_retype(&b, value, array_type(scalar_type_of(type_of(value)), &shape));
}

static MlirValue imported(Outliner *o, Builder *b, MlirValue value) {
  if (is_literal(value)) {
    MlirValue copy =
        result(build_insert(b, mlirOperationClone(defining_op(without_casts(value)))), 0);
    return ir_retype(b, copy, type_of(value));
  }
  arrput(o->initial, exported(o, value));
  MlirValue given = block_add(b, b->block, type_of(arrlast(o->initial)));
  return mlirTypeIsAIndex(type_of(value)) ? ir_to_index(b, given)
                                          : ir_retype(b, given, type_of(value));
}

// A copy of the node that needs nothing from the graph's function.
static MlirOperation detached(Outliner *o, Builder *b, MlirOperation node) {
  MlirOperation copy = mlirOperationClone(node);
  MlirOperation *ops = ops_within(copy);
  ValueMap imports = {0};
  for (ptrdiff_t i = 0; i + 1 < arrlen(ops); i++) {
    for (intptr_t k = 0; k < operand_count(ops[i]); k++) {
      MlirValue value = operand(ops[i], k);
      if (is_defined_inside(value, copy))
        continue;
      if (mlirValueEqual(value_map_get(&imports, value), value))
        value_map_put(&imports, value, imported(o, b, value));
      mlirOperationSetOperand(ops[i], k, value_map_get(&imports, value));
    }
  }
  value_map_free(&imports);
  arrfree(ops);
  return copy;
}

static MlirValue control_at(Builder *b, MlirValue control, int place) {
  return ir_extract(b, control, (MlirValue[]){ir_index(b, place)});
}

// The port of an actor at each of its channels, as an stb_ds array. A cluster has them in that
// order.
static int *ports_by_channel(const Outliner *o, const ActorInfo *info, int unit,
                             PortDirection direction) {
  int *ports = NULL;
  for (int i = 0; info->kind == OP_CLUSTER && i < info->port_count[direction]; i++)
    arrput(ports, i);
  for (int i = 0; i < o->model->link_count; i++) {
    const FlowChannel *channel = &o->model->graph.channels[i];
    if (unit == (direction == INPUTS ? channel->to : channel->from).actor)
      arrput(ports, direction == INPUTS ? o->model->links[i].input : o->model->links[i].output);
  }
  return ports;
}

static bool sets_own_rate(const DspGraph *graph, int unit) {
  for (int i = 0; i < graph->parameter_count; i++)
    if (graph->parameters[i].modifier == unit && graph->parameters[i].sets_own_rate)
      return true;
  return false;
}

static Batch receive_batch(const Outliner *o, Builder *b, const ActorInfo *info, int unit,
                           MlirBlock body) {
  MlirValue control = argument(b->block, 0);
  MlirValue *values = ARENA_NEW(o->arena, MlirValue, DSP_MAX_PARAMETERS);
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    values[i] = info->reads >> i & 1 ? control_at(b, control, DSP_CONTROL_VALUES + i) : NO_VALUE;
  MlirValue *state = ARENA_NEW(o->arena, MlirValue, state_count(info, body));
  for (int i = 0; i < state_count(info, body); i++)
    state[i] = block_add(b, b->block, type_of(argument(body, first_state_argument(info) + i)));
  bool fires_once =
      o->compiled->units[unit].most == 1 || sets_own_rate(&o->compiled->runtime, unit);
  MlirValue *inputs = ARENA_NEW(o->arena, MlirValue, info->port_count[INPUTS]);
  int *ports = ports_by_channel(o, info, unit, INPUTS);
  for (ptrdiff_t i = 0; i < arrlen(ports); i++) {
    const ActorPort *port = &info->ports[INPUTS][ports[i]];
    inputs[ports[i]] = block_add(b, b->block,
                                 items_type(token_type(b->context, port),
                                            fires_once ? constant_rate(&port->rate) : DYNAMIC));
  }
  arrfree(ports);
  return (Batch){fires_once ? ir_index(b, 1)
                            : ir_to_index(b, control_at(b, control, DSP_CONTROL_COUNT)),
                 ir_to_index(b, control_at(b, control, DSP_CONTROL_PHASE)),
                 values,
                 {state, state_count(info, body)},
                 {inputs, info->port_count[INPUTS]}};
}

static void outline_unit(Outliner *o, int unit, MlirOperation node) {
  ActorInfo info = actor_info(o->arena, node);
  Builder outside =
      builder_at_end(mlirOperationGetBlock(o->model->function), mlirOperationGetLocation(node));
  Builder b = builder_at_end(block_like(&outside, NO_VALUES), outside.location);
  Shape control = {1, {DSP_CONTROL_VALUES + o->model->names.count}};
  block_add(&b, b.block, array_type(element_type(b.context, DSP_I64), &control));
  DspUnit *described = &o->compiled->units[unit];
  described->first_constant = (int32_t)arrlen(o->initial);
  MlirOperation copy = detached(o, &b, node);
  described->constant_count = (int32_t)arrlen(o->initial) - described->first_constant;

  Batch batch = receive_batch(o, &b, &info, unit, body_of(copy, 0));
  Values results = fire_batch(&b, o->arena, &info, body_of(copy, 0), batch);
  mlirOperationDestroy(copy);
  MlirValue *returned = NULL;
  append_values(&returned, (Values){results.at, batch.state.count});
  int *ports = ports_by_channel(o, &info, unit, OUTPUTS);
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    arrput(returned, as_tokens(&b, o->arena, results.at[batch.state.count + ports[i]],
                               token_type(b.context, &info.ports[OUTPUTS][ports[i]])));
  ir_return(&b, values_of(returned));
  arrfree(ports);
  arrfree(returned);
  o->compiled->functions[unit] =
      arena_format(o->arena, "%s.%d.%s", function_name(o->model->function), unit, info.name);
  erase_dead_ops(ir_function(&outside, o->compiled->functions[unit], b.block), false);
}

// No member can fire without the whole if one of them, which fires once, takes all that enters and
// drives the rest; or if the graph only ever makes whole iterations.
static bool leaves_remainders(const Outliner *o, const FlowCluster *cluster) {
  const FlowGraph *graph = &o->model->graph;
  bool has_remainders =
      cluster->firings[0].factor > 1 || !dsp_product_is_constant(cluster->firings);
  for (int i = 0; i < cluster->count; i++) {
    bool is_fed = i == 0;
    for (int k = 0; k < o->model->link_count; k++) {
      const FlowChannel *channel = &graph->channels[k];
      bool is_inner = place_in(cluster, channel->from.actor) != DSP_NONE;
      is_fed |= channel->to.actor == cluster->members[i];
      has_remainders |=
          channel->to.actor == cluster->members[i] && (is_inner ? channel->tokens > 0 : i > 0);
    }
    // A phase that consumes nothing is not driven.
    const DspActor *member = &o->compiled->runtime.actors[cluster->members[i]];
    has_remainders |= !is_fed || member->beat_count > 1 || member->phase_count > 1;
  }
  return has_remainders && o->compiled->runtime.input_count > 0;
}

static void return_initial_values(Outliner *o) {
  MlirOperation function = o->model->function;
  MlirOperation *ops = ops_of(body_of(function, 0));
  Builder b = builder_before(arrlast(ops));
  ir_return(&b, values_of(o->initial));
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--)
    if (op_kind_has(op_kind(ops[i]), TRAIT_FLOW) || op_kind(ops[i]) == OP_RETURN)
      mlirOperationDestroy(ops[i]);
  arrfree(ops);
  set_parameter_names(function, NULL);
  set_attribute(function, "res_attrs", NO_ATTRIBUTE);
  function_update_type(function);
  erase_dead_ops(function, false);

  DspArray *types = ARENA_NEW(o->arena, DspArray, arrlen(o->initial));
  for (ptrdiff_t i = 0; i < arrlen(o->initial); i++) {
    Shape shape = shape_of(o->initial[i]);
    types[i] = (DspArray){.rank = shape.rank, .element = element_of(o->initial[i])};
    memcpy(types[i].shape, shape.lengths, sizeof types[i].shape);
  }
  o->compiled->runtime.initial_types = types;
  o->compiled->runtime.initial_count = (int32_t)arrlen(o->initial);
}

static void outline_model(Arena *arena, const Model *model, CompiledGraph *compiled) {
  FlowClusters clusters = {arena, &model->graph, &compiled->analysis, .all = NULL};
  MlirOperation *fused = recover_clusters(model, &clusters);
  Outliner o = {arena, model, compiled, NULL};
  describe_graph(model, &clusters, compiled, &o.initial);
  compiled->clusters =
      arena_copy(arena, clusters.all, arrlenu(clusters.all) * sizeof *clusters.all);
  compiled->functions = ARENA_NEW(arena, const char *, compiled->runtime.unit_count);
  int actors = model->graph.actor_count;
  for (int i = 0; i < actors; i++) {
    int cluster = cluster_of(&clusters, i);
    if (model->infos[i].kind == OP_ACTOR &&
        (cluster == DSP_NONE || leaves_remainders(&o, &clusters.all[cluster])))
      outline_unit(&o, i, model->nodes[i]);
  }
  for (int i = 0; i < arrlen(fused); i++)
    outline_unit(&o, actors + i, fused[i]);
  return_initial_values(&o);
  arrfree(o.initial);
  arrfree(clusters.all);
  arrfree(fused);
}

CompiledGraph *outline_graph(Arena *arena, MlirOperation function) {
  CompiledGraph *compiled = ARENA_NEW(arena, CompiledGraph, 1);
  Model model;
  bool is_sound = build_model(arena, function, &model);
  compiled->graph = model.graph;
  if (is_sound)
    compiled->analysis = analyze_graph(arena, &compiled->graph, true);
  is_sound &= compiled->analysis.verdict == FLOW_SOUND;
  if (is_sound)
    outline_model(arena, &model, compiled);
  model_free(&model);
  return is_sound ? compiled : NULL;
}

bool pass_flow_outline(MlirOperation module) {
  Arena arena = {0};
  MlirOperation *functions = graphs_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++)
    done = outline_graph(&arena, functions[i]);
  arrfree(functions);
  arena_free(&arena);
  return done;
}
