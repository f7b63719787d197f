// Shares memory between the buffers of a lowered function. Buffers that are never live together
// take one slot; each interface then decides where a slot's memory comes from.
#ifndef DSP_INTERFACE_SLOTS_H
#define DSP_INTERFACE_SLOTS_H

#include "dialect/dsp/arrays.h"
#include "dialect/dsp/ports.h"
#include "dialect/ir/memory.h"
#include "lib/interface/forks.h"

typedef struct {
  MlirOperation alloc;
  int slot;
  const Fork *fork; // whose workers each need their own; otherwise NULL
} Site;

// A result of the function: its allocation, which no slot is shared with, and its lengths.
typedef struct {
  Port port;
  MlirOperation alloc;
  MlirValue lengths[DSP_MAX_RANK]; // null where the port's shape gives it
} Output;

typedef struct {
  Site *sites;     // stb_ds array, without the outputs
  Output *outputs; // stb_ds array
  Fork *forks;     // stb_ds array
  int slot_count;
} Slots;

// Also chooses the forks, and moves small buffers of fixed size to the stack. Returns false, after
// reporting, if the function is not as dsp-lower and lower-affine leave it.
bool assign_slots(MlirOperation function, Slots *slots);
void slots_free(Slots *slots);

Extents output_extents(Builder *b, const Output *output);
size_t alloc_element_size(MlirOperation alloc);
// Makes the buffer lie at `pointer` instead.
void place_buffer(MlirOperation alloc, MlirValue pointer);
// Drops the first `count` arguments, which are no longer used, returns a status of 0, and outlines
// the forks.
void finish_interface(MlirOperation function, const Slots *slots, intptr_t count);

#endif
