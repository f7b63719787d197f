// Parameter safety and quasi-static schedules, after Fradet, Girault and Poplavko's SPDF. A
// parameter is safe if its number of values in an iteration divides the count of each of its users:
// then all of them change to the next value at the same point of the data.
#include "lib/flow/analyzer.h"

#include "dialect/support/containers.h"

// Sets of parameters.
typedef struct {
  uint32_t in_inputs; // in its input rates or its count
  uint32_t in_rates;  // those, and the ones in its output rates
  uint32_t all;
} Uses;

static Uses *find_uses(Analyzer *analyzer) {
  const FlowGraph *graph = analyzer->graph;
  Uses *uses = ARENA_NEW(analyzer->scratch, Uses, graph->actor_count);
  for (int c = 0; c < graph->channel_count; c++) {
    const FlowChannel *channel = &graph->channels[c];
    uses[channel->from.actor].in_rates |= product_parameters(&channel->from.rate.scale);
    uses[channel->to.actor].in_inputs |= product_parameters(&channel->to.rate.scale);
  }
  for (int p = 0; p < graph->parameter_count; p++)
    uses[graph->parameters[p].modifier].all |= product_parameters(&graph->parameters[p].period);
  for (int a = 0; a < graph->actor_count; a++) {
    uses[a].in_inputs |= product_parameters(&analyzer->result.repetitions[a]);
    uses[a].in_rates |= uses[a].in_inputs;
    uses[a].all |= uses[a].in_rates | graph->actors[a].reads;
    if (graph->actors[a].kind != FLOW_ACTOR)
      uses[a] = (Uses){0};
  }
  return uses;
}

static bool check_modifier(Analyzer *analyzer, int p, const Uses *uses) {
  const FlowGraph *graph = analyzer->graph;
  const FlowParameter *parameter = &graph->parameters[p];
  const FlowActor *modifier = &graph->actors[parameter->modifier];
  const DspProduct *updates = analyzer->result.updates;
  if (has_parameter(uses[parameter->modifier].in_inputs, p)) {
    find_fault(analyzer, FLOW_UNSAFE, parameter->location,
               "parameter '%s' is unsafe: '%s' sets it, so it cannot also decide %s",
               parameter->name, modifier->name,
               analyzer->result.repetitions[parameter->modifier].powers[p]
                   ? "how often that actor fires"
                   : "how many tokens that actor takes");
    add_note(analyzer, modifier->location, "'%s' is here", modifier->name);
    return false;
  }
  uint32_t used = product_parameters(&parameter->period) | product_parameters(&updates[p]);
  for (int other = 0; other < graph->parameter_count; other++) {
    if (!has_parameter(used, other) || product_divides(&updates[other], &updates[p]))
      continue;
    const FlowParameter *changing = &graph->parameters[other];
    find_fault(analyzer, FLOW_UNSAFE, parameter->location,
               "parameter '%s' is unsafe: it would change within a period of '%s', which '%s' "
               "sets; in an iteration they take %s and %s values",
               changing->name, parameter->name, modifier->name, text_of(analyzer, updates[other]),
               text_of(analyzer, updates[p]));
    add_note(analyzer, changing->location, "'%s' sets '%s' here",
             graph->actors[changing->modifier].name, changing->name);
    return false;
  }
  return true;
}

// A parameter in a rate must last for whole cycles of phases, and any other for whole firings.
static bool check_user(Analyzer *analyzer, int p, int a, const Uses *uses, DspProduct firings) {
  const FlowGraph *graph = analyzer->graph;
  const FlowParameter *parameter = &graph->parameters[p];
  const DspProduct *updates = &analyzer->result.updates[p];
  DspProduct count = has_parameter(uses->in_rates, p) ? analyzer->result.repetitions[a] : firings;
  if (!product_divides(updates, &count)) {
    find_fault(analyzer, FLOW_UNSAFE, graph->actors[a].location,
               "parameter '%s' is unsafe: it takes %s values in an iteration, which does not "
               "divide the %s repetitions of its user '%s'",
               parameter->name, text_of(analyzer, *updates), text_of(analyzer, count),
               graph->actors[a].name);
    add_note(analyzer, parameter->location, "'%s' sets '%s' with a period of %s",
             graph->actors[parameter->modifier].name, parameter->name,
             text_of(analyzer, parameter->period));
    return false;
  }
  if (a != parameter->modifier)
    wire_parameter(analyzer, p, graph->actor_count + p, product_quotient(&firings, updates), a,
                   DSP_PRODUCT_OF(1));
  return true;
}

// A beat, and how often it happens in an iteration.
typedef struct {
  int parameter;
  DspProduct count;
} Pulse;

static void insert_pulse(Pulse **pulses, Pulse pulse) {
  arrput(*pulses, pulse);
  for (ptrdiff_t i = arrlen(*pulses) - 1;
       i > 0 && product_is_rarer(&pulse.count, &(*pulses)[i - 1].count); i--) {
    (*pulses)[i] = (*pulses)[i - 1];
    (*pulses)[i - 1] = pulse;
  }
}

static int find_pulse(const Pulse *pulses, const DspProduct *count) {
  for (int i = 0; i < arrlen(pulses); i++)
    if (product_equals(&pulses[i].count, count))
      return i;
  return DSP_NONE;
}

// What a beat's period counts, by how often that happens. It is the actor's firings, unless their
// number mentions a parameter that changes during the beat: then it is the stretches in which
// neither happens, and so on for their number.
static DspProduct unit_of(const Analyzer *analyzer, const DspProduct *count, DspProduct unit) {
  DspProduct period = product_quotient(&unit, count);
  for (int p = 0; p < analyzer->graph->parameter_count; p++) {
    const DspProduct *updates = &analyzer->result.updates[p];
    if (period.powers[p] == 0 || product_divides(updates, count))
      continue;
    DspProduct common = product_gcd(updates, count);
    DspProduct multiple = product_quotient(updates, &common);
    dsp_product_multiply(&multiple, count); // divides the firings
    return unit_of(analyzer, count, multiple);
  }
  return unit;
}

static FlowSchedule schedule_of(Analyzer *analyzer, int actor, uint32_t used, DspProduct firings) {
  Pulse *pulses = NULL;
  insert_pulse(&pulses, (Pulse){DSP_NONE, DSP_PRODUCT_OF(1)});
  for (int p = 0; p < analyzer->graph->parameter_count; p++)
    if (has_parameter(used, p) && analyzer->graph->parameters[p].modifier != actor)
      insert_pulse(&pulses, (Pulse){p, analyzer->result.updates[p]});
  for (int i = 0; i < arrlen(pulses); i++) {
    DspProduct unit = unit_of(analyzer, &pulses[i].count, firings);
    if (!product_equals(&unit, &firings) && find_pulse(pulses, &unit) == DSP_NONE)
      insert_pulse(&pulses, (Pulse){DSP_TICK, unit});
  }
  FlowSchedule schedule = {.beat_count = (int)arrlen(pulses)};
  DspBeat *beats = ARENA_NEW(analyzer->arena, DspBeat, schedule.beat_count);
  for (int i = 0; i < schedule.beat_count; i++) {
    DspProduct unit = unit_of(analyzer, &pulses[i].count, firings);
    beats[i] = (DspBeat){pulses[i].parameter,
                         product_equals(&unit, &firings) ? DSP_NONE : find_pulse(pulses, &unit),
                         product_quotient(&unit, &pulses[i].count)};
  }
  schedule.beats = beats;
  arrfree(pulses);
  return schedule;
}

bool check_safety(Analyzer *analyzer) {
  const FlowGraph *graph = analyzer->graph;
  const Uses *uses = find_uses(analyzer);
  for (int p = 0; p < graph->parameter_count; p++)
    if (!check_modifier(analyzer, p, uses))
      return false;
  FlowSchedule *schedules = ARENA_NEW(analyzer->arena, FlowSchedule, graph->actor_count);
  for (int a = 0; a < graph->actor_count; a++) {
    const FlowActor *actor = &graph->actors[a];
    DspProduct firings = DSP_PRODUCT_OF(dsp_phase_count(actor->time.cycle));
    if (!dsp_product_multiply(&firings, &analyzer->result.repetitions[a]))
      return find_fault(analyzer, FLOW_TOO_LARGE, actor->location,
                        "the number of firings of '%s' overflows 64 bits", actor->name);
    for (int p = 0; p < graph->parameter_count; p++)
      if (has_parameter(uses[a].all, p) && !check_user(analyzer, p, a, &uses[a], firings))
        return false;
    schedules[a] = schedule_of(analyzer, a, uses[a].all, firings);
  }
  analyzer->result.schedules = schedules;
  return true;
}
