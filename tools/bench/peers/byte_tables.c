// Bit-serial codes as one writes them by hand for speed: one lookup for each byte.
#include "tools/bench/peers/peers.h"

#include <stdint.h>
#include <string.h>

enum { BYTES = 256, SCRAMBLER_STATES = 128, SCRAMBLER_SEED = 0x5d, FRAME = 1500 };

typedef struct {
  uint8_t mask[SCRAMBLER_STATES];
  uint8_t next[SCRAMBLER_STATES];
} Scrambler;

static int run_scrambler(Contender *self) {
  const Scrambler *table = self->state;
  const uint8_t *x = self->input.data;
  uint8_t *restrict y = self->outputs[0].data;
  size_t state = SCRAMBLER_SEED;
  for (size_t i = 0, length = self->input.length; i < length; i++) {
    y[i] = x[i] ^ table->mask[state];
    state = table->next[state];
  }
  return 0;
}

Contender table_scrambler(Scope *scope, Signal input) {
  Scrambler *table = scope_allocate(scope, 1, sizeof *table);
  for (unsigned first = 0; first < SCRAMBLER_STATES; first++) {
    unsigned state = first;
    for (int k = 0; k < 8; k++) {
      unsigned bit = (state >> 3 ^ state) & 1;
      state = state >> 1 | bit << 6;
      table->mask[first] |= (uint8_t)(bit << k);
    }
    table->next[first] = (uint8_t)state;
  }
  return make_contender(TABLE_C, run_scrambler, table, input, make_zeros(scope, input.length, U8));
}

static int run_crc(Contender *self) {
  const uint32_t *table = self->state;
  const uint8_t *x = self->input.data;
  uint8_t *restrict y = self->outputs[0].data;
  for (size_t frames = self->input.length / FRAME; frames > 0; frames--) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < FRAME; i++)
      crc = table[(crc ^ x[i]) & 0xff] ^ crc >> 8;
    memcpy(y, x, FRAME);
    x += FRAME;
    y += FRAME;
    for (int k = 0; k < 32; k += 8)
      *y++ = (uint8_t)(~crc >> k);
  }
  return 0;
}

Contender table_crc(Scope *scope, Signal input) {
  uint32_t *table = scope_allocate(scope, BYTES, sizeof *table);
  for (uint32_t byte = 0; byte < BYTES; byte++) {
    table[byte] = byte;
    for (int k = 0; k < 8; k++)
      table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
  }
  size_t length = input.length / FRAME * (FRAME + sizeof *table);
  return make_contender(TABLE_C, run_crc, table, input, make_zeros(scope, length, U8));
}

// The key is a byte above the six bits before it.
static int run_encoder(Contender *self) {
  const uint16_t *table = self->state;
  const uint8_t *x = self->input.data;
  uint16_t *restrict y = self->outputs[0].data;
  size_t key = 0;
  for (size_t i = 0, length = self->input.length; i < length; i++) {
    key = (size_t)x[i] << 6 | key >> 8;
    y[i] = table[key];
  }
  return 0;
}

Contender table_encoder(Scope *scope, Signal input) {
  enum { KEYS = BYTES << 6 };
  uint16_t *table = scope_allocate(scope, KEYS, sizeof *table);
  for (unsigned key = 0; key < KEYS; key++)
    for (int k = 0; k < 8; k++)
      table[key] |=
          (uint16_t)((__builtin_parity(key >> k & 0133) | __builtin_parity(key >> k & 0171) << 1)
                     << 2 * k);
  return make_contender(TABLE_C, run_encoder, table, input,
                        make_zeros(scope, 2 * input.length, U8));
}
