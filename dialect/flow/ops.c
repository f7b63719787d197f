#include "dialect/flow/ops.h"

#include "dialect/stream/ops.h"

// Up to this many runs, comparisons find a phase's value as fast as a table does.
enum { MAX_COMPARED_RUNS = 4, MAX_TABULATED_PHASES = 1 << 16 };

Phased steady_phases(Arena *arena, int64_t count, DspProduct value) {
  DspRun run = {count, value.factor};
  value.factor = 1;
  return (Phased){{arena_copy(arena, &run, sizeof run), 1}, value};
}

int64_t constant_rate(const Phased *rate) {
  bool is_constant = rate->phases.run_count == 1 && dsp_product_is_constant(&rate->scale);
  return is_constant ? rate->phases.runs[0].value : DYNAMIC;
}

bool is_node(MlirOperation op) {
  OpKind kind = op_kind(op);
  return op_kind_has(kind, TRAIT_FLOW) && kind != OP_CHANNEL && kind != OP_FLOW_YIELD;
}

int state_count(const ActorInfo *info, MlirBlock body) {
  return (int)argument_count(body) - first_state_argument(info) - info->port_count[INPUTS];
}

void flow_channel(Builder *b, ChannelLink link) {
  build_effect(b, OP_CHANNEL,
               (Values){(MlirValue[]){link.from, link.to, link.tokens}, link.tokens.ptr ? 3 : 2},
               ATTRIBUTES({"output", integer_attribute(b->context, link.output)},
                          {"input", integer_attribute(b->context, link.input)}));
}

ChannelLink channel_link(MlirOperation channel) {
  return (ChannelLink){operand(channel, 0), operand(channel, 1),
                       (int)integer_or(attribute_of(channel, "output"), 0),
                       (int)integer_or(attribute_of(channel, "input"), 0),
                       operand_count(channel) > 2 ? operand(channel, 2) : NO_VALUE};
}

void flow_yield(Builder *b, Values values) {
  build_effect(b, OP_FLOW_YIELD, values, NO_ATTRIBUTES);
}

MlirValue product_value(Builder *b, const DspProduct *product, const MlirValue *values) {
  MlirValue value = ir_index(b, product->factor);
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    for (int k = 0; k < product->powers[i]; k++)
      value = ir_mul(b, value, ir_to_index(b, values[i]));
  return value;
}

static MlirValue look_up_phase(Builder *b, DspPhases phases, MlirValue phase) {
  int64_t *table = NULL;
  for (int32_t i = 0; i < phases.run_count; i++)
    for (int64_t k = 0; k < phases.runs[i].count; k++)
      arrput(table, phases.runs[i].value);
  MlirType type = array_type(element_type(b->context, DSP_I64), &(Shape){1, {arrlen(table)}});
  MlirValue values = ir_dense_constant(b, dense_attribute(type, table));
  arrfree(table);
  return ir_to_index(b, ir_extract(b, values, &phase));
}

static MlirValue compare_phase(Builder *b, DspPhases phases, MlirValue phase) {
  MlirValue value = ir_index(b, phases.runs[0].value);
  int64_t start = phases.runs[0].count;
  for (int32_t i = 1; i < phases.run_count; start += phases.runs[i++].count)
    value = ir_select(b, ir_compare(b, GREATER_EQUAL, phase, ir_index(b, start)),
                      ir_index(b, phases.runs[i].value), value);
  return value;
}

MlirValue phased_value(Builder *b, const Phased *phased, MlirValue phase, const MlirValue *values) {
  bool tabulates = phased->phases.run_count > MAX_COMPARED_RUNS &&
                   dsp_phase_count(phased->phases) <= MAX_TABULATED_PHASES &&
                   !constant_integer(phase, &(int64_t){0});
  return ir_mul(b, (tabulates ? look_up_phase : compare_phase)(b, phased->phases, phase),
                product_value(b, &phased->scale, values));
}

MlirType token_type(MlirContext context, const ActorPort *port) {
  return array_type(element_type(context, port->token.element), &port->token.shape);
}

MlirType tokens_type(MlirContext context, const ActorPort *port) {
  return items_type(token_type(context, port), constant_rate(&port->rate));
}
