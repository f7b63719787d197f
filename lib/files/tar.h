// As much of the ustar format as a SigMF archive needs. Failures are reported.
#ifndef DSP_FILES_TAR_H
#define DSP_FILES_TAR_H

#include "lib/files/format.h"

typedef struct {
  int64_t offset, size; // of its content
} DspTarMember;

// Finds the one file in the archive whose name has this ending.
bool dsp_tar_find(const DspFile *file, const char *ending, DspTarMember *member);

// Writes the header of a file at the descriptor's position. The name has under 100 bytes.
bool dsp_tar_write_header(DspFile *file, const char *name, int64_t size);

// Follows the content of a file, which had `size` bytes.
bool dsp_tar_end_member(DspFile *file, int64_t size, bool is_last);

#endif
