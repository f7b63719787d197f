// Carries the tokens of a split channel from one thread to another, and credit for room back.
// Tokens travel in parcels: whole queues, which change hands without a copy or a lock.
#ifndef DSP_RUNTIME_CROSSING_H
#define DSP_RUNTIME_CROSSING_H

#include "lib/runtime/bell.h"
#include "lib/runtime/engine.h"

enum { DSP_MAX_PARCELS = 8 };

// Counts are totals since the start, and include the initial tokens.
typedef struct {
  DspChannelState *channel;
  DspBell *sender, *receiver;
  int64_t margin;   // tokens that it holds beyond the channel's capacity
  int64_t capacity; // the channel's own
  int64_t window;   // the most tokens between the two actors
  DspQueue parcels[DSP_MAX_PARCELS];
  int64_t parcel_count;              // in use
  _Atomic int64_t posted, collected; // parcels
  _Atomic int64_t granted;           // tokens whose room the sender may use again
  int64_t shipped, arrived;          // tokens, as the sender and the receiver know them
} DspCrossing;

// Splits the channel. `crossing` has the members up to `margin`, and is otherwise zeros.
void dsp_crossing_open(DspCrossing *crossing);
// Joins it again, with all its tokens in order. Returns false if there is no memory.
bool dsp_crossing_close(DspCrossing *crossing);

// For the sender: posts what it has produced, and takes up the room that has been granted.
void dsp_crossing_post(DspCrossing *crossing);

// For the receiver.
bool dsp_crossing_has_parcel(DspCrossing *crossing);
// Adds that parcel to its queue. Returns false if there is no memory.
bool dsp_crossing_collect(DspCrossing *crossing);
// Grants the room of what it has consumed, once that is worth waking the sender for.
void dsp_crossing_grant(DspCrossing *crossing);

#endif
