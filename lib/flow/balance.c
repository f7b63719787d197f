// Solves the balance equations, count[from] * given = count[to] * taken, along a spanning tree of
// each connected component. Every other channel closes a cycle, and must agree.
#include "lib/flow/analyzer.h"

// In lowest terms.
typedef struct {
  DspProduct above, below;
} Quotient;

typedef struct {
  Analyzer *analyzer;
  Net links; // only the ends of its channels are filled in
  Incidence incidence;
  Quotient *counts; // relative to the root; 0 until the actor is reached
  int *reached_by;  // a channel
  int *depth;
  int *order; // the actors of the present component
  int reached;
  DspProduct *repetitions;
} Balance;

static void cancel(DspProduct *a, DspProduct *b) {
  DspProduct common = product_gcd(a, b);
  *a = product_quotient(a, &common);
  *b = product_quotient(b, &common);
}

// Turns the count of the actor at one end of a channel into that of the other. False on overflow.
static bool cross(Quotient *count, const FlowChannel *channel, bool is_forward) {
  DspProduct near = cycle_total(is_forward ? &channel->from.rate : &channel->to.rate);
  DspProduct far = cycle_total(is_forward ? &channel->to.rate : &channel->from.rate);
  cancel(&near, &far);
  cancel(&near, &count->below);
  cancel(&count->above, &far);
  return dsp_product_multiply(&count->above, &near) && dsp_product_multiply(&count->below, &far);
}

static bool overflows(Balance *balance, int actor) {
  const FlowActor *at = &balance->analyzer->wired->actors[actor];
  return find_fault(balance->analyzer, FLOW_TOO_LARGE, at->location,
                    "the repetition counts overflow 64 bits at '%s'", at->name);
}

static const char *quotient_text(Analyzer *analyzer, Quotient ratio) {
  return arena_format(analyzer->scratch, "%s:%s", text_of(analyzer, ratio.above),
                      text_of(analyzer, ratio.below));
}

static bool report_cycle(Balance *balance, int closing) {
  Analyzer *analyzer = balance->analyzer;
  const FlowChannel *channel = &analyzer->channels[closing];
  int *cycle = ARENA_NEW(analyzer->scratch, int, balance->reached + 1), length = 0;
  cycle[length++] = closing;
  Quotient needed = {cycle_total(&channel->to.rate), cycle_total(&channel->from.rate)};
  Quotient others = {DSP_PRODUCT_OF(1), DSP_PRODUCT_OF(1)};
  bool is_known = true;
  for (int ends[] = {channel->from.actor, channel->to.actor}; ends[0] != ends[1];) {
    int side = balance->depth[ends[1]] > balance->depth[ends[0]];
    int c = cycle[length++] = balance->reached_by[ends[side]];
    bool is_down = balance->links.channels[c].to == ends[side];
    is_known = is_known && cross(&others, &analyzer->channels[c], is_down == (side == 0));
    ends[side] = other_end(&balance->links.channels[c], ends[side]);
  }
  cancel(&needed.above, &needed.below);
  find_fault(analyzer, FLOW_INCONSISTENT, channel->location,
             "the rates are inconsistent: channel '%s' needs '%s' and '%s' to repeat in the ratio "
             "%s, but the other channels of a cycle need %s",
             channel->name, analyzer->wired->actors[channel->from.actor].name,
             analyzer->wired->actors[channel->to.actor].name, quotient_text(analyzer, needed),
             is_known ? quotient_text(analyzer, others) : "another");
  note_channels(analyzer, cycle, length);
  return false;
}

static bool follow(Balance *balance, int actor, int c) {
  const NetChannel *link = &balance->links.channels[c];
  int other = other_end(link, actor);
  Quotient count = balance->counts[actor], *known = &balance->counts[other];
  bool fits = cross(&count, &balance->analyzer->channels[c], link->from == actor);
  if (known->above.factor != 0)
    return (fits && product_equals(&count.above, &known->above) &&
            product_equals(&count.below, &known->below)) ||
           report_cycle(balance, c);
  *known = count;
  balance->reached_by[other] = c;
  balance->depth[other] = balance->depth[actor] + 1;
  balance->order[balance->reached++] = other;
  return fits || overflows(balance, other);
}

static bool solve_component(Balance *balance, int root) {
  balance->counts[root] = (Quotient){DSP_PRODUCT_OF(1), DSP_PRODUCT_OF(1)};
  balance->order[0] = root;
  balance->reached = 1;
  for (int i = 0; i < balance->reached; i++) {
    int actor = balance->order[i];
    for (int k = balance->incidence.first[actor]; k < balance->incidence.first[actor + 1]; k++)
      if (!follow(balance, actor, balance->incidence.channels[k]))
        return false;
  }
  DspProduct multiple = DSP_PRODUCT_OF(1); // of the denominators
  for (int i = 0; i < balance->reached; i++) {
    DspProduct lacking = balance->counts[balance->order[i]].below, present = multiple;
    cancel(&lacking, &present);
    if (!dsp_product_multiply(&multiple, &lacking))
      return overflows(balance, root);
  }
  for (int i = 0; i < balance->reached; i++) {
    int actor = balance->order[i];
    balance->repetitions[actor] = product_quotient(&multiple, &balance->counts[actor].below);
    if (!dsp_product_multiply(&balance->repetitions[actor], &balance->counts[actor].above))
      return overflows(balance, actor);
  }
  return true;
}

// No counts can mend a self-loop, or a channel that only one end uses.
static bool can_balance(Analyzer *analyzer, const FlowChannel *channel) {
  DspProduct given = cycle_total(&channel->from.rate), taken = cycle_total(&channel->to.rate);
  if (given.factor == 0 || taken.factor == 0
          ? given.factor == taken.factor
          : channel->from.actor != channel->to.actor || product_equals(&given, &taken))
    return true;
  return find_fault(analyzer, FLOW_INCONSISTENT, channel->location,
                    "the rates are inconsistent: on channel '%s', '%s' gives %s and '%s' takes %s",
                    channel->name, analyzer->wired->actors[channel->from.actor].name,
                    text_of(analyzer, given), analyzer->wired->actors[channel->to.actor].name,
                    text_of(analyzer, taken));
}

bool solve_balance(Analyzer *analyzer) {
  Arena *scratch = analyzer->scratch;
  const FlowGraph *wired = analyzer->wired;
  Balance balance = {.analyzer = analyzer,
                     .links = {.channels = ARENA_NEW(scratch, NetChannel, wired->channel_count),
                               .actor_count = wired->actor_count,
                               .channel_count = wired->channel_count},
                     .counts = ARENA_NEW(scratch, Quotient, wired->actor_count),
                     .reached_by = ARENA_NEW(scratch, int, wired->actor_count),
                     .depth = ARENA_NEW(scratch, int, wired->actor_count),
                     .order = ARENA_NEW(scratch, int, wired->actor_count),
                     .repetitions = ARENA_NEW(analyzer->arena, DspProduct, wired->actor_count)};
  bool *moves = ARENA_NEW(scratch, bool, wired->channel_count);
  for (int c = 0; c < wired->channel_count; c++) {
    const FlowChannel *channel = &wired->channels[c];
    if (!can_balance(analyzer, channel))
      return false;
    balance.links.channels[c] = (NetChannel){.from = channel->from.actor, .to = channel->to.actor};
    moves[c] = dsp_cycle_sum(channel->to.rate.cycle) > 0;
  }
  balance.incidence = incidence_of(scratch, &balance.links, EITHER_WAY, moves);
  for (int a = 0; a < wired->actor_count; a++)
    if (balance.counts[a].above.factor == 0 && !solve_component(&balance, a))
      return false;
  analyzer->result.repetitions = balance.repetitions;
  analyzer->result.updates = balance.repetitions + analyzer->graph->actor_count;
  return true;
}
