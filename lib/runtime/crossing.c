#include "lib/runtime/crossing.h"

// Parcels are used in turn, so many large ones would only push each other out of the cache.
enum { LARGE_CHANNEL_BYTES = 512 << 10, FEWEST_PARCELS = 2 };

// A parameter's channel has no capacity, but its modifier must not run away from the user.
enum { MOST_VALUES = 1 << 15 };

void dsp_crossing_open(DspCrossing *crossing) {
  DspChannelState *channel = crossing->channel;
  channel->is_split = true;
  crossing->capacity = channel->capacity;
  crossing->shipped = crossing->arrived = channel->received.count;
  int64_t bound = channel->capacity == DSP_UNBOUNDED ? MOST_VALUES : channel->capacity;
  crossing->window = bound + crossing->margin;
  bool is_large = bound > LARGE_CHANNEL_BYTES / channel->received.token_size;
  crossing->parcel_count = is_large ? FEWEST_PARCELS : DSP_MAX_PARCELS;
  for (int i = 0; i < crossing->parcel_count; i++)
    crossing->parcels[i].token_size = channel->received.token_size;
}

// Leaves `from` empty. An empty `to` trades its memory for that of `from`.
static bool move_tokens(DspQueue *to, DspQueue *from) {
  if (to->count == 0) {
    DspQueue empty = *to;
    *to = *from;
    *from = empty;
    return true;
  }
  bool ok = dsp_queue_push(to, dsp_queue_front(from), from->count);
  dsp_queue_pop(from, from->count);
  return ok;
}

bool dsp_crossing_close(DspCrossing *crossing) {
  DspChannelState *channel = crossing->channel;
  bool ok = true;
  for (int64_t i = 0; i < crossing->parcel_count; i++) {
    DspQueue *parcel = &crossing->parcels[(crossing->collected + i) % crossing->parcel_count];
    ok = ok && move_tokens(&channel->received, parcel);
    dsp_queue_release(parcel);
  }
  channel->is_split = false;
  channel->capacity = crossing->capacity;
  return ok && move_tokens(&channel->received, &channel->sent);
}

// While all parcels are under way, tokens gather for a larger one.
void dsp_crossing_post(DspCrossing *crossing) {
  DspChannelState *channel = crossing->channel;
  if (channel->sent.count > 0 && crossing->posted - crossing->collected < crossing->parcel_count) {
    crossing->shipped += channel->sent.count;
    move_tokens(&crossing->parcels[crossing->posted % crossing->parcel_count], &channel->sent);
    crossing->posted++;
    dsp_bell_ring(crossing->receiver);
  }
  channel->capacity = crossing->window - (crossing->shipped - crossing->granted);
}

bool dsp_crossing_has_parcel(DspCrossing *crossing) {
  return crossing->collected < crossing->posted;
}

bool dsp_crossing_collect(DspCrossing *crossing) {
  DspQueue *parcel = &crossing->parcels[crossing->collected % crossing->parcel_count];
  crossing->arrived += parcel->count;
  bool ok = move_tokens(&crossing->channel->received, parcel);
  int64_t collected = ++crossing->collected;
  if (crossing->posted - collected ==
      crossing->parcel_count / 2) // the sender may have run out of them
    dsp_bell_ring(crossing->sender);
  return ok;
}

// What is held back lies within the margin, so it cannot deadlock the graph.
void dsp_crossing_grant(DspCrossing *crossing) {
  int64_t consumed = crossing->arrived - crossing->channel->received.count;
  if (consumed - crossing->granted > crossing->margin / 2) {
    crossing->granted = consumed;
    dsp_bell_ring(crossing->sender);
  }
}
