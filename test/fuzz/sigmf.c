// SigMF. An input with a NUL in it is an archive. Any other is the metadata of a pair, and its
// samples too.
#include "test/fuzz/support/signals.h"
#include "test/fuzz/support/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const DspFileOptions options = {0};
  if (memchr(data, '\0', size)) {
    read_signal("input.sigmf", data, size, &options);
    return TRIED;
  }
  write_scratch("input.sigmf-data", data, size);
  read_signal("input.sigmf-meta", data, size, &options);
  read_signal("input.sigmf-data", data, size, &options);
  return TRIED;
}
