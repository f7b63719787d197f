// NumPy's files, and the conversion of their elements.
#include "test/fuzz/support/signals.h"
#include "test/fuzz/support/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_signal("input.npy", data, size, &(DspFileOptions){0});
  return TRIED;
}
