// A rank fires and relays in turn, until all are quiet. That is found by Mattern's four counters
// ("Algorithms for distributed termination detection", 1987): each rank, when it is quiet, joins a
// sum of the messages sent and received. If one sum has as many sent as the one before had
// received, none is under way and no rank has stirred. A failure ends in the same way, so no
// message is left under way.
#include "lib/mpi/rank.h"

#include "lib/mpi/relay.h"
#include "lib/runtime/job.h"

#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  int index, count;
  DspCrew crew;
  DspRelay relay;
  bool has_halted;
  MPI_Request census;
  DspMessageCounts own, sum, sum_before;
} Rank;

// Sleeping for a part of the time that has passed delays a rank by no more than that part.
void dsp_pause(double *idle_since) {
  const double part = 0.125, shortest_sleep = 50e-6, longest_sleep = 2e-3;
  double now = 1 + MPI_Wtime(); // which may start at 0
  *idle_since = *idle_since > 0 ? *idle_since : now;
  double seconds = fmin(part * (now - *idle_since), longest_sleep);
  if (seconds < shortest_sleep)
    sched_yield();
  else
    usleep((useconds_t)(1e6 * seconds));
}

static int32_t least_of(const double *values, int32_t count) {
  int32_t least = 0;
  for (int32_t i = 1; i < count; i++)
    least = values[i] < values[least] ? i : least;
  return least;
}

// Gives the busiest core that is left to the rank with the least to do (Graham, 1969).
static void fold_cores(const DspEngine *engine, int rank_count, int32_t *core_ranks) {
  const DspGraph *graph = engine->graph;
  double *slack = calloc((size_t)graph->core_count + (size_t)rank_count, sizeof *slack);
  dsp_require_memory(engine, slack);
  double *loads = slack + graph->core_count;
  for (int32_t i = 0; i < graph->actor_count; i++)
    if (graph->actors[i].kind == DSP_ACTOR)
      slack[dsp_core_of(graph, i)] -= 1 + graph->units[i].cycles;
  for (int32_t i = 0; i < graph->core_count; i++) {
    int32_t core = least_of(slack, graph->core_count);
    core_ranks[core] = least_of(loads, rank_count);
    loads[core_ranks[core]] -= slack[core];
    slack[core] = INFINITY;
  }
  free(slack);
}

// Fills `ranks` for each actor.
static bool start_crew(Rank *rank, DspEngine *engine, int32_t *ranks) {
  const DspGraph *graph = engine->graph;
  int32_t *cores = calloc((size_t)graph->core_count + 1, sizeof *cores);
  dsp_require_memory(engine, cores);
  fold_cores(engine, rank->count, cores);
  for (int32_t i = 0; i < graph->actor_count; i++)
    ranks[i] = graph->actors[i].kind == DSP_ACTOR ? cores[dsp_core_of(graph, i)] : DSP_ROOT;
  for (int32_t i = 0; i < graph->core_count; i++)
    cores[i] = cores[i] == rank->index ? 0 : DSP_ELSEWHERE;
  bool ok = dsp_crew_start(&rank->crew, engine, cores, 1, rank->index == DSP_ROOT);
  free(cores);
  return ok;
}

static void heed_failures(Rank *rank) {
  if (rank->crew.is_stopped && !rank->relay.is_stopped)
    dsp_relay_stop_others(&rank->relay, rank->index, rank->count);
  if (rank->relay.is_stopped && !rank->has_halted) {
    dsp_crew_halt(&rank->crew);
    rank->has_halted = true;
  }
}

// After a turn that found nothing to do. A thread rings before it falls asleep, hence the order.
static bool is_quiet(Rank *rank) {
  return (rank->has_halted || rank->crew.awake == 1) &&
         !dsp_bell_has_rung(&rank->crew.workers[0].bell) && !dsp_relay_is_busy(&rank->relay);
}

static bool are_all_quiet(Rank *rank) {
  if (rank->census == MPI_REQUEST_NULL) {
    if (!is_quiet(rank))
      return false;
    rank->own = rank->relay.messages;
    rank->sum_before = rank->sum;
    MPI_Iallreduce(&rank->own, &rank->sum, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, &rank->census);
  }
  int has_ended = false;
  MPI_Test(&rank->census, &has_ended, MPI_STATUS_IGNORE);
  return has_ended && rank->sum.sent == rank->sum_before.received;
}

static void work(Rank *rank) {
  DspWorker *worker = rank->crew.workers;
  for (double idle_since = 0;;) {
    dsp_bell_clear(&worker->bell);
    bool has_worked = dsp_worker_sweep(worker);
    has_worked |= dsp_relay_step(&rank->relay);
    heed_failures(rank);
    if (has_worked || dsp_bell_has_rung(&worker->bell))
      idle_since = 0;
    else if (are_all_quiet(rank))
      return;
    else
      dsp_pause(&idle_since);
  }
}

bool dsp_run_on_ranks(DspEngine *engine, int index, int rank_count) {
  Rank rank = {index, rank_count, .census = MPI_REQUEST_NULL, .sum = {.received = -1}};
  int32_t *ranks = calloc((size_t)engine->graph->actor_count + 1, sizeof *ranks);
  dsp_require_memory(engine, ranks);
  if (!start_crew(&rank, engine, ranks))
    MPI_Abort(MPI_COMM_WORLD, DSP_BAD_INPUT);
  rank.relay = dsp_relay_open(&rank.crew, ranks);
  work(&rank);
  dsp_relay_close(&rank.relay);
  if (!dsp_crew_close(&rank.crew))
    MPI_Abort(MPI_COMM_WORLD, DSP_BAD_INPUT);

  // The root comes first, because its files have already reported their failures.
  int reporter = rank.crew.failed_unit == DSP_NONE ? rank_count : index;
  MPI_Allreduce(MPI_IN_PLACE, &reporter, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (reporter == index)
    dsp_engine_report(engine, rank.crew.failed_unit);
  bool ok = reporter == rank_count;
  if (ok)
    dsp_gather_engine(engine, ranks, index);
  free(ranks);
  return ok && (index != DSP_ROOT || dsp_engine_finish(engine));
}
