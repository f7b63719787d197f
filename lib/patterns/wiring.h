// How the values of a function travel between the actors that are made of it.
#ifndef DSP_PATTERNS_WIRING_H
#define DSP_PATTERNS_WIRING_H

#include "dialect/flow/ops.h"
#include "dialect/ir/lists.h"
#include "lib/flow/cost.h"

// A value travels as one token, or as a token for each of its rows.
typedef enum { WHOLE, ROWS } Form;

typedef struct {
  MlirValue node;
  int port;
} Outlet;

typedef struct {
  Arena *arena;
  Builder b; // where the nodes go
  Costs costs;
  bool cancels_pairs;   // rows pass from actor to actor without becoming an array in between
  IndexMap *outlets[2]; // by Form: from a value to its Outlet. The others are constants
  MlirValue pace;       // an argument, for which an actor waits that needs nothing else
  MlirValue guard;      // sent by the latest actor with effects, for which later ones wait
  int cores;            // among which pieces are shared; 0 leaves them to the placement
  int actor_count, piece_count;
} Wiring;

// The type of a value with all its lengths; null if one is open.
MlirType fixed_type(MlirValue value);
// What a value is but for casts that say nothing new.
MlirValue origin_of(MlirValue value);
bool is_wired(const Wiring *w, MlirValue value);
bool travels_as_rows(const Wiring *w, MlirValue value);

void wire_input(Wiring *w, const char *name, MlirValue value);
void wire_output(Wiring *w, const char *name, MlirValue value);

// An actor in the making. Its builder is in its body.
typedef struct {
  Wiring *w;
  Builder b;
  int64_t phase_count;
  MlirValue phase;
  const char *pin;
  ActorPort *ports[2]; // these are stb_ds arrays
  Outlet *sources;     // for each input
  MlirValue *initial, *next, *tokens;
  struct Sent {
    MlirValue value;
    Form form;
  } *sent; // for each output
} Draft;

Draft draft_begin(Wiring *w, MlirLocation location, int64_t phase_count);
// `cycles` is the time of each phase.
void draft_end(Draft *d, const char *kind, double cycles);

// A port moves one token in each of `count` phases from `first` on.
typedef struct {
  int64_t first, count;
} Span;

MlirValue is_within(Draft *d, Span span);
// Returns the token. Outside the span it is `otherwise`, which is null if the span has all phases.
MlirValue draft_receive(Draft *d, MlirValue value, Form form, Span span, MlirValue otherwise);
void draft_send(Draft *d, MlirValue value, Form form, Span span, MlirValue token);
// A whole value, which comes in the first phase and is kept for the others.
MlirValue draft_capture(Draft *d, MlirValue value);
// Adds a part to the state, which is zeros at first. Put what it becomes in `next`.
MlirValue draft_state(Draft *d, MlirType type);

MlirValue zeros_of(Builder *b, MlirType type);

#endif
