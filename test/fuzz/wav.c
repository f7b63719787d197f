// What we make of a WAV header beyond libsndfile, whose other formats are left to its own fuzzing.
#include "test/fuzz/support/signals.h"
#include "test/fuzz/support/target.h"

#include <string.h>

static bool starts_with(const uint8_t *data, size_t size, const char *mark) {
  return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!starts_with(data, size, "RIF") && !starts_with(data, size, "RF64"))
    return SKIPPED;
  read_signal("input.wav", data, size, &(DspFileOptions){0});
  return TRIED;
}
