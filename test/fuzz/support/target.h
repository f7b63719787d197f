// What libFuzzer calls, and what every target needs.
#ifndef DSP_TEST_FUZZ_TARGET_H
#define DSP_TEST_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An input that is SKIPPED stays out of the corpus.
enum { TRIED = 0, SKIPPED = -1 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Stops the run as a crash does, so that libFuzzer keeps the input.
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

// Writes a file in a folder that lasts as long as the process. The path is valid until the next
// call.
const char *write_scratch(const char *name, const void *data, size_t size);

#endif
