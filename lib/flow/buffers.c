// Small buffers that keep the period. A buffer's free room is a channel in the other direction.
//
// Buffers start at their least, and grow where a cycle through them is too slow, until the event
// graph has a schedule. Then each in turn is made as small as K-Iter allows, while work remains.
#include "lib/flow/period.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"
#include "lib/flow/deadlock.h"
#include "lib/flow/k_iter.h"
#include "lib/flow/product.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAX_POLISHING_WORK = 80 * 1000 * 1000, // for growing by cycles, and again for shrinking
  WORK_FOR_AN_ARC = 64,                  // about what it takes to find one schedule
};

typedef struct {
  int channel;    // the one of free room
  int64_t least;  // free room at the start, below which it deadlocks
  int64_t safe;   // free room with which nothing deadlocks
  int64_t grain;  // only multiples of this make a difference
  double savings; // in bytes, if it can shrink to the least
} Buffer;

typedef struct {
  Arena arena;
  Net net; // the channels of free room come last, and have the origins of their opposites
  int first_room;
  Buffer *buffers;
  int buffer_count;
  Unfolding unfolding;
  Ratio period;
  bool hides_deadlocks; // from the event graph: it has start-up phases, or times of 0
  int64_t work;
} Sizer;

static int64_t grain_of(const Series *series, int64_t grain) {
  for (int i = 0; i < series->run_count && grain != 1; i++)
    grain = common_divisor(series->runs[i].value, grain);
  return grain;
}

static void add_buffer(Sizer *sizer, const NetChannel *channel, int64_t bound) {
  const Rate *made = channel->made, *taken = channel->taken;
  int64_t grain = grain_of(&made->cycle, grain_of(&taken->cycle, 0));
  grain = greater(grain_of(&made->start, grain_of(&taken->start, grain)), 1);
  int64_t size = is_uniform(channel)
                     ? rate_most(made) + rate_most(taken) - grain + channel->tokens % grain
                     : greater(rate_most(made), rate_most(taken));
  Buffer buffer = {.channel = sizer->net.channel_count++,
                   .least = (int64_t)divide_up(greater(size - channel->tokens, 0), grain) * grain,
                   .safe = bound - channel->tokens,
                   .grain = grain};
  sizer->buffers[sizer->buffer_count++] = buffer;
  sizer->net.channels[buffer.channel] =
      (NetChannel){channel->origin, channel->to, channel->from, taken, made, buffer.least};
}

static bool is_sized(const FlowGraph *graph, int c) {
  return graph->channels[c].from.actor != graph->channels[c].to.actor && is_inner_channel(graph, c);
}

static void add_buffers(Sizer *sizer, const FlowGraph *graph, const int64_t *bounds) {
  Net *net = &sizer->net;
  NetChannel *channels = ARENA_NEW(&sizer->arena, NetChannel, 2 * net->channel_count);
  net->channels = memcpy(channels, net->channels, sizeof *channels * (size_t)net->channel_count);
  sizer->first_room = net->channel_count;
  sizer->buffers = ARENA_NEW(&sizer->arena, Buffer, graph->channel_count);
  for (int c = 0; c < graph->channel_count; c++)
    if (is_sized(graph, c) && !is_idle(&channels[c]))
      add_buffer(sizer, &channels[c], bounds[c]);
  sizer->hides_deadlocks = has_start_up(net);
  for (int a = 0; a < net->actor_count; a++)
    sizer->hides_deadlocks |= net->actors[a].time->cycle.least == 0;
}

// Adds steps of room to each channel, and their height to its arcs. False on overflow.
static bool add_room(Sizer *sizer, Starts *starts, Wide *steps) {
  Events *events = starts->events;
  for (int c = sizer->first_room; c < sizer->net.channel_count; c++) {
    int64_t *room = &sizer->net.channels[c].tokens, step = sizer->unfolding.links[c].step_tokens;
    if (steps[c] == 0)
      continue;
    if (steps[c] > (NET_LIMIT - *room) / step)
      return false;
    *room += (int64_t)steps[c] * step;
    steps[c] *= step_height(events, &sizer->unfolding, c);
  }
  for (Arc *arc = events->arcs; arc < events->arcs + events->first[events->node_count]; arc++) {
    // Of the arcs through junctions, only those that come from a firing.
    if (arc->channel < sizer->first_room || steps[arc->channel] == 0 ||
        arc->from >= events->firing_count)
      continue;
    if (arc->height + steps[arc->channel] >= MAX_HEIGHT)
      return false;
    arc->height += (int64_t)steps[arc->channel];
    starts->total_height += (double)steps[arc->channel];
  }
  sizer->work -= events->first[events->node_count] / 2;
  return true;
}

// Shares the height that a cycle lacks among its buffers. False if it has none.
static bool relieve(Sizer *sizer, const Starts *starts, const SlowCycle *cycle, Wide *steps) {
  const Arc **arcs = NULL;
  list_arcs(starts, cycle, &arcs);
  sizer->work -= 4 * arrlen(arcs);
  int count = 0, finest = DSP_NONE;
  int64_t least_step = INT64_MAX;
  for (ptrdiff_t i = 0; i < arrlen(arcs); i++)
    if (arcs[i]->channel >= sizer->first_room && arcs[i]->from < starts->events->firing_count)
      arcs[count++] = arcs[i];
  Wide lack = divide_up(cycle->length * starts->pace.below, starts->pace.above) - cycle->height;
  for (int i = 0; i < count; i++) {
    int c = arcs[i]->channel;
    int64_t step = greater(step_height(starts->events, &sizer->unfolding, c), 1);
    Wide share = divide_up(lack / (count - i), step);
    share -= share * step > lack;
    lack -= share * step;
    if (share > steps[c])
      steps[c] = share;
    if (step < least_step) {
      least_step = step;
      finest = c;
    }
  }
  if (count > 0 && lack > 0)
    steps[finest]++;
  arrfree(arcs);
  return count > 0;
}

// The room that the present start times need. False if a step of room is too low to measure.
static bool fit_to_starts(const Sizer *sizer, const Starts *starts, Wide *steps) {
  const Events *events = starts->events;
  for (int node = 0; node < events->firing_count; node++) {
    for (int k = events->first[node]; k < events->first[node + 1]; k++) {
      const Arc *arc = &events->arcs[k];
      Wide delay = starts->start[arc->from] + arc_delay(starts, arc) - starts->start[node];
      if (delay > 0 && delay > steps[arc->channel])
        steps[arc->channel] = delay;
    }
  }
  for (int c = sizer->first_room; c < sizer->net.channel_count; c++) {
    int64_t step = step_height(events, &sizer->unfolding, c);
    if (step == 0)
      return false;
    steps[c] = divide_up(divide_up(steps[c], starts->pace.above), step);
  }
  return true;
}

typedef enum { GROWN, REFINED, GIVEN_UP } Growth;

// Cycle by cycle while there is work to spare, and then all at once: to whatever a schedule needs
// that no longer waits for room. Either way the start times satisfy every arc in the end.
static Growth grow_in(Sizer *sizer, Starts *starts) {
  Events *events = starts->events;
  size_t bytes = sizeof(Wide) * (size_t)sizer->net.channel_count;
  Wide *steps = arena_alloc(&events->arena, bytes);
  int64_t reserve = greater(sizer->work - MAX_POLISHING_WORK,
                            (int64_t)events->first[events->node_count] * WORK_FOR_AN_ARC);
  for (;;) {
    bool hurries = starts->channel_limit == sizer->first_room;
    int64_t kept = hurries ? 0 : reserve;
    sizer->work -= kept;
    StartsOutcome outcome = find_starts(starts, sizer->period, &sizer->work);
    sizer->work += kept;
    memset(steps, 0, bytes);
    if (outcome == STARTS_FOUND)
      return !hurries || (fit_to_starts(sizer, starts, steps) && add_room(sizer, starts, steps))
                 ? GROWN
                 : GIVEN_UP;
    if (outcome == STARTS_UNKNOWN && hurries)
      return GIVEN_UP;
    if (outcome == STARTS_UNKNOWN) {
      starts->channel_limit = sizer->first_room;
      continue;
    }
    for (ptrdiff_t i = 0; i < arrlen(starts->cycles); i++)
      if (!relieve(sizer, starts, &starts->cycles[i], steps))
        return refine_for(&sizer->unfolding, starts, &starts->cycles[i]) ? REFINED : GIVEN_UP;
    if (!add_room(sizer, starts, steps))
      return GIVEN_UP;
  }
}

static bool is_live(Sizer *sizer, int64_t *work, bool *is_decided) {
  Arena arena = {0};
  Liveness liveness = sizer->hides_deadlocks ? find_deadlock(&arena, &sizer->net, work)
                                             : (Liveness){.outcome = NET_LIVE};
  *is_decided &= liveness.outcome != NET_UNDECIDED;
  arena_free(&arena);
  return liveness.outcome == NET_LIVE;
}

static bool grow(Sizer *sizer) {
  Growth growth = REFINED;
  while (growth == REFINED) {
    Events events;
    growth = GIVEN_UP;
    if (build_events(&events, &sizer->unfolding, &sizer->work)) {
      Starts starts = starts_of(&events);
      growth = grow_in(sizer, &starts);
      arrfree(starts.cycles);
    }
    arena_free(&events.arena);
  }
  bool is_decided = true;
  if (growth == GROWN && !is_live(sizer, &sizer->work, &is_decided)) {
    for (const Buffer *next = sizer->buffers; next < sizer->buffers + sizer->buffer_count; next++) {
      int64_t *room = &sizer->net.channels[next->channel].tokens;
      *room = greater(*room, next->safe);
    }
  }
  return growth == GROWN;
}

// No trial may take more than a share of the work, and none leaves the net unfolded in vain.
static bool keeps_period(Sizer *sizer, bool *is_decided) {
  Arena arena = {0};
  size_t bytes = sizeof(int64_t) * (size_t)sizer->net.actor_count;
  const int64_t *k = arena_copy(&arena, sizer->unfolding.k, bytes);
  int64_t share = sizer->work / 4;
  sizer->work -= share;
  Bracket bracket = k_iter(&arena, &sizer->unfolding, DECIDE_LIMIT, sizer->period, &share);
  bool keeps = !ratio_exceeds(bracket.upper, sizer->period);
  *is_decided &= keeps || ratio_exceeds(bracket.lower, sizer->period);
  keeps = keeps && is_live(sizer, &share, is_decided);
  sizer->work += share - sizer->net.channel_count;
  if (!keeps)
    memcpy(sizer->unfolding.k, k, bytes);
  arena_free(&arena);
  return keeps;
}

static int compare_savings(const void *a, const void *b) {
  const Buffer *first = a, *second = b;
  int order = (first->savings < second->savings) - (first->savings > second->savings);
  return order ? order : first->channel - second->channel;
}

// Returns whether each is then proved as small as it can be.
static bool shrink(Sizer *sizer, const FlowGraph *graph) {
  sizer->work = lesser(sizer->work, MAX_POLISHING_WORK);
  Buffer *end = sizer->buffers + sizer->buffer_count;
  for (Buffer *buffer = sizer->buffers; buffer < end; buffer++) {
    const NetChannel *room = &sizer->net.channels[buffer->channel];
    buffer->savings =
        (double)(room->tokens - buffer->least) * (double)graph->channels[room->origin].token_size;
  }
  qsort(sizer->buffers, (size_t)sizer->buffer_count, sizeof *sizer->buffers, compare_savings);
  int64_t least_work = count_arcs(&sizer->unfolding) * WORK_FOR_AN_ARC;
  bool is_decided = true;
  for (const Buffer *buffer = sizer->buffers; buffer < end; buffer++) {
    int64_t *room = &sizer->net.channels[buffer->channel].tokens;
    int64_t low = buffer->least / buffer->grain, high = *room / buffer->grain;
    // Many a buffer is as small as it can be already, which one trial shows.
    for (int64_t trial = high - 1; low < high && sizer->work > least_work;
         trial = (low + high) / 2) {
      *room = trial * buffer->grain;
      if (keeps_period(sizer, &is_decided))
        high = trial;
      else
        low = trial + 1;
    }
    *room = high * buffer->grain;
    is_decided &= low >= high;
  }
  return is_decided;
}

// A cycle through a buffer lasts no longer than all firings of an iteration together, so it is
// fast enough if the buffer has room for as many iterations as that time has periods.
static bool add_iterations(Sizer *sizer, int64_t total) {
  Ratio periods = RATIO_OF(total);
  if (total > 0 && !ratio_multiply(&periods, (Ratio){sizer->period.below, sizer->period.above}))
    return false;
  Wide iterations = divide_up(periods.above, periods.below);
  for (const Buffer *next = sizer->buffers; next < sizer->buffers + sizer->buffer_count; next++) {
    NetChannel *room = &sizer->net.channels[next->channel];
    if (iterations > (NET_LIMIT - next->safe) / iteration_tokens(&sizer->net, room))
      return false;
    room->tokens = next->safe + (int64_t)iterations * iteration_tokens(&sizer->net, room);
  }
  return true;
}

FlowSizes size_buffers(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                       const FlowPeriod *period, int64_t work) {
  Sizer sizer = {.period = period->upper, .work = work};
  sizer.net = net_of(&sizer.arena, analysis->wired, analysis->repetitions,
                     largest_values(&sizer.arena, graph));
  add_buffers(&sizer, graph, analysis->bounds);
  sizer.unfolding = unfolding_of(&sizer.arena, &sizer.net, true);
  memcpy(sizer.unfolding.k, period->k, sizeof *period->k * (size_t)sizer.net.actor_count);
  int64_t total = total_time(&sizer.net);
  FlowSizes result = {.period = sizer.period, .quality = SIZES_COARSE};
  bool is_possible = total < INT64_MAX && (sizer.period.above > 0 || total == 0);
  if (is_possible && total > 0 && grow(&sizer))
    result.quality = shrink(&sizer, graph) ? SIZES_MINIMAL : SIZES_SMALL;
  if (is_possible && (result.quality != SIZES_COARSE || add_iterations(&sizer, total))) {
    int64_t *sizes = ARENA_NEW(arena, int64_t, graph->channel_count);
    for (int c = 0; c < graph->channel_count; c++)
      sizes[c] = is_sized(graph, c) ? analysis->bounds[c] : 0;
    for (int c = sizer.first_room; c < sizer.net.channel_count; c++) {
      const NetChannel *room = &sizer.net.channels[c];
      sizes[room->origin] = graph->channels[room->origin].tokens + room->tokens;
    }
    result.sizes = sizes;
  }
  unfolding_free(&sizer.unfolding);
  arena_free(&sizer.arena);
  return result;
}
