// Keeping values in a stream's frame.
#ifndef DSP_STREAM_SPILL_H
#define DSP_STREAM_SPILL_H

#include "dialect/ir/memory.h"

// A buffer or a pointer is kept as its distance from the frame's origin, so that a state may move.
void store_in_frame(Builder *b, MlirValue value, MlirValue frame, size_t place);
MlirValue load_from_frame(Builder *b, MlirType type, MlirValue frame, size_t place);

// Makes every value of an unstructured function that is live at one of the blocks in `resumptions`
// available there: computed again in the function's first block, or else kept in the frame, which
// grows. `resumptions` is an stb_ds array.
void spill_live_values(MlirOperation function, const MlirBlock *resumptions, MlirValue frame,
                       size_t *frame_size);

#endif
