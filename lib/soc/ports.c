// The inputs and outputs of the graph. They take no time: the mesh sets their pace.
#include "lib/soc/machine.h"

#include "dialect/support/integers.h"

#include <math.h>

// Returns how many it has made.
static int64_t fire_port(Machine *m, Core *core) {
  int unit = m->design->unit_of[core->site->port];
  int64_t count = dsp_engine_ready(m->engine, unit);
  m->has_failed |= count > 0 && !dsp_engine_fire(m->engine, unit, count);
  core->firings = m->engine->progress[unit].firings;
  return m->has_failed ? 0 : count;
}

// What it has read waits in the engine's queues until the buffers have room.
static void run_input(Machine *m, Core *core) {
  for (bool needs_more = true; needs_more;) {
    needs_more = false;
    core->wait = (Wait){.kind = WAITS_FOR_NOTHING};
    for (int b = 0; b < core->config->buffer_count; b++) {
      const Ring *ring = &core->rings[b];
      DspChannelState *queues = queues_of(m, core, b);
      int64_t room = (ring->size - ring_bytes(ring)) / ring->token_size;
      fill_ring(m, core, b, &queues->sent, lesser(room, queues->sent.count));
      run_sender(m, core, ring->ports[OUTPUTS]);
      needs_more |= queues->sent.count == 0;
      if (queues->sent.count >= queues->capacity)
        core->wait = (Wait){WAITS_FOR_ROOM, .subject = b};
    }
    needs_more = needs_more && fire_port(m, core) > 0;
  }
}

static void run_output(Machine *m, Core *core) {
  int64_t count = ring_bytes(core->rings) / core->rings->token_size;
  core->wait = (Wait){WAITS_FOR_TOKENS, .subject = 0};
  if (count == 0)
    return;
  m->end = fmax(m->end, m->now);
  if (core->firings < core->first_tokens)
    m->latency = fmax(m->latency, m->now);
  drain_ring(m, core, 0, &queues_of(m, core, 0)->received, count);
  grant_credits(m, core, 0, count);
  while (fire_port(m, core) > 0) {
  }
}

void run_port(Machine *m, Core *core) {
  (m->design->graph.actors[core->site->port].kind == FLOW_INPUT ? run_input : run_output)(m, core);
}
