// When nothing moves any more, each core waits for one other, or has come to its end. Following
// those waits leads to such an end, or else shows a deadlock that no further input would resolve.
#include "lib/soc/machine.h"

#include <stdlib.h>

// Beside a core: it waits for nothing, or for what no core will ever do.
enum { ENDED = -1, STARVED = -2 };

typedef struct {
  int core;
  const char *reason;
} Cause;

static Cause cause_at_buffer(Machine *m, const Core *core) {
  bool lacks_tokens = core->wait.kind == WAITS_FOR_TOKENS;
  int buffer = core->wait.subject;
  PortDirection way = lacks_tokens ? INPUTS : OUTPUTS;
  const char *what =
      arena_format(&m->arena, "%s on '%s'", lacks_tokens ? "tokens" : "room",
                   m->design->graph.channels[core->config->buffers[buffer].channel].name);
  if (core->rings[buffer].ports[way] == DSP_NONE)
    return (Cause){(int)(core - m->cores),
                   arena_format(&m->arena, "%s, which only a later step of its own brings", what)};
  const Endpoint *port = &core->config->ports[way][core->rings[buffer].ports[way]];
  const Core *peer = &m->cores[port->peer];
  if (!lacks_tokens)
    return (Cause){port->peer, arena_format(&m->arena, "%s, and so for credits from %s", what,
                                            peer->site->name)};
  if (ring_bytes(&peer->rings[peer->config->ports[OUTPUTS][port->peer_port].buffer]) > 0)
    return (Cause){STARVED, arena_format(&m->arena, "%s, which %s holds but has no credits for",
                                         what, peer->site->name)};
  return (Cause){port->peer, arena_format(&m->arena, "%s from %s", what, peer->site->name)};
}

static Cause cause_of(Machine *m, const Core *core) {
  const FlowParameter *parameters = m->design->graph.parameters;
  switch (core->wait.kind) {
  case WAITS_FOR_NOTHING: return (Cause){ENDED, NULL};
  case WAITS_FOR_POP:
    return (Cause){core->wait.other_core, arena_format(&m->arena, "%s to use the values of '%s'",
                                                       m->cores[core->wait.other_core].site->name,
                                                       parameters[core->wait.subject].name)};
  case WAITS_FOR_PROGRAM: {
    const FlowParameter *lacking = &parameters[core->script.lacking];
    int setter = m->core_of[lacking->modifier];
    return (Cause){setter, arena_format(&m->arena, "a value of '%s' from %s", lacking->name,
                                        m->cores[setter].site->name)};
  }
  default: return cause_at_buffer(m, core);
  }
}

void check_for_deadlock(Machine *m) {
  Cause *causes = ARENA_NEW(&m->arena, Cause, m->core_count);
  for (int i = 0; i < m->core_count; i++)
    causes[i] = cause_of(m, &m->cores[i]);
  for (int i = 0; i < m->core_count; i++) {
    int reached = i;
    for (int step = 0; reached >= 0 && step <= m->core_count; step++)
      reached = causes[reached].core;
    if (reached == ENDED)
      continue;
    if (!m->has_failed)
      FAIL(m, "the configuration deadlocks at cycle %.0f", m->now);
    dsp_report(&m->engine->subject, "note", "%s waits for %s", m->cores[i].site->name,
               causes[i].reason);
  }
}
