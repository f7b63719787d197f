// The sections of a stream, joined by bounded queues and run on threads. From outside they are one
// step, and give what they would if each ran only when the next wanted an item.
#ifndef DSP_RUNTIME_PIPELINE_H
#define DSP_RUNTIME_PIPELINE_H

#include "lib/runtime/program.h"

typedef struct DspPipeline DspPipeline;

// Calls the step of one section. Different sections may be called at once.
typedef int32_t DspSectionCall(const void *context, int32_t section, DspFrame *frame);

// What a step gives if a queue cannot grow; the codes of checks are negative.
enum { DSP_QUEUE_TOO_LARGE = 1 };

enum { DSP_FRAME_ALIGNMENT = 64 };

// The bytes that the frames of the first `count` sections take, one after another.
static inline size_t dsp_frames_size(const DspSection *sections, int32_t count) {
  size_t size = 0;
  for (int32_t i = 0; i < count; i++)
    size +=
        ((size_t)sections[i].frame_size + DSP_FRAME_ALIGNMENT - 1) & -(size_t)DSP_FRAME_ALIGNMENT;
  return size;
}

// `sections` and `frames` outlive the pipeline, and the latter may hold anything before the first
// step. NULL if there is no section, or no memory.
DspPipeline *dsp_pipeline_create(const DspSection *sections, int32_t count, int32_t threads,
                                 void *frames);
void dsp_pipeline_destroy(DspPipeline *pipeline);

// A step as frame.h describes it, whose frame ends after the components. It returns when every
// section has paused, and leaves no thread behind.
int32_t dsp_pipeline_step(DspPipeline *pipeline, DspSectionCall *call, const void *context,
                          DspFrame *frame);

// The section whose code the last step returned.
int32_t dsp_pipeline_failed_section(const DspPipeline *pipeline);

// A step for objects, whose sections are given `state` as their arguments. The queues are empty
// when it needs input, so they last for one call, and a state can still be copied.
int32_t dsp_step_sections(const DspSection *sections, int32_t count, int32_t threads,
                          const void *state, void *frames, DspFrame *frame);

#endif
