// Bytes that are appended, and read back later. What exceeds a few megabytes is on disk.
#ifndef DSP_FILES_TAPE_H
#define DSP_FILES_TAPE_H

#include "lib/files/format.h"

// Set the subject and leave the rest zero.
typedef struct {
  const DspSubject *subject;
  int64_t size;
  int64_t stored; // the first so many bytes are on disk
  int descriptor; // open if any are
  char *latest;   // the others
} DspTape;

bool dsp_tape_append(DspTape *tape, const void *bytes, size_t size);
bool dsp_tape_read(const DspTape *tape, int64_t offset, void *bytes, size_t size);

// Frees all that the tape holds. It may then be used again.
void dsp_tape_erase(DspTape *tape);

#endif
