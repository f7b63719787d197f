// Orders a tight cycle by playing a round of it, in which each actor in turn fires while it can.
// That takes numbers, so there is a case for each value of the parameters in its counts and rates.
#include "lib/soc/order.h"

#include "dialect/support/integers.h"
#include "lib/flow/series.h"

enum { MOST_CASES = 256, MOST_TURNS = 1 << 16 };

typedef struct {
  const Design *design;
  const Part *part;
  Order *order;
  int *first_queue; // for each actor: it has one for each parameter
  int64_t values[DSP_MAX_PARAMETERS];
  int64_t turns;
} Player;

static DspProduct round_firings(const Player *p, int actor) {
  DspProduct firings = iteration_firings(p->design, actor);
  return product_quotient(&firings, &p->part->rounds);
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

static void play_round(Player *p, Steps *steps) {
  const Part *part = p->part;
  const FlowGraph *wired = p->design->analysis.wired;
  Arena scratch = {0};
  int64_t *fired = ARENA_NEW(&scratch, int64_t, wired->actor_count);
  struct {
    const Rate *made, *taken;
  } *rates = arena_alloc(&scratch, sizeof *rates * (size_t)part->channel_count);
  for (int c = 0; c < part->channel_count; c++) {
    rates[c].made = rate_of(&scratch, &wired->channels[part->channels[c]].from.rate, p->values);
    rates[c].taken = rate_of(&scratch, &wired->channels[part->channels[c]].to.rate, p->values);
  }
  for (int64_t before = -1; before < p->turns && p->turns <= MOST_TURNS;) {
    before = p->turns;
    for (const int *a = part->actors; a < part->actors + part->actor_count; a++) {
      DspProduct firings = round_firings(p, *a);
      int64_t reach = dsp_product_at(&firings, p->values);
      for (int c = 0; c < part->channel_count; c++) {
        const FlowChannel *channel = &wired->channels[part->channels[c]];
        if (channel->to.actor == *a)
          reach = lesser(reach, rate_fit(rates[c].taken,
                                         channel->tokens +
                                             rate_sum(rates[c].made, fired[channel->from.actor])));
      }
      if (reach > fired[*a])
        add_turn(p, *a, reach - fired[*a], steps);
      fired[*a] = reach;
    }
  }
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

void interleave_cycle(const Design *d, const Part *part, Order *order, Steps *steps) {
  const FlowGraph *wired = d->analysis.wired;
  Player p = {d, part, order, .first_queue = ARENA_NEW(d->arena, int, wired->actor_count)};
  uint32_t mentioned = 0;
  for (const int *a = part->actors; a < part->actors + part->actor_count; a++) {
    DspProduct firings = round_firings(&p, *a);
    mentioned |= product_parameters(&firings);
    p.first_queue[*a] = order->queue_count;
    order->queue_count += d->graph.parameter_count;
  }
  for (int c = 0; c < part->channel_count; c++)
    mentioned |= channel_parameters(&wired->channels[part->channels[c]]);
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
