// The code that takes every node of a graph as far as the input allows: once for a block of input,
// and once more for the tail.
#ifndef DSP_CAUSAL_ROUND_H
#define DSP_CAUSAL_ROUND_H

#include "lib/causal/graph.h"

// The outputs from `from` up to `to`.
typedef struct {
  MlirValue from, to, count;
} Span;

// The samples of a signal from `origin` on.
typedef struct {
  MlirValue array, origin;
} Window;

// A node in a round. All from `done` on passes from round to round, and is null where not needed.
typedef struct {
  Span span;
  MlirValue fresh; // the outputs of the span
  MlirValue done;  // of a node that is its own twin: how many it has computed
  Window window;   // its history and then the span; of a filtered signal, zeros beyond
  MlirValue head;
  MlirValue past;       // of a filter with its own history
  MlirValue *state;     // stb_ds array: of a kernel, or by carried value of a loop
  MlirType *lane_types; // stb_ds array: where all that has a row per lane, the type of each row
} Flow;

typedef struct {
  Builder b;
  const Graph *graph;
  int64_t block; // the most items that a round takes
  bool is_tail;
  Flow *flows;     // by node
  ValueMap copies; // of what depends on the length or is early or late
} Round;

// Builds the state before the first round.
Round round_begin(Builder b, const Graph *graph, int64_t block);
void round_free(Round *r);
// Where the flows keep what passes from round to round, as an stb_ds array.
MlirValue **round_state(Round *r);
// Those values, likewise.
MlirValue *values_at(MlirValue **places);
// How many outputs a node has computed.
MlirValue progress_of(const Round *r, const Node *node);
// Computes and emits. `items` are the components of a block of input, and none for the tail.
void round_run(Round *r, Values items);
// All of an input, as long as that is shorter than the graph's hold.
MlirValue held_input(Round *r, intptr_t input);

// A signal with time moved from the first axis to another, and back.
MlirValue with_time_at(Builder *b, MlirValue items, int axis);
MlirValue with_time_first(Builder *b, MlirValue signal, int axis);
// The type of one item of a node's signal.
MlirType item_type_of(const Graph *graph, const Node *node);

// What follows is for the files that build a round.

// The most outputs that a node computes in a round or in the tail.
int64_t most_outputs(const Round *r, const Node *node);
MlirValue zeros_like(Builder *b, const Graph *graph, MlirValue value);
// Builds the window and the head, if the node needs them.
void open_windows(Round *r, const Node *node, Flow *flow);
// Puts the fresh outputs in them.
void store_fresh(Round *r, const Node *node, Flow *flow);
// The outputs of a signal's span, of which there may be none.
MlirValue fresh_samples(Round *r, intptr_t source);
// The latest samples of `past` followed by those outputs, as many as `past` has.
MlirValue latest_samples(Round *r, intptr_t source, MlirValue past);
// Where a signal's history and its latest outputs are.
Window window_on(Round *r, intptr_t source);
// Those samples as an array.
MlirValue cut_out(Round *r, intptr_t source, Span span);
// The round's copy of a value from the body.
MlirValue current(Round *r, MlirValue value);
// Where a flow keeps what passes from round to round, `done` aside. Appends to an stb_ds array.
void list_state(Flow *flow, MlirValue ***places);
// Runs a node, if it has anything to do, and stores what it computes.
void advance_node(Round *r, intptr_t place);
// Gives a new flow's state a leading axis for the lanes.
void spread_over_lanes(Round *r, const Node *node, Flow *flow);
// Advances the nodes of each lane, the last of which is the loop that gathers them.
void advance_lanes(Round *r, intptr_t gatherer);
// Gives the node's fresh outputs, and its next state.
void run_node(Round *r, const Node *node, Flow *flow);
void start_state(Round *r, const Node *node, Flow *flow);

#endif
