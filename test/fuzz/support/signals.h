// Reads a file as the value of a parameter, in one of many ways. The size of the input picks the
// way, so that an input remains a plain file, which dsp-opt can be given.
#ifndef DSP_TEST_FUZZ_SIGNALS_H
#define DSP_TEST_FUZZ_SIGNALS_H

#include "lib/files/options.h"

#include <stddef.h>
#include <stdint.h>

// A prime, so that what a target picks by the size as well meets every way.
enum { WAY_COUNT = 13 };

// The name gives the format. A failure must come with an error, and what can be read whole must
// give the same samples row by row.
void read_signal(const char *name, const uint8_t *data, size_t size, const DspFileOptions *options);

#endif
