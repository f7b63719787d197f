// The central controller does one thing at a time. It follows each core's script until that lacks a
// value or a free slot, and an interrupt brings it back.
#include "lib/soc/machine.h"

#include <math.h>
#include <string.h>

double occupy_central(Machine *m, double cycles) {
  double start = fmax(m->now, m->central.free_at);
  m->central.free_at = start + cycles;
  return start;
}

static void spend(Machine *m, const char *task, double cycles) {
  m->central.busy += cycles;
  note_span(m, (Span){task, DSP_NONE, occupy_central(m, cycles), cycles});
}

static void take_interrupt(Machine *m) {
  m->central.interrupts++;
  spend(m, "interrupt", m->design->platform->control.interrupt);
}

static bool has_threads(const Machine *m) {
  return m->simulator->config.sync == SYNC_CORES;
}

// Returns false if the value has not come.
static bool pop_value(Machine *m, Script *script, const Step *step) {
  ValueState *queue = &script->queues[step->queue];
  if (queue->uses_left == 0) {
    if (queue->values.count == 0) {
      script->lacking = step->subject;
      return false;
    }
    queue->current = *(const int64_t *)dsp_queue_front(&queue->values);
    dsp_queue_pop(&queue->values, 1);
    queue->popped++;
    queue->uses_left = dsp_product_at(&step->count, script->values);
    spend(m, "hand over a value", m->design->platform->control.parameter);
    const FlowParameter *parameter = &m->design->graph.parameters[step->subject];
    post_event(m, (Event){m->now, .kind = EVENT_POPPED, .core = m->core_of[parameter->modifier]});
  }
  queue->uses_left--;
  script->values[step->subject] = queue->current;
  return true;
}

// Returns false if the core has no free slot. Unless it is resident, a program is loaded first.
static bool start_program(Machine *m, Core *core, const Step *step) {
  const ControlCosts *costs = &m->design->platform->control;
  core->script.lacks_slot = core->launched - core->finished == PROGRAM_SLOTS;
  if (core->script.lacks_slot)
    return false;
  if (!core->is_resident)
    spend(m, "load", costs->configure * count_subjects(core->config->programs[step->subject]));
  spend(m, "start", costs->start);
  m->central.starts++;
  Launch *launch = &core->launches[core->launched++ % PROGRAM_SLOTS];
  launch->step = step;
  memcpy(launch->values, core->script.values, sizeof launch->values);
  send_packet(m, (Event){m->central.free_at, .kind = EVENT_START, .core = (int)(core - m->cores)},
              central_tile(m), tile_of(core));
  core->script.has_ended = step->is_endless;
  core->script.lacks_slot = has_threads(m);
  return true;
}

// Returns whether it may go on. It stops after each start, so that all cores get their turn.
static bool follow_script(Machine *m, Core *core) {
  Script *script = &core->script;
  while (!script->has_ended && !script->lacks_slot && script->lacking == DSP_NONE) {
    const Step *step = cursor_step(&script->cursor, &m->design->graph, script->values);
    if (!step) {
      cursor_start(&script->cursor, core->config->script);
      continue;
    }
    if (!(step->kind == STEP_POP ? pop_value(m, script, step) : start_program(m, core, step)))
      return false;
    cursor_pass(&script->cursor);
    if (step->kind == STEP_START)
      return true;
  }
  return false;
}

// The scripts of the cores that are marked go on in turns. A thread has to be woken first.
static void resume_scripts(Machine *m, bool wakes) {
  bool *is_marked = m->central.is_marked;
  for (bool goes_on = true; goes_on; wakes = false) {
    goes_on = false;
    for (int i = 0; i < m->core_count; i++) {
      if (is_marked[i] && wakes)
        take_interrupt(m);
      is_marked[i] = is_marked[i] && follow_script(m, &m->cores[i]);
      goes_on |= is_marked[i];
    }
  }
}

void start_central(Machine *m) {
  for (int i = 0; i < m->core_count; i++)
    m->central.is_marked[i] = m->cores[i].site->port == DSP_NONE;
  resume_scripts(m, has_threads(m));
}

void receive_done(Machine *m, Core *core) {
  m->central.is_marked[core - m->cores] = true;
  resume_scripts(m, true);
}

void receive_value(Machine *m, int parameter, int64_t value) {
  take_interrupt(m);
  spend(m, "fetch a value", m->design->platform->control.parameter);
  for (Core *core = m->cores; core < m->cores + m->core_count; core++) {
    for (int q = 0; q < core->config->queue_count; q++)
      if (core->config->queues[q].parameter == parameter &&
          !dsp_queue_push(&core->script.queues[q].values, &value, 1))
        FAIL(m, "out of memory");
    if (core->script.lacking == parameter) {
      core->script.lacking = DSP_NONE;
      m->central.is_marked[core - m->cores] = true;
    }
  }
  resume_scripts(m, has_threads(m));
}

int core_behind_on(const Machine *m, int parameter) {
  for (int i = 0; i < m->core_count; i++) {
    const CoreConfig *config = m->cores[i].config;
    for (int q = 0; q < config->queue_count; q++)
      if (config->queues[q].parameter == parameter &&
          m->central.sent[parameter] - m->cores[i].script.queues[q].popped >=
              config->queues[q].depth)
        return i;
  }
  return DSP_NONE;
}
