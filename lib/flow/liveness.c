// Proves each strongly connected component of the wired graph live, for all values of parameters.
//
// A channel that starts with all that an iteration of its component can take never holds anything
// up, and without it the component may fall apart. What remains is tried at each combination of
// values. That is a proof if the values change only between the component's iterations, since each
// of those puts the tokens back.
#include "lib/flow/analyzer.h"

#include "dialect/support/integers.h"
#include "lib/flow/deadlock.h"

enum { MAX_COMBINATIONS = 1 << 14, MAX_NAMED_ACTORS = 12, LIVENESS_WORK = 120 * 1000 * 1000 };

typedef struct {
  Analyzer *analyzer;
  const int64_t *largest;
  int64_t work;
} Prover;

// Such as "'a' -> 'b' -> 'a'".
static const char *cycle_text(Analyzer *analyzer, FlowCycle cycle) {
  const FlowActor *actors = analyzer->wired->actors;
  const char *text = arena_format(analyzer->scratch, "'%s'",
                                  actors[analyzer->channels[cycle.channels[0]].from.actor].name);
  for (int i = 0, at = analyzer->channels[cycle.channels[0]].from.actor; i < cycle.length; i++) {
    const FlowChannel *channel = &analyzer->channels[cycle.channels[i]];
    if (i == MAX_NAMED_ACTORS || channel->from.actor != at)
      return arena_format(analyzer->scratch, "%s -> ...", text);
    at = channel->to.actor;
    text = arena_format(analyzer->scratch, "%s -> %s'%s'", text,
                        at < analyzer->graph->actor_count ? "" : "parameter ", actors[at].name);
  }
  return text;
}

static bool report_deadlock(Analyzer *analyzer, FlowCycle cycle, uint32_t parameters,
                            const int64_t *values) {
  const FlowChannel *first = &analyzer->channels[cycle.channels[0]];
  bool is_closed = cycle.length > 1 || first->from.actor == first->to.actor;
  find_fault(analyzer, FLOW_DEADLOCKED, first->location,
             "the graph deadlocks%s%s: too few tokens %s %s", parameters ? " when " : "",
             values_text(analyzer->scratch, analyzer->graph, parameters, values),
             is_closed ? "go round the cycle" : "ever pass", cycle_text(analyzer, cycle));
  note_channels(analyzer, cycle.channels, cycle.length);
  return false;
}

// Any cycle of a strongly connected net.
static FlowCycle some_cycle(Arena *arena, const Net *part) {
  Incidence outputs = incidence_of(arena, part, OUTGOING, NULL);
  int *channels = ARENA_NEW(arena, int, part->actor_count), length = 0, a = 0;
  int *left_at = ARENA_NEW(arena, int, part->actor_count); // counted from 1
  while (!left_at[a]) {
    const NetChannel *channel = &part->channels[outputs.channels[outputs.first[a]]];
    channels[length++] = channel->origin;
    left_at[a] = length;
    a = channel->to;
  }
  return (FlowCycle){channels + left_at[a] - 1, length - left_at[a] + 1};
}

static bool report_doubt(Analyzer *analyzer, const Net *part, FlowVerdict verdict,
                         const char *reason) {
  FlowCycle cycle = some_cycle(analyzer->scratch, part);
  find_fault(analyzer, verdict, analyzer->channels[cycle.channels[0]].location,
             "the cycle %s cannot be proved free of deadlock: %s; give one of its channels the "
             "tokens of a whole iteration",
             cycle_text(analyzer, cycle), reason);
  note_channels(analyzer, cycle.channels, cycle.length);
  return false;
}

static bool is_live_at(Prover *prover, const Net *part, uint32_t parameters, int64_t index) {
  Analyzer *analyzer = prover->analyzer;
  Arena arena = {0};
  const int64_t *values = combination(&arena, analyzer->graph, parameters, index);
  Net net = net_at(&arena, part, analyzer->wired, analyzer->result.repetitions, values);
  Liveness liveness = find_deadlock(&arena, &net, &prover->work);
  if (liveness.outcome == NET_DEADLOCKED)
    report_deadlock(analyzer, liveness.cycle, parameters, values);
  else if (liveness.outcome == NET_UNDECIDED)
    report_doubt(analyzer, part, FLOW_TOO_LARGE, "it fires too often for the budget of work");
  arena_free(&arena);
  return liveness.outcome == NET_LIVE;
}

// How often in an iteration of the graph the part has all its tokens back. Says whether the
// parameters keep their values in between.
static DspProduct count_rounds(const Analyzer *analyzer, const Net *part, uint32_t parameters,
                               bool *is_steady) {
  const FlowAnalysis *result = &analyzer->result;
  DspProduct rounds = result->repetitions[part->actors[0].origin];
  for (int a = 1; a < part->actor_count; a++)
    rounds = product_gcd(&rounds, &result->repetitions[part->actors[a].origin]);
  DspProduct with_values = rounds;
  *is_steady = true;
  for (int p = 0; p < analyzer->graph->parameter_count; p++) {
    if (has_parameter(parameters, p)) {
      *is_steady &= product_divides(&result->updates[p], &rounds);
      with_values = product_gcd(&with_values, &result->updates[p]);
    }
  }
  return *is_steady ? rounds : with_values;
}

static bool is_well_stocked(const Prover *prover, const NetChannel *channel, DspProduct rounds) {
  const Analyzer *analyzer = prover->analyzer;
  int reader = analyzer->channels[channel->origin].to.actor;
  DspProduct cycles = product_quotient(&analyzer->result.repetitions[reader], &rounds);
  return channel->tokens >= dsp_product_at(&cycles, prover->largest) * channel->taken->cycle.sum;
}

static bool check_parts(Prover *prover, const Net *net, const bool *kept);

static bool check_part(Prover *prover, const Net *part) {
  Analyzer *analyzer = prover->analyzer;
  uint32_t parameters = 0;
  for (int c = 0; c < part->channel_count; c++)
    parameters |= channel_parameters(&analyzer->channels[part->channels[c].origin]);
  bool is_steady, is_reduced = false;
  DspProduct rounds = count_rounds(analyzer, part, parameters, &is_steady);
  if (!has_start_up(part)) {
    bool *kept = ARENA_NEW(analyzer->scratch, bool, part->channel_count);
    for (int c = 0; c < part->channel_count; c++) {
      kept[c] = !is_well_stocked(prover, &part->channels[c], rounds);
      is_reduced |= !kept[c];
    }
    if (is_reduced)
      return check_parts(prover, part, kept);
  }
  // Values may stay as they are, so a deadlock at any of them is real.
  int64_t count = combination_count(analyzer->graph, parameters);
  if (!is_live_at(prover, part, parameters, count - 1))
    return false;
  for (int64_t i = 0; i < lesser(count - 1, MAX_COMBINATIONS); i++)
    if (!is_live_at(prover, part, parameters, i))
      return false;
  if (count > MAX_COMBINATIONS)
    return report_doubt(analyzer, part, FLOW_DEADLOCKED,
                        "its parameters have too many values to try");
  return is_steady || count == 1 ||
         report_doubt(analyzer, part, FLOW_DEADLOCKED,
                      "its parameters change before its tokens are back in place");
}

static bool check_parts(Prover *prover, const Net *net, const bool *kept) {
  NetParts parts = cyclic_parts(prover->analyzer->scratch, net, kept);
  for (int i = 0; i < parts.count; i++)
    if (!check_part(prover, &parts.nets[i]))
      return false;
  return true;
}

bool check_liveness(Analyzer *analyzer) {
  const Net *net = &analyzer->net;
  Prover prover = {analyzer, largest_values(analyzer->scratch, analyzer->graph), LIVENESS_WORK};
  bool *kept = ARENA_NEW(analyzer->scratch, bool, net->channel_count);
  for (int c = 0; c < net->channel_count; c++) {
    // Both rates of a self-loop have the same parameters, so the largest values are the worst.
    if (starves_alone(&net->channels[c]))
      return report_deadlock(analyzer, (FlowCycle){&c, 1},
                             channel_parameters(&analyzer->channels[c]), prover.largest);
    kept[c] = can_block(&net->channels[c]);
  }
  return check_parts(&prover, net, kept);
}
