// Tells by its first bytes what standard input holds, when nothing else says.
#ifndef DSP_FILES_SIGNATURE_H
#define DSP_FILES_SIGNATURE_H

#include "lib/files/format.h"

// The format whose signature starts what the descriptor will give, or NULL. It waits for the first
// bytes of a pipe, and takes none.
const DspFormat *dsp_peek_format(int descriptor);

// Whether libsndfile knows the content of a regular file.
bool dsp_path_holds_audio(const char *path);

// The same look, for whether it is audio that libsndfile cannot read from a pipe.
bool dsp_peek_needs_seeking(int descriptor);

// Checks the first bytes of a file that is only assumed to hold raw elements. A signature is an
// error, and text or floats that no signal has get a warning.
bool dsp_check_assumed_raw(const DspFile *file, const void *bytes, size_t size);

#endif
