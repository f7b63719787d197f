// Connects the cores, and hands each its part of the graph's order.
#include "lib/soc/generate.h"

#include "dialect/support/integers.h"

// In the order of their first firings, so that a core is started before those that it feeds.
static void list_cores(ChipConfig *config, Steps steps) {
  const Design *d = config->design;
  for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
    if (step->kind == STEP_FIRE && step->subject < d->graph.actor_count &&
        core_at(config, d->site_of[step->subject]) == DSP_NONE)
      config->cores[config->core_count++].site = d->site_of[step->subject];
    list_cores(config, step->body);
  }
}

static void connect(ChipConfig *config, int channel) {
  const Design *d = config->design;
  int from = core_at(config, d->site_of[d->graph.channels[channel].from.actor]);
  int to = core_at(config, d->site_of[d->graph.channels[channel].to.actor]);
  CoreConfig *sender = &config->cores[from], *receiver = &config->cores[to];
  int filled =
      APPEND(d->arena, receiver->buffers, receiver->buffer_count, (Buffer){.channel = channel});
  if (from == to)
    return;
  int drained =
      APPEND(d->arena, sender->buffers, sender->buffer_count, (Buffer){.channel = channel});
  int port = APPEND(d->arena, sender->ports[OUTPUTS], sender->port_count[OUTPUTS],
                    (Endpoint){drained, to, .peer_port = receiver->port_count[INPUTS]});
  APPEND(d->arena, receiver->ports[INPUTS], receiver->port_count[INPUTS],
         (Endpoint){filled, from, .peer_port = port});
}

typedef struct {
  const Design *design;
  CoreConfig *core;
  int *queues; // for each of the order's, one more than its place among the core's
} Projector;

// The parameters that the core must know to follow these steps.
static uint32_t parameters_within(const Design *d, Steps steps) {
  uint32_t used = 0;
  for (const Step *step = steps.at; step < steps.at + steps.count; step++)
    used |= (step->kind == STEP_FIRE ? parameters_used_by(d, step->subject) : 0) |
            (step->kind == STEP_SELECT ? UINT32_C(1) << step->subject : 0) |
            parameters_within(d, step->body);
  return used;
}

// A modifier may be two iterations ahead. The order needs one.
static int queue_for(const Projector *p, const Step *pop) {
  const Design *d = p->design;
  int64_t values = dsp_product_at(&d->analysis.updates[pop->subject], d->largest);
  if (!p->queues[pop->queue])
    p->queues[pop->queue] = 1 + APPEND(d->arena, p->core->queues, p->core->queue_count,
                                       (ValueQueue){pop->subject, saturated_product(values, 2)});
  return p->queues[pop->queue] - 1;
}

static Steps project(const Projector *p, Steps steps);

// Without the choice, if it makes no difference to this core.
static void project_select(const Projector *p, const Step *step, Steps *own) {
  Arena *arena = p->design->arena;
  Step select = {STEP_SELECT, .subject = step->subject};
  Steps body = {0};
  bool matters = false;
  for (int i = 0; i < step->body.count; i++) {
    body = project(p, step->body.at[i].body);
    add_case(arena, &select, body);
    matters |= !steps_equal(body, select.body.at[0].body);
  }
  add_repeat(arena, own, DSP_PRODUCT_OF(1), matters ? (Steps){&select, 1} : body);
}

static Steps project(const Projector *p, Steps steps) {
  const Design *d = p->design;
  Steps own = {0};
  for (int i = 0; i < steps.count; i++) {
    Step step = steps.at[i];
    if (step.kind == STEP_POP) {
      Steps served = project(p, (Steps){&steps.at[i + 1], steps.count - i - 1});
      if (has_parameter(parameters_within(d, served), step.subject)) {
        step.queue = queue_for(p, &step);
        add_step(d->arena, &own, step);
      }
      add_repeat(d->arena, &own, DSP_PRODUCT_OF(1), served);
      break;
    }
    if (step.kind == STEP_REPEAT)
      add_repeat(d->arena, &own, step.count, project(p, step.body));
    else if (step.kind == STEP_SELECT)
      project_select(p, &step, &own);
    else if (runs_on_core(d, step.subject) && d->site_of[step.subject] == p->core->site)
      add_firings(d->arena, &own, step.subject, step.count);
  }
  return own;
}

const char *generate_config(const Design *design, Synchronization sync, ChipConfig *config) {
  *config =
      (ChipConfig){design, sync, .cores = ARENA_NEW(design->arena, CoreConfig, design->site_count)};
  Order order = find_order(design);
  if (order.problem)
    return order.problem;
  list_cores(config, order.steps);
  for (int c = 0; c < design->graph.channel_count; c++)
    connect(config, c);
  for (CoreConfig *core = config->cores; core < config->cores + config->core_count; core++) {
    Projector projector = {design, core, ARENA_NEW(design->arena, int, order.queue_count)};
    if (design->sites[core->site].port == DSP_NONE)
      split_schedule(config, core, project(&projector, order.steps));
  }
  return allot_memory(config, order.room);
}
