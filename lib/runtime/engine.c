// Setting an engine up, and taking it down.
#include "lib/runtime/engine.h"

#include "lib/files/signal.h"
#include "lib/runtime/check.h"
#include "lib/runtime/crew.h"
#include "lib/runtime/heap.h"

#include <stdio.h>
#include <stdlib.h>

bool dsp_append_index(DspIndices *list, int32_t index) {
  int32_t *grown = reallocarray(list->at, (size_t)list->count + 1, sizeof index);
  if (grown) {
    grown[list->count++] = index;
    list->at = grown;
  }
  return grown;
}

// `from` and `to` are units, or DSP_NONE. What stays within an actor by itself is an ordinary
// channel, which limits its batches.
static bool attach_channel(DspEngine *engine, int32_t index, int32_t from, int32_t to) {
  const DspChannel *channel = &engine->graph->channels[index];
  bool is_parameter = channel->parameter != DSP_NONE;
  DspUnitState *units = engine->units;
  if (from == to && from >= engine->graph->actor_count)
    return channel->initial == DSP_NONE || dsp_append_index(&units[from].carried, index);
  return (from <= DSP_NONE ||
          dsp_append_index(is_parameter ? &units[from].settings : &units[from].outputs, index)) &&
         (to <= DSP_NONE ||
          dsp_append_index(is_parameter ? &units[to].readings : &units[to].inputs, index));
}

static bool link_units(DspEngine *engine) {
  const DspGraph *graph = engine->graph;
  bool ok = true;
  for (int32_t i = 0; ok && i < graph->actor_count; i++) {
    int32_t cluster = graph->actors[i].cluster;
    engine->units[cluster == DSP_NONE ? i : cluster].is_active = true;
    ok = dsp_append_index(&engine->units[i].members, i) &&
         (cluster == DSP_NONE || dsp_append_index(&engine->units[cluster].members, i));
  }
  for (int32_t i = 0; ok && i < graph->channel_count; i++) {
    int32_t from = graph->channels[i].from.actor;
    int32_t to = graph->channels[i].to.actor;
    ok = attach_channel(engine, i, from, to) &&
         attach_channel(engine, i, graph->actors[from].cluster, graph->actors[to].cluster);
  }
  return ok;
}

static bool allocate_call(DspEngine *engine, int32_t index) {
  DspUnitState *unit = &engine->units[index];
  size_t kept = (size_t)unit->carried.count;
  for (int32_t i = 0; i < unit->members.count; i++)
    kept += (size_t)engine->graph->actors[unit->members.at[i]].state_count;
  size_t given =
      1 + (size_t)engine->graph->units[index].constant_count + (size_t)unit->inputs.count;
  unit->arguments = calloc(kept + given, sizeof(DspArray));
  unit->results = calloc(kept + (size_t)unit->outputs.count + 1, sizeof(DspArray));
  return unit->arguments && unit->results;
}

static bool fill_channel(DspEngine *engine, int32_t index) {
  const DspChannel *channel = &engine->graph->channels[index];
  DspQueue empty = {.token_size = dsp_array_bytes(&channel->token)};
  engine->channels[index] = (DspChannelState){empty, empty, false, channel->capacity};
  if (channel->initial == DSP_NONE)
    return true;
  const DspArray *tokens = &engine->values[channel->initial];
  return dsp_queue_push(&engine->channels[index].received, tokens->data, tokens->shape[0]);
}

static bool compute_initial_values(DspEngine *engine) {
  for (int32_t i = 0; i < engine->graph->initial_count; i++)
    engine->values[i] = engine->graph->initial_types[i];
  int32_t code = engine->program->entry(&engine->call, NULL, engine->values);
  return code == 0 || dsp_report_check(&engine->subject, engine->program, code, &engine->call);
}

bool dsp_engine_open(DspEngine *engine) {
  const DspGraph *graph = engine->graph = engine->program->graph;
  engine->values = calloc((size_t)graph->initial_count + 1, sizeof(DspArray));
  engine->channels = calloc((size_t)graph->channel_count + 1, sizeof(DspChannelState));
  engine->progress = calloc((size_t)graph->actor_count + 1, sizeof(DspProgress));
  engine->units = calloc((size_t)graph->unit_count + 1, sizeof(DspUnitState));
  bool ok =
      engine->values && engine->channels && engine->progress && engine->units && link_units(engine);
  if (ok && !compute_initial_values(engine))
    return false;
  for (int32_t i = 0; ok && i < graph->unit_count; i++)
    ok = allocate_call(engine, i);
  for (int32_t i = 0; ok && i < graph->channel_count; i++)
    ok = fill_channel(engine, i);
  // A modifier claims room for the most that it could produce.
  for (int32_t i = 0; ok && i < graph->parameter_count; i++)
    engine->progress[graph->parameters[i].modifier].values[i] = graph->parameters[i].most;
  return ok || DSP_NO_MEMORY(&engine->subject);
}

static void release_unit(DspUnitState *unit) {
  const DspIndices lists[] = {unit->members, unit->carried,  unit->inputs,
                              unit->outputs, unit->settings, unit->readings};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
    free(lists[i].at);
  free(unit->arguments);
  free(unit->results);
  free(unit->message);
  dsp_heap_release(&unit->call);
}

void dsp_engine_close(DspEngine *engine) {
  for (int32_t i = 0; engine->units && i < engine->graph->unit_count; i++)
    release_unit(&engine->units[i]);
  for (int32_t i = 0; engine->channels && i < engine->graph->channel_count; i++) {
    dsp_queue_release(&engine->channels[i].received);
    dsp_queue_release(&engine->channels[i].sent);
  }
  dsp_heap_release(&engine->call);
  free(engine->values);
  free(engine->channels);
  free(engine->progress);
  free(engine->units);
}

void dsp_engine_report(const DspEngine *engine, int32_t unit) {
  const DspUnitState *state = &engine->units[unit];
  if (state->message) {
    fflush(stdout);
    dsp_send_message(&engine->subject, &(DspMessage){"error", state->position, state->message, ""});
  } else if (state->code != 0) {
    dsp_report_check(&engine->subject, engine->program, state->code, &state->call);
    char *note = NULL;
    if (asprintf(&note, "in a firing of '%s'", engine->graph->units[unit].name) < 0)
      return;
    const char *position = engine->graph->actors[state->members.at[0]].position;
    dsp_send_message(&engine->subject, &(DspMessage){"note", position, note, ""});
    free(note);
  }
}

static void warn_of_unused_input(const DspEngine *engine) {
  const DspGraph *graph = engine->graph;
  for (int32_t i = 0; i < graph->channel_count; i++) {
    const DspChannel *channel = &graph->channels[i];
    const DspActor *input = &graph->actors[channel->from.actor];
    int64_t left = engine->channels[i].received.count;
    if (input->kind == DSP_GRAPH_INPUT && left > 0 && channel->initial == DSP_NONE)
      DSP_REPORT_WARNING(&engine->subject, "'%s' ends with %s%jd of its tokens unused by '%s'",
                         input->name,
                         engine->progress[channel->from.actor].has_ended ? "" : "at least ",
                         (intmax_t)left, graph->actors[channel->to.actor].name);
  }
}

bool dsp_engine_run(DspEngine *engine, DspBackEnd back_end) {
  bool ok = dsp_engine_open(engine) &&
            (back_end.run ? back_end.run(back_end.context, engine) : dsp_run_on_threads(engine));
  if (ok)
    warn_of_unused_input(engine);
  return ok;
}
