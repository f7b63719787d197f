// A route has at most one message under way in each direction, and what comes up meanwhile joins
// the next. The queue at the absent end of the channel is the buffer for its tokens.
#include "lib/mpi/relay.h"

#include "lib/files/signal.h"
#include "lib/runtime/job.h"

#include <limits.h>
#include <stdlib.h>

typedef struct DspRoute {
  DspCrossing *crossing; // NULL unless the channel leaves or enters this rank
  bool is_outgoing;
  int peer, tag;
  MPI_Datatype token;
  MPI_Request *tokens, *credit;
  int count;       // of the tokens under way
  int64_t granted; // the latest credit
} Route;

void dsp_require_memory(const DspEngine *engine, bool has_memory) {
  if (has_memory)
    return;
  DSP_REPORT_ERROR(&engine->subject, "out of memory");
  MPI_Abort(MPI_COMM_WORLD, DSP_BAD_INPUT);
  abort();
}

static void open_route(DspRelay *relay, DspCrew *crew, const int32_t *ranks, int32_t index) {
  const DspChannel *ends = &crew->engine->graph->channels[index];
  Route *route = &relay->routes[index];
  route->tokens = &relay->requests[2 * (size_t)index];
  route->credit = route->tokens + 1;
  *route->tokens = *route->credit = MPI_REQUEST_NULL;
  DspChannelState *channel = crew->crossings[index].channel;
  if (!channel || ranks[ends->from.actor] == ranks[ends->to.actor])
    return;
  route->crossing = &crew->crossings[index];
  route->is_outgoing = crew->places[ends->to.actor] == DSP_ELSEWHERE;
  route->peer = ranks[route->is_outgoing ? ends->to.actor : ends->from.actor];
  route->tag = DSP_FIRST_CHANNEL_TAG + index;
  MPI_Type_contiguous((int)(route->is_outgoing ? channel->received : channel->sent).token_size,
                      MPI_BYTE, &route->token);
  MPI_Type_commit(&route->token);
  if (route->is_outgoing) // the receiver has its own initial tokens
    dsp_queue_pop(&channel->received, channel->received.count);
}

DspRelay dsp_relay_open(DspCrew *crew, const int32_t *ranks) {
  size_t room = (size_t)crew->engine->graph->channel_count + 1;
  DspRelay relay = {crew->engine, calloc(room, sizeof(Route)),
                    (MPI_Request *)calloc(2 * room, sizeof(MPI_Request)),
                    .ended = calloc(2 * room, sizeof(int))};
  dsp_require_memory(crew->engine, relay.routes && relay.requests && relay.ended);
  for (int32_t i = 0; i < crew->engine->graph->channel_count; i++)
    open_route(&relay, crew, ranks, i);
  return relay;
}

void dsp_relay_close(DspRelay *relay) {
  for (int32_t i = 0; i < relay->engine->graph->channel_count; i++)
    if (relay->routes[i].crossing)
      MPI_Type_free(&relay->routes[i].token);
  free(relay->routes);
  free((void *)relay->requests);
  free(relay->ended);
}

static void send_tokens(DspRelay *relay, Route *route) {
  DspQueue *queue = &route->crossing->channel->received;
  dsp_queue_pop(queue, route->count);
  while (dsp_crossing_has_parcel(route->crossing))
    dsp_require_memory(relay->engine, dsp_crossing_collect(route->crossing));
  route->count = (int)dsp_least(queue->count, INT_MAX);
  if (route->count == 0)
    return;
  MPI_Isend(dsp_queue_front(queue), route->count, route->token, route->peer, route->tag,
            MPI_COMM_WORLD, route->tokens);
  relay->messages.sent++;
}

static void send_credit(DspRelay *relay, Route *route) {
  if (*route->credit != MPI_REQUEST_NULL || route->granted == route->crossing->granted)
    return;
  route->granted = route->crossing->granted;
  MPI_Isend(&route->granted, 1, MPI_INT64_T, route->peer, route->tag, MPI_COMM_WORLD,
            route->credit);
  relay->messages.sent++;
}

static void receive_tokens(const DspRelay *relay, Route *route, const MPI_Status *status) {
  MPI_Wait(route->tokens, MPI_STATUS_IGNORE); // which the sender has finished with
  MPI_Get_count(status, route->token, &route->count);
  void *place = dsp_queue_extend(&route->crossing->channel->sent, route->count);
  dsp_require_memory(relay->engine, place);
  MPI_Irecv(place, route->count, route->token, route->peer, route->tag, MPI_COMM_WORLD,
            route->tokens);
}

static void receive_credit(Route *route) {
  MPI_Recv(&route->granted, 1, MPI_INT64_T, route->peer, route->tag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  route->crossing->granted = route->granted;
  dsp_bell_ring(route->crossing->sender);
}

// Returns whether any message has come.
static bool receive(DspRelay *relay) {
  int has_come = false;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &status);
  if (!has_come)
    return false;
  relay->messages.received++;
  if (status.MPI_TAG == DSP_STOP_TAG) {
    MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, DSP_STOP_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    relay->is_stopped = true;
    return true;
  }
  Route *route = &relay->routes[status.MPI_TAG - DSP_FIRST_CHANNEL_TAG];
  if (route->is_outgoing)
    receive_credit(route);
  else
    receive_tokens(relay, route, &status);
  return true;
}

// It polls all routes at once, since a poll in vain may give the processor away.
bool dsp_relay_step(DspRelay *relay) {
  int32_t channels = relay->engine->graph->channel_count;
  DspMessageCounts before = relay->messages;
  while (receive(relay)) {
  }
  int ended = 0;
  MPI_Testsome(2 * channels, relay->requests, &ended, relay->ended, MPI_STATUSES_IGNORE);
  for (Route *route = relay->routes; route < relay->routes + channels; route++) {
    if (!route->crossing)
      continue;
    if (!route->is_outgoing)
      send_credit(relay, route);
    if (*route->tokens != MPI_REQUEST_NULL)
      continue;
    if (route->is_outgoing)
      send_tokens(relay, route);
    else
      dsp_crossing_post(route->crossing);
  }
  return (ended != MPI_UNDEFINED && ended > 0) || relay->messages.sent > before.sent ||
         relay->messages.received > before.received;
}

bool dsp_relay_is_busy(const DspRelay *relay) {
  for (int32_t i = 0; i < 2 * relay->engine->graph->channel_count; i++)
    if (relay->requests[i] != MPI_REQUEST_NULL)
      return true;
  return false;
}

void dsp_relay_stop_others(DspRelay *relay, int rank, int rank_count) {
  for (int other = 0; other < rank_count; other++) {
    if (other == rank)
      continue;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(NULL, 0, MPI_BYTE, other, DSP_STOP_TAG, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    relay->messages.sent++;
  }
  relay->is_stopped = true;
}
