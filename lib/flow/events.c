// Numbers the nodes of an event graph, and files its arcs under the nodes that they enter.
#include "lib/flow/events.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"
#include "lib/flow/ratio.h"

#include <stdlib.h>

// In units of work, of which following an arc is one.
enum { LINK_WORK = 12, ARC_WORK = 6, CHANNEL_WORK = 40 };

// Leaves room in a height for some thousand iterations.
#define MAX_UNIT (INT64_C(1) << 50)

// An actor's nodes. Where most of its firings have no link, only the others get one.
typedef struct {
  int base, count;
  int64_t *firings; // in rising order; NULL if all have nodes
} Nodes;

typedef struct {
  Events *events;
  const Unfolding *unfolding;
  Nodes *nodes;
  int *junction_base; // for each channel
} Builder;

static int64_t node_bound(const Unfolding *unfolding, int actor, int64_t link_ends) {
  int64_t firings = unfolded_firings(unfolding, actor);
  return firings / 2 <= link_ends ? firings : link_ends + 1;
}

int64_t count_arcs(const Unfolding *unfolding) {
  const Net *net = unfolding->net;
  Arena arena = {0};
  int64_t *ends = ARENA_NEW(&arena, int64_t, net->actor_count), count = 0;
  for (int c = 0; c < net->channel_count; c++) {
    int64_t links = lesser(count_links(unfolding, c), INT32_MAX);
    ends[net->channels[c].from] += links;
    ends[net->channels[c].to] += links;
    count += links;
  }
  for (int a = 0; a < net->actor_count; a++)
    count += node_bound(unfolding, a, ends[a]);
  arena_free(&arena);
  return count;
}

// The least common multiple of all repeats, or of as many as fit and then as fine as fits.
static int64_t choose_unit(const Unfolding *unfolding) {
  int64_t unit = unfolding->exact;
  bool rounds = false;
  for (int a = 0; a < unfolding->net->actor_count; a++) {
    int64_t multiple = common_multiple(unit, repeats_of(unfolding, a));
    rounds |= multiple > MAX_UNIT;
    unit = multiple > MAX_UNIT ? unit : multiple;
  }
  return rounds ? greater(MAX_UNIT / greater(unit, 1), 1) * unit : unit;
}

static int compare_firings(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

static void keep_distinct(Nodes *nodes) {
  qsort(nodes->firings, (size_t)nodes->count, sizeof *nodes->firings, compare_firings);
  int kept = 1;
  for (int i = 1; i < nodes->count; i++)
    if (nodes->firings[i] != nodes->firings[kept - 1])
      nodes->firings[kept++] = nodes->firings[i];
  nodes->count = kept;
}

static void number_nodes(Builder *builder) {
  const Unfolding *unfolding = builder->unfolding;
  const Net *net = unfolding->net;
  Events *events = builder->events;
  int64_t *ends = ARENA_NEW(&events->arena, int64_t, net->actor_count);
  for (int c = 0; c < net->channel_count; c++) {
    ends[net->channels[c].from] += arrlen(unfolding->links[c].list);
    ends[net->channels[c].to] += arrlen(unfolding->links[c].list);
  }
  for (int a = 0; a < net->actor_count; a++) {
    int64_t count = node_bound(unfolding, a, ends[a]);
    builder->nodes[a] = count == unfolded_firings(unfolding, a)
                            ? (Nodes){.count = (int)count}
                            : (Nodes){0, 1, ARENA_NEW(&events->arena, int64_t, count)};
  }
  for (int c = 0; c < net->channel_count; c++) {
    Nodes *from = &builder->nodes[net->channels[c].from],
          *to = &builder->nodes[net->channels[c].to];
    const Link *links = unfolding->links[c].list;
    for (ptrdiff_t i = 0; (from->firings || to->firings) && i < arrlen(links); i++) {
      if (from->firings && links[i].from >= 0)
        from->firings[from->count++] = links[i].from;
      if (to->firings && links[i].to >= 0)
        to->firings[to->count++] = links[i].to;
    }
  }
  for (Nodes *nodes = builder->nodes; nodes < builder->nodes + net->actor_count; nodes++) {
    if (nodes->firings)
      keep_distinct(nodes);
    nodes->base = events->node_count;
    events->node_count += nodes->count;
  }
  events->firing_count = events->node_count;
  for (int c = 0; c < net->channel_count; c++) {
    builder->junction_base[c] = events->node_count;
    events->node_count += unfolding->links[c].junction_count;
  }
}

static inline int node_of(const Builder *builder, int channel, int actor, int64_t end) {
  const Nodes *nodes = &builder->nodes[actor];
  if (end < 0)
    return builder->junction_base[channel] + (int)~end;
  if (!nodes->firings)
    return nodes->base + (int)end;
  const int64_t *found =
      bsearch(&end, nodes->firings, (size_t)nodes->count, sizeof end, compare_firings);
  return nodes->base + (int)(found - nodes->firings);
}

// Leaves in first[n] the end of the arcs into n; adding them counts it down to their start.
static void reserve_arcs(Builder *builder) {
  const Net *net = builder->unfolding->net;
  Events *events = builder->events;
  events->first = ARENA_NEW(&events->arena, int, events->node_count + 1);
  for (const Nodes *nodes = builder->nodes; nodes < builder->nodes + net->actor_count; nodes++)
    for (int i = 0; i < nodes->count; i++)
      events->first[nodes->base + i] = 1;
  for (int c = 0; c < net->channel_count; c++) {
    const Link *links = builder->unfolding->links[c].list;
    for (ptrdiff_t i = 0; i < arrlen(links); i++)
      events->first[node_of(builder, c, net->channels[c].to, links[i].to)]++;
  }
  for (int n = 0; n < events->node_count; n++)
    events->first[n + 1] += events->first[n];
  events->arcs = ARENA_NEW(&events->arena, Arc, events->first[events->node_count]);
}

static void add_arc(Events *events, int to, Arc arc) {
  events->arcs[--events->first[to]] = arc;
}

static void add_order(Builder *builder, int a) {
  const Unfolding *unfolding = builder->unfolding;
  const Nodes *nodes = &builder->nodes[a];
  const Series *time = &unfolding->net->actors[a].time->cycle;
  bool waits = unfolding->is_timed && unfolding->turn[a] != DSP_NONE;
  int64_t elapsed = 0;
  for (int i = 1; i <= nodes->count; i++) {
    bool closes = i == nodes->count;
    int64_t firing = closes           ? unfolded_firings(unfolding, a)
                     : nodes->firings ? nodes->firings[i]
                                      : i;
    Arc arc = {.length = waits ? series_sum(time, firing) - elapsed : 0,
               .height = closes ? builder->events->unit / repeats_of(unfolding, a) : 0,
               .from = nodes->base + i - 1,
               .channel = ~a};
    elapsed += arc.length;
    add_arc(builder->events, nodes->base + (closes ? 0 : i), arc);
  }
}

static int64_t steps_in_iteration(const Unfolding *unfolding, int c) {
  return iteration_tokens(unfolding->net, &unfolding->net->channels[c]) /
         unfolding->links[c].step_tokens;
}

int64_t step_height(const Events *events, const Unfolding *unfolding, int channel) {
  return events->unit / steps_in_iteration(unfolding, channel);
}

static bool add_links(Builder *builder, int c) {
  const Unfolding *unfolding = builder->unfolding;
  const NetChannel *channel = &unfolding->net->channels[c];
  const Series *time = &unfolding->net->actors[channel->from].time->cycle;
  const Link *links = unfolding->links[c].list;
  if (arrlen(links) == 0)
    return true;
  int64_t unit = builder->events->unit, parts = steps_in_iteration(unfolding, c);
  int64_t exact_step = unit % parts == 0 ? unit / parts : 0;
  for (const Link *link = links; link < links + arrlen(links); link++) {
    Wide height =
        exact_step ? (Wide)link->steps * exact_step : divide_down((Wide)link->steps * unit, parts);
    if (height < -MAX_HEIGHT)
      return false;
    Arc arc = {.height = height < MAX_HEIGHT ? (int64_t)height : MAX_HEIGHT,
               .from = node_of(builder, c, channel->from, link->from),
               .channel = c};
    if (link->from >= 0)
      arc.length = unfolding->is_timed ? series_at(time, link->from) : 1;
    add_arc(builder->events, node_of(builder, c, channel->to, link->to), arc);
  }
  return true;
}

bool build_events(Events *events, Unfolding *unfolding, int64_t *work) {
  const Net *net = unfolding->net;
  *events = (Events){.unit = choose_unit(unfolding)};
  int64_t size = count_arcs(unfolding);
  if (size > MAX_EVENT_ARCS || size * ARC_WORK > *work)
    return false;
  *work -= size * ARC_WORK + (int64_t)(net->channel_count + net->actor_count) * CHANNEL_WORK;
  for (int c = 0; c < net->channel_count; c++)
    *work -= update_links(unfolding, c) * LINK_WORK;
  Builder builder = {events, unfolding, ARENA_NEW(&events->arena, Nodes, net->actor_count),
                     ARENA_NEW(&events->arena, int, net->channel_count)};
  number_nodes(&builder);
  reserve_arcs(&builder);
  for (int c = 0; c < net->channel_count; c++)
    if (!add_links(&builder, c))
      return false;
  for (int a = 0; a < net->actor_count; a++)
    add_order(&builder, a);
  return true;
}
