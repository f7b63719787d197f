// Code of constant rates as a pure function: a copy of it reads its items from one array and writes
// them to another, at places that follow from the rates.
#ifndef DSP_STREAM_TAPE_H
#define DSP_STREAM_TAPE_H

#include "dialect/ir/control.h"
#include "dialect/support/arena.h"
#include "lib/stream/rates.h"

// Some items of a channel. Its lists live in the arena, and are never changed in place.
typedef struct {
  Types item;
  const MlirValue *components;
  bool is_single; // they are the components of one item, not arrays of items
  MlirValue at;   // the place of the next item
} Tape;

typedef struct {
  Builder *b;
  Arena *arena;
  Tape input, output;
} Tapes;

// What the takes or the emits within `block` move; no types if there are none.
Types taken_item(Arena *arena, MlirBlock block);
Types emitted_item(Arena *arena, MlirBlock block);

// One that is yet to be written. A null count makes it single, and for the first so does 1.
Tape blank_tape(Builder *b, Arena *arena, Types item, MlirValue count);
Tape unwritten_tape(Builder *b, Arena *arena, Types item, MlirValue count);
// These two build the one stream operation that fills a tape, or that empties it.
Tape take_tape(Builder *b, Arena *arena, Types item, MlirValue count, bool is_ready);
void emit_tape(Builder *b, const Tape *tape);

// One component of `count` items, or of a single one if that is null. Writing returns the component
// as it then is.
MlirValue read_tape(Builder *b, const Tape *tape, intptr_t component, MlirValue count);
MlirValue write_tape(Builder *b, const Tape *tape, intptr_t component, MlirValue value,
                     MlirValue count);
// Whether code is arithmetic on scalars alone, so that a map of it vectorises.
bool works_in_lanes(MlirBlock block);

// The components of the item at which a tape stands. Neither moves it on.
Values read_item(const Tapes *tapes);
void write_item(Tapes *tapes, Values item);

// Copies a block for these arguments, and moves the tapes on. Returns what it yields.
Values replay(Tapes *tapes, MlirBlock block, Values arguments);

// A loop from 0 to `turns` that carries `state` and the output, and moves the tapes on by `turn`
// each time. The builder and the tapes are those of a turn until it ends; that returns the final
// state.
typedef struct {
  Loop loop;
  Values state; // as a turn receives it
  MlirValue input_end, output_end;
} TapeLoop;

TapeLoop tape_loop_begin(Tapes *tapes, MlirValue turns, Rates turn, Values state);
Values tape_loop_end(Tapes *tapes, const TapeLoop *loop, Values next);

#endif
