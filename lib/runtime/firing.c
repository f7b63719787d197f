// The firing rule, and one call of a unit's code.
#include "lib/runtime/engine.h"

#include "lib/files/signal.h"

#include <string.h>

static int64_t phase_of(const DspEngine *engine, int32_t actor) {
  return engine->progress[actor].firings % engine->graph->actors[actor].phase_count;
}

// How often an actor fires in one firing of a unit that it belongs to.
static int64_t share_of(const DspEngine *engine, int32_t unit, int32_t actor) {
  return unit == actor ? 1
                       : dsp_product_at(&engine->graph->actors[actor].firings,
                                        engine->progress[actor].values);
}

// What the next `count` firings of its actor move at one end of a channel.
static int64_t tokens_moved(const DspEngine *engine, const DspChannelEnd *end, int64_t count) {
  int64_t phases = engine->graph->actors[end->actor].phase_count;
  int64_t phase = phase_of(engine, end->actor);
  int64_t last = phase + count;
  int64_t sum = (last / phases * dsp_cycle_sum(end->rate)) +
                dsp_phase_sum(end->rate, last % phases) - dsp_phase_sum(end->rate, phase);
  return sum * dsp_product_at(&end->scale, engine->progress[end->actor].values);
}

// The most firings that move no more than `tokens` there.
static int64_t firings_within(const DspEngine *engine, const DspChannelEnd *end, int64_t tokens) {
  int64_t phase = phase_of(engine, end->actor);
  int64_t left = (tokens / dsp_product_at(&end->scale, engine->progress[end->actor].values)) +
                 dsp_phase_sum(end->rate, phase);
  int64_t cycle = dsp_cycle_sum(end->rate);
  int64_t count = (left / cycle * engine->graph->actors[end->actor].phase_count) - phase;
  left %= cycle;
  const DspRun *run = end->rate.runs;
  for (; run->count * run->value <= left; run++) {
    count += run->count;
    left -= run->count * run->value;
  }
  return count + (left / run->value);
}

static int64_t firings_allowed(const DspEngine *engine, int32_t unit, int32_t index,
                               bool at_sender) {
  const DspChannel *channel = &engine->graph->channels[index];
  DspChannelState *state = &engine->channels[index];
  const DspChannelEnd *end = at_sender ? &channel->from : &channel->to;
  int64_t tokens =
      at_sender ? state->capacity - dsp_sender_queue(state)->count : state->received.count;
  return firings_within(engine, end, tokens > 0 ? tokens : 0) / share_of(engine, unit, end->actor);
}

int64_t dsp_engine_ready(DspEngine *engine, int32_t unit) {
  const DspUnitState *state = &engine->units[unit];
  int64_t count = engine->graph->units[unit].most;
  for (int32_t i = 0; count > 0 && i < state->members.count; i++) {
    int32_t actor = state->members.at[i];
    bool is_code = engine->graph->actors[actor].kind == DSP_ACTOR;
    int64_t firings =
        is_code ? dsp_begin_firings(engine, actor) : !engine->progress[actor].has_ended * count;
    count = firings > 0 ? dsp_least(count, firings / share_of(engine, unit, actor)) : 0;
  }
  for (int32_t i = 0; count > 0 && i < state->inputs.count; i++)
    count = dsp_least(count, firings_allowed(engine, unit, state->inputs.at[i], false));
  for (int32_t i = 0; count > 0 && i < state->outputs.count; i++)
    count = dsp_least(count, firings_allowed(engine, unit, state->outputs.at[i], true));
  return count;
}

// Rates mean nothing while a parameter is awaited.
static bool awaits_any(const DspEngine *engine, DspIndices readings) {
  for (int32_t i = 0; i < readings.count; i++) {
    const DspChannel *channel = &engine->graph->channels[readings.at[i]];
    if (dsp_awaits_parameter(engine, channel->to.actor, channel->parameter))
      return true;
  }
  return false;
}

bool dsp_engine_lacks(const DspEngine *engine, int32_t unit, int32_t channel, bool at_sender) {
  if (engine->graph->channels[channel].parameter != DSP_NONE)
    return awaits_any(engine, (DspIndices){&channel, 1});
  return !awaits_any(engine, engine->units[unit].readings) &&
         firings_allowed(engine, unit, channel, at_sender) == 0;
}

static bool produce(DspEngine *engine, int32_t channel, const void *tokens, int64_t count) {
  return dsp_queue_push(dsp_sender_queue(&engine->channels[channel]), tokens, count) ||
         DSP_NO_MEMORY(&engine->subject);
}

static bool fire_input(DspEngine *engine, int32_t actor, int64_t most) {
  const void *tokens = NULL;
  int64_t count =
      engine->io.read(engine->io.context, engine->graph->actors[actor].boundary, most, &tokens);
  engine->progress[actor].has_ended = count == 0;
  engine->progress[actor].firings += count;
  DspIndices outputs = engine->units[actor].outputs;
  bool ok = count >= 0;
  for (int32_t i = 0; ok && i < outputs.count; i++)
    ok = produce(engine, outputs.at[i], tokens, count);
  return ok;
}

static bool fire_output(DspEngine *engine, int32_t actor, int64_t count) {
  DspQueue *queue = &engine->channels[engine->units[actor].inputs.at[0]].received;
  bool ok = engine->io.write(engine->io.context, engine->graph->actors[actor].boundary,
                             dsp_queue_front(queue), count);
  dsp_queue_pop(queue, count);
  engine->progress[actor].firings += count;
  return ok;
}

// The code knows the types, and reads only the address and the number of tokens.
static void offer_tokens(const DspEngine *engine, int32_t channel, int64_t count, DspArray *array) {
  array->data = dsp_queue_front(&engine->channels[channel].received);
  array->shape[0] = count;
}

static void set_arguments(const DspEngine *engine, int32_t unit, int64_t count, int64_t *control) {
  const DspGraph *graph = engine->graph;
  const DspUnitState *state = &engine->units[unit];
  DspArray *next = state->arguments;
  control[DSP_CONTROL_COUNT] = count;
  control[DSP_CONTROL_PHASE] = phase_of(engine, state->members.at[0]);
  next++->data = control;
  for (int32_t i = 0; i < graph->units[unit].constant_count; i++)
    *next++ = engine->values[graph->units[unit].first_constant + i];
  for (const int32_t *m = state->members.at; m < state->members.at + state->members.count; m++) {
    const DspActor *actor = &graph->actors[*m];
    for (const DspBeat *beat = actor->beats; beat < actor->beats + actor->beat_count; beat++)
      if (beat->parameter >= 0)
        control[DSP_CONTROL_VALUES + beat->parameter] =
            engine->progress[*m].values[beat->parameter];
    for (int32_t i = 0; i < actor->state_count; i++)
      *next++ = engine->values[actor->first_state + i];
  }
  for (const int32_t *c = state->carried.at; c < state->carried.at + state->carried.count; c++)
    offer_tokens(engine, *c, engine->channels[*c].received.count, next++);
  for (const int32_t *c = state->inputs.at; c < state->inputs.at + state->inputs.count; c++) {
    const DspChannelEnd *end = &graph->channels[*c].to;
    offer_tokens(engine, *c, tokens_moved(engine, end, count * share_of(engine, unit, end->actor)),
                 next++);
  }
}

// Returns the results that follow the states and the carried tokens.
static const DspArray *keep_state(DspEngine *engine, const DspUnitState *state) {
  const DspArray *next = state->results;
  for (const int32_t *m = state->members.at; m < state->members.at + state->members.count; m++) {
    const DspActor *actor = &engine->graph->actors[*m];
    for (int32_t i = 0; i < actor->state_count; i++) {
      DspArray *kept = &engine->values[actor->first_state + i];
      memcpy(kept->data, next++->data, (size_t)dsp_array_bytes(kept));
    }
  }
  for (const int32_t *c = state->carried.at; c < state->carried.at + state->carried.count; c++) {
    const DspQueue *queue = &engine->channels[*c].received;
    memcpy(dsp_queue_front(queue), next++->data, (size_t)(queue->count * queue->token_size));
  }
  return next;
}

static bool fire_code(DspEngine *engine, int32_t unit, int64_t count) {
  DspUnitState *state = &engine->units[unit];
  int64_t control[DSP_CONTROL_VALUES + DSP_MAX_PARAMETERS];
  set_arguments(engine, unit, count, control);
  state->code = engine->graph->units[unit].fire(&state->call, state->arguments, state->results);
  if (state->code != 0)
    return false;
  const DspArray *produced = keep_state(engine, state);
  const DspArray *consumed = state->arguments + 1 + engine->graph->units[unit].constant_count +
                             (produced - state->results);
  for (int32_t i = 0; i < state->inputs.count; i++)
    dsp_queue_pop(&engine->channels[state->inputs.at[i]].received, consumed[i].shape[0]);
  bool ok = true;
  for (int32_t i = 0; ok && i < state->outputs.count; i++)
    ok = produce(engine, state->outputs.at[i], produced[i].data, produced[i].shape[0]);
  for (const int32_t *m = state->members.at; ok && m < state->members.at + state->members.count;
       m++)
    ok = dsp_end_firings(engine, unit, *m, count * share_of(engine, unit, *m));
  return ok;
}

static bool fire_timed(DspEngine *engine, int32_t unit, int64_t count) {
  int64_t start = dsp_nanoseconds();
  bool ok = fire_code(engine, unit, count);
  dsp_stopwatch_add(&engine->watches[unit], count, dsp_nanoseconds() - start);
  return ok;
}

bool dsp_engine_fire(DspEngine *engine, int32_t unit, int64_t count) {
  switch (engine->graph->actors[engine->units[unit].members.at[0]].kind) {
  case DSP_GRAPH_INPUT: return fire_input(engine, unit, count);
  case DSP_GRAPH_OUTPUT: return fire_output(engine, unit, count);
  default: return (engine->watches ? fire_timed : fire_code)(engine, unit, count);
  }
}
