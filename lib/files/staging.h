// An output that is written beside its target and takes the target's name only when committed, so
// that a failure changes nothing. Devices and pipes cannot be replaced, and are written directly.
#ifndef DSP_FILES_STAGING_H
#define DSP_FILES_STAGING_H

#include "lib/files/report.h"

#include <stdbool.h>
#include <stdint.h>

// All zeros is a valid state, with nothing to commit or discard.
typedef struct {
  char *target;    // the path, after following symbolic links
  char *temporary; // NULL once committed, or while the file has no name of ours
  // Where the system allows, the file gets no name until then, so a run that is killed leaves none.
  bool is_nameless;
  int descriptor; // keeps a nameless file
} DspStagedFile;

// Whether the path names a device, a pipe or standard output.
bool dsp_path_is_device(const char *path);

// Opens a file to take the place of `subject->path`. Returns a descriptor for the caller to close,
// or -1. Discard the file in either case.
int dsp_staged_open(DspStagedFile *file, const DspSubject *subject);

bool dsp_staged_commit(DspStagedFile *file, const DspSubject *subject);

// Removes whatever has not been committed, and frees the paths.
void dsp_staged_discard(DspStagedFile *file);

// Asks the disk for room ahead of a long file's end, which is much cheaper than finding it for each
// write. Takes and returns the offset up to which that has been done, at first 0.
int64_t dsp_reserve_ahead(int descriptor, int64_t reserved);
// Gives back what has not been used.
void dsp_release_reserve(int descriptor, int64_t reserved);

// Opens a file that has no name and ends with its descriptor, beside `subject->path` if it can.
// Returns -1 after a failure.
int dsp_scratch_open(const DspSubject *subject);

#endif
