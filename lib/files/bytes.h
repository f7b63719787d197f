// Whole reads and writes on a file's descriptor, which may be a pipe. Failures are reported.
#ifndef DSP_FILES_BYTES_H
#define DSP_FILES_BYTES_H

#include "lib/files/format.h"

// Returns how many bytes it read, which is less than `size` only at the end, or -1.
int64_t dsp_file_read_bytes(const DspFile *file, void *bytes, size_t size);

bool dsp_file_write_bytes(DspFile *file, const void *bytes, size_t size);

// The `write` of any codec that stores samples as they come.
bool dsp_file_write_samples(DspFile *file, const void *samples, int64_t count);

// The bytes that are yet to be read, or DSP_DYNAMIC if this is no regular file.
int64_t dsp_file_bytes_left(const DspFile *file);

// Waits until something can be read, and returns how many samples can be without waiting again:
// INT64_MAX unless the file is a pipe or the like.
int64_t dsp_file_await_samples(const DspFile *file);

// For a format that must be read out of order: if the file is a pipe, puts a temporary file with
// all the rest of it in its place.
bool dsp_file_make_seekable(DspFile *file);

// Whether a header that is written now can be written again later.
bool dsp_file_can_rewind(const DspFile *file);

// A descriptor for the caller to close, or -1.
int dsp_descriptor_copy(int descriptor, const DspSubject *subject);

#endif
