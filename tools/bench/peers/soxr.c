// Resampling by libsoxr.
#include "tools/bench/peers/peers.h"
#include "tools/bench/report.h"

#include <soxr.h>

// Each run continues the stream, since starting anew would design the filter again.
static int run_resampler(Contender *self) {
  Signal output = self->outputs[0];
  size_t written = 0;
  return soxr_process(self->state, self->input.data, self->input.length, NULL, output.data,
                      output.length, &written) != NULL;
}

static void destroy_resampler(void *resampler) {
  soxr_delete(resampler);
}

Contender soxr_resampler(Scope *scope, Signal input, RateChange change) {
  soxr_error_t error = NULL;
  soxr_t resampler =
      soxr_create((double)change.down, (double)change.up, 1, &error, NULL, NULL, NULL);
  if (error) {
    fail("libsoxr: %s", error);
    return (Contender){0};
  }
  scope_defer(scope, destroy_resampler, resampler);
  Signal output = make_zeros(scope, input.length / change.down * change.up, F32);
  return unchecked(make_contender(LIBSOXR, run_resampler, resampler, input, output));
}
