// A net is live if every actor can get through its start-up phases and one iteration. This tries
// it without time, firing in bulk: an actor that lacks tokens asks their writer for them, and a
// request that comes back to an actor that is still waiting is a deadlock. Where tight
// cycles make that slow, a periodic schedule is looked for instead.
#include "lib/flow/deadlock.h"

#include "dialect/support/integers.h"
#include "lib/flow/k_iter.h"

// In units of work, of which following an arc of an event graph is one.
enum { CHANNEL_WORK = 2, SHORT_RUN = 2 * 1000 * 1000 };

typedef struct {
  int64_t fired;
  int64_t goal;   // it fires this far unasked
  int64_t wanted; // by the actor that waits for it
  int asker;
  int awaited; // a channel, or DSP_NONE
} Progress;

typedef struct {
  const Net *net;
  Incidence inputs;
  Progress *actors;
  int64_t *allowed; // for each channel, firings of its reader that it is known to have tokens for
} Trial;

// The shortfall is linear between the ends of runs, so it is largest next to one.
static bool loop_starves_near(const NetChannel *loop, const Series *series, int64_t offset) {
  for (int i = 0; i <= series->run_count; i++) {
    int64_t edge = offset + series->runs[i].first;
    for (int64_t firing = greater(edge - 1, 0); firing <= edge; firing++)
      if (rate_sum(loop->taken, firing + 1) > loop->tokens + rate_sum(loop->made, firing))
        return true;
  }
  return false;
}

bool starves_alone(const NetChannel *channel) {
  const Rate *made = channel->made, *taken = channel->taken;
  if (channel->from != channel->to)
    return is_idle(channel) && taken->start.sum > channel->tokens + made->start.sum;
  return loop_starves_near(channel, &made->start, 0) ||
         loop_starves_near(channel, &taken->start, 0) ||
         loop_starves_near(channel, &made->cycle, made->start.phases) ||
         loop_starves_near(channel, &taken->cycle, taken->start.phases);
}

bool can_block(const NetChannel *channel) {
  return channel->from != channel->to &&
         (!is_idle(channel) || channel->taken->start.sum > channel->tokens);
}

// Returns the channel that stops it, if one does.
static int fire(Trial *trial, int a) {
  Progress *actor = &trial->actors[a];
  int64_t reach = greater(actor->fired, greater(actor->goal, actor->wanted));
  int scarcest = DSP_NONE;
  for (int k = trial->inputs.first[a]; k < trial->inputs.first[a + 1]; k++) {
    int c = trial->inputs.channels[k];
    if (trial->allowed[c] >= reach)
      continue;
    const NetChannel *channel = &trial->net->channels[c];
    int64_t made = rate_sum(channel->made, trial->actors[channel->from].fired);
    trial->allowed[c] = rate_fit(channel->taken, saturated_sum(channel->tokens, made));
    if (trial->allowed[c] < reach) {
      reach = trial->allowed[c];
      scarcest = c;
    }
  }
  actor->fired = reach;
  return scarcest;
}

static FlowCycle waiting_cycle(Arena *arena, const Trial *trial, int last) {
  int *channels = ARENA_NEW(arena, int, trial->net->actor_count), length = 0;
  int first = trial->net->channels[trial->actors[last].awaited].from;
  for (int a = last;; a = trial->actors[a].asker) {
    channels[length++] = trial->net->channels[trial->actors[a].awaited].origin;
    if (a == first)
      return (FlowCycle){channels, length};
  }
}

static Liveness advance(Arena *arena, Trial *trial, int root, int64_t firings, int64_t *work) {
  trial->actors[root].wanted = firings;
  trial->actors[root].asker = DSP_NONE;
  for (int a = root; a != DSP_NONE;) {
    Progress *actor = &trial->actors[a];
    *work -= (int64_t)CHANNEL_WORK * (2 + trial->inputs.first[a + 1] - trial->inputs.first[a]);
    if (*work < 0 || actor->wanted > 4 * NET_LIMIT)
      return (Liveness){.outcome = NET_UNDECIDED};
    actor->awaited = fire(trial, a);
    if (actor->fired >= actor->wanted) {
      actor->awaited = DSP_NONE;
      a = actor->asker;
      continue;
    }
    const NetChannel *channel = &trial->net->channels[actor->awaited];
    Progress *writer = &trial->actors[channel->from];
    if (writer->awaited != DSP_NONE)
      return (Liveness){NET_DEADLOCKED, waiting_cycle(arena, trial, a)};
    int64_t last_token = rate_sum(channel->taken, actor->fired + 1) - channel->tokens - 1;
    writer->wanted = saturated_sum(rate_fit(channel->made, last_token), 1);
    writer->asker = a;
    a = channel->from;
  }
  return (Liveness){.outcome = NET_LIVE};
}

// Through the start-up phases and so many iterations.
static Liveness run(Arena *arena, const Net *net, int iterations, int64_t *work) {
  Trial trial = {net, incidence_of(arena, net, INCOMING, NULL),
                 ARENA_NEW(arena, Progress, net->actor_count),
                 ARENA_NEW(arena, int64_t, net->channel_count)};
  for (int a = 0; a < net->actor_count; a++) {
    const NetActor *actor = &net->actors[a];
    trial.actors[a].goal =
        actor->time->start.phases + iterations * actor->cycles * phases_of(actor);
    trial.actors[a].awaited = DSP_NONE;
  }
  Liveness liveness = {.outcome = NET_LIVE};
  for (int a = 0; a < net->actor_count && liveness.outcome == NET_LIVE; a++)
    liveness = advance(arena, &trial, a, trial.actors[a].goal, work);
  return liveness;
}

Liveness find_deadlock(Arena *arena, const Net *net, int64_t *work) {
  int64_t share = lesser(*work, SHORT_RUN);
  *work -= share;
  Liveness liveness = run(arena, net, 1, &share);
  *work += share;
  if (liveness.outcome != NET_UNDECIDED)
    return liveness;
  share = *work / 2;
  *work -= share;
  Unfolding unfolding = unfolding_of(arena, net, false);
  Bracket bracket = k_iter(arena, &unfolding, DECIDE_LIMIT, RATIO_OF(0), &share);
  unfolding_free(&unfolding);
  *work += share;
  if (bracket.lower.below == 0)
    return (Liveness){NET_DEADLOCKED, bracket.critical};
  if (bracket.upper.below == 0)
    return run(arena, net, 1, work);
  return has_start_up(net) ? run(arena, net, 0, work) : (Liveness){.outcome = NET_LIVE};
}
