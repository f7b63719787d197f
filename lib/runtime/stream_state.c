#include "lib/runtime/stream_state.h"

#include "lib/runtime/check.h"
#include "lib/runtime/heap.h"

#include <stdlib.h>

bool dsp_stream_open(DspStreamState *state, const DspProgram *program) {
  const DspSignature *signature = &program->signature;
  int32_t count = program->section_count;
  size_t ports = (size_t)signature->parameter_count + (size_t)signature->result_count;
  int32_t threads = program->threads > 1 ? program->threads : count;
  void *frames = aligned_alloc(DSP_FRAME_ALIGNMENT, dsp_frames_size(program->sections, count));
  *state = (DspStreamState){
      .program = program,
      .frame = calloc(1, sizeof(DspFrame) + (ports * sizeof(void *))),
      .arguments = calloc((size_t)signature->parameter_count + 1, sizeof(DspArray)),
      .pipeline = frames ? dsp_pipeline_create(program->sections, count, threads, frames) : NULL,
      .frames = frames,
      .calls = calloc((size_t)count, sizeof(DspCall)),
      .section_count = count};
  return state->frame && state->arguments && state->pipeline && state->calls;
}

void dsp_stream_close(DspStreamState *state) {
  for (int32_t i = 0; state->calls && i < state->section_count; i++)
    dsp_heap_release(&state->calls[i]);
  dsp_pipeline_destroy(state->pipeline);
  free(state->frames);
  free(state->frame);
  free(state->arguments);
  free(state->calls);
}

static int32_t call_section(const void *context, int32_t section, DspFrame *frame) {
  const DspStreamState *state = context;
  return state->program->sections[section].step(&state->calls[section], state->arguments, NULL,
                                                frame);
}

int32_t dsp_stream_step(DspStreamState *state) {
  state->code = dsp_pipeline_step(state->pipeline, call_section, state, state->frame);
  return state->code;
}

bool dsp_stream_check(const DspStreamState *state, const DspSubject *subject) {
  if (state->code == DSP_QUEUE_TOO_LARGE)
    return DSP_NO_MEMORY(subject);
  return state->code == 0 ||
         dsp_report_check(subject, state->program, state->code,
                          &state->calls[dsp_pipeline_failed_section(state->pipeline)]);
}
