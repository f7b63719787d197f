// What libFuzzer calls, and what every target needs.
#ifndef DSP_TEST_FUZZ_TARGET_H
#define DSP_TEST_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// An input that is SKIPPED stays out of the corpus.
enum { TRIED = 0, SKIPPED = -1 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A target may define the second, in place of libFuzzer's changes of bytes, which the first makes.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static inline size_t pick(unsigned *seed, size_t count) {
  return (size_t)rand_r(seed) % count;
}

// Stops the run as a crash does, so that libFuzzer keeps the input.
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

// Writes a file in a folder that lasts as long as the process. The path is valid until the next
// call.
const char *write_scratch(const char *name, const void *data, size_t size);

#endif
