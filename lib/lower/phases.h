// Finds the sines and cosines of a nest whose phase is linear in its last index.
#ifndef DSP_LOWER_PHASES_H
#define DSP_LOWER_PHASES_H

#include "lib/lower/lower.h"

// How a value depends on the nest's last index.
typedef enum { INVARIANT, LINEAR, IRREGULAR } Dependence;

// How much of an f64 value its uses can see, from least to most.
typedef enum {
  SEEN_ROUNDED, // it is rounded to f32 as it is
  SEEN_SCALED,  // it is multiplied, and then rounded to f32
  SEEN_WHOLE,   // all of it, but a small error stays small
  SEEN_SHARPLY, // a small error may not stay small: it is compared, say, or divided by
} Scrutiny;

typedef struct {
  MlirValue value;
  bool is_idle;   // it is zero or NaN, like the real part of 1j * x, and only its exp is taken
  bool is_narrow; // its functions all end in f32
} Phase;

typedef struct {
  MlirOperation nest;
  IndexMap *dependences;
  IndexMap *phase_of;   // for the result of each function that is taken of a phase, which
  Phase *phases;        // stb_ds array
  MlirOperation *slice; // stb_ds array: the operations of the body that they come from, in order
} Phases;

// There are none unless a sine or a cosine is among them.
Phases find_phases(MlirOperation nest);
void phases_free(Phases *found);

Dependence dependence_of(const Phases *found, MlirValue value);
Scrutiny scrutiny_of(const Phases *found, MlirValue value);
bool is_zero_or_nan(MlirValue value);

#endif
