#include "lib/soc/config.h"

#include "lib/flow/phases_text.h"

#include <inttypes.h>
#include <jansson.h>

static json_t *count_json(const Design *d, const DspProduct *count) {
  return dsp_product_is_constant(count) ? json_integer(count->factor)
                                        : json_string(product_text(d->arena, &d->graph, count));
}

// NULL, which leaves the key out, for a count of 1.
static json_t *unless_one(const Design *d, const DspProduct *count) {
  return product_equals(count, &DSP_PRODUCT_OF(1)) ? NULL : count_json(d, count);
}

static json_t *phases_json(const Design *d, const FlowSequence *counts) {
  return counts->cycle.run_count == 1 ? json_integer(counts->cycle.runs->value)
                                      : json_string(sequence_text(d->arena, counts, 1));
}

static json_t *steps_json(const Design *d, Steps steps);

static json_t *select_json(const Design *d, const Step *step) {
  json_t *cases = json_object();
  for (int i = 0; i < step->body.count; i++)
    json_object_set_new(cases,
                        arena_format(d->arena, "%" PRId64, case_value(&d->graph, step->subject, i)),
                        steps_json(d, step->body.at[i].body));
  return json_pack("{ss so}", "select", d->graph.parameters[step->subject].name, "cases", cases);
}

static json_t *step_json(const Design *d, const Step *step) {
  switch (step->kind) {
  case STEP_FIRE:
    return json_pack("{si so*}", "fire", step->subject, "times", unless_one(d, &step->count));
  case STEP_REPEAT:
    return json_pack("{so so}", "repeat", count_json(d, &step->count), "steps",
                     steps_json(d, step->body));
  case STEP_POP:
    return json_pack("{si so*}", "pop", step->queue, "every", unless_one(d, &step->count));
  case STEP_SELECT: return select_json(d, step);
  default:
    return json_pack("{si so*}", "start", step->subject, "endless",
                     step->is_endless ? json_true() : NULL);
  }
}

static json_t *steps_json(const Design *d, Steps steps) {
  json_t *list = json_array();
  for (int i = 0; i < steps.count; i++)
    json_array_append_new(list, step_json(d, &steps.at[i]));
  return list;
}

// The list begins with its first item, so an empty one is left out.
static void add_item(json_t *object, const char *key, json_t *item) {
  if (!json_object_get(object, key))
    json_object_set_new(object, key, json_array());
  json_array_append_new(json_object_get(object, key), item);
}

static json_t *configuration_json(const Design *d, const CoreConfig *core, const Configuration *c) {
  json_t *values = c->binding.fixed ? json_object() : NULL;
  for (int p = 0; p < d->graph.parameter_count; p++)
    if (has_parameter(c->binding.fixed, p))
      json_object_set_new(values, d->graph.parameters[p].name, json_integer(c->binding.values[p]));
  json_t *object = json_pack("{ss so*}", "actor", d->graph.actors[c->actor].name, "values", values);
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
    for (int i = 0; i < c->access_count[way]; i++) {
      const Access *t = &c->accesses[way][i];
      bool grants = port_of(core, INPUTS, t->buffer) != DSP_NONE;
      add_item(object, way == INPUTS ? "takes" : "gives",
               json_pack("{si so so* so*}", "buffer", t->buffer, "count", phases_json(d, &t->count),
                         "credits", grants ? phases_json(d, &t->credits) : NULL, "scale",
                         unless_one(d, &t->count.scale)));
    }
  }
  return object;
}

static json_t *core_json(const ChipConfig *config, const CoreConfig *core) {
  const Design *d = config->design;
  json_t *object = json_pack("{ss}", "name", d->sites[core->site].name);
  for (const Buffer *b = core->buffers; b < core->buffers + core->buffer_count; b++)
    add_item(object, "buffers",
             json_pack("{ss sI sI}", "channel", d->graph.channels[b->channel].name, "address",
                       (json_int_t)b->address, "size", (json_int_t)b->size));
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
    for (int i = 0; i < core->port_count[way]; i++) {
      const Endpoint *port = &core->ports[way][i];
      add_item(object, way == INPUTS ? "receivers" : "senders",
               json_pack("{si ss si so*}", "buffer", port->buffer, "peer",
                         d->sites[config->cores[port->peer].site].name, "port", port->peer_port,
                         "credits", way == INPUTS ? json_integer(port->credits) : NULL));
    }
  }
  for (int i = 0; i < core->configuration_count; i++)
    add_item(object, "configurations", configuration_json(d, core, &core->configurations[i]));
  for (int i = 0; i < core->program_count; i++)
    add_item(object, "programs", steps_json(d, core->programs[i]));
  for (const ValueQueue *q = core->queues; q < core->queues + core->queue_count; q++)
    add_item(object, "queues",
             json_pack("{ss sI}", "parameter", d->graph.parameters[q->parameter].name, "depth",
                       (json_int_t)q->depth));
  if (core->script.count > 0)
    json_object_set_new(object, "central", steps_json(d, core->script));
  return object;
}

// Jansson would give each number a line, and the file is for editing: what fits a line gets one.
static void write_folded(json_t *value, int indent, FILE *out) {
  enum { WIDTH = 84 };
  bool is_object = json_is_object(value);
  if ((!is_object && !json_is_array(value)) || indent + json_dumpb(value, NULL, 0, 0) <= WIDTH) {
    json_dumpf(value, out, JSON_ENCODE_ANY);
    return;
  }
  fputc(is_object ? '{' : '[', out);
  void *entry = json_object_iter(value);
  for (size_t i = 0; entry || i < json_array_size(value); i++) {
    fprintf(out, "%s\n%*s", i > 0 ? "," : "", indent + 2, "");
    if (entry) // the keys need no escapes
      fprintf(out, "\"%s\": ", json_object_iter_key(entry));
    write_folded(entry ? json_object_iter_value(entry) : json_array_get(value, i), indent + 2, out);
    entry = json_object_iter_next(value, entry);
  }
  fprintf(out, "\n%*s%c", indent, "", is_object ? '}' : ']');
}

void write_config(const ChipConfig *config, FILE *out) {
  json_t *root = json_pack("{si ss s[]}", "version", CONFIG_VERSION, "sync",
                           SYNC_NAMES[config->sync], "cores");
  for (int i = 0; i < config->core_count; i++)
    add_item(root, "cores", core_json(config, &config->cores[i]));
  write_folded(root, 0, out);
  fputc('\n', out);
  json_decref(root);
}
