// What memory alone costs: one vectorised pass that reads an input and writes an output.
#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"

static int run_pass(Contender *self) {
  const float *x = self->input.data;
  float *restrict y = self->outputs[0].data;
  size_t inputs = bytes_of(self->input) / sizeof *x;
  size_t outputs = self->outputs[0].length;
  size_t common = smaller(inputs, outputs);
  for (size_t i = 0; i < common; i++)
    y[i] = 2 * x[i];
  float rest = 0;
  for (size_t i = common; i < inputs; i++)
    rest += x[i];
  for (size_t i = common; i < outputs; i++)
    y[i] = 1;
  y[0] += rest;
  return 0;
}

Contender bare_pass(Scope *scope, Signal input, size_t output_bytes) {
  Signal output = make_zeros(scope, output_bytes / sizeof(float), F32);
  return unchecked(make_contender(BARE_PASS, run_pass, NULL, input, output));
}
