// A compiled program as the runtime sees it, whether it was compiled in memory or linked into an
// executable. lib/backend/descriptor.c copies these structures and the public ones, and must know
// of every pointer.
#ifndef DSP_RUNTIME_PROGRAM_H
#define DSP_RUNTIME_PROGRAM_H

#include "include/dspopt/program.h"
#include "lib/runtime/frame.h"

// The step of a stream (see frame.h), which returns as a DspEntry does. Each call is given the same
// DspCall and the same arguments: those of the parameters that are not streamed.
typedef int32_t DspStep(DspCall *call, const DspArray *arguments, DspArray *results,
                        DspFrame *frame);

// A part of a stream that has no thread boundary in it. It takes what the section before it emits.
typedef struct DspSection {
  DspStep *step;
  const int64_t *item_sizes; // in bytes, for each component of the input and then of the output
  int32_t input_count, output_count;
  int64_t frame_size;
} DspSection;

#endif
