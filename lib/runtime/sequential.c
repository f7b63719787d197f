// Runs a graph on one thread, to its end. When nothing can fire, a unit is dead if it lacks tokens
// that will never come. Dead clusters dissolve, and a unit that some output still waits for is
// given more room. So the outputs are those of a graph without fusion and with unbounded queues.
#include "lib/runtime/engine.h"

#include <stdlib.h>

typedef enum { WAITING, DEAD, WANTED } Outlook;

static bool is_kind(const DspGraph *graph, int32_t unit, DspActorKind kind) {
  return unit < graph->actor_count && graph->actors[unit].kind == kind;
}

DspSweep dsp_engine_sweep(DspEngine *engine, int32_t core, int32_t *failed_unit) {
  const DspGraph *graph = engine->graph;
  DspSweep outcome = DSP_IDLE;
  for (int32_t unit = 0; unit < graph->unit_count; unit++) {
    if ((core != DSP_ANY_CORE && graph->units[unit].core != core) ||
        !engine->units[unit].is_active || is_kind(graph, unit, DSP_GRAPH_INPUT))
      continue;
    int64_t count = dsp_engine_ready(engine, unit);
    if (count > 0 && !dsp_engine_fire(engine, unit, count)) {
      *failed_unit = unit;
      return DSP_FAILED;
    }
    outcome = count > 0 ? DSP_FIRED : outcome;
  }
  return outcome;
}

int32_t dsp_engine_neediest_input(DspEngine *engine) {
  int32_t neediest = DSP_NONE;
  double least = 2;
  for (int32_t unit = 0; unit < engine->graph->actor_count; unit++) {
    if (!is_kind(engine->graph, unit, DSP_GRAPH_INPUT) || dsp_engine_ready(engine, unit) == 0)
      continue;
    DspIndices outputs = engine->units[unit].outputs;
    for (int32_t i = 0; i < outputs.count; i++) {
      DspChannelState *channel = &engine->channels[outputs.at[i]];
      double fill = (double)dsp_sender_queue(channel)->count / (double)channel->capacity;
      neediest = fill < least ? unit : neediest;
      least = fill < least ? fill : least;
    }
  }
  return neediest;
}

static bool run_until_idle(DspEngine *engine) {
  int32_t unit = DSP_NONE;
  for (DspSweep sweep = DSP_FIRED; sweep != DSP_FAILED;) {
    sweep = dsp_engine_sweep(engine, DSP_ANY_CORE, &unit);
    if (sweep != DSP_IDLE)
      continue;
    unit = dsp_engine_neediest_input(engine);
    if (unit == DSP_NONE)
      return true;
    sweep = dsp_engine_fire(engine, unit, dsp_engine_ready(engine, unit)) ? DSP_FIRED : DSP_FAILED;
  }
  dsp_engine_report(engine, unit);
  return false;
}

// The unit that fires an actor now. It is not active if that never fires again.
static int32_t unit_of(const DspEngine *engine, int32_t actor) {
  int32_t cluster = engine->graph->actors[actor].cluster;
  return cluster != DSP_NONE && engine->units[cluster].is_active ? cluster : actor;
}

// Calls `visit` with each unit whose tokens `unit` lacks, and returns whether it ever said true.
static bool visit_suppliers(const DspEngine *engine, int32_t unit, Outlook *outlooks,
                            bool (*visit)(Outlook *own, Outlook *supplier)) {
  const DspIndices lists[] = {engine->units[unit].inputs, engine->units[unit].readings};
  bool has_changed = false;
  for (const DspIndices *list = lists; list < lists + 2; list++) {
    for (const int32_t *channel = list->at; channel < list->at + list->count; channel++) {
      int32_t supplier = unit_of(engine, engine->graph->channels[*channel].from.actor);
      if (outlooks[unit] != DEAD && dsp_engine_lacks(engine, unit, *channel, false))
        has_changed |= visit(&outlooks[unit], &outlooks[supplier]);
    }
  }
  return has_changed;
}

// NOLINTNEXTLINE(readability-non-const-parameter): both visitors have one type
static bool spread_death(Outlook *own, Outlook *supplier) {
  *own = *supplier == DEAD ? DEAD : *own;
  return *own == DEAD;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static bool spread_want(Outlook *own, Outlook *supplier) {
  bool spreads = *own == WANTED && *supplier == WAITING;
  *supplier = spreads ? WANTED : *supplier;
  return spreads;
}

static void spread(const DspEngine *engine, Outlook *outlooks,
                   bool (*visit)(Outlook *own, Outlook *supplier)) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (int32_t unit = 0; unit < engine->graph->unit_count; unit++)
      has_changed |= visit_suppliers(engine, unit, outlooks, visit);
  }
}

// Returns whether that leaves any member to fire. One whose members cannot fire alone stays, since
// the members of another may yet feed it.
static bool dissolve_dead_clusters(DspEngine *engine, const Outlook *outlooks) {
  const DspGraph *graph = engine->graph;
  bool has_members = false;
  for (int32_t unit = 0; unit < graph->unit_count; unit++) {
    DspUnitState *cluster = &engine->units[unit];
    if (unit < graph->actor_count || !cluster->is_active || outlooks[unit] != DEAD ||
        !graph->units[*cluster->members.at].fire)
      continue;
    cluster->is_active = false;
    for (const int32_t *m = cluster->members.at; m < cluster->members.at + cluster->members.count;
         m++)
      has_members |= engine->units[*m].is_active = graph->units[*m].fire;
  }
  return has_members;
}

static bool widen_wanted(DspEngine *engine, Outlook *outlooks) {
  const DspGraph *graph = engine->graph;
  for (int32_t unit = 0; unit < graph->unit_count; unit++) {
    const DspUnitState *state = &engine->units[unit];
    bool is_sink = state->outputs.count == 0 && graph->actors[state->members.at[0]].is_driven;
    outlooks[unit] = outlooks[unit] == WAITING && is_sink ? WANTED : outlooks[unit];
  }
  spread(engine, outlooks, spread_want);
  bool has_widened = false;
  for (int32_t unit = 0; unit < graph->unit_count; unit++) {
    DspIndices outputs = engine->units[unit].outputs;
    for (int32_t i = 0; outlooks[unit] == WANTED && i < outputs.count; i++) {
      if (dsp_engine_lacks(engine, unit, outputs.at[i], true)) {
        engine->channels[outputs.at[i]].capacity *= 2;
        has_widened = true;
      }
    }
  }
  return has_widened;
}

// Returns whether anything may fire now.
static bool unblock(DspEngine *engine, Outlook *outlooks) {
  for (int32_t unit = 0; unit < engine->graph->unit_count; unit++) {
    bool has_ended = unit < engine->graph->actor_count && engine->progress[unit].has_ended;
    outlooks[unit] = has_ended || !engine->units[unit].is_active ? DEAD : WAITING;
  }
  spread(engine, outlooks, spread_death);
  return dissolve_dead_clusters(engine, outlooks) || widen_wanted(engine, outlooks);
}

// The capacities suffice for whole iterations, which is all that a graph without inputs makes.
bool dsp_engine_finish(DspEngine *engine) {
  Outlook *outlooks = calloc((size_t)engine->graph->unit_count + 1, sizeof *outlooks);
  bool ok = outlooks ? run_until_idle(engine) : DSP_NO_MEMORY(&engine->subject);
  while (ok && engine->graph->input_count > 0 && unblock(engine, outlooks))
    ok = run_until_idle(engine);
  free(outlooks);
  return ok;
}
