// Sizes the buffers. Each holds a firing's tokens. Cores that wait for each other lie on a cycle of
// connections, so a channel that is on none needs no more, and any other gets the room that the
// order needs. What memory is left lets the ends of channels run ahead of each other.
#include "lib/soc/generate.h"

#include "dialect/support/integers.h"

#include <inttypes.h>

// A buffer grows to two iterations, and at least to this, which covers the round trip of a credit.
enum { AMPLE_BYTES = 1024, AMPLE_ITERATIONS = 2, MOST_GROWN_BYTES = 1 << 20 };

typedef struct {
  const ChipConfig *config;
  const Design *design;
  int64_t *spare; // for each site; negative if it is overdrawn
} Allotter;

static int root_of(int *parents, int site) {
  while (parents[site] != site)
    site = parents[site] = parents[parents[site]];
  return site;
}

// Whether other channels, or parameters, connect its two sites too.
static bool is_on_a_cycle(const ChipConfig *config, int channel, int *parents) {
  const Design *d = config->design;
  const FlowChannel *channels = d->graph.channels;
  for (int site = 0; site < d->site_count; site++)
    parents[site] = site;
  for (int c = 0; c < d->graph.channel_count; c++)
    if (c != channel)
      parents[root_of(parents, d->site_of[channels[c].from.actor])] =
          root_of(parents, d->site_of[channels[c].to.actor]);
  for (const CoreConfig *core = config->cores; core < config->cores + config->core_count; core++)
    for (int q = 0; q < core->queue_count; q++)
      parents[root_of(parents, core->site)] =
          root_of(parents, d->site_of[d->graph.parameters[core->queues[q].parameter].modifier]);
  return root_of(parents, d->site_of[channels[channel].from.actor]) ==
         root_of(parents, d->site_of[channels[channel].to.actor]);
}

// A channel's buffer at one of its ends, and the memory there.
typedef struct {
  Buffer *buffer;
  int64_t *spare;
  int64_t token_size;
} Share;

static Share share_at(const Allotter *a, int c, PortDirection way) {
  const FlowChannel *channel = &a->design->graph.channels[c];
  int site = a->design->site_of[end_of(channel, way)->actor];
  const CoreConfig *core = &a->config->cores[core_at(a->config, site)];
  return (Share){&core->buffers[buffer_of(core, c)], &a->spare[site],
                 greater(channel->token_size, 1)};
}

static int64_t tokens_in(Share share) {
  return share.buffer->size / share.token_size;
}

// No memory is near the limit on a buffer, which keeps the sums from overflowing.
static void enlarge(Share share, int64_t tokens) {
  int64_t size = lesser(saturated_product(tokens, share.token_size), DSP_UNBOUNDED);
  *share.spare -= greater(size - share.buffer->size, 0);
  share.buffer->size = greater(size, share.buffer->size);
}

static void hold_a_firing(const Allotter *a, int c) {
  const FlowChannel *channel = &a->design->graph.channels[c];
  for (PortDirection way = INPUTS; way <= OUTPUTS; way++) {
    DspProduct burst = end_of(channel, way)->rate.scale;
    burst.factor = dsp_phase_most(end_of(channel, way)->rate.cycle);
    enlarge(share_at(a, c, way), greater(dsp_product_at(&burst, a->design->largest), 1));
  }
  enlarge(share_at(a, c, INPUTS), channel->tokens);
}

// What the receiver cannot hold stays with the sender.
static void share_room(const Allotter *a, int c, int64_t room) {
  Share receiver = share_at(a, c, INPUTS), sender = share_at(a, c, OUTPUTS);
  int64_t affordable = tokens_in(receiver) + (greater(*receiver.spare, 0) / receiver.token_size);
  enlarge(receiver, lesser(room - tokens_in(sender), affordable));
  enlarge(sender, room - tokens_in(receiver));
}

// Returns whether it has grown.
static bool grow(const Allotter *a, int c, PortDirection way) {
  const Design *d = a->design;
  const FlowChannel *channel = &d->graph.channels[c];
  Share share = share_at(a, c, way);
  DspProduct cycle = cycle_total(&channel->from.rate);
  int64_t passing =
      saturated_product(dsp_product_at(&cycle, d->largest),
                        dsp_product_at(&d->analysis.repetitions[channel->from.actor], d->largest));
  int64_t ample =
      greater(saturated_product(passing, AMPLE_ITERATIONS), AMPLE_BYTES / share.token_size);
  int64_t before = tokens_in(share);
  int64_t affordable =
      lesser(share.buffer->size + *share.spare, MOST_GROWN_BYTES) / share.token_size;
  enlarge(share, lesser(lesser(2 * before, ample), affordable));
  return tokens_in(share) > before;
}

static const char *describe_overdraft(const Allotter *a, const CoreConfig *core) {
  const Design *d = a->design;
  const Site *site = &d->sites[core->site];
  Buffer largest = {0};
  for (int b = 0; b < core->buffer_count; b++)
    largest = core->buffers[b].size > largest.size ? core->buffers[b] : largest;
  return arena_format(d->arena,
                      "the graph does not fit the memory of %s: it has %" PRId64
                      " bytes and needs %" PRId64 ", of which %" PRId64
                      " are for the tokens that wait on '%s'",
                      site->name, site->memory, site->memory - a->spare[core->site], largest.size,
                      largest.size > 0 ? d->graph.channels[largest.channel].name : "no channel");
}

static void lay_out(const Design *d, const CoreConfig *core) {
  int64_t address = d->sites[core->site].state_bytes;
  for (int b = 0; b < core->buffer_count; b++) {
    core->buffers[b].address = address;
    address += core->buffers[b].size;
  }
  for (int i = 0; i < core->port_count[INPUTS]; i++) {
    const Buffer *buffer = &core->buffers[core->ports[INPUTS][i].buffer];
    const FlowChannel *channel = &d->graph.channels[buffer->channel];
    core->ports[INPUTS][i].credits =
        buffer->size / greater(channel->token_size, 1) - channel->tokens;
  }
}

const char *allot_memory(const ChipConfig *config, const int64_t *room) {
  const Design *d = config->design;
  Allotter a = {config, d, ARENA_NEW(d->arena, int64_t, d->site_count)};
  int *parents = ARENA_NEW(d->arena, int, d->site_count);
  for (int site = 0; site < d->site_count; site++)
    a.spare[site] = d->sites[site].memory - d->sites[site].state_bytes;
  for (int c = 0; c < d->graph.channel_count; c++) {
    hold_a_firing(&a, c);
    if (!crosses(d, c))
      enlarge(share_at(&a, c, INPUTS), room[c]);
  }
  for (int c = 0; c < d->graph.channel_count; c++)
    if (crosses(d, c) && is_on_a_cycle(config, c, parents))
      share_room(&a, c, room[c]);
  for (int i = 0; i < config->core_count; i++)
    if (a.spare[config->cores[i].site] < 0)
      return describe_overdraft(&a, &config->cores[i]);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (int c = 0; c < d->graph.channel_count; c++)
      for (PortDirection way = INPUTS; crosses(d, c) && way <= OUTPUTS; way++)
        has_grown |= grow(&a, c, way);
  }
  for (int i = 0; i < config->core_count; i++)
    lay_out(d, &config->cores[i]);
  return NULL;
}
