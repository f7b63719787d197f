// A contender is one implementation of a piece of work, ours or a peer's, ready to be timed.
#ifndef DSP_BENCH_CONTENDER_H
#define DSP_BENCH_CONTENDER_H

#include "tools/bench/scope.h"

#include <stdbool.h>

enum { MAX_OUTPUTS = 2 };

typedef struct {
  size_t length;
  const float *signal;
  const float *desired; // what an adaptive filter should make of the signal
} Input;

typedef struct {
  void *data;
  size_t length;
  bool is_double; // otherwise the elements are floats
} Output;

typedef struct Contender {
  const char *name;
  // Does the work once, and returns 0 or an error code. Setting up is done beforehand.
  int (*run)(const struct Contender *self);
  void *state;
  Input input;
  Output outputs[MAX_OUTPUTS]; // the unused ones are empty
  double seconds;              // of one run; `race` sets it
} Contender;

// Uniform noise in [-1, 1), the same for the same seed.
float *make_noise(Scope *scope, size_t length, unsigned short seed);

Input make_input(Scope *scope, size_t length);

Output make_output(Scope *scope, size_t length, bool is_double);

// How far one output is from another of the same length, as a fraction of the latter's norm.
typedef double Distance(const Output *actual, const Output *expected);

Distance relative_error;

// For run-length encodings, in which one value rounded the other way shifts all the later runs.
Distance decoded_relative_error;

#endif
