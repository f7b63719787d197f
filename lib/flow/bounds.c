// Room for each channel with which no values deadlock the graph.
//
// Actors that wait for each other, for tokens or for room, lie on a cycle of the undirected wired
// graph, and so in one of its biconnected blocks. Room for one iteration of the block is enough.
// A channel that is a block by itself must only never be too empty and too full at once.
#include "lib/flow/analyzer.h"

#include "dialect/support/integers.h"

typedef struct {
  Analyzer *analyzer;
  const int64_t *largest;
  const int64_t *lead; // for each actor, its firings until all start-up phases are over
  int64_t *bounds;
} Bounds;

static int64_t *find_leads(Arena *arena, const Net *net) {
  int64_t *lead = ARENA_NEW(arena, int64_t, net->actor_count);
  for (int a = 0; a < net->actor_count; a++)
    lead[a] = net->actors[a].time->start.phases;
  for (bool grows = has_start_up(net); grows;) { // it ends because the net is live
    grows = false;
    for (int c = net->channel_count - 1; c >= 0; c--) {
      const NetChannel *channel = &net->channels[c];
      int64_t lacking = rate_sum(channel->taken, lead[channel->to]) - channel->tokens;
      if (lacking > rate_sum(channel->made, lead[channel->from])) {
        lead[channel->from] = saturated_sum(rate_fit(channel->made, lacking - 1), 1);
        grows = true;
      }
    }
  }
  return lead;
}

// given + taken - gcd for constant rates, which is the least; with a gcd of 1 it holds for any.
static int64_t lone_bound(const NetChannel *channel, bool is_constant) {
  int64_t given = rate_most(channel->made), taken = rate_most(channel->taken);
  int64_t step = is_constant && is_uniform(channel) ? common_divisor(given, taken) : 1;
  return greater(channel->tokens, given + taken - step + channel->tokens % step);
}

static void bound_block(Bounds *bounds, const int *channels, int count) {
  const Analyzer *analyzer = bounds->analyzer;
  const DspProduct *repetitions = analyzer->result.repetitions;
  const NetChannel *all = analyzer->net.channels;
  DspProduct rounds = repetitions[all[channels[0]].from];
  for (int i = 0; i < count; i++) {
    rounds = product_gcd(&rounds, &repetitions[all[channels[i]].from]);
    rounds = product_gcd(&rounds, &repetitions[all[channels[i]].to]);
  }
  for (int i = 0; i < count; i++) {
    const NetChannel *channel = &all[channels[i]];
    DspProduct cycles = product_quotient(&repetitions[channel->from], &rounds);
    int64_t firings = dsp_product_at(&cycles, bounds->largest) * channel->made->cycle.phases;
    int64_t made = rate_sum(channel->made, saturated_sum(bounds->lead[channel->from], firings));
    bounds->bounds[channels[i]] =
        count == 1 && !is_idle(channel)
            ? lone_bound(channel, !channel_parameters(&analyzer->channels[channels[i]]))
            : saturated_sum(channel->tokens, made);
  }
}

// Hopcroft and Tarjan's search: a block is complete when nothing in it reaches above its top.
static void bound_blocks(Bounds *bounds) {
  Arena *arena = bounds->analyzer->scratch;
  const Net *net = &bounds->analyzer->net;
  Incidence links = incidence_of(arena, net, EITHER_WAY, NULL);
  int *open = ARENA_NEW(arena, int, net->channel_count), open_count = 0;
  bool *is_passed = ARENA_NEW(arena, bool, net->channel_count);
  struct Visit {
    int depth, highest, next, caller, first_open;
  } *seen = ARENA_NEW(arena, struct Visit, net->actor_count);
  for (int root = 0; root < net->actor_count; root++) {
    if (!seen[root].depth)
      seen[root] = (struct Visit){1, 1, links.first[root], DSP_NONE, 0};
    for (int a = root; a != root || seen[a].next < links.first[a + 1];) {
      struct Visit *here = &seen[a];
      if (here->next == links.first[a + 1]) {
        a = here->caller;
        seen[a].highest = (int)lesser(seen[a].highest, here->highest);
        if (here->highest >= seen[a].depth) {
          bound_block(bounds, open + here->first_open, open_count - here->first_open);
          open_count = here->first_open;
        }
        continue;
      }
      int c = links.channels[here->next++], other = other_end(&net->channels[c], a);
      if (is_passed[c])
        continue;
      is_passed[c] = true;
      open[open_count++] = c;
      if (seen[other].depth) {
        here->highest = (int)lesser(here->highest, seen[other].depth);
      } else {
        int depth = here->depth + 1;
        seen[other] = (struct Visit){depth, depth, links.first[other], a, open_count - 1};
        a = other;
      }
    }
  }
}

void find_bounds(Analyzer *analyzer) {
  const Net *net = &analyzer->net;
  Bounds bounds = {analyzer, largest_values(analyzer->scratch, analyzer->graph),
                   find_leads(analyzer->scratch, net),
                   ARENA_NEW(analyzer->arena, int64_t, net->channel_count)};
  bound_blocks(&bounds);
  for (int c = 0; c < net->channel_count; c++) {
    const NetChannel *loop = &net->channels[c];
    if (loop->from == loop->to)
      bounds.bounds[c] =
          loop->tokens + (is_uniform(loop) ? loop->made->cycle.most
                                           : loop->made->start.sum + loop->made->cycle.sum);
  }
  analyzer->result.bounds = bounds.bounds;
}
