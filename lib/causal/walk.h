// Which samples a body reads and writes, from the trends of its indices.
//
// Before the tail, nothing may depend on the length, except through an edge test: a comparison of
// an index with a length, such as i + 1 < len(x). The node waits until that is true of the input so
// far, after which it stays true. The arms that it rules out are dormant until the tail.
#ifndef DSP_CAUSAL_WALK_H
#define DSP_CAUSAL_WALK_H

#include "lib/causal/graph.h"

typedef struct {
  Trend trend;
  bool needs_end;    // it depends on the length, or on something late
  bool is_past_edge; // an edge test chose it, so the trend does not hold in the tail
} Fact;

typedef enum { RUNNING, DORMANT, IN_TAIL } Phase;

typedef struct {
  Graph *graph;
  Node *node;
  Access **writes;
  Phase phase;
  IndexMap *facts;
  bool needs_end; // an operation that has no time of its own turned out to
} Walk;

// Asking for that of an early value makes the node wait for it.
Fact fact_of(Walk *w, MlirValue value);
// Adds the accesses of an operation that may read or write a signal.
void visit_touch(Walk *w, MlirOperation op);
// If a scalar operation on `x` is an edge test, makes the node wait for it and sets `fact`.
void pass_edge(Walk *w, MlirOperation op, const Fact *x, Fact *fact);

#endif
