// Measures the memory that an object needs.
#ifndef DSP_BACKEND_FOOTPRINT_H
#define DSP_BACKEND_FOOTPRINT_H

#include "lib/backend/native.h"
#include "lib/interface/c_interface.h"

// As native_emit, for an object file.
LLVMMemoryBufferRef emit_and_measure(Native *native, Footprint *footprint);

#endif
