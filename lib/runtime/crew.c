// A worker fires its units while it can, and then sleeps until tokens or room come. The last one to
// fall asleep stops the crew: nothing can fire any more, short of what dsp_engine_finish does.
#include "lib/runtime/crew.h"

#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// A crossing holds MARGIN_BYTES more than its channel, so that a thread which is held up for a
// moment stalls no other. Parcels are joined up to BATCH_BYTES: below that a copy costs less than
// a call.
enum { MARGIN_BYTES = 256 << 10, BATCH_BYTES = 16 << 10 };

// Calls that make less than this part of a batch pass their tokens on together.
static const double least_effort = 1.0 / 32;

static void stop(DspCrew *crew) {
  crew->is_stopped = true;
  for (int32_t i = 0; i < crew->worker_count; i++)
    dsp_bell_ring(&crew->workers[i].bell);
}

// A file has already reported its failure, so that one takes the place of an actor's.
static void fail(const DspWorker *worker, int32_t unit) {
  DspCrew *crew = worker->crew;
  int32_t none = DSP_NONE;
  if (worker->duty == DSP_COMPUTES)
    atomic_compare_exchange_strong(&crew->failed_unit, &none, unit);
  else
    crew->failed_unit = unit;
  stop(crew);
}

static void visit_crossings(DspCrew *crew, DspIndices channels, void (*visit)(DspCrossing *)) {
  for (int32_t i = 0; i < channels.count; i++)
    if (crew->crossings[channels.at[i]].channel)
      visit(&crew->crossings[channels.at[i]]);
}

static void exchange(DspCrew *crew, int32_t unit) {
  const DspUnitState *state = &crew->engine->units[unit];
  visit_crossings(crew, state->settings, dsp_crossing_post);
  visit_crossings(crew, state->outputs, dsp_crossing_post);
  visit_crossings(crew, state->readings, dsp_crossing_grant);
  visit_crossings(crew, state->inputs, dsp_crossing_grant);
}

static void exchange_all(DspWorker *worker) {
  for (int32_t i = 0; i < worker->units.count; i++)
    exchange(worker->crew, worker->units.at[i]);
  worker->holds_tokens = false;
}

// Fills the queues on the crossings into a unit up to so many bytes.
static bool collect(DspCrew *crew, DspIndices channels, int64_t bytes) {
  for (int32_t i = 0; i < channels.count; i++) {
    DspCrossing *crossing = &crew->crossings[channels.at[i]];
    const DspQueue *queue = &crew->engine->channels[channels.at[i]].received;
    while (dsp_crossing_has_parcel(crossing) && queue->count * queue->token_size < bytes)
      if (!dsp_crossing_collect(crossing))
        return DSP_NO_MEMORY(&crew->engine->subject);
  }
  return true;
}

// The engine asks for room only on channels of tokens.
static bool has_room_for_values(const DspEngine *engine, DspIndices settings) {
  for (int32_t i = 0; i < settings.count; i++)
    if (engine->channels[settings.at[i]].sent.count >= engine->channels[settings.at[i]].capacity)
      return false;
  return true;
}

// A large parcel waits for the queue to empty, which saves copying it, unless the unit cannot fire
// without. Returns -1 after a failure.
static int64_t ready_firings(DspCrew *crew, int32_t unit) {
  const DspUnitState *state = &crew->engine->units[unit];
  if (!has_room_for_values(crew->engine, state->settings))
    return 0;
  if (!collect(crew, state->readings, INT64_MAX) || !collect(crew, state->inputs, BATCH_BYTES))
    return -1;
  int64_t count = dsp_engine_ready(crew->engine, unit);
  if (count > 0)
    return count;
  return collect(crew, state->inputs, INT64_MAX) ? dsp_engine_ready(crew->engine, unit) : -1;
}

// A read may wait for ever, so its thread can be cancelled there, and nowhere else.
static bool fire(const DspWorker *worker, int32_t unit, int64_t count) {
  if (worker->duty != DSP_READS)
    return dsp_engine_fire(worker->crew->engine, unit, count);
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  bool ok = dsp_engine_fire(worker->crew->engine, unit, count);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  return ok;
}

// Returns the part of a batch that the unit has made. Nothing is held back during a long call.
static double take_turn(DspWorker *worker, int32_t unit) {
  DspCrew *crew = worker->crew;
  int64_t count = ready_firings(crew, unit);
  if (count == 0)
    return 0;
  double effort = worker->duty == DSP_COMPUTES
                      ? (double)count / (double)crew->engine->graph->units[unit].most
                      : 1;
  if (effort >= least_effort && worker->holds_tokens)
    exchange_all(worker);
  if (count < 0 || !fire(worker, unit, count)) {
    fail(worker, unit);
    return 1;
  }
  if (effort >= least_effort)
    exchange(crew, unit);
  else
    worker->holds_tokens = true;
  return effort;
}

bool dsp_worker_sweep(DspWorker *worker) {
  exchange_all(worker);
  double effort = 0;
  for (double before = -1; before < effort && effort < least_effort;) {
    before = effort;
    for (int32_t i = 0; i < worker->units.count && !worker->crew->is_stopped; i++)
      effort += take_turn(worker, worker->units.at[i]);
  }
  if (worker->holds_tokens)
    exchange_all(worker);
  return effort > 0;
}

static void work(DspWorker *worker) {
  for (;;) {
    dsp_bell_clear(&worker->bell);
    if (worker->crew->is_stopped)
      return;
    if (dsp_worker_sweep(worker))
      continue;
    if (worker->duty == DSP_COMPUTES)
      dsp_bell_linger(&worker->bell);
    if (!dsp_bell_await(&worker->bell))
      stop(worker->crew);
  }
}

// A kernel may leave a new thread beside its parent for longer than a run takes. This moves it so
// many processors on, and does not bind it there.
static void move_on(int processor, ptrdiff_t steps) {
  cpu_set_t allowed;
  if (processor < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  for (steps %= CPU_COUNT(&allowed); steps > 0; steps -= CPU_ISSET(processor, &allowed) != 0)
    processor = (processor + 1) % CPU_SETSIZE;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(processor, &one);
  if (sched_setaffinity(0, sizeof one, &one) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void *run_thread(void *data) {
  DspWorker *worker = data;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  move_on(worker->crew->first_processor, worker - worker->crew->workers);
  work(worker);
  return NULL;
}

// The workers that compute come first, then the one that writes, and then those that read.
static int32_t place_of(const DspGraph *graph, int32_t index, const int32_t *seats,
                        int32_t computing, bool has_files) {
  const DspActor *actor = &graph->actors[index];
  if (actor->kind == DSP_ACTOR)
    return seats[dsp_core_of(graph, index)];
  if (!has_files)
    return DSP_ELSEWHERE;
  return actor->kind == DSP_GRAPH_OUTPUT ? computing : computing + 1 + actor->boundary;
}

static bool assign_units(DspCrew *crew) {
  bool ok = true;
  for (int32_t unit = 0; ok && unit < crew->engine->graph->unit_count; unit++) {
    const DspUnitState *state = &crew->engine->units[unit];
    int32_t place = crew->places[state->members.at[0]];
    if (state->is_active && place != DSP_ELSEWHERE)
      ok = dsp_append_index(&crew->workers[place].units, unit);
  }
  return ok;
}

static DspBell *bell_of(DspCrew *crew, int32_t actor) {
  return &crew->workers[crew->places[actor] == DSP_ELSEWHERE ? 0 : crew->places[actor]].bell;
}

static void split_channel(DspCrew *crew, int32_t index) {
  const DspGraph *graph = crew->engine->graph;
  const DspChannel *channel = &graph->channels[index];
  if (crew->places[channel->from.actor] == crew->places[channel->to.actor])
    return;
  // An actor that only room holds back would fill a margin with tokens that nobody needs.
  bool has_margin = graph->input_count == 0 || graph->actors[channel->from.actor].is_driven;
  DspChannelState *state = &crew->engine->channels[index];
  crew->crossings[index] =
      (DspCrossing){state, bell_of(crew, channel->from.actor), bell_of(crew, channel->to.actor),
                    .margin = has_margin ? MARGIN_BYTES / state->received.token_size : 0};
  dsp_crossing_open(&crew->crossings[index]);
}

static bool start_threads(DspCrew *crew) {
  for (; crew->thread_count < crew->worker_count; crew->thread_count++) {
    DspWorker *worker = &crew->workers[crew->thread_count];
    int error = pthread_create(&worker->thread, NULL, run_thread, worker);
    if (error)
      return DSP_FAILURE(&crew->engine->subject, "cannot start a thread: %s", strerror(error));
  }
  return true;
}

bool dsp_crew_start(DspCrew *crew, DspEngine *engine, const int32_t *seats, int32_t computing,
                    bool has_files) {
  const DspGraph *graph = engine->graph;
  int32_t workers = computing + (has_files ? 1 + graph->input_count : 0);
  *crew = (DspCrew){engine,
                    calloc((size_t)graph->actor_count + 1, sizeof(int32_t)),
                    calloc((size_t)graph->channel_count + 1, sizeof(DspCrossing)),
                    calloc((size_t)workers, sizeof(DspWorker)),
                    .thread_count = 1,
                    .first_processor = sched_getcpu(),
                    .failed_unit = DSP_NONE};
  if (!crew->places || !crew->crossings || !crew->workers)
    return DSP_NO_MEMORY(&engine->subject);
  crew->worker_count = workers;
  for (int32_t i = 0; i < workers; i++) {
    DspDuty with_files = i == computing ? DSP_WRITES : DSP_READS;
    crew->workers[i] = (DspWorker){crew, .duty = i < computing ? DSP_COMPUTES : with_files};
    dsp_bell_open(&crew->workers[i].bell, &crew->awake);
  }
  for (int32_t i = 0; i < graph->actor_count; i++)
    crew->places[i] = place_of(graph, i, seats, computing, has_files);
  for (int32_t i = 0; i < graph->channel_count; i++)
    split_channel(crew, i);
  return assign_units(crew) ? start_threads(crew) : DSP_NO_MEMORY(&engine->subject);
}

void dsp_crew_halt(DspCrew *crew) {
  stop(crew);
  for (; crew->thread_count > 1; crew->thread_count--) {
    const DspWorker *worker = &crew->workers[crew->thread_count - 1];
    if (worker->duty == DSP_READS)
      pthread_cancel(worker->thread);
    pthread_join(worker->thread, NULL);
  }
}

bool dsp_crew_close(DspCrew *crew) {
  dsp_crew_halt(crew);
  bool ok = true;
  for (int32_t i = 0; crew->crossings && i < crew->engine->graph->channel_count; i++)
    if (crew->crossings[i].channel)
      ok &= dsp_crossing_close(&crew->crossings[i]);
  for (int32_t i = 0; i < crew->worker_count; i++) {
    dsp_bell_close(&crew->workers[i].bell);
    free(crew->workers[i].units.at);
  }
  free(crew->places);
  free(crew->crossings);
  free(crew->workers);
  return ok || DSP_NO_MEMORY(&crew->engine->subject);
}

static bool run_until_quiet(DspEngine *engine) {
  int32_t cores = engine->graph->core_count;
  int32_t *seats = calloc((size_t)cores, sizeof *seats);
  if (!seats)
    return DSP_NO_MEMORY(&engine->subject);
  for (int32_t i = 0; i < cores; i++)
    seats[i] = i;
  DspCrew crew;
  bool ok = dsp_crew_start(&crew, engine, seats, cores, true);
  free(seats);
  if (ok)
    work(crew.workers);
  ok &= dsp_crew_close(&crew);
  if (crew.failed_unit != DSP_NONE)
    dsp_engine_report(engine, crew.failed_unit);
  return ok && crew.failed_unit == DSP_NONE;
}

bool dsp_run_on_threads(DspEngine *engine) {
  return (engine->graph->core_count <= 1 || run_until_quiet(engine)) && dsp_engine_finish(engine);
}
