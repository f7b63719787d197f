// Text tables, with and without the options that settle what a file leaves open.
#include "dialect/support/containers.h"
#include "test/fuzz/support/signals.h"
#include "test/fuzz/support/target.h"

static const DspFileOptions options[] = {{0},
                                         {.decimal_mark = ','},
                                         {.decimal_mark = '.', .has_no_time = true},
                                         {.skipped_lines = 1, .time_unit = 1e-3L}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_signal("input.csv", data, size, &options[size % COUNT_OF(options)]);
  return TRIED;
}
