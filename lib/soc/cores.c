// A core and its controller. A firing starts when its configuration finds its tokens and its room,
// and has all its effects when it ends.
#include "lib/soc/machine.h"

#include <inttypes.h>
#include <math.h>

static int unit_of(const Machine *m, const Configuration *c) {
  return m->design->unit_of[c->actor];
}

static DspIndices members_of(const Machine *m, const Configuration *c) {
  return m->engine->units[unit_of(m, c)].members;
}

// A cluster has one phase.
static int64_t firings_made(const Machine *m, const Configuration *c) {
  return unit_of(m, c) < m->engine->graph->actor_count ? m->engine->progress[unit_of(m, c)].firings
                                                       : 0;
}

// The configuration that is due, or NULL if there is no program.
static const Configuration *next_configuration(Machine *m, Core *core) {
  while (core->finished < core->arrived) {
    const Launch *launch = &core->launches[core->finished % PROGRAM_SLOTS];
    if (arrlen(core->cursor.levels) == 0)
      cursor_start(&core->cursor, core->config->programs[launch->step->subject]);
    const Step *step = cursor_step(&core->cursor, &m->design->graph, launch->values);
    if (step) {
      if (core->times_left == 0)
        core->times_left = dsp_product_at(&step->count, launch->values);
      const Configuration *c = &core->config->configurations[step->subject];
      for (int p = 0; p < m->design->graph.parameter_count; p++)
        core->values[p] = has_parameter(m->sets[c->actor], p)  ? m->design->largest[p]
                          : has_parameter(c->binding.fixed, p) ? c->binding.values[p]
                                                               : launch->values[p];
      return c;
    }
    if (launch->step->is_endless)
      continue;
    core->finished++;
    if (core->script.lacks_slot)
      send_packet(m, (Event){.kind = EVENT_DONE, .core = (int)(core - m->cores)}, tile_of(core),
                  central_tile(m));
    core->script.lacks_slot = false;
  }
  return NULL;
}

// An actor that sets its own rate claims room for the most that it could give.
static Wait obstacle(const Machine *m, const Core *core, const Configuration *c) {
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
    for (const Access *t = c->accesses[way]; t < c->accesses[way] + c->access_count[way]; t++) {
      const Ring *ring = &core->rings[t->buffer];
      int64_t bytes = way == INPUTS ? ring_bytes(ring) : ring->size - ring_bytes(ring);
      if (bytes / ring->token_size < sequence_at(&t->count, firings_made(m, c), core->values))
        return (Wait){way == INPUTS ? WAITS_FOR_TOKENS : WAITS_FOR_ROOM, .subject = t->buffer};
    }
  }
  for (int p = 0; p < m->design->graph.parameter_count; p++)
    if (has_parameter(m->sets[c->actor], p) && core_behind_on(m, p) != DSP_NONE)
      return (Wait){WAITS_FOR_POP, p, core_behind_on(m, p)};
  return (Wait){.kind = WAITS_FOR_NOTHING};
}

static void blame(Machine *m, const Core *core, const char *fault) {
  if (!m->has_failed)
    FAIL(m, "at cycle %.0f, configuration %td of %s, which fires '%s', %s", m->now,
         core->firing - core->config->configurations, core->site->name,
         m->design->graph.actors[core->firing->actor].name, fault);
}

// The code runs with the true values, so a configuration for others must not pass.
static void check_values(Machine *m, const Core *core, int member) {
  const FlowParameter *parameters = m->design->graph.parameters;
  const DspActor *actor = &m->engine->graph->actors[member];
  if (dsp_begin_firings(m->engine, member) == 0)
    blame(m, core, "runs before a parameter of that actor has been set");
  for (const DspBeat *beat = actor->beats; beat < actor->beats + actor->beat_count; beat++) {
    int p = beat->parameter;
    if (p >= 0 && has_parameter(m->needs[core->firing->actor], p) &&
        core->values[p] != m->engine->progress[member].values[p])
      blame(m, core,
            arena_format(&m->arena, "runs for %s = %" PRId64 ", but that is %" PRId64,
                         parameters[p].name, core->values[p],
                         m->engine->progress[member].values[p]));
  }
}

static void begin_firing(Machine *m, Core *core, const Configuration *c) {
  core->firing = c;
  DspIndices members = members_of(m, c);
  for (int i = 0; i < members.count; i++)
    check_values(m, core, members.at[i]);
  double cycles = firing_time(&m->design->timings[c->actor], firings_made(m, c), core->values);
  bool is_central = core->config->site == m->design->platform->controller;
  double start = is_central ? occupy_central(m, cycles) : m->now;
  int index = (int)(core - m->cores);
  core->busy += cycles;
  note_span(m, (Span){m->design->graph.actors[c->actor].name, index, start, cycles});
  post_event(m, (Event){start + cycles, .kind = EVENT_FIRED, .core = index});
}

void run_core(Machine *m, Core *core) {
  if (core->firing || m->has_failed)
    return;
  const Configuration *c = next_configuration(m, core);
  if (c && dsp_iterations_made(m->engine, members_of(m, c).at[0]) >= m->engine->iterations) {
    core->wait = (Wait){.kind = WAITS_FOR_NOTHING};
    return;
  }
  core->wait = c ? obstacle(m, core, c) : (Wait){.kind = WAITS_FOR_PROGRAM};
  if (core->wait.kind == WAITS_FOR_NOTHING)
    begin_firing(m, core, c);
}

static void take_inputs(Machine *m, const Core *core, int64_t firing) {
  const Configuration *c = core->firing;
  for (const Access *t = c->accesses[INPUTS]; t < c->accesses[INPUTS] + c->access_count[INPUTS];
       t++) {
    drain_ring(m, core, t->buffer, &queues_of(m, core, t->buffer)->received,
               sequence_at(&t->count, firing, core->values));
    int receiver = core->rings[t->buffer].ports[INPUTS];
    if (receiver != DSP_NONE)
      grant_credits(m, core, receiver, sequence_at(&t->credits, firing, core->values));
  }
}

static void send_values(Machine *m, Core *core) {
  for (int p = 0; p < m->design->graph.parameter_count; p++) {
    const DspProgress *progress = &m->engine->progress[m->engine->graph->parameters[p].modifier];
    if (!has_parameter(m->sets[core->firing->actor], p))
      continue;
    core->values[p] = progress->settled[p];
    if (progress->since_set[p] > 0)
      continue;
    m->central.sent[p]++;
    send_packet(m,
                (Event){.kind = EVENT_VALUE,
                        .port = p,
                        .amount = progress->settled[p],
                        .bytes = sizeof(int64_t)},
                tile_of(core), central_tile(m));
  }
}

static void give_outputs(Machine *m, Core *core, int64_t firing, bool is_first_iteration) {
  const Configuration *c = core->firing;
  for (const Access *t = c->accesses[OUTPUTS]; t < c->accesses[OUTPUTS] + c->access_count[OUTPUTS];
       t++) {
    DspQueue *made = &queues_of(m, core, t->buffer)->sent;
    int64_t count = sequence_at(&t->count, firing, core->values);
    if (made->count != count) {
      blame(m, core,
            arena_format(&m->arena,
                         "gives %" PRId64 " tokens to buffer %d, but the code makes %" PRId64,
                         count, t->buffer, made->count));
      return;
    }
    fill_ring(m, core, t->buffer, made, count);
    const Ring *ring = &core->rings[t->buffer];
    if (ring->ports[OUTPUTS] == DSP_NONE)
      continue;
    const FlowChannel *channel =
        &m->design->graph.channels[core->config->buffers[t->buffer].channel];
    if (is_first_iteration)
      m->cores[m->core_of[channel->to.actor]].first_tokens =
          channel->tokens + (ring->written / ring->token_size);
    run_sender(m, core, ring->ports[OUTPUTS]);
  }
}

static void check_leftovers(Machine *m, const Core *core) {
  const DspUnitState *unit = &m->engine->units[unit_of(m, core->firing)];
  for (int i = 0; i < unit->inputs.count; i++)
    if (m->engine->channels[unit->inputs.at[i]].received.count > 0)
      blame(m, core, "takes more tokens than the code consumes");
  for (int i = 0; i < unit->outputs.count; i++)
    if (m->engine->channels[unit->outputs.at[i]].sent.count > 0)
      blame(m, core, "leaves out a buffer that the code gives to");
}

void end_firing(Machine *m, Core *core) {
  const Configuration *c = core->firing;
  int unit = unit_of(m, c);
  int64_t firing = firings_made(m, c);
  bool is_first_iteration = dsp_iterations_made(m->engine, members_of(m, c).at[0]) == 0;
  take_inputs(m, core, firing);
  if (dsp_engine_ready(m->engine, unit) == 0)
    blame(m, core, "takes fewer tokens than the code consumes");
  if (m->has_failed)
    return;
  if (!dsp_engine_fire(m->engine, unit, 1)) {
    dsp_engine_report(m->engine, unit);
    m->has_failed = true;
    return;
  }
  send_values(m, core);
  give_outputs(m, core, firing, is_first_iteration);
  check_leftovers(m, core);
  m->end = fmax(m->end, m->now);
  m->latency = is_first_iteration ? fmax(m->latency, m->now) : m->latency;
  core->firings++;
  core->firing = NULL;
  if (--core->times_left == 0)
    cursor_pass(&core->cursor);
}
