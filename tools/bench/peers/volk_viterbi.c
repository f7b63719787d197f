// Viterbi decoding by VOLK, whose kernel only records decisions, and a traceback without branches.
#include "tools/bench/frames.h"
#include "tools/bench/peers/peers.h"

#include <math.h>
#include <string.h>
#include <volk/volk.h>

enum { STATES = 1 << CODE_MEMORY, UNLIKELY = 63, HEAT_STEPS = 8 * FRAME_BYTES + CODE_MEMORY };

typedef struct {
  uint8_t metrics[2][STATES];
  uint8_t branches[2][STATES / 2];
  uint8_t *symbols;    // from 0 for a sure 0 to 255 for a sure 1
  uint64_t *decisions; // a bit for each state, at each step
  bool needs_zeros;    // the generic kernel ORs its decisions in
} Decoder;

// A step decides the oldest bit of its state, which is the data bit of CODE_MEMORY steps before.
static void trace_back(const uint64_t *decisions, size_t bytes, uint8_t *data) {
  uint64_t state = 0;
  for (size_t i = bytes; i-- > 0;) {
    uint64_t byte = 0;
    for (size_t k = 8; k-- > 0;) {
      uint64_t oldest = decisions[8 * i + k + CODE_MEMORY] >> state & 1;
      state = state >> 1 | oldest << (CODE_MEMORY - 1);
      byte = 2 * byte + oldest;
    }
    data[i] = (uint8_t)byte;
  }
}

static int decode(Contender *self) {
  Decoder *decoder = self->state;
  size_t steps = self->input.length / 2;
  memset(decoder->metrics[0], UNLIKELY, STATES);
  decoder->metrics[0][0] = 0;
  if (decoder->needs_zeros)
    memset(decoder->decisions, 0, steps * sizeof *decoder->decisions);
  volk_8u_x4_conv_k7_r2_8u_manual(decoder->metrics[1], decoder->metrics[0], decoder->symbols,
                                  (uint8_t *)decoder->decisions, (unsigned)steps - CODE_MEMORY,
                                  CODE_MEMORY, decoder->branches[0], self->variant);
  trace_back(decoder->decisions, steps / 8, self->outputs[0].data);
  return 0;
}

Contender volk_viterbi(Scope *scope, Signal soft, double gain) {
  size_t steps = soft.length / 2;
  Decoder shared = {.symbols = scope_allocate(scope, soft.length, 1),
                    .decisions = scope_allocate(scope, steps, sizeof(uint64_t))};
  for (size_t i = 0; i < soft.length; i++)
    shared.symbols[i] = (uint8_t)fmax(fmin(128 + gain * number_at(soft, i), UINT8_MAX), 0);
  for (size_t which = 0; which < 2; which++)
    for (unsigned state = 0; state < STATES / 2; state++)
      shared.branches[which][state] = coded_bit(2 * state, which) ? UINT8_MAX : 0;

  volk_func_desc_t kernels = volk_8u_x4_conv_k7_r2_8u_get_func_desc();
  Contender *variants = scope_allocate(scope, kernels.n_impls, sizeof *variants);
  Signal bytes = make_zeros(scope, steps / 8 + 1, U8);
  Signal start = soft; // is enough for the heat
  start.length = steps < HEAT_STEPS ? soft.length : 2 * (size_t)HEAT_STEPS;
  for (size_t i = 0; i < kernels.n_impls; i++) {
    Decoder *decoder = scope_allocate(scope, 1, sizeof *decoder);
    *decoder = shared;
    decoder->needs_zeros = strcmp(kernels.impl_names[i], "generic") == 0;
    variants[i] =
        as_variant(make_contender(VOLK, decode, decoder, start, bytes), kernels.impl_names[i]);
  }
  Contender fastest = fastest_of(variants, kernels.n_impls);
  fastest.input = soft;
  return fastest;
}
