// What the two halves of tracing share: trace.c follows the operations, and views.c the arrays.
#ifndef DSP_EVAL_TRACER_H
#define DSP_EVAL_TRACER_H

#include "lib/eval/machine.h"
#include "lib/eval/trace.h"

typedef struct {
  Place place;
  Datum flat;           // the place as one index
  const Datum *indices; // one per axis
} Position;

typedef struct Write {
  Position at;
  Datum element;
  const struct Write *previous;
} Write;

// A scalar is its value. An array is what was written over its value, or over nothing.
struct Symbol {
  MlirValue value;
  MlirType scalar;
  const Shape *shape;
  const Write *latest;
};

struct Tracer {
  Machine machine;
  Builder *b;
  Trace trace;
  Linear *origins; // stb_ds array
  Datum path;      // whether the code being traced is reached
  double share;    // of its cost that an operation adds to the work
};

static inline Datum known_integer(int64_t value) {
  return (Datum){.scalar.integer = value};
}

// trace.c

// Records the first reason, and returns false.
bool give_up(Tracer *tracer, const char *reason);
Datum datum_of(Tracer *tracer, MlirValue scalar);
MlirValue value_of(Tracer *tracer, Datum scalar, MlirType type);
// Of scalars. `kind` is that of arithmetic whose operands and result have one type.
Datum combine(Tracer *tracer, OpKind kind, MlirType type, Datum x, Datum y);
Datum either(Tracer *tracer, MlirType type, Datum condition, Datum if_true, Datum if_false);

// views.c

Datum view_of(Tracer *tracer, MlirValue array);
Datum blank_array(Tracer *tracer, MlirType scalar, const Shape *shape);
Datum reshaped(Tracer *tracer, Datum array, const Shape *shape);
Position position_at(Tracer *tracer, Datum array, const Datum *indices);
Position nth_position(Tracer *tracer, Datum array, int64_t n);
Datum read_element(Tracer *tracer, Datum array, Position at);
Datum write_element(Tracer *tracer, Datum array, Position at, Datum element);
Datum merge_arrays(Tracer *tracer, Datum condition, Datum if_true, Datum if_false);
MlirValue build_array(Tracer *tracer, Datum datum);

#endif
