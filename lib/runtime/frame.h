// How a compiled stream is driven. Its code is one function, the step, which runs until it cannot
// go on and says why; the next call resumes it. All that it remembers lies in its frame and its
// buffers.
#ifndef DSP_RUNTIME_FRAME_H
#define DSP_RUNTIME_FRAME_H

#include <stdint.h>

typedef enum {
  DSP_NEEDS_INPUT, // it has taken all that was offered
  DSP_NEEDS_ROOM,  // for `needed` items after those written; call again with the same input
  DSP_RETURNED,    // it is a computer, and has ended
  DSP_DRAINED,     // its input has ended, and every stage has finished
} DspPause;

// The head of a frame, which is aligned to 64 bytes and starts as zeros; the rest may hold
// anything. Counts are in items. The step is not called again after the last two pauses, nor after
// an error.
typedef struct {
  int64_t resume;
  int64_t pause; // a DspPause
  // The frame holds addresses as distances from this one. A state that may be copied sets it to its
  // own address before each call.
  intptr_t origin;
  // After DSP_NEEDS_INPUT the driver starts a new block, with `taken` at 0, or sets `has_ended`.
  int64_t taken, offered, has_ended;
  // The driver may empty or move the output at any pause.
  int64_t written, room, needed;
  void *components[]; // where the input's blocks start, and then the output's
} DspFrame;

#endif
