// What a node says of itself, to and from its attributes. Text may hold anything, so reading
// checks.
#include "dialect/flow/ops.h"

#include <string.h>

static const char names_attribute[] = "flow.parameters";
static const char *const port_lists[] = {[INPUTS] = "inputs", [OUTPUTS] = "outputs"};

static intptr_t list_length(MlirAttribute list) {
  return list.ptr && mlirAttributeIsAArray(list) ? mlirArrayAttrGetNumElements(list) : 0;
}

// Frees the stb_ds array. An empty list is left out.
static MlirAttribute list_attribute(MlirContext context, MlirAttribute *items) {
  MlirAttribute list = items ? mlirArrayAttrGet(context, arrlen(items), items) : NO_ATTRIBUTE;
  arrfree(items);
  return list;
}

bool is_graph(MlirOperation function) {
  return attribute_of(function, names_attribute).ptr;
}

ParameterNames parameter_names(MlirOperation function) {
  MlirAttribute list = attribute_of(function, names_attribute);
  ParameterNames names = {0};
  for (; names.count < list_length(list) && names.count < DSP_MAX_PARAMETERS; names.count++)
    names.at[names.count] = string_or(mlirArrayAttrGetElement(list, names.count), "");
  return names;
}

void set_parameter_names(MlirOperation function, const ParameterNames *names) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute list[DSP_MAX_PARAMETERS];
  for (int i = 0; names && i < names->count; i++)
    list[i] = string_attribute(context, names->at[i]);
  set_attribute(function, names_attribute,
                names ? mlirArrayAttrGet(context, names->count, list) : NO_ATTRIBUTE);
}

void set_core(MlirOperation node, int core) {
  set_attribute(node, "core", integer_attribute(mlirOperationGetContext(node), core));
}

// Writing

typedef struct {
  MlirContext context;
  const ParameterNames *names;
} Writer;

static MlirAttribute write_powers(Writer w, const DspProduct *product) {
  MlirAttribute *factors = NULL;
  for (int i = 0; i < w.names->count; i++)
    for (int k = 0; k < product->powers[i]; k++)
      arrput(factors, string_attribute(w.context, w.names->at[i]));
  return list_attribute(w.context, factors);
}

static MlirAttribute write_phased(Writer w, const Phased *phased) {
  if (phased->phases.run_count == 0)
    return NO_ATTRIBUTE;
  int64_t *pairs = NULL;
  for (int32_t i = 0; i < phased->phases.run_count; i++) {
    arrput(pairs, phased->phases.runs[i].count);
    arrput(pairs, phased->phases.runs[i].value);
  }
  MlirAttribute phases = mlirDenseI64ArrayGet(w.context, arrlen(pairs), pairs);
  arrfree(pairs);
  return dictionary_attribute(
      w.context, ATTRIBUTES({"phases", phases}, {"times", write_powers(w, &phased->scale)}));
}

static MlirAttribute write_ports(Writer w, const ActorInfo *info, PortDirection direction) {
  MlirAttribute *ports = NULL;
  for (int i = 0; i < info->port_count[direction]; i++) {
    const ActorPort *port = &info->ports[direction][i];
    MlirType type = token_type(w.context, port);
    const char *element =
        element_of_type(type) == port->token.element ? NULL : element_name(port->token.element);
    Attributes entries = ATTRIBUTES(
        {"name", string_attribute(w.context, port->token.name)}, {"token", mlirTypeAttrGet(type)},
        {"element", string_attribute(w.context, element)}, {"rate", write_phased(w, &port->rate)});
    arrput(ports, dictionary_attribute(w.context, entries));
  }
  return list_attribute(w.context, ports);
}

static MlirAttribute write_settings(Writer w, const ActorInfo *info) {
  MlirContext context = w.context;
  MlirAttribute *settings = NULL;
  for (int i = 0; i < info->setting_count; i++) {
    const Setting *s = &info->settings[i];
    Attributes entries = ATTRIBUTES(
        {"name", string_attribute(context, w.names->at[s->parameter])},
        {"state", integer_attribute(context, s->state)},
        {"period", integer_attribute(context, s->period.factor)},
        {"times", write_powers(w, &s->period)}, {"least", integer_attribute(context, s->least)},
        {"most", integer_attribute(context, s->most)},
        {"values",
         s->values ? mlirDenseI64ArrayGet(context, s->value_count, s->values) : NO_ATTRIBUTE});
    arrput(settings, dictionary_attribute(context, entries));
  }
  return list_attribute(context, settings);
}

MlirValue flow_node(Builder *b, const ActorInfo *info, const ParameterNames *names, Values operands,
                    MlirBlock body) {
  Writer w = {b->context, names};
  DspProduct reads = DSP_PRODUCT_OF(1);
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    reads.powers[i] = (int8_t)(info->reads >> i & 1);
  Attributes attributes = ATTRIBUTES(
      {"name", string_attribute(w.context, info->name)},
      {port_lists[INPUTS], write_ports(w, info, INPUTS)},
      {port_lists[OUTPUTS], write_ports(w, info, OUTPUTS)}, {"reads", write_powers(w, &reads)},
      {"sets", write_settings(w, info)}, {"time", write_phased(w, &info->time)},
      {"operation", string_attribute(w.context, info->operation)},
      {"pin", string_attribute(w.context, info->pin)});
  MlirType handle = mlirNoneTypeGet(w.context);
  return result(build_op(b, (OpSpec){info->kind, operands, &handle, 1, attributes, {body}, 0}), 0);
}

// Reading

typedef struct {
  Arena *arena;
  ParameterNames names;
  ActorInfo *info;
  const char *fault;
} Reader;

static void expect(Reader *r, bool condition, const char *fault) {
  if (!condition && !r->fault)
    r->fault = fault;
}

static int read_parameter(Reader *r, MlirAttribute name) {
  for (int i = 0; i < r->names.count; i++)
    if (strcmp(r->names.at[i], string_or(name, "")) == 0)
      return i;
  expect(r, false, "names a parameter that 'flow.parameters' does not list");
  return 0;
}

static DspProduct read_product(Reader *r, int64_t factor, MlirAttribute names) {
  DspProduct product = DSP_PRODUCT_OF(factor);
  expect(r, list_length(names) <= INT8_MAX, "has too many factors in a product");
  for (intptr_t i = 0; !r->fault && i < list_length(names); i++)
    product.powers[read_parameter(r, mlirArrayAttrGetElement(names, i))]++;
  return product;
}

static const int64_t *read_integers(Reader *r, MlirAttribute list, int *count) {
  *count =
      list.ptr && mlirAttributeIsADenseI64Array(list) ? (int)mlirDenseArrayGetNumElements(list) : 0;
  int64_t *integers = *count ? ARENA_NEW(r->arena, int64_t, *count) : NULL;
  for (int i = 0; i < *count; i++)
    integers[i] = mlirDenseI64ArrayGetElement(list, i);
  return integers;
}

static Phased read_phased(Reader *r, MlirAttribute entries) {
  int count = 0;
  const int64_t *pairs = read_integers(r, entry_of(entries, "phases"), &count);
  expect(r, count > 0 && count % 2 == 0, "needs pairs of a number of phases and their value");
  DspRun *runs = ARENA_NEW(r->arena, DspRun, count / 2);
  double phases = 0;
  double sum = 0;
  for (ptrdiff_t i = 0; i < count / 2; i++) {
    runs[i] = (DspRun){pairs[2 * i], pairs[2 * i + 1]};
    expect(r, runs[i].count > 0 && runs[i].value >= 0, "has a negative rate or time, or no phase");
    phases += (double)runs[i].count;
    sum += (double)runs[i].count * (double)runs[i].value;
  }
  expect(r, phases < 0x1p52 && sum < 0x1p62, "has rates or times that overflow");
  if (r->info->phase_count == 0 && !r->fault)
    r->info->phase_count = (int64_t)phases;
  expect(r, phases == (double)r->info->phase_count, "needs equally many phases everywhere");
  return (Phased){{runs, count / 2}, read_product(r, 1, entry_of(entries, "times"))};
}

static ActorPort read_port(Reader *r, MlirAttribute entries) {
  ActorPort port = {.token.name = string_or(entry_of(entries, "name"), ""),
                    .rate = read_phased(r, entry_of(entries, "rate"))};
  MlirAttribute token = entry_of(entries, "token");
  bool is_typed =
      token.ptr && mlirAttributeIsAType(token) && is_supported_type(mlirTypeAttrGetValue(token));
  expect(r, is_typed, "needs tokens of the language's types");
  if (!is_typed)
    return port;
  MlirType type = mlirTypeAttrGetValue(token);
  port.token.element = element_of_type(type);
  port.token.shape = shape_of_type(type);
  element_named(string_or(entry_of(entries, "element"), ""), &port.token.element);
  expect(r,
         shape_size(&port.token.shape) > 0 && port.token.shape.rank < DSP_MAX_RANK &&
             mlirTypeEqual(token_type(mlirTypeGetContext(type), &port), type),
         "needs tokens of a fixed shape, and of the element that it names");
  return port;
}

static Setting read_setting(Reader *r, MlirAttribute entries) {
  Setting s = {.parameter = read_parameter(r, entry_of(entries, "name")),
               .state = (int)integer_or(entry_of(entries, "state"), 0),
               .period = read_product(r, integer_or(entry_of(entries, "period"), 1),
                                      entry_of(entries, "times")),
               .least = integer_or(entry_of(entries, "least"), 1),
               .most = integer_or(entry_of(entries, "most"), 1)};
  s.values = read_integers(r, entry_of(entries, "values"), &s.value_count);
  expect(r, s.period.factor > 0 && s.least <= s.most, "sets a parameter never, or to no value");
  return s;
}

const char *read_actor_info(Arena *arena, MlirOperation node, ActorInfo *info) {
  Reader r = {arena, parameter_names(mlirOperationGetParentOperation(node)), info, NULL};
  *info = (ActorInfo){.kind = op_kind(node),
                      .name = string_or(attribute_of(node, "name"), ""),
                      .operation = string_or(attribute_of(node, "operation"), NULL),
                      .pin = string_or(attribute_of(node, "pin"), NULL),
                      .core = (int)integer_or(attribute_of(node, "core"), 0)};
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++) {
    MlirAttribute ports = attribute_of(node, port_lists[direction]);
    info->port_count[direction] = (int)list_length(ports);
    info->ports[direction] = ARENA_NEW(arena, ActorPort, list_length(ports));
    for (intptr_t i = 0; i < list_length(ports); i++)
      info->ports[direction][i] = read_port(&r, mlirArrayAttrGetElement(ports, i));
  }
  if (attribute_of(node, "time").ptr)
    info->time = read_phased(&r, attribute_of(node, "time"));
  info->phase_count += info->phase_count == 0;
  DspProduct reads = read_product(&r, 1, attribute_of(node, "reads"));
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    info->reads |= (uint32_t)(reads.powers[i] > 0) << i;
  MlirAttribute settings = attribute_of(node, "sets");
  info->setting_count = (int)list_length(settings);
  info->settings = ARENA_NEW(arena, Setting, info->setting_count);
  for (int i = 0; i < info->setting_count; i++)
    info->settings[i] = read_setting(&r, mlirArrayAttrGetElement(settings, i));
  return r.fault;
}

ActorInfo actor_info(Arena *arena, MlirOperation node) {
  ActorInfo info;
  read_actor_info(arena, node, &info);
  return info;
}
