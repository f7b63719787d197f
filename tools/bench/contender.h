// A contender is one implementation of a piece of work, ours or a peer's, ready to be timed.
#ifndef DSP_BENCH_CONTENDER_H
#define DSP_BENCH_CONTENDER_H

#include "tools/bench/signals.h"

#include <stdbool.h>

enum { MAX_OUTPUTS = 3 };

// One without `run` could not be set up. Its maker has said why, and its race fails.
typedef struct Contender {
  const char *name;    // of its column in a table
  const char *variant; // which of several ways it works, such as a block size; may be NULL
  // Does the work once, and returns 0 or an error code. Setting up is done beforehand.
  int (*run)(struct Contender *self);
  // For work in another process, which repeats it for about `duration` by its own clock.
  double (*seconds_per_run)(const struct Contender *self, double duration);
  void *state;
  Signal input;
  Signal outputs[MAX_OUTPUTS]; // the unused ones are empty
  bool is_unchecked;           // it is there for scale, and computes something else
  double seconds;              // of one run; a race sets it
} Contender;

static inline Contender make_contender(const char *name, int (*run)(Contender *), void *state,
                                       Signal input, Signal output) {
  return (Contender){.name = name, .run = run, .state = state, .input = input, .outputs = {output}};
}

static inline Contender renamed(Contender contender, const char *name) {
  contender.name = name;
  return contender;
}

static inline Contender as_variant(Contender contender, const char *variant) {
  contender.variant = variant;
  return contender;
}

static inline Contender unchecked(Contender contender) {
  contender.is_unchecked = true;
  return contender;
}

#endif
