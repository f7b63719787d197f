// The caller's side of the heap that generated code uses through dsp_reserve. A zeroed DspCall has
// an empty heap, and one DspCall can serve several calls in turn.
#ifndef DSP_RUNTIME_HEAP_H
#define DSP_RUNTIME_HEAP_H

#include "lib/runtime/program.h"

// As dsp_reserve for `bytes`, but the first `used` bytes stay what they were.
void *dsp_heap_extend(DspCall *call, int64_t slot, int64_t used, int64_t bytes);

// Takes the memory that holds `data` out of its slot, so that later calls leave it alone. It lasts
// until the heap is released. Data that lies in no slot needs no keeping, and is ignored.
void dsp_heap_keep(DspCall *call, const void *data);

// Frees the memory that has not been kept.
void dsp_heap_trim(DspCall *call);

// Frees all of the call's memory, kept or not.
void dsp_heap_release(DspCall *call);

#endif
