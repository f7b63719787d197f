// The theorem `oscillator`: in a vector loop, sin and cos of a linear phase run by rotation.
//
//   Oscillators *bank = oscillators_begin(l, plan);
//   Sweep sweep = sweep_begin(l, bank, from, oscillators_reach(b, bank, from, to), carried);
//   ... lower_point(l, plan, sweep.index, plan->lanes) ...
//   sweep_end(l, &sweep, next);
//   oscillators_end(bank);
#ifndef DSP_LOWER_OSCILLATOR_H
#define DSP_LOWER_OSCILLATOR_H

#include "lib/lower/plan.h"

// Builds the tables for the nest's last loop, once the other indices are bound. NULL if the theorem
// does not apply.
Oscillators *oscillators_begin(Lowering *l, const NestPlan *plan);
void oscillators_end(Oscillators *bank);
// How far a sweep from `from` towards `to` goes: whole vectors, and none if the loop is short.
MlirValue oscillators_reach(Builder *b, const Oscillators *bank, MlirValue from, MlirValue to);

// A loop over vectors, in which the body's sines and cosines are rotations.
typedef struct {
  Loop loop;       // for loop_carried
  MlirValue index; // of the first lane
  MlirValue next_block;
  Builder outside;
  MlirOperation blocks;
} Sweep;

Sweep sweep_begin(Lowering *l, Oscillators *bank, MlirValue from, MlirValue to, Values carried);
// The results of the operation start with what was carried.
MlirOperation sweep_end(Lowering *l, const Sweep *sweep, Values next);

// Lowers a scalar operation inside a sweep if it is the oscillators' business, and says whether so.
bool lower_rotated(Lowering *l, MlirOperation op);

#endif
