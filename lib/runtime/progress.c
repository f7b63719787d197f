// Follows an actor's quasi-static schedule: when it reads a parameter, and when it sends one.
#include "lib/runtime/engine.h"

#include "lib/files/signal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool dsp_unit_fail(DspEngine *engine, int32_t unit, const char *position, const char *format, ...) {
  DspUnitState *state = &engine->units[unit];
  state->position = position;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&state->message, format, arguments) < 0) {
    state->message = NULL;
    DSP_REPORT_ERROR(&engine->subject, "out of memory");
  }
  va_end(arguments);
  return false;
}

static bool is_due(const DspActor *actor, const DspProgress *progress, int32_t beat) {
  for (; beat != DSP_NONE; beat = actor->beats[beat].unit)
    if (progress->until_beat[beat] > 0)
      return false;
  return true;
}

// Iterations would only cut the batches of a graph whose inputs decide how long it runs.
static int32_t first_beat(const DspEngine *engine) {
  return engine->graph->input_count > 0 && !engine->counts_iterations;
}

int64_t dsp_iterations_made(const DspEngine *engine, int32_t actor) {
  const DspProgress *progress = &engine->progress[actor];
  return progress->iterations - !is_due(&engine->graph->actors[actor], progress, 0);
}

static DspQueue *queue_of(const DspEngine *engine, int32_t actor, int32_t parameter) {
  DspIndices readings = engine->units[actor].readings;
  while (engine->graph->channels[*readings.at].parameter != parameter)
    readings.at++;
  return &engine->channels[*readings.at].received;
}

bool dsp_awaits_parameter(const DspEngine *engine, int32_t actor, int32_t parameter) {
  const DspActor *self = &engine->graph->actors[actor];
  for (int32_t k = 1; k < self->beat_count; k++)
    if (self->beats[k].parameter == parameter)
      return is_due(self, &engine->progress[actor], k) &&
             queue_of(engine, actor, parameter)->count == 0;
  return false;
}

static bool may_beat(const DspEngine *engine, int32_t actor, int32_t parameter) {
  return parameter == DSP_NONE
             ? engine->progress[actor].iterations < engine->iterations
             : parameter == DSP_TICK || queue_of(engine, actor, parameter)->count > 0;
}

// Takes all the beats that are due, or none. A period may mention a value that is read with it.
static bool take_beats(DspEngine *engine, int32_t actor) {
  const DspActor *self = &engine->graph->actors[actor];
  DspProgress *progress = &engine->progress[actor];
  bool due[DSP_MAX_BEATS];
  for (int32_t k = first_beat(engine); k < self->beat_count; k++) {
    due[k] = is_due(self, progress, k);
    if (due[k] && !may_beat(engine, actor, self->beats[k].parameter))
      return false;
  }
  for (int32_t k = first_beat(engine); k < self->beat_count; k++) {
    progress->iterations += due[k] && k == 0;
    if (due[k] && self->beats[k].parameter >= 0) {
      DspQueue *queue = queue_of(engine, actor, self->beats[k].parameter);
      progress->values[self->beats[k].parameter] = *(const int64_t *)dsp_queue_front(queue);
      dsp_queue_pop(queue, 1);
    }
  }
  for (int32_t k = first_beat(engine); k < self->beat_count; k++) {
    if (due[k])
      progress->until_beat[k] = dsp_product_at(&self->beats[k].period, progress->values);
    if (self->beats[k].unit != DSP_NONE)
      progress->until_beat[k] -= due[self->beats[k].unit];
  }
  return true;
}

// Without parameters all iterations are alike, and a batch may span them.
static void merge_iterations(const DspEngine *engine, DspProgress *progress) {
  int64_t firings = 0;
  if (progress->firings == 0 && progress->iterations == 1 &&
      !__builtin_mul_overflow(progress->until_beat[0], engine->iterations, &firings)) {
    progress->until_beat[0] = firings;
    progress->iterations = engine->iterations;
  }
}

int64_t dsp_begin_firings(DspEngine *engine, int32_t actor) {
  const DspGraph *graph = engine->graph;
  const DspActor *self = &graph->actors[actor];
  DspProgress *progress = &engine->progress[actor];
  if (!take_beats(engine, actor))
    return 0;
  if (graph->input_count == 0 && self->beat_count == 1 && !engine->counts_iterations)
    merge_iterations(engine, progress);
  int64_t count = INT64_MAX;
  for (int32_t k = first_beat(engine); k < self->beat_count; k++)
    if (self->beats[k].unit == DSP_NONE)
      count = dsp_least(count, progress->until_beat[k]);
  for (int32_t i = 0; i < graph->parameter_count; i++) {
    const DspParameter *parameter = &graph->parameters[i];
    if (parameter->modifier == actor)
      count = dsp_least(count, parameter->sets_own_rate
                                   ? 1
                                   : dsp_product_at(&parameter->period, progress->values) -
                                         progress->since_set[i]);
  }
  return count;
}

static bool is_allowed(const DspParameter *parameter, int64_t value) {
  bool is_listed = !parameter->values;
  for (int32_t i = 0; !is_listed && i < parameter->value_count; i++)
    is_listed = parameter->values[i] == value;
  return is_listed && value >= parameter->least && value <= parameter->most;
}

static bool send_parameter(DspEngine *engine, int32_t unit, int32_t parameter, int64_t value) {
  DspIndices settings = engine->units[unit].settings;
  for (const int32_t *i = settings.at; i < settings.at + settings.count; i++)
    if (engine->graph->channels[*i].parameter == parameter &&
        !dsp_queue_push(dsp_sender_queue(&engine->channels[*i]), &value, 1))
      return DSP_NO_MEMORY(&engine->subject);
  return true;
}

static bool follow_parameter(DspEngine *engine, int32_t unit, int32_t index, int64_t count) {
  const DspParameter *parameter = &engine->graph->parameters[index];
  const DspActor *actor = &engine->graph->actors[parameter->modifier];
  DspProgress *progress = &engine->progress[parameter->modifier];
  int64_t value = *(const int64_t *)engine->values[parameter->state].data;
  if (parameter->sets_own_rate && progress->since_set[index] > 0 &&
      value != progress->settled[index])
    return dsp_unit_fail(engine, unit, actor->position,
                         "'%s' changed '%s' from %jd to %jd within a period, although "
                         "its own rates use it",
                         actor->name, parameter->name, (intmax_t)progress->settled[index],
                         (intmax_t)value);
  progress->settled[index] = value;
  progress->since_set[index] += count;
  bool ends = progress->since_set[index] == dsp_product_at(&parameter->period, progress->values);
  if ((ends || parameter->sets_own_rate) && !is_allowed(parameter, value))
    return dsp_unit_fail(engine, unit, actor->position,
                         "'%s' set '%s' to %jd, which is not among its declared values",
                         actor->name, parameter->name, (intmax_t)value);
  if (ends)
    progress->since_set[index] = 0;
  return !ends || send_parameter(engine, unit, index, value);
}

bool dsp_end_firings(DspEngine *engine, int32_t unit, int32_t actor, int64_t count) {
  const DspActor *self = &engine->graph->actors[actor];
  DspProgress *progress = &engine->progress[actor];
  progress->firings += count;
  for (int32_t k = first_beat(engine); k < self->beat_count; k++)
    progress->until_beat[k] -= self->beats[k].unit == DSP_NONE ? count : 0;
  for (int32_t i = 0; i < engine->graph->parameter_count; i++)
    if (engine->graph->parameters[i].modifier == actor && !follow_parameter(engine, unit, i, count))
      return false;
  return true;
}
