// What there is to choose in placing a graph, and what each choice costs. All amounts are those of
// one iteration, at the largest values of the parameters. A problem lives in an arena.
#ifndef DSP_PLACEMENT_PROBLEM_H
#define DSP_PLACEMENT_PROBLEM_H

#include "lib/flow/analysis.h"
#include "lib/flow/net.h"
#include "lib/flow/platform.h"

// One way to run some actors on a core: the actors of a chain, all those that have effects, or one.
// A placement is an array with an option for each actor, which all its members have alike.
typedef struct {
  const int *members;
  int count;
  int core;
  const PlatformChain *chain; // NULL on a programmable core
  double cycles;
  double configurations;
} Option;

typedef struct {
  double cycles; // on a core of speed 1
  double firings;
  double memory;
  const Option **options; // stb_ds array
  const char *obstacle;   // why it has lost an option on an accelerator; may be NULL
} ActorNeeds;

// Of a channel whose ends lie on different cores.
typedef struct {
  double bytes;
  double cycles; // of each link on its way, or with shared memory of both cores
} Transfer;

typedef struct {
  Arena *arena;
  const FlowGraph *graph;
  const FlowAnalysis *analysis;
  const Platform *platform;
  const int64_t *values;
  Net net;             // of the wired graph
  Incidence incidence; // of the channels that could cross
  ActorNeeds *actors;
  Transfer *transfers; // for each channel
  const int *order;    // the actors along the flow of tokens, depth first
  bool has_cycles;     // of more than one actor
} Problem;

// problem.c

// It has no options yet.
Problem pose_problem(Arena *arena, const FlowGraph *graph, const FlowAnalysis *analysis,
                     const Platform *platform);
void problem_free(Problem *problem);
// The members of a chain have equal shares.
double actor_cycles(const Problem *problem, const Option *option, int actor);
// The least of those among its options.
double least_cycles(const Problem *problem, int actor);
// The actors that have no choice, and then the others from the heaviest down.
const int *heaviest_first(Arena *arena, const Problem *problem);

// options.c

// Returns false after reporting a pin that cannot be obeyed.
bool find_options(Problem *problem, bool fuses);
// Takes away the options that have the members of this one.
void forbid_chain(Problem *problem, const Option *option, const char *reason);
// Why no chain takes an actor that cannot go to a programmable core.
const char *homeless_reason(const Problem *problem, int index);
// Such as "fft, deframe".
const char *chain_text(Arena *arena, const PlatformChain *chain);

#endif
