// Written a bit at a time and apart from our library, so that they check it. They are never timed.
#include "tools/bench/frames.h"

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 4, FCS_BYTES = 4, CLEAN_SOFT_BIT = 16 };

bool coded_bit(unsigned cells, size_t which) {
  static const unsigned TAPS[] = {0155, 0117};
  return __builtin_parity(cells & TAPS[which]);
}

// Its parts are independent, each with a variance of 1.
static double complex gaussian(unsigned short generator[3]) {
  double radius = sqrt(-2 * log(1 - erand48(generator)));
  return radius * cexp(2 * M_PI * I * erand48(generator));
}

Codeword make_codeword(Scope *scope, size_t bytes, double decibels) {
  size_t steps = 8 * bytes + CODE_MEMORY;
  Codeword word = {make_bytes(scope, bytes + 1), make_zeros(scope, 2 * steps, I8)};
  uint8_t *sent = word.sent.data;
  sent[bytes] = 0;
  double deviation = pow(10, -decibels / 20);
  unsigned short generator[3] = {0};
  unsigned cells = 0;
  for (size_t i = 0; i < word.soft.length; i++) {
    if (i % 2 == 0)
      cells = cells << 1 | (sent[i / 16] >> i / 2 % 8 & 1);
    double level = (coded_bit(cells, i % 2) ? 1 : -1) + deviation * creal(gaussian(generator));
    set_number(word.soft, i, fmax(fmin(rint(CLEAN_SOFT_BIT * level), INT8_MAX), -INT8_MAX));
  }
  return word;
}

double bit_error_rate(Signal actual, Signal expected) {
  const uint8_t *x = actual.data;
  const uint8_t *y = expected.data;
  double errors = 0;
  for (size_t i = 0; i < expected.length; i++)
    errors += __builtin_popcount(x[i] ^ y[i]);
  return errors / (8 * (double)expected.length);
}

static void append_fcs(uint8_t *bytes, size_t count) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < 8 * count; i++)
    crc = crc >> 1 ^ ((crc ^ bytes[i / 8] >> i % 8) & 1) * 0xedb88320;
  for (size_t i = 0; i < FCS_BYTES; i++)
    bytes[count + i] = (uint8_t)(~crc >> 8 * i);
}

Signal make_records(Scope *scope, size_t count, int megabits) {
  const uint8_t header[HEADER_BYTES] = {(uint8_t)megabits, FRAME_BYTES % 256, FRAME_BYTES / 256, 1};
  Signal records = make_bytes(scope, count * (HEADER_BYTES + FRAME_BYTES));
  for (size_t i = 0; i < count; i++) {
    uint8_t *record = (uint8_t *)records.data + i * (HEADER_BYTES + FRAME_BYTES);
    memcpy(record, header, HEADER_BYTES);
    append_fcs(record + HEADER_BYTES, FRAME_BYTES - FCS_BYTES);
  }
  return records;
}

Signal over_the_air(Scope *scope, Signal samples) {
  static const double TURNS_PER_SAMPLE = 100e3 / 20e6;
  static const double SIGNAL_TO_NOISE = 1000;
  Signal received = make_zeros(scope, samples.length, CF32);
  const float complex *x = samples.data;
  float complex *y = received.data;
  double energy = 0;
  for (size_t i = 0; i < samples.length; i++)
    energy += crealf(x[i] * conjf(x[i]));
  double deviation = sqrt(energy / (double)samples.length / SIGNAL_TO_NOISE / 2);
  unsigned short generator[3] = {0};
  for (size_t i = 0; i < samples.length; i++)
    y[i] = (float complex)(x[i] * cexp(2 * M_PI * I * TURNS_PER_SAMPLE * (double)i) +
                           deviation * gaussian(generator));
  return received;
}
