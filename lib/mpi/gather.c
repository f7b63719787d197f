// Both sides walk the graph in the same order: an actor's rank sends where the root receives.
#include "lib/files/signal.h"
#include "lib/mpi/rank.h"
#include "lib/mpi/relay.h"

#include <limits.h>
#include <mpi.h>

static void transfer(void *data, int64_t size, int owner, int rank) {
  for (int64_t done = 0; done < size; done += INT_MAX) {
    char *piece = (char *)data + done;
    int count = (int)dsp_least(size - done, INT_MAX);
    if (rank == owner)
      MPI_Send(piece, count, MPI_BYTE, DSP_ROOT, DSP_GATHER_TAG, MPI_COMM_WORLD);
    else
      MPI_Recv(piece, count, MPI_BYTE, owner, DSP_GATHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void transfer_actor(DspEngine *engine, int32_t index, int owner, int rank) {
  const DspActor *actor = &engine->graph->actors[index];
  transfer(&engine->progress[index], sizeof(DspProgress), owner, rank);
  for (int32_t i = 0; i < actor->state_count; i++) {
    const DspArray *state = &engine->values[actor->first_state + i];
    transfer(state->data, dsp_array_bytes(state), owner, rank);
  }
}

static void transfer_queue(const DspEngine *engine, DspQueue *queue, int owner, int rank) {
  int64_t count = queue->count;
  transfer(&count, sizeof count, owner, rank);
  if (rank == DSP_ROOT) {
    dsp_queue_pop(queue, queue->count);
    dsp_require_memory(engine, count == 0 || dsp_queue_extend(queue, count));
  }
  transfer(dsp_queue_front(queue), count * queue->token_size, owner, rank);
}

static bool takes_part(int owner, int rank) {
  return owner != DSP_ROOT && (rank == owner || rank == DSP_ROOT);
}

void dsp_gather_engine(DspEngine *engine, const int32_t *ranks, int rank) {
  const DspGraph *graph = engine->graph;
  for (int32_t i = 0; i < graph->actor_count; i++)
    if (takes_part(ranks[i], rank))
      transfer_actor(engine, i, ranks[i], rank);
  for (int32_t i = 0; i < graph->channel_count; i++) {
    int owner = ranks[graph->channels[i].to.actor];
    if (takes_part(owner, rank))
      transfer_queue(engine, &engine->channels[i].received, owner, rank);
  }
}
