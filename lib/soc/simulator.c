// Sets the machine up, runs its events, and hands what is left to the engine.
#include "lib/soc/machine.h"

#include "dialect/support/integers.h"
#include "lib/files/staging.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Tokens pass through the engine's queues only on their way into and out of the code.
static void open_buffers(Machine *m, Core *core) {
  const CoreConfig *config = core->config;
  int64_t extent = 1;
  for (int b = 0; b < config->buffer_count; b++)
    extent = greater(extent, config->buffers[b].address + config->buffers[b].size);
  core->memory = calloc((size_t)extent, 1);
  if (!core->memory)
    FAIL(m, "out of memory");
  for (int b = 0; core->memory && b < config->buffer_count; b++) {
    const Buffer *buffer = &config->buffers[b];
    const FlowChannel *channel = &m->design->graph.channels[buffer->channel];
    DspChannelState *queues = queues_of(m, core, b);
    core->rings[b] = (Ring){core->memory + buffer->address, buffer->size, channel->token_size,
                            .ports = {port_of(config, INPUTS, b), port_of(config, OUTPUTS, b)}};
    queues->is_split = true;
    if (core->rings[b].ports[OUTPUTS] == DSP_NONE)
      fill_ring(m, core, b, &queues->received, queues->received.count);
  }
}

static void open_core(Machine *m, Core *core, const CoreConfig *config) {
  const Design *d = m->design;
  *core = (Core){config, &d->sites[config->site],
                 .rings = ARENA_NEW(&m->arena, Ring, config->buffer_count),
                 .senders = ARENA_NEW(&m->arena, Sender, config->port_count[OUTPUTS]),
                 .script = {.queues = ARENA_NEW(&m->arena, ValueState, config->queue_count),
                            .lacking = DSP_NONE}};
  open_buffers(m, core);
  for (int i = 0; i < config->port_count[OUTPUTS]; i++)
    core->senders[i].in_flight.token_size = 1;
  for (int q = 0; q < config->queue_count; q++)
    core->script.queues[q].values.token_size = sizeof(int64_t);
  for (int p = 0; p < d->graph.parameter_count; p++)
    core->script.values[p] = d->graph.parameters[p].least;
  int64_t length = 0;
  for (int i = 0; i < config->program_count; i++)
    length += count_steps(config->programs[i], STEP_FIRE);
  core->is_resident = length <= core->site->core->limits.program_length &&
                      config->configuration_count <= core->site->core->limits.configurations;
}

static void open_machine(Machine *m) {
  const ChipConfig *config = &m->simulator->config;
  const Design *d = m->design;
  const PlatformMesh *mesh = &d->platform->mesh;
  m->links = ARENA_NEW(&m->arena, Link, mesh->width * mesh->height * LINKS_PER_TILE);
  m->cores = ARENA_NEW(&m->arena, Core, config->core_count);
  m->central.is_marked = ARENA_NEW(&m->arena, bool, config->core_count);
  m->core_of = ARENA_NEW(&m->arena, int, d->graph.actor_count);
  m->needs = ARENA_NEW(&m->arena, uint32_t, d->graph.actor_count);
  m->sets = ARENA_NEW(&m->arena, uint32_t, d->graph.actor_count);
  for (int a = 0; a < d->graph.actor_count; a++) {
    m->core_of[a] = core_at(config, d->site_of[a]);
    m->needs[a] = parameters_needed_by(d, a);
    m->sets[a] = parameters_set_by(d, a);
  }
  for (; m->core_count < config->core_count; m->core_count++)
    open_core(m, &m->cores[m->core_count], &config->cores[m->core_count]);
}

static void close_machine(Machine *m) {
  for (Core *core = m->cores; core < m->cores + m->core_count; core++) {
    for (int i = 0; i < core->config->port_count[OUTPUTS]; i++)
      dsp_queue_release(&core->senders[i].in_flight);
    for (int q = 0; q < core->config->queue_count; q++)
      dsp_queue_release(&core->script.queues[q].values);
    cursor_free(&core->cursor);
    cursor_free(&core->script.cursor);
    free(core->memory);
  }
  arrfree(m->events);
  arrfree(m->spans);
  arena_free(&m->arena);
}

static void advance(Machine *m, Core *core) {
  if (!m->has_failed)
    (core->site->port == DSP_NONE ? run_core : run_port)(m, core);
}

static void handle(Machine *m, const Event *event) {
  Core *core = &m->cores[event->core];
  switch (event->kind) {
  case EVENT_VALUE: receive_value(m, event->port, event->amount); return;
  case EVENT_DONE: receive_done(m, core); return;
  case EVENT_DATA: receive_data(m, core, event->port, event->bytes); break;
  case EVENT_START: core->arrived++; break;
  case EVENT_FIRED: end_firing(m, core); break;
  case EVENT_POPPED: break;
  case EVENT_CREDIT:
  case EVENT_SENT: {
    Sender *sender = &core->senders[event->port];
    sender->credits = saturated_sum(sender->credits, event->amount);
    sender->is_busy &= event->kind != EVENT_SENT;
    run_sender(m, core, event->port);
  }
  }
  advance(m, core);
}

static void run_events(Machine *m) {
  for (Core *core = m->cores; core < m->cores + m->core_count; core++) {
    for (int i = 0; i < core->config->port_count[INPUTS]; i++)
      grant_credits(m, core, i, core->config->ports[INPUTS][i].credits);
    advance(m, core);
  }
  start_central(m);
  while (!m->has_failed && arrlen(m->events) > 0) {
    Event event = next_event(m);
    if (event.whereabouts == AT_HOME)
      handle(m, &event);
    else
      forward_packet(m, event);
  }
}

// A channel's oldest tokens are with its reader. One of them may lie partly with the sender.
static void gather_channel(Machine *m, int channel) {
  DspQueue bytes = {.token_size = 1};
  for (PortDirection way = INPUTS; way <= (crosses(m->design, channel) ? OUTPUTS : INPUTS); way++) {
    const Core *core =
        &m->cores[m->core_of[end_of(&m->design->graph.channels[channel], way)->actor]];
    int buffer = buffer_of(core->config, channel);
    drain_ring(m, core, buffer, &bytes, ring_bytes(&core->rings[buffer]));
  }
  DspChannelState *queues = &m->engine->channels[m->design->queue_of[channel]];
  if (!dsp_queue_push(&queues->received, dsp_queue_front(&bytes),
                      bytes.count / queues->received.token_size) ||
      !dsp_queue_push(&queues->received, dsp_queue_front(&queues->sent), queues->sent.count))
    FAIL(m, "out of memory");
  queues->is_split = false;
  dsp_queue_release(&queues->sent);
  dsp_queue_release(&bytes);
}

// Static orders cannot end in mid-iteration, so the engine makes the last firings. It must not make
// up for a wrong configuration: each whole iteration has to be the chip's work.
static void finish(Machine *m) {
  DspEngine *engine = m->engine;
  const DspActor *actors = engine->graph->actors;
  int slowest = DSP_NONE;
  for (int a = 0; a < engine->graph->actor_count; a++) {
    if (actors[a].kind != DSP_ACTOR)
      continue;
    m->untimed_firings -= engine->progress[a].firings;
    if (slowest == DSP_NONE || dsp_iterations_made(engine, a) < m->iterations) {
      slowest = a;
      m->iterations = dsp_iterations_made(engine, a);
    }
  }
  for (int c = 0; c < m->design->graph.channel_count; c++)
    gather_channel(m, c);
  m->has_failed = m->has_failed || !dsp_engine_finish(engine);
  int64_t possible = INT64_MAX;
  for (int a = 0; a < engine->graph->actor_count; a++) {
    if (actors[a].kind != DSP_ACTOR)
      continue;
    m->untimed_firings += engine->progress[a].firings;
    possible = lesser(possible, dsp_iterations_made(engine, a));
  }
  if (!m->has_failed && slowest != DSP_NONE && possible > m->iterations)
    FAIL(m,
         "the configuration stops at cycle %.0f, when '%s' has made %" PRId64 " of the %" PRId64
         " iterations that are due",
         m->now, actors[slowest].name, m->iterations, possible);
}

static void write_file(Machine *m, const char *path, void (*write)(const Machine *, FILE *)) {
  if (!path || m->has_failed)
    return;
  DspSubject subject = {m->engine->subject.tool, .path = path};
  DspStagedFile file = {0};
  int descriptor = dsp_staged_open(&file, &subject);
  FILE *out = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
  if (out)
    write(m, out);
  bool is_written = out && (ferror(out) | fclose(out)) == 0;
  if (descriptor >= 0 && !is_written)
    DSP_REPORT_ERROR(&subject, "cannot write: %s", strerror(errno));
  m->has_failed = !is_written || !dsp_staged_commit(&file, &subject);
  dsp_staged_discard(&file);
}

bool simulate(void *context, DspEngine *engine) {
  const Simulator *simulator = context;
  Machine m = {simulator, simulator->config.design, .engine = engine};
  engine->counts_iterations = true;
  if (engine->graph->input_count > 0)
    engine->iterations = INT64_MAX;
  void (*const stages[])(Machine *) = {open_machine, run_events, check_for_deadlock, finish};
  for (int i = 0; i < COUNT_OF(stages) && !m.has_failed; i++)
    stages[i](&m);
  write_file(&m, simulator->report, write_report);
  write_file(&m, simulator->trace, write_trace);
  if (!m.has_failed)
    print_summary(&m);
  close_machine(&m);
  return !m.has_failed;
}
