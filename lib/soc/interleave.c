// Orders a part by playing a round of it: whenever a core is free, it takes the actor furthest
// downstream that has its tokens. That takes numbers, so there is a case for each value of the
// parameters in the part's counts and rates.
#include "lib/soc/order.h"

#include "dialect/support/integers.h"
#include "lib/flow/series.h"

#include <math.h>

// In a round of up to FEW_FIRINGS a turn is one firing. In a longer one it is all that can be made.
enum { FEW_FIRINGS = 64, MOST_CASES = 256, MOST_TURNS = 1 << 16 };

typedef struct {
  const Design *design;
  const Part *part;
  Order *order;
  bool is_short;
  int *first_queue; // for each actor: it has one for each parameter
  int64_t values[DSP_MAX_PARAMETERS];
  int64_t turns;
} Player;

typedef struct {
  int64_t started, ended; // firings
  double end;             // of its latest turn
} Progress;

typedef struct {
  Progress *actors;
  const Rate **made, **taken; // for each channel of the part
  double now, *free_from;     // the latter for each site
} Round;

static DspProduct round_firings(const Design *d, const Part *part, int actor) {
  DspProduct firings = iteration_firings(d, actor);
  return product_quotient(&firings, &part->rounds);
}

static uint32_t mentioned_in(const Design *d, const Part *part) {
  uint32_t mentioned = 0;
  for (int a = 0; a < part->actor_count; a++) {
    DspProduct firings = round_firings(d, part, part->actors[a]);
    mentioned |= product_parameters(&firings);
  }
  for (int c = 0; c < part->channel_count; c++)
    mentioned |= channel_parameters(&d->analysis.wired->channels[part->channels[c]]);
  return mentioned;
}

bool is_short_and_static(const Design *d, const Part *part) {
  int64_t total = 0;
  for (const int *a = part->actors; a < part->actors + part->actor_count; a++) {
    if (!runs_on_core(d, *a))
      continue;
    total = saturated_sum(total, round_firings(d, part, *a).factor);
    if (total > lesser(FEW_FIRINGS, d->sites[d->site_of[*a]].core->limits.program_length) ||
        parameters_used_by(d, *a) & ~part->known)
      return false;
  }
  return mentioned_in(d, part) == 0;
}

static void give_up(const Player *p, const char *reason) {
  const Design *d = p->design;
  const char *names = "";
  for (const int *a = p->part->actors; a < p->part->actors + p->part->actor_count; a++)
    if (runs_on_core(d, *a))
      names = arena_format(d->arena, "%s%s'%s' on %s", names, *names ? ", " : "",
                           d->graph.actors[*a].name, d->sites[d->site_of[*a]].name);
  p->order->problem = arena_format(
      d->arena,
      "the cycle of %s has no static order: %s; give it more initial tokens, or pin its actors to "
      "different cores",
      names, reason);
}

// A parameter that changes within the round is looked at before each firing.
static void add_turn(Player *p, int actor, int64_t count, Steps *steps) {
  const Design *d = p->design;
  uint32_t unread = parameters_used_by(d, actor) & ~p->part->known;
  DspProduct firings = iteration_firings(d, actor);
  Steps body = {0};
  for (int k = 0; k < d->graph.parameter_count; k++)
    if (has_parameter(unread, k))
      add_step(d->arena, &body,
               (Step){STEP_POP, k, product_quotient(&firings, &d->analysis.updates[k]),
                      .queue = p->first_queue[actor] + k});
  add_firings(d->arena, &body, actor, DSP_PRODUCT_OF(1));
  add_step(d->arena, steps, (Step){STEP_REPEAT, .count = DSP_PRODUCT_OF(count), .body = body});
  p->turns++;
}

static int64_t firings_ready(const Player *p, const Round *round, int actor) {
  DspProduct firings = round_firings(p->design, p->part, actor);
  int64_t reach = dsp_product_at(&firings, p->values);
  for (int c = 0; c < p->part->channel_count; c++) {
    const FlowChannel *channel = &p->design->analysis.wired->channels[p->part->channels[c]];
    if (channel->to.actor != actor)
      continue;
    int64_t made = rate_sum(round->made[c], round->actors[channel->from.actor].ended);
    reach = lesser(reach, rate_fit(round->taken[c], channel->tokens + made));
  }
  return reach - round->actors[actor].started;
}

// In the order, the turns come one after another.
static void claim_room(const Player *p, const Round *round, int actor) {
  for (int c = 0; c < p->part->channel_count; c++) {
    const FlowChannel *channel = &p->design->analysis.wired->channels[p->part->channels[c]];
    int64_t *room = &p->order->room[p->part->channels[c]];
    if (channel->from.actor == actor)
      *room =
          greater(*room, channel->tokens + rate_sum(round->made[c], round->actors[actor].started) -
                             rate_sum(round->taken[c], round->actors[channel->to.actor].started));
  }
}

static void try_turn(Player *p, Round *round, int actor, Steps *steps) {
  const Design *d = p->design;
  Progress *own = &round->actors[actor];
  bool is_timed = runs_on_core(d, actor);
  bool is_busy = is_timed && round->free_from[d->site_of[actor]] > round->now;
  int64_t count = is_busy ? 0 : firings_ready(p, round, actor);
  if (count == 0)
    return;
  count = is_timed && p->is_short ? 1 : count;
  own->end = round->now;
  if (is_timed) {
    own->end += (double)count * fmax(firing_time(&d->timings[actor], own->started, d->largest), 1);
    round->free_from[d->site_of[actor]] = own->end;
  }
  own->started += count;
  claim_room(p, round, actor);
  add_turn(p, actor, count, steps);
}

// Moves on to the end of the next turn. Returns false if there is none.
static bool pass_time(const Part *part, Round *round) {
  Progress *next = NULL;
  for (int a = 0; a < part->actor_count; a++) {
    Progress *own = &round->actors[part->actors[a]];
    next = own->ended < own->started && (!next || own->end < next->end) ? own : next;
  }
  if (next) {
    round->now = next->end;
    next->ended = next->started;
  }
  return next;
}

static void play_round(Player *p, Steps *steps) {
  const Part *part = p->part;
  const FlowGraph *wired = p->design->analysis.wired;
  Arena scratch = {0};
  Round round = {ARENA_NEW(&scratch, Progress, wired->actor_count),
                 ARENA_NEW(&scratch, const Rate *, part->channel_count),
                 ARENA_NEW(&scratch, const Rate *, part->channel_count),
                 .free_from = ARENA_NEW(&scratch, double, p->design->site_count)};
  for (int c = 0; c < part->channel_count; c++) {
    round.made[c] = rate_of(&scratch, &wired->channels[part->channels[c]].from.rate, p->values);
    round.taken[c] = rate_of(&scratch, &wired->channels[part->channels[c]].to.rate, p->values);
  }
  do {
    for (int a = part->actor_count - 1; a >= 0; a--)
      if (round.actors[part->actors[a]].ended == round.actors[part->actors[a]].started)
        try_turn(p, &round, part->actors[a], steps);
  } while (p->turns <= MOST_TURNS && pass_time(part, &round));
  arena_free(&scratch);
}

static void play_cases(Player *p, uint32_t open, Steps *steps) {
  if (open == 0) {
    play_round(p, steps);
    return;
  }
  const FlowGraph *graph = &p->design->graph;
  Step select = {STEP_SELECT, .subject = __builtin_ctz(open)};
  for (int64_t i = 0; i < case_count(graph, select.subject); i++) {
    Steps body = {0};
    p->values[select.subject] = case_value(graph, select.subject, i);
    play_cases(p, open & (open - 1), &body);
    add_case(p->design->arena, &select, body);
  }
  add_step(p->design->arena, steps, select);
}

void interleave(const Design *d, const Part *part, Order *order, Steps *steps) {
  const FlowGraph *wired = d->analysis.wired;
  Player p = {d, part, order, is_short_and_static(d, part),
              .first_queue = ARENA_NEW(d->arena, int, wired->actor_count)};
  for (const int *a = part->actors; a < part->actors + part->actor_count; a++) {
    p.first_queue[*a] = order->queue_count;
    order->queue_count += d->graph.parameter_count;
  }
  uint32_t mentioned = mentioned_in(d, part);
  if (mentioned & ~part->known) {
    give_up(&p, arena_format(d->arena, "it depends on '%s', which changes within a round",
                             wired->parameters[__builtin_ctz(mentioned & ~part->known)].name));
    return;
  }
  if (combination_count(wired, mentioned) > MOST_CASES) {
    give_up(&p, arena_format(d->arena, "it depends on more than %d combinations of values",
                             MOST_CASES));
    return;
  }
  play_cases(&p, mentioned, steps);
  if (p.turns > MOST_TURNS)
    give_up(&p, arena_format(d->arena, "its actors would take more than %d turns", MOST_TURNS));
}
