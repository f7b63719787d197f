// Reads a configuration, and checks that it connects the cores as the graph does. Whether its
// numbers are right shows only when it runs.
#include "lib/soc/config_reader.h"

#include "dialect/support/integers.h"
#include "lib/flow/phases_text.h"

#include <inttypes.h>
#include <string.h>

static const char *const PORT_KEYS[] = {[INPUTS] = "receivers", [OUTPUTS] = "senders"};

// Stops at the first fault, so each item may rely on all that was read before it.
#define FOR_EACH_ITEM(item, list)                                                                  \
  for (const JsonNode *(item) = list_item(list, 0);                                                \
       (item)->index < (size_t)as_list_length((item)->parent, 0, MOST_ITEMS);                      \
       (item) = list_item((item)->parent, (item)->index + 1))

static const char *required_name(const JsonNode *object, const char *key) {
  return as_name(required_field(object, key), "");
}

static int read_site(const Design *d, const JsonNode *object, const char *key) {
  const char *name = required_name(object, key);
  for (int site = 0; site < d->site_count; site++)
    if (strcmp(d->sites[site].name, name) == 0)
      return site;
  reject(field(object, key), "is neither a core of the platform nor io.NAME for a graph's port");
  return 0;
}

static bool is_at(const Design *d, int channel, PortDirection way, const CoreConfig *core) {
  return d->site_of[end_of(&d->graph.channels[channel], way)->actor] == core->site;
}

static void read_buffer(const Design *d, const JsonNode *node, CoreConfig *core) {
  const Site *site = &d->sites[core->site];
  const char *name = required_name(as_object(node, KEYS("channel", "address", "size")), "channel");
  int c = 0;
  while (c < d->graph.channel_count && strcmp(d->graph.channels[c].name, name) != 0)
    c++;
  if (c == d->graph.channel_count || !(is_at(d, c, INPUTS, core) || is_at(d, c, OUTPUTS, core))) {
    reject(field(node, "channel"),
           "is no channel with an end on %s, as the graph is mapped and fused", site->name);
    return;
  }
  if (buffer_of(core, c) != DSP_NONE)
    reject(node, "is the second buffer for '%s'", name);
  const FlowChannel *channel = &d->graph.channels[c];
  int64_t tokens = greater(is_at(d, c, INPUTS, core) ? channel->tokens : 0, 1);
  Buffer buffer = {.channel = c};
  buffer.address = as_integer(required_field(node, "address"), site->state_bytes, site->memory, 0);
  buffer.size = as_integer(required_field(node, "size"), greater(tokens * channel->token_size, 1),
                           DSP_UNBOUNDED, 1);
  if (buffer.address + buffer.size > site->memory)
    reject(node, "ends beyond the %" PRId64 " bytes of memory on %s", site->memory, site->name);
  APPEND(d->arena, core->buffers, core->buffer_count, buffer);
}

// DSP_NONE after a fault.
static int read_buffer_index(const JsonNode *node, const CoreConfig *core) {
  int buffer = read_index(node, "buffer", core->buffer_count, "buffers");
  return node->file->has_failed ? DSP_NONE : buffer;
}

static void read_port(const ChipConfig *config, const JsonNode *node, PortDirection way,
                      CoreConfig *core) {
  const Design *d = config->design;
  as_object(node, way == INPUTS ? KEYS("buffer", "peer", "port", "credits")
                                : KEYS("buffer", "peer", "port"));
  Endpoint port = {.buffer = read_buffer_index(node, core)};
  if (port.buffer == DSP_NONE)
    return;
  int channel = core->buffers[port.buffer].channel;
  if (!crosses(d, channel) || !is_at(d, channel, way, core))
    reject(node, "has the buffer of '%s', which does not %s this core",
           d->graph.channels[channel].name, way == INPUTS ? "enter" : "leave");
  if (port_of(core, way, port.buffer) != DSP_NONE)
    reject(node, "is the second for its buffer");
  port.peer = core_at(config, read_site(d, node, "peer"));
  port.peer_port = (int)as_integer(required_field(node, "port"), 0, MOST_ITEMS, 0);
  if (way == INPUTS)
    port.credits = as_integer(required_field(node, "credits"), 0, INT32_MAX, 0);
  APPEND(d->arena, core->ports[way], core->port_count[way], port);
}

static FlowSequence read_phases(Arena *arena, const JsonNode *node) {
  const char *text = json_is_string(node->value)
                         ? as_name(node, "0")
                         : arena_format(arena, "%" PRId64, as_integer(node, 0, INT32_MAX, 0));
  FlowSequence counts = {0};
  const char *fault = parse_sequence(arena, text, &counts);
  if (fault || counts.start.run_count > 0)
    reject(node, "must be a number, or one for each phase as in \"0,5*600\"");
  return counts;
}

static void read_access(const Design *d, const JsonNode *node, PortDirection way,
                        const CoreConfig *core, Configuration *c) {
  Access access = {.buffer = read_buffer_index(as_object(node, NULL), core)};
  if (access.buffer == DSP_NONE)
    return;
  const FlowChannel *channel = &d->graph.channels[core->buffers[access.buffer].channel];
  if (end_of(channel, way)->actor != c->actor)
    reject(node, "has the buffer of '%s', which '%s' does not %s", channel->name,
           d->graph.actors[c->actor].name, way == INPUTS ? "read" : "write");
  for (int i = 0; i < c->access_count[way]; i++)
    if (c->accesses[way][i].buffer == access.buffer)
      reject(node, "is the second for its buffer");
  bool grants = port_of(core, INPUTS, access.buffer) != DSP_NONE;
  as_object(node, grants ? KEYS("buffer", "count", "credits", "scale")
                         : KEYS("buffer", "count", "scale"));
  access.count = read_phases(d->arena, required_field(node, "count"));
  access.credits = read_phases(d->arena, (grants ? required_field : field)(node, "credits"));
  access.count.scale = access.credits.scale = read_count(d, field(node, "scale"));
  APPEND(d->arena, c->accesses[way], c->access_count[way], access);
}

static void read_configuration(const Design *d, const JsonNode *node, CoreConfig *core) {
  const char *name =
      required_name(as_object(node, KEYS("actor", "values", "takes", "gives")), "actor");
  Configuration c = {0};
  while (c.actor < d->graph.actor_count &&
         (d->site_of[c.actor] != core->site || strcmp(d->graph.actors[c.actor].name, name) != 0))
    c.actor++;
  if (c.actor == d->graph.actor_count)
    reject(field(node, "actor"), "is no actor on %s, as the graph is mapped and fused",
           d->sites[core->site].name);
  const JsonNode *values = as_object(field(node, "values"), NULL);
  for (void *at = json_object_iter(values->value); at;
       at = json_object_iter_next(values->value, at)) {
    const JsonNode *value = field(values, json_object_iter_key(at));
    int p = parameter_named(d, value, value->key);
    if (node->file->has_failed)
      return;
    c.binding.fixed |= UINT32_C(1) << p;
    c.binding.values[p] = as_integer(value, d->graph.parameters[p].least, d->largest[p], 1);
  }
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++)
    FOR_EACH_ITEM (item, field(node, way == INPUTS ? "takes" : "gives"))
      read_access(d, item, way, core, &c);
  APPEND(d->arena, core->configurations, core->configuration_count, c);
}

static void read_core(const ChipConfig *config, const JsonNode *node, CoreConfig *core) {
  const Design *d = config->design;
  bool is_port = d->sites[core->site].port != DSP_NONE;
  as_object(node, is_port ? KEYS("name", "buffers", "receivers", "senders")
                          : KEYS("name", "buffers", "receivers", "senders", "configurations",
                                 "programs", "queues", "central"));
  FOR_EACH_ITEM (item, field(node, "buffers"))
    read_buffer(d, item, core);
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++)
    FOR_EACH_ITEM (item, field(node, PORT_KEYS[way]))
      read_port(config, item, way, core);
  FOR_EACH_ITEM (item, field(node, "configurations"))
    read_configuration(d, item, core);
  FOR_EACH_ITEM (item, field(node, "queues")) {
    const char *name = required_name(as_object(item, KEYS("parameter", "depth")), "parameter");
    ValueQueue queue = {parameter_named(d, field(item, "parameter"), name),
                        as_integer(required_field(item, "depth"), 1, DSP_UNBOUNDED, 1)};
    APPEND(d->arena, core->queues, core->queue_count, queue);
  }
  if (!is_port)
    read_schedule(d, node, core);
}

// Each end has a buffer. Between cores, a sender and a receiver name each other.
static void check_channel(const ChipConfig *config, const JsonNode *list, int channel) {
  const Design *d = config->design;
  const char *name = d->graph.channels[channel].name;
  int cores[2], ports[2];
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
    int site = d->site_of[end_of(&d->graph.channels[channel], way)->actor];
    cores[way] = core_at(config, site);
    int buffer = cores[way] == DSP_NONE ? DSP_NONE : buffer_of(&config->cores[cores[way]], channel);
    if (buffer == DSP_NONE) {
      reject(list, "has no buffer for '%s' on %s", name, d->sites[site].name);
      return;
    }
    ports[way] = port_of(&config->cores[cores[way]], way, buffer);
    if (crosses(d, channel) && ports[way] == DSP_NONE)
      reject(list_item(list, (size_t)cores[way]), "has no %s for '%s'", PORT_KEYS[way], name);
  }
  for (PortDirection way = INPUTS; crosses(d, channel) && !list->file->has_failed && way <= OUTPUTS;
       way++) {
    const Endpoint *port = &config->cores[cores[way]].ports[way][ports[way]];
    if (port->peer != cores[!way] || port->peer_port != ports[!way])
      reject(
          list_item(field(list_item(list, (size_t)cores[way]), PORT_KEYS[way]), (size_t)ports[way]),
          "does not match the other end of '%s', which is port %d of %s", name, ports[!way],
          d->sites[config->cores[cores[!way]].site].name);
  }
}

bool read_config(const Design *design, MlirContext context, GivenFile given, ChipConfig *config) {
  JsonFile file = {design->arena, context, .given = given};
  const JsonNode *root =
      open_json(&file, CONFIG_VERSION, KEYS("version", "description", "sync", "cores"));
  *config =
      (ChipConfig){design, .sync = (Synchronization)as_choice(field(root, "sync"), SYNC_NAMES)};
  const JsonNode *list = required_field(root, "cores");
  config->cores = ARENA_NEW(design->arena, CoreConfig, as_list_length(list, 0, MOST_ITEMS));
  FOR_EACH_ITEM (item, list) {
    int site = read_site(design, as_object(item, NULL), "name");
    if (core_at(config, site) != DSP_NONE)
      reject(item, "is the second for %s", design->sites[site].name);
    config->cores[config->core_count++].site = site;
  }
  FOR_EACH_ITEM (item, list)
    read_core(config, item, &config->cores[item->index]);
  for (int c = 0; !file.has_failed && c < design->graph.channel_count; c++)
    check_channel(config, list, c);
  return close_json(&file);
}
