// One running copy of a compiled stream.
#ifndef DSP_RUNTIME_STREAM_STATE_H
#define DSP_RUNTIME_STREAM_STATE_H

#include "lib/files/report.h"
#include "lib/runtime/pipeline.h"

typedef struct {
  const DspProgram *program;
  DspFrame *frame;     // through which its driver offers input and room
  DspArray *arguments; // for its driver to set: of the parameters that are not streamed
  int32_t code;        // of the latest step

  DspPipeline *pipeline;
  void *frames;   // of the sections
  DspCall *calls; // one for each section
  int32_t section_count;
} DspStreamState;

// Returns false if there is no memory. Close the state in either case, which needs no program.
bool dsp_stream_open(DspStreamState *state, const DspProgram *program);
void dsp_stream_close(DspStreamState *state);

// Runs to the next pause, and returns the code.
int32_t dsp_stream_step(DspStreamState *state);
// Returns false after reporting that the latest step has failed.
bool dsp_stream_check(const DspStreamState *state, const DspSubject *subject);

static inline bool dsp_stream_is_over(const DspStreamState *state) {
  return state->frame->pause >= DSP_RETURNED;
}

#endif
