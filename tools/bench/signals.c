// Signals of any element type are read and written as doubles, which is slow and never timed.
#include "tools/bench/signals.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { AUDIO_SEED = 1, DISTURBANCE_SEED = 2 };

size_t parts_of(Element element) {
  return element == CF32 || element == CF64 ? 2 : 1;
}

static bool is_single(Element element) {
  return element == F32 || element == CF32;
}

static size_t count_numbers(Signal signal) {
  return signal.length * parts_of(signal.element);
}

size_t bytes_of(Signal signal) {
  if (signal.element == U8 || signal.element == I8)
    return signal.length;
  return count_numbers(signal) * (is_single(signal.element) ? sizeof(float) : sizeof(double));
}

double number_at(Signal signal, size_t i) {
  if (signal.element == U8)
    return ((const uint8_t *)signal.data)[i];
  if (signal.element == I8)
    return ((const int8_t *)signal.data)[i];
  if (signal.element == I64)
    return (double)((const int64_t *)signal.data)[i];
  return is_single(signal.element) ? ((const float *)signal.data)[i]
                                   : ((const double *)signal.data)[i];
}

void set_number(Signal signal, size_t i, double value) {
  if (signal.element == U8)
    ((uint8_t *)signal.data)[i] = (uint8_t)value;
  else if (signal.element == I8)
    ((int8_t *)signal.data)[i] = (int8_t)value;
  else if (is_single(signal.element))
    ((float *)signal.data)[i] = (float)value;
  else
    ((double *)signal.data)[i] = value;
}

const char *list_numbers(Scope *scope, Signal signal) {
  enum { LONGEST = 32 };
  char *list = scope_allocate(scope, count_numbers(signal), LONGEST);
  char *end = list;
  for (size_t i = 0; i < count_numbers(signal); i++)
    end += snprintf(end, LONGEST, "%s%.*g", i == 0 ? "" : ",", is_single(signal.element) ? 9 : 17,
                    number_at(signal, i));
  return list;
}

Signal make_zeros(Scope *scope, size_t length, Element element) {
  Signal signal = {.length = length, .element = element};
  signal.data = scope_allocate(scope, bytes_of(signal), 1);
  return signal;
}

Signal make_noise(Scope *scope, size_t length, Element element, unsigned short seed) {
  unsigned short generator[3] = {seed, seed, seed};
  Signal noise = make_zeros(scope, length, element);
  for (size_t i = 0; i < count_numbers(noise); i++)
    set_number(noise, i, 2 * erand48(generator) - 1);
  return noise;
}

Signal make_audio(Scope *scope, size_t length) {
  return make_noise(scope, length, F32, AUDIO_SEED);
}

Signal make_bytes(Scope *scope, size_t length) {
  Signal noise = make_audio(scope, length);
  Signal bytes = make_zeros(scope, length, U8);
  for (size_t i = 0; i < length; i++)
    set_number(bytes, i, fmin(128 * (number_at(noise, i) + 1), UINT8_MAX));
  return bytes;
}

static double tone(double hertz, double seconds) {
  return sin(2 * M_PI * hertz * seconds);
}

Signal make_broadcast(Scope *scope, size_t length) {
  Signal iq = make_noise(scope, length, CF32, DISTURBANCE_SEED);
  for (size_t i = 0; i < length; i++) {
    double phase = 50 * tone(1000, (double)i / 960e3);
    set_number(iq, 2 * i, cos(phase) + 0.05 * number_at(iq, 2 * i));
    set_number(iq, 2 * i + 1, sin(phase) + 0.05 * number_at(iq, 2 * i + 1));
  }
  return iq;
}

Signal make_ecg(Scope *scope, size_t length) {
  Signal ecg = make_noise(scope, length, F64, DISTURBANCE_SEED);
  for (size_t i = 0; i < length; i++) {
    double seconds = (double)i / 360;
    double beats = 1.2 * seconds + 0.1 * tone(0.23, seconds);
    double from_beat = (beats - floor(beats) - 0.5) / 0.02;
    set_number(ecg, i,
               exp(-from_beat * from_beat) + 0.2 * tone(60, seconds) + 0.02 * number_at(ecg, i));
  }
  return ecg;
}

Signal make_desired(Scope *scope, Signal signal) {
  enum { DELAY = 3 };
  Signal desired = make_noise(scope, signal.length, F32, DISTURBANCE_SEED);
  for (size_t i = DELAY; i < signal.length; i++)
    set_number(desired, i, 0.75 * number_at(signal, i - DELAY) + 0.25 * number_at(desired, i));
  return desired;
}

double relative_error(Signal actual, Signal expected) {
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < count_numbers(expected); i++) {
    double value = number_at(expected, i);
    double difference = number_at(actual, i) - value;
    error += difference * difference;
    norm += value * value;
  }
  return error == 0 ? 0 : sqrt(error / norm);
}

// The first half of an encoding holds the runs' values, and the second half their lengths.
static Signal decode_runs(Scope *scope, Signal encoded) {
  size_t length = encoded.length / 2;
  Signal decoded = make_zeros(scope, length, F64);
  size_t filled = 0;
  for (size_t run = 0; run < length; run++) {
    double end = fmin((double)filled + number_at(encoded, length + run), (double)length);
    while ((double)filled < end)
      set_number(decoded, filled++, number_at(encoded, run));
  }
  return decoded;
}

double decoded_relative_error(Signal actual, Signal expected) {
  Scope scope = {0};
  double error = relative_error(decode_runs(&scope, actual), decode_runs(&scope, expected));
  scope_close(&scope);
  return error;
}
