// Where the items that a stream emits go: to the job's outputs, or else to standard output.
#ifndef DSP_RUNTIME_SINK_H
#define DSP_RUNTIME_SINK_H

#include "lib/files/spool.h"
#include "lib/runtime/job_state.h"

typedef struct {
  const DspJob *job;
  const DspSignature *signature;
  DspSignal *results; // a block of items for each channel
  int64_t room;       // of each block
  DspSpool **spools;  // for each result; NULL unless time is not its first axis
  DspOutputs outputs;
  bool has_printed;
} DspSink;

// Close the sink even after a failure.
bool dsp_sink_open(DspSink *sink, const DspJob *job, const DspSignature *signature);
// Commits the outputs if `is_complete`, and returns whether it has.
bool dsp_sink_close(DspSink *sink, bool is_complete);

// Gives the blocks room for at least so many items, keeping what they hold.
bool dsp_sink_reserve(DspSink *sink, int64_t room);

// Sends on the first `count` items of each channel.
bool dsp_sink_deliver(DspSink *sink, int64_t count);

// The same with items of one result alone, which a single channel has.
bool dsp_sink_deliver_one(DspSink *sink, int32_t index, const void *items, int64_t count);

// Whether every output is a pipe that no one reads any more.
bool dsp_sink_is_abandoned(const DspSink *sink);

#endif
