// Buffers, and the flow of data and credits between them.
#include "lib/soc/machine.h"

#include "dialect/support/integers.h"

#include <string.h>

DspChannelState *queues_of(const Machine *m, const Core *core, int buffer) {
  return &m->engine->channels[m->design->queue_of[core->config->buffers[buffer].channel]];
}

static void write_ring(Machine *m, const Core *core, int buffer, const char *data, int64_t bytes) {
  Ring *ring = &core->rings[buffer];
  for (int64_t piece = 0; bytes > 0; bytes -= piece, data += piece, ring->written += piece) {
    piece = lesser(bytes, ring->size - (ring->written % ring->size));
    memcpy(ring->memory + (ring->written % ring->size), data, (size_t)piece);
  }
  if (ring_bytes(ring) <= ring->size || m->has_overrun)
    return;
  m->has_overrun = true;
  DSP_REPORT_WARNING(&m->engine->subject,
                     "at cycle %.0f, '%s' overran its buffer on %s, so the output is corrupt; its "
                     "receiver grants more credits than it has room",
                     m->now, m->design->graph.channels[core->config->buffers[buffer].channel].name,
                     core->site->name);
}

void fill_ring(Machine *m, const Core *core, int buffer, DspQueue *queue, int64_t count) {
  write_ring(m, core, buffer, dsp_queue_front(queue), count * queue->token_size);
  dsp_queue_pop(queue, count);
}

void drain_ring(Machine *m, const Core *core, int buffer, DspQueue *queue, int64_t count) {
  Ring *ring = &core->rings[buffer];
  char *data = count > 0 ? dsp_queue_extend(queue, count) : NULL;
  if (count > 0 && !data)
    FAIL(m, "out of memory");
  for (int64_t bytes = count * queue->token_size, piece = 0; data && bytes > 0;
       bytes -= piece, data += piece, ring->read += piece) {
    piece = lesser(bytes, ring->size - (ring->read % ring->size));
    memcpy(data, ring->memory + (ring->read % ring->size), (size_t)piece);
  }
}

void grant_credits(Machine *m, const Core *core, int receiver, int64_t tokens) {
  const Endpoint *port = &core->config->ports[INPUTS][receiver];
  Event packet = {.kind = EVENT_CREDIT,
                  .core = port->peer,
                  .port = port->peer_port,
                  .amount = saturated_product(tokens, core->rings[port->buffer].token_size)};
  if (tokens > 0)
    send_packet(m, packet, tile_of(core), tile_of(&m->cores[port->peer]));
}

// One packet at a time, so that the senders of a tile take turns.
void run_sender(Machine *m, Core *core, int sender) {
  const PlatformMesh *mesh = &m->design->platform->mesh;
  const Endpoint *port = &core->config->ports[OUTPUTS][sender];
  Sender *state = &core->senders[sender];
  int64_t bytes = lesser(lesser(ring_bytes(&core->rings[port->buffer]), state->credits),
                         saturated_product(mesh->packet_flits, mesh->flit_bytes));
  if (state->is_busy || bytes <= 0)
    return;
  drain_ring(m, core, port->buffer, &state->in_flight, bytes);
  state->credits -= bytes;
  state->is_busy = true;
  double sent = forward_packet(m, (Event){.kind = EVENT_DATA,
                                          .core = port->peer,
                                          .port = port->peer_port,
                                          .bytes = bytes,
                                          .whereabouts = AT_SOURCE,
                                          .at = tile_of(core),
                                          .goal = tile_of(&m->cores[port->peer])});
  post_event(m, (Event){sent, .kind = EVENT_SENT, .core = (int)(core - m->cores), .port = sender});
}

void receive_data(Machine *m, const Core *core, int receiver, int64_t bytes) {
  const Endpoint *port = &core->config->ports[INPUTS][receiver];
  fill_ring(m, core, port->buffer, &m->cores[port->peer].senders[port->peer_port].in_flight, bytes);
}
