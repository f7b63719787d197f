// Splits a core's schedule. What lies between two readings of parameters becomes programs for the
// core's own controller, and the central one keeps the readings and the loops that do not fit.
#include "lib/soc/generate.h"

#include "dialect/support/integers.h"

#include <string.h>

// A parameter of up to SMALL_RANGE values has configurations for each, until their combinations
// are too many. Any other is a count at run time. Loops are unrolled up to MOST_UNROLLED steps.
enum { SMALL_RANGE = 8, MOST_COMBINATIONS = 64, MOST_UNROLLED = 256 };

typedef struct {
  const Design *design;
  Arena *arena;
  CoreConfig *core;
  CoreLimits limits;
} Splitter;

static DspProduct bound(DspProduct product, const Binding *binding) {
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    for (; has_parameter(binding->fixed, p) && product.powers[p] > 0; product.powers[p]--)
      product.factor *= binding->values[p];
  return product;
}

static Binding binding_with(Binding binding, int parameter, int64_t value) {
  binding.fixed |= UINT32_C(1) << parameter;
  binding.values[parameter] = value;
  return binding;
}

// Configurations

static FlowSequence bound_rate(Arena *arena, const FlowSequence *rate, const Binding *binding) {
  FlowSequence result = {.cycle = rate->cycle, .scale = bound(rate->scale, binding)};
  DspRun *runs = arena_copy(arena, rate->cycle.runs, sizeof *runs * (size_t)rate->cycle.run_count);
  for (int i = 0; i < rate->cycle.run_count; i++)
    runs[i].value *= result.scale.factor;
  result.cycle.runs = runs;
  result.scale.factor = 1;
  return result;
}

static int configuration_for(const Splitter *s, int actor, const Binding *binding) {
  CoreConfig *core = s->core;
  Configuration made = {.actor = actor};
  uint32_t fixed = binding->fixed & parameters_needed_by(s->design, actor);
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    if (has_parameter(fixed, p))
      made.binding = binding_with(made.binding, p, binding->values[p]);
  for (int i = 0; i < core->configuration_count; i++) {
    const Configuration *old = &core->configurations[i];
    if (old->actor == actor && old->binding.fixed == fixed &&
        memcmp(old->binding.values, made.binding.values, sizeof made.binding.values) == 0)
      return i;
  }
  for (int b = 0; b < core->buffer_count; b++) {
    for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
      const FlowEnd *end = end_of(&s->design->graph.channels[core->buffers[b].channel], way);
      if (end->actor != actor)
        continue;
      FlowSequence count = bound_rate(s->arena, &end->rate, &made.binding);
      APPEND(s->arena, made.accesses[way], made.access_count[way], (Access){b, count, count});
    }
  }
  return APPEND(s->arena, core->configurations, core->configuration_count, made);
}

static Steps configured(const Splitter *s, Steps steps, const Binding *binding) {
  Steps result = {0};
  for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
    DspProduct count = bound(step->count, binding);
    if (step->kind == STEP_FIRE)
      add_firings(s->arena, &result, configuration_for(s, step->subject, binding), count);
    else
      add_repeat(s->arena, &result, count, configured(s, step->body, binding));
  }
  return result;
}

// Programs

static int64_t most_of(const Splitter *s, const DspProduct *count) {
  return dsp_product_at(count, s->design->largest);
}

static bool fits(const Splitter *s, Steps program) {
  return count_steps(program, STEP_FIRE) <= s->limits.program_length &&
         (program.count == 0 || s->core->configuration_count <= s->limits.configurations ||
          count_subjects(program) <= s->limits.configurations);
}

// A script, and the program that it will start next.
typedef struct {
  Steps *script;
  Steps program;
} Packer;

static void start_program(const Splitter *s, Packer *packer) {
  CoreConfig *core = s->core;
  if (packer->program.count == 0)
    return;
  int index = 0;
  while (index < core->program_count && !steps_equal(core->programs[index], packer->program))
    index++;
  if (index == core->program_count)
    APPEND(s->arena, core->programs, core->program_count, packer->program);
  add_step(s->arena, packer->script, (Step){STEP_START, .subject = index});
  packer->program = (Steps){0};
}

static void add_instruction(const Splitter *s, Packer *packer, Step step) {
  add_step(s->arena, &packer->program, step);
  if (fits(s, packer->program) && packer->program.count <= MOST_UNROLLED)
    return;
  packer->program.count--;
  start_program(s, packer);
  add_step(s->arena, &packer->program, step);
}

// Appends the steps as firings alone, each within the inner loop's count. False if that cannot be.
static bool unroll(const Splitter *s, Steps steps, Steps *flat) {
  for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
    bool is_firing = step->kind == STEP_FIRE;
    if (flat->count >= MOST_UNROLLED ||
        (is_firing ? most_of(s, &step->count) > s->limits.inner_count
                   : !dsp_product_is_constant(&step->count)))
      return false;
    if (is_firing)
      add_step(s->arena, flat, *step);
    for (int64_t i = 0; !is_firing && i < step->count.factor; i++)
      if (!unroll(s, step->body, flat))
        return false;
  }
  return true;
}

static void pack_step(const Splitter *s, Packer *packer, Step step);

static void pack(const Splitter *s, Steps steps, Steps *script) {
  Packer packer = {.script = script};
  for (int i = 0; i < steps.count; i++)
    pack_step(s, &packer, steps.at[i]);
  start_program(s, &packer);
}

static Step loop_of(const Splitter *s, DspProduct count, Step step) {
  return (Step){STEP_REPEAT, .count = count, .body = {arena_copy(s->arena, &step, sizeof step), 1}};
}

static void repeat_centrally(const Splitter *s, Packer *packer, Step loop) {
  start_program(s, packer);
  Steps body = {0};
  pack(s, loop.body, &body);
  add_repeat(s->arena, packer->script, loop.count, body);
}

// A count beyond its limit needs another loop around it, and one more step for the remainder.
static void pack_long(const Splitter *s, Packer *packer, Step step, int64_t limit) {
  DspProduct outer = step.count;
  bool is_constant = dsp_product_is_constant(&outer);
  int64_t inner = is_constant ? limit : outer.factor <= limit ? outer.factor : 1;
  int64_t remainder = outer.factor % inner;
  outer.factor /= inner;
  step.count = DSP_PRODUCT_OF(inner);
  (step.kind == STEP_FIRE ? pack_step : repeat_centrally)(s, packer, loop_of(s, outer, step));
  step.count.factor = remainder;
  if (remainder > 0)
    add_instruction(s, packer, step);
}

static void pack_step(const Splitter *s, Packer *packer, Step step) {
  Steps flat = {0};
  if (!unroll(s, step.body, &flat) || !fits(s, flat)) {
    repeat_centrally(s, packer, step);
    return;
  }
  step.body = flat;
  int64_t limit = step.kind == STEP_FIRE ? s->limits.inner_count : s->limits.outer_count;
  if (most_of(s, &step.count) > limit)
    pack_long(s, packer, step, limit);
  else
    add_instruction(s, packer, step);
}

// Scripts

static uint32_t mentioned(const Splitter *s, Steps steps) {
  uint32_t set = 0;
  for (const Step *step = steps.at; step < steps.at + steps.count; step++)
    set |= product_parameters(&step->count) |
           (step->kind == STEP_FIRE ? parameters_needed_by(s->design, step->subject)
                                    : mentioned(s, step->body));
  return set;
}

// Of steps that read no parameter.
static void specialize(const Splitter *s, Steps steps, Binding binding, Steps *script) {
  const FlowGraph *graph = &s->design->graph;
  uint32_t open = mentioned(s, steps) & ~binding.fixed;
  for (int p = 0; p < graph->parameter_count; p++) {
    if (!has_parameter(open, p) || case_count(graph, p) > SMALL_RANGE ||
        combination_count(graph, binding.fixed | UINT32_C(1) << p) > MOST_COMBINATIONS)
      continue;
    Step select = {STEP_SELECT, .subject = p};
    for (int64_t i = 0; i < case_count(graph, p); i++) {
      Steps body = {0};
      specialize(s, steps, binding_with(binding, p, case_value(graph, p, i)), &body);
      add_case(s->arena, &select, body);
    }
    add_step(s->arena, script, select);
    return;
  }
  pack(s, configured(s, steps, &binding), script);
}

static bool is_static(Steps steps) {
  return count_steps(steps, STEP_POP) + count_steps(steps, STEP_SELECT) == 0;
}

static Steps script_for(const Splitter *s, Steps steps, Binding binding) {
  Steps script = {0};
  for (int i = 0; i < steps.count;) {
    int first = i;
    while (i < steps.count && is_static((Steps){&steps.at[i], 1}))
      i++;
    if (i > first) {
      specialize(s, (Steps){&steps.at[first], i - first}, binding, &script);
      continue;
    }
    Step step = steps.at[i++];
    Steps inner = step.body;
    step.body = step.kind == STEP_REPEAT ? script_for(s, inner, binding) : (Steps){0};
    for (int k = 0; step.kind == STEP_SELECT && k < inner.count; k++) {
      int64_t value = case_value(&s->design->graph, step.subject, k);
      add_case(s->arena, &step,
               script_for(s, inner.at[k].body, binding_with(binding, step.subject, value)));
    }
    add_step(s->arena, &script, step);
  }
  return script;
}

// A core that follows no parameter is started once, if one program holds its shortest period.
void split_schedule(const ChipConfig *config, CoreConfig *core, Steps order) {
  const Design *d = config->design;
  Splitter s = {d, d->arena, core, d->sites[core->site].core->limits};
  bool is_periodic = config->sync == SYNC_PHASES && is_static(order);
  if (is_periodic && order.count == 1) {
    order.at->count = DSP_PRODUCT_OF(1);
    order = order.at->kind == STEP_REPEAT ? order.at->body : order;
  }
  core->script = script_for(&s, order, (Binding){0});
  if (is_periodic && core->script.count == 1)
    core->script.at->is_endless = core->script.at->kind == STEP_START;
}
