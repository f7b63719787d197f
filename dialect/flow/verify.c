// What TableGen cannot say of the flow operations. What concerns the whole graph is checked when it
// is analysed.
#include "dialect/dsp/remarks.h"
#include "dialect/flow/ops.h"
#include "dialect/glue/shims.h"
#include "dialect/stream/ops.h"

static bool holds_tokens(MlirValue value, const ActorPort *port) {
  MlirType type = type_of(value);
  MlirType token = token_type(mlirTypeGetContext(type), port);
  int64_t rate = constant_rate(&port->rate);
  if (mlirTypeEqual(type, token))
    return rate == 1;
  return is_supported_type(type) && is_array(value) && mlirTypeEqual(item_type(type), token) &&
         (length_of(value, 0) == DYNAMIC || length_of(value, 0) == rate);
}

static const char *verify_parameters(const ActorInfo *info, MlirBlock body) {
  int first = first_state_argument(info);
  MlirType integer = element_type(mlirTypeGetContext(type_of(argument(body, 0))), DSP_I64);
  bool fits = mlirTypeIsAIndex(type_of(argument(body, 0)));
  for (int i = 1; i < first; i++)
    fits &= mlirTypeEqual(type_of(argument(body, i)), integer);
  uint32_t own = 0;
  for (int i = 0; fits && i < info->setting_count; i++) {
    int state = info->settings[i].state;
    fits = state >= 0 && state < state_count(info, body) &&
           mlirTypeEqual(type_of(argument(body, first + state)), integer);
    own |= UINT32_C(1) << info->settings[i].parameter;
  }
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++)
    for (int i = 0; i < info->port_count[direction]; i++)
      for (int k = 0; k < DSP_MAX_PARAMETERS; k++)
        fits &= info->ports[direction][i].rate.scale.powers[k] == 0 || (info->reads | own) >> k & 1;
  return fits && !(own & info->reads) ? NULL
                                      : "must receive its phase as an index, and hold each of its "
                                        "parameters once, as an i64";
}

static const char *verify_firing(MlirOperation op, const ActorInfo *info) {
  MlirBlock body = body_of(op, 0);
  MlirOperation end = mlirBlockGetTerminator(body);
  int first = first_state_argument(info);
  int states = state_count(info, body);
  if (states < 0 || operand_count(end) != states + info->port_count[OUTPUTS] ||
      (info->kind == OP_ACTOR && operand_count(op) != states))
    return "must receive its phase, parameters, state and inputs, and yield its state and outputs";
  for (int i = 0; i < states; i++) {
    MlirType type = type_of(argument(body, first + i));
    if (!is_supported_type(type) || !mlirTypeEqual(type, type_of(operand(end, i))) ||
        (info->kind == OP_ACTOR && !mlirTypeEqual(type, type_of(operand(op, i)))))
      return "must receive and yield the types of its state";
  }
  bool fits = true;
  for (int i = 0; i < info->port_count[INPUTS]; i++)
    fits &= holds_tokens(argument(body, first + states + i), &info->ports[INPUTS][i]);
  for (int i = 0; i < info->port_count[OUTPUTS]; i++)
    fits &= holds_tokens(operand(end, states + i), &info->ports[OUTPUTS][i]);
  return fits ? verify_parameters(info, body) : "must receive and yield the tokens of its ports";
}

static const char *verify_node(Arena *arena, MlirOperation op) {
  ActorInfo info;
  const char *fault = read_actor_info(arena, op, &info);
  if (fault)
    return fault;
  if (mlirOperationGetNumRegions(op) > 0 &&
      op_kind(mlirBlockGetTerminator(body_of(op, 0))) != OP_FLOW_YIELD)
    return "has a body that ends in 'flow.yield'";
  if (info.kind == OP_ACTOR || info.kind == OP_CLUSTER)
    return verify_firing(op, &info);
  bool fits = info.setting_count == 0 && info.reads == 0 && info.phase_count == 1 &&
              info.port_count[INPUTS] <= (info.kind != OP_INPUT) &&
              info.port_count[OUTPUTS] <= (info.kind != OP_OUTPUT) &&
              (info.kind == OP_STAGE || info.port_count[INPUTS] + info.port_count[OUTPUTS] == 1);
  for (PortDirection direction = INPUTS; fits && direction <= OUTPUTS; direction++)
    fits = info.port_count[direction] == 0 || constant_rate(&info.ports[direction][0].rate) == 1;
  return fits ? NULL : "has other ports than its kind needs";
}

// Null if there is none.
static MlirType token_at(Arena *arena, MlirValue node, PortDirection direction, int index) {
  MlirOperation op = defining_op(node);
  ActorInfo info;
  if (!is_node(op) || op_kind(op) == OP_CLUSTER || read_actor_info(arena, op, &info) || index < 0 ||
      index >= info.port_count[direction])
    return (MlirType){0};
  return token_type(mlirOperationGetContext(op), &info.ports[direction][index]);
}

static const char *verify_channel(Arena *arena, MlirOperation op) {
  ChannelLink link = channel_link(op);
  MlirType sent = token_at(arena, link.from, OUTPUTS, link.output);
  MlirType received = token_at(arena, link.to, INPUTS, link.input);
  if (!sent.ptr || !received.ptr)
    return "must lead from an output of an actor to an input";
  bool agrees = mlirTypeEqual(sent, received);
  if (link.tokens.ptr)
    agrees &= is_supported_type(type_of(link.tokens)) && is_array(link.tokens) &&
              mlirTypeEqual(item_type(type_of(link.tokens)), sent);
  return agrees ? NULL : "must have tokens of one type";
}

bool flow_verify(MlirOperation op) {
  Arena arena = {0};
  MlirOperation function = mlirOperationGetParentOperation(op);
  const char *fault = op_kind(function) != OP_FUNC || !is_graph(function)
                          ? "belongs in a function with the attribute 'flow.parameters'"
                          : (is_node(op) ? verify_node : verify_channel)(&arena, op);
  if (fault)
    error_at(op, "'%s' op %s", op_kind_name(op_kind(op)), fault);
  arena_free(&arena);
  return !fault;
}
