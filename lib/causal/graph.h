// A causal function as nodes that each advance through a sequence of their own, and what each must
// have of the others to do so.
//
// After T items of input, a node has computed as many of its outputs as are certain: those that
// exist if the input ends here, and whose operands have all been computed. They are the same for
// any longer input, so they can be computed as if the length were T. The rest is the node's tail.
#ifndef DSP_CAUSAL_GRAPH_H
#define DSP_CAUSAL_GRAPH_H

#include "lib/causal/body.h"

typedef enum {
  INPUT_NODE,
  FILL_NODE,   // a signal of one value, which is never stored
  NEST_NODE,   // a map, or a scatter in step with its target
  KERNEL_NODE, // a filter or a transform
  DRAFT_NODE,  // the copy of a signal that a loop updates
  LOOP_NODE,   // its outputs are its turns
  FINAL_NODE,  // the part of a draft that the loop has left for good
  LIMIT_NODE,  // only a length, which an index is compared with
  EARLY_NODE,  // any operation on the first few samples: it has one output
  LATE_NODE,   // one on the last few or on the length, such as a check: all of it is tail
  OUTPUT_NODE,
} Role;

// Output i uses the places from (down * i + low) / up to (down * i + high) / up of its source. If
// `down` is 0, they are among the first few.
typedef struct {
  intptr_t source;
  int64_t up, down, low, high;
  bool waits; // for `high`; not if it is in a branch that only the tail takes
  bool holds; // the samples from `low` on
  MlirOperation op;
} Access;

// The tail of an input of N items uses a source from the least value of `place` on.
typedef struct {
  intptr_t source;
  Trend place;
  MlirOperation op;
} LateAccess;

// Bounds on down * count - up * T, where the count has the rate up / down.
typedef struct {
  int64_t low, high;
} Excess;

typedef struct {
  Role role;
  MlirOperation op;
  MlirValue value;  // its signal, or null
  int axis;         // of time in `value`
  int counter;      // which argument of the operation's body is time
  MlirValue length; // null for one output
  int64_t up, down; // outputs per input, in lowest terms
  intptr_t partner; // of a draft, its initial signal; of a final part, its draft
  MlirValue lane;   // the counter of the lanes that each have such a node; null for most
  Access *accesses; // stb_ds arrays
  LateAccess *late;
  MlirOperation *unsettled; // what it reads or writes elsewhere in the tail than before

  // From its timing.
  intptr_t twin; // the first node that has always computed as much as this one
  Excess computed, total;
  int64_t tail;         // at most
  int64_t history;      // the samples before its latest outputs that may still be used
  int64_t own_history;  // the same of its source, if it keeps them itself
  int64_t head;         // the first samples, which are kept for good
  bool is_filtered;     // a filter reads its window
  bool has_own_history; // of a short filter, which therefore reads its source where it is made
} Node;

typedef struct {
  Body *body;
  Node *nodes;           // stb_ds array: sources come first, and the output last
  IndexMap *places;      // of the node that gives a value
  IndexMap *lanes;       // the counter that a value depends on, if any
  IndexMap *heads;       // the reads that are of the first few samples
  IndexMap *decided;     // what results within nodes are until the tail, as places in `constants`
  IndexMap *ceilings[2]; // likewise, the most that their extents are, until then and in the tail
  int64_t *constants;
  int64_t hold;    // nothing is computed before this many items have come
  int64_t latency; // as the fact of that name
} Graph;

// Of a body that has been straightened. Returns false if it was refused.
bool graph_build(Graph *graph);
// Returns false if it was refused. It may raise `hold`, and then the body's `shortest` with it.
bool graph_time(Graph *graph);
void graph_free(Graph *graph);

static inline Node *output_of(const Graph *graph) {
  return &arrlast(graph->nodes);
}
// The node whose signal this is, or is a cast or an update of; ABSENT if there is none.
intptr_t signal_node(const Graph *graph, MlirValue array);
// What a node's state starts as, as an stb_ds array; null for a signal that a loop carries.
MlirValue *initial_state(const Graph *graph, const Node *node);
// Returns its place. `length` may be null.
intptr_t add_node(Graph *graph, Node node);

// Finds the accesses of the nest, the loop or the early operation of a node that is yet to be
// added; it may turn out to be late. Each write to a draft is appended to `writes`.
bool find_accesses(Graph *graph, Node *node, Access **writes);
// Finds those of a node's tail, once its timing is known.
bool find_late_accesses(Graph *graph, Node *node);

// The operands that are the time of each element of a signal that `op` reads or writes.
typedef struct {
  intptr_t source;
  Use *times; // stb_ds array
  bool writes;
} Touch;

// The source is ABSENT if it touches none.
Touch touch_of(const Graph *graph, MlirOperation op);

// If a refused body picks from a signal by an array of indices, makes that the reason. What is met
// first is only the making or the checking of the indices, which the program never wrote.
void blame_picking(Body *body);

#endif
