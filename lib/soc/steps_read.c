// Reads programs and scripts, and holds the former to the limits of the core's controller.
#include "lib/soc/config_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Design *design;
  const CoreConfig *core;
  const PlatformCore *hardware;
} Reader;

int read_index(const JsonNode *object, const char *key, int count, const char *things) {
  const JsonNode *node = required_field(object, key);
  int index = (int)as_integer(node, 0, INT32_MAX, 0);
  if (index >= count)
    reject(node, "is %d, but the core has %d %s, counted from 0", index, count, things);
  return index < count ? index : 0;
}

int parameter_named(const Design *design, const JsonNode *node, const char *name) {
  for (int p = 0; p < design->graph.parameter_count; p++)
    if (strcmp(design->graph.parameters[p].name, name) == 0)
      return p;
  reject(node, "names '%s', which is no parameter of the graph", name);
  return 0;
}

DspProduct read_count(const Design *design, const JsonNode *node) {
  if (!json_is_string(node->value))
    return DSP_PRODUCT_OF(as_integer(node, 1, DSP_UNBOUNDED, 1));
  char *text = arena_format(design->arena, "%s", as_name(node, "1"));
  DspProduct count = DSP_PRODUCT_OF(*text >= '0' && *text <= '9' ? strtoll(text, &text, 10) : 1);
  bool is_valid = count.factor > 0;
  char *rest = NULL;
  for (char *term = strtok_r(text, "*", &rest); term; term = strtok_r(NULL, "*", &rest)) {
    int p = parameter_named(design, node, strsep(&term, "^"));
    long power = term ? strtol(term, &term, 10) : 1;
    is_valid &= (!term || !*term) && power > 0 && power <= INT8_MAX - count.powers[p] &&
                design->graph.parameter_count > 0 && design->graph.parameters[p].least > 0;
    count.powers[p] = (int8_t)(is_valid ? count.powers[p] + power : 0);
  }
  if (!is_valid || dsp_product_at(&count, design->largest) > DSP_UNBOUNDED)
    reject(node, "must be a product of positive numbers such as \"600p*q^2\", of at most 2^48");
  return node->file->has_failed ? DSP_PRODUCT_OF(1) : count;
}

static void check_limit(const Reader *r, const JsonNode *node, int64_t wanted, int64_t limit,
                        const char *name) {
  if (wanted > limit)
    reject(node, "needs %" PRId64 ", but the limit '%s' of %s is %" PRId64, wanted, name,
           r->hardware->name, limit);
}

static DspProduct read_rounds(const Reader *r, const JsonNode *node, int64_t limit,
                              const char *name) {
  DspProduct count = read_count(r->design, node);
  check_limit(r, node, dsp_product_at(&count, r->design->largest), limit, name);
  return count;
}

static Steps read_instructions(const Reader *r, const JsonNode *list, bool is_in_loop) {
  const CoreLimits *limits = &r->hardware->limits;
  Steps steps = {0};
  for (int i = 0; i < as_list_length(list, 1, MOST_ITEMS); i++) {
    const JsonNode *node = list_item(list, (size_t)i);
    Step step = {.kind = field(node, "repeat")->value ? STEP_REPEAT : STEP_FIRE};
    as_object(node, step.kind == STEP_FIRE ? KEYS("fire", "times") : KEYS("repeat", "steps"));
    if (step.kind == STEP_FIRE) {
      step.subject = read_index(node, "fire", r->core->configuration_count, "configurations");
      step.count = read_rounds(r, field(node, "times"), limits->inner_count, "inner_count");
    } else if (is_in_loop) {
      reject(node, "is a third level of loops, and a core's controller has two");
    } else {
      step.count = read_rounds(r, field(node, "repeat"), limits->outer_count, "outer_count");
      step.body = read_instructions(r, required_field(node, "steps"), true);
    }
    add_step(r->design->arena, &steps, step);
  }
  return steps;
}

static Steps read_script(const Reader *r, const JsonNode *list);

static Step read_select(const Reader *r, const JsonNode *node) {
  const Design *d = r->design;
  const JsonNode *name = field(node, "select");
  const JsonNode *cases = as_object(required_field(node, "cases"), NULL);
  Step select = {STEP_SELECT, .subject = parameter_named(d, name, as_name(name, ""))};
  for (int64_t i = 0; !node->file->has_failed && i < case_count(&d->graph, select.subject); i++) {
    const char *key = arena_format(d->arena, "%" PRId64, case_value(&d->graph, select.subject, i));
    add_case(d->arena, &select, read_script(r, required_field(cases, key)));
  }
  if (json_object_size(cases->value) > (size_t)select.body.count)
    reject(cases, "has a case that is no value of the parameter");
  return select;
}

static Step read_central_step(const Reader *r, const JsonNode *node) {
  if (field(node, "select")->value)
    return read_select(r, as_object(node, KEYS("select", "cases")));
  if (field(node, "repeat")->value) {
    DspProduct count =
        read_count(r->design, field(as_object(node, KEYS("repeat", "steps")), "repeat"));
    return (Step){STEP_REPEAT, .count = count,
                  .body = read_script(r, required_field(node, "steps"))};
  }
  if (field(node, "pop")->value) {
    int queue =
        read_index(as_object(node, KEYS("pop", "every")), "pop", r->core->queue_count, "queues");
    return (Step){STEP_POP, node->file->has_failed ? 0 : r->core->queues[queue].parameter,
                  read_count(r->design, field(node, "every")), .queue = queue};
  }
  const JsonNode *endless = field(as_object(node, KEYS("start", "endless")), "endless");
  if (endless->value && !json_is_boolean(endless->value))
    reject(endless, "must be true or false");
  return (Step){STEP_START, read_index(node, "start", r->core->program_count, "programs"),
                .is_endless = json_is_true(endless->value)};
}

// A loop that started nothing would take no time, and might never end.
static Steps read_script(const Reader *r, const JsonNode *list) {
  Steps steps = {0};
  for (int i = 0; i < as_list_length(list, 1, MOST_ITEMS); i++)
    add_step(r->design->arena, &steps, read_central_step(r, list_item(list, (size_t)i)));
  if (count_steps(steps, STEP_START) == 0)
    reject(list, "must start a program");
  return steps;
}

void read_schedule(const Design *design, const JsonNode *node, CoreConfig *core) {
  Reader r = {design, core, design->sites[core->site].core};
  const CoreLimits *limits = &r.hardware->limits;
  const JsonNode *programs = required_field(node, "programs");
  for (int i = 0; i < as_list_length(programs, 1, MOST_ITEMS); i++) {
    const JsonNode *item = list_item(programs, (size_t)i);
    Steps program = read_instructions(&r, item, false);
    check_limit(&r, item, count_steps(program, STEP_FIRE), limits->program_length,
                "program_length");
    check_limit(&r, item, count_subjects(program), limits->configurations, "configurations");
    APPEND(design->arena, core->programs, core->program_count, program);
  }
  core->script = read_script(&r, required_field(node, "central"));
}
