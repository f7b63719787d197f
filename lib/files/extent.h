// The part of a recording that holds its samples, uncompressed. A recording that stops short gives
// the whole frames that it has, and a warning.
#ifndef DSP_FILES_EXTENT_H
#define DSP_FILES_EXTENT_H

#include "lib/files/format.h"

// It starts at the position of the file's descriptor.
typedef struct {
  int64_t size; // in bytes, as declared; DSP_DYNAMIC for all the rest of the file
  int64_t done;
} DspExtent;

// Sets the size and the count of the file's samples, from its encoding and what it really holds.
void dsp_extent_measure(const DspExtent *extent, DspFile *file);

// As the `read` of a codec.
int64_t dsp_extent_read(DspExtent *extent, const DspFile *file, void *samples, int64_t count);

void dsp_warn_of_cut(const DspFile *file, int64_t frames, int64_t declared_frames);

#endif
