// The contenders' inputs and outputs: making them, and comparing them.
#include "tools/bench/contender.h"

#include <math.h>
#include <stdlib.h>

float *make_noise(Scope *scope, size_t length, unsigned short seed) {
  unsigned short generator[3] = {seed, seed, seed};
  float *noise = scope_allocate(scope, length, sizeof *noise);
  for (size_t i = 0; i < length; i++)
    noise[i] = (float)(2 * erand48(generator) - 1);
  return noise;
}

Input make_input(Scope *scope, size_t length) {
  const float *desired = make_noise(scope, length, 1);
  float *signal = make_noise(scope, length, 2);
  for (size_t i = 0; i < length; i++)
    signal[i] = 0.75F * desired[i] + 0.25F * signal[i];
  return (Input){length, signal, desired};
}

Output make_output(Scope *scope, size_t length, bool is_double) {
  size_t element_size = is_double ? sizeof(double) : sizeof(float);
  return (Output){scope_allocate(scope, length, element_size), length, is_double};
}

static double element(const Output *output, size_t i) {
  return output->is_double ? ((const double *)output->data)[i] : ((const float *)output->data)[i];
}

double relative_error(const Output *actual, const Output *expected) {
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < expected->length; i++) {
    double value = element(expected, i);
    double difference = element(actual, i) - value;
    error += difference * difference;
    norm += value * value;
  }
  return error == 0 ? 0 : sqrt(error / norm);
}

// The first half of an encoding holds the runs' values, and the second half their lengths.
static Output decode_runs(Scope *scope, const Output *encoded) {
  size_t length = encoded->length / 2;
  Output decoded = make_output(scope, length, true);
  double *values = decoded.data;
  size_t filled = 0;
  for (size_t run = 0; run < length; run++) {
    double end = fmin((double)filled + element(encoded, length + run), (double)length);
    while ((double)filled < end)
      values[filled++] = element(encoded, run);
  }
  return decoded;
}

double decoded_relative_error(const Output *actual, const Output *expected) {
  Scope scope = {0};
  Output actual_values = decode_runs(&scope, actual);
  Output expected_values = decode_runs(&scope, expected);
  double error = relative_error(&actual_values, &expected_values);
  scope_close(&scope);
  return error;
}
