// Stands in for the actors of other ranks at their ends of a crew's crossings: it passes tokens and
// credit between the crossings and MPI, and never waits. MPI ends the run on an error of its own.
#ifndef DSP_MPI_RELAY_H
#define DSP_MPI_RELAY_H

#include "lib/runtime/crew.h"

#include <mpi.h>

typedef struct {
  int64_t sent, received;
} DspMessageCounts;

typedef struct {
  const DspEngine *engine;
  struct DspRoute *routes; // for each channel
  MPI_Request *requests;   // two for each: its tokens, and its credit
  int *ended;              // as many, for MPI_Testsome
  DspMessageCounts messages;
  bool is_stopped; // this rank has told the others to stop, or has been told
} DspRelay;

// `ranks` has that of each actor.
DspRelay dsp_relay_open(DspCrew *crew, const int32_t *ranks);
void dsp_relay_close(DspRelay *relay);

// Returns whether a message has begun or ended.
bool dsp_relay_step(DspRelay *relay);
// Whether one has begun and not ended.
bool dsp_relay_is_busy(const DspRelay *relay);
void dsp_relay_stop_others(DspRelay *relay, int rank, int rank_count);

// Other ranks would wait for one that went on without the memory, so this ends them all.
void dsp_require_memory(const DspEngine *engine, bool has_memory);

// The tag of a channel's messages is its index plus this.
enum { DSP_STOP_TAG, DSP_GATHER_TAG, DSP_FIRST_CHANNEL_TAG };

#endif
