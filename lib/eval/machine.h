// The evaluator's data. Operations are first decoded into nodes that name their values by slot, so
// that a loop does not pay for the C API on every turn.
#ifndef DSP_EVAL_MACHINE_H
#define DSP_EVAL_MACHINE_H

#include "dialect/support/arena.h"
#include "lib/eval/evaluator.h"

// Shared by counting references; one with a single reference may be updated in place.
typedef struct {
  int64_t references;
  int64_t count;
  Scalar at[];
} Elements;

typedef struct Symbol Symbol;
typedef struct Tracer Tracer;

typedef struct {
  Scalar scalar;
  Elements *elements; // of an array; NULL once its last use has taken them
  const Shape *shape;
  const Symbol *symbol; // while tracing: an array, or a scalar that is not known
} Datum;

typedef struct Node Node;

typedef struct {
  int first_argument; // the slots of the arguments follow one another
  Node *nodes;        // the last is the terminator
  int count;
} Body;

struct Node {
  MlirOperation op;
  OpKind kind;
  bool is_scalar;
  ScalarOp scalar;
  int *operands;
  bool *is_last_use;
  int operand_count;
  int first_result, result_count;
  Body bodies[2];
};

typedef struct {
  Arena arena;
  Budget *budget;
  Datum *slots;   // stb_ds array
  Tracer *tracer; // NULL unless some inputs may be unknown
} Machine;

typedef struct {
  Machine *machine;
  IndexMap *slots;
  MlirOperation root; // the outermost operation being decoded
  int demands_left;   // how much deeper inputs may be evaluated as they are met
} Decoder;

// ABSENT if the value is not to be had.
int slot_of(Decoder *decoder, MlirValue value);
bool decode_and_run(Decoder *decoder, MlirOperation op, Node *node);
// With its machine.
void decoder_free(Decoder *decoder);

// Runs an operation whose operands are known, or only passed on.
bool run_known(Machine *machine, const Node *node);
// Returns the terminator, or NULL if evaluation stopped.
const Node *run_body(Machine *machine, const Body *body);
// Moves the operands from `first` on to the slots from `slot` on, all at once.
void pass_on(Machine *machine, const Node *node, int first, int slot);

static inline Datum *input(const Machine *machine, const Node *node, int index) {
  return &machine->slots[node->operands[index]];
}

static inline bool spend(Machine *machine, int64_t steps) {
  return (machine->budget->steps -= steps) >= 0;
}

// Makes `slot` an array of zeros and returns its elements; NULL if that is beyond the budget.
Scalar *new_array(Machine *machine, int slot, const Shape *shape);
Scalar compute(OpKind kind, DspElement element, Scalar x, Scalar y);

// The operations on whole signals, each straight from its definition.
bool run_signal_op(Machine *machine, const Node *node);

// What takes the place of a value from outside, and of run_known, while tracing.
Datum trace_input(Tracer *tracer, MlirValue value);
bool trace_node(Tracer *tracer, const Node *node);

#endif
