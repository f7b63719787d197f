// Inputs for 802.11a: coded frames for a decoder, records for a transmitter, and a channel.
#ifndef DSP_BENCH_FRAMES_H
#define DSP_BENCH_FRAMES_H

#include "tools/bench/signals.h"

#include <stdbool.h>

enum { CODE_MEMORY = 6, FRAME_BYTES = 1500 };

// One of the two bits that the encoder sends for its seven cells, of which the newest is lowest.
bool coded_bit(unsigned cells, size_t which);

typedef struct {
  Signal sent; // u8: the bytes, and a zero for the tail
  Signal soft; // i8: +-16 for each coded bit, and white noise
} Codeword;

// `decibels` is the energy of a data bit over the density of the noise.
Codeword make_codeword(Scope *scope, size_t bytes, double decibels);

// The fraction of bits in which two u8 signals differ.
Distance bit_error_rate;

// Frames of FRAME_BYTES with a good FCS, as examples/wifi reads and writes them.
Signal make_records(Scope *scope, size_t count, int megabits);

// The samples with 100 kHz of offset, and noise that is 30 dB below them.
Signal over_the_air(Scope *scope, Signal samples);

#endif
