// What a placement is judged by. It must fit. Then its period counts, which is the load of the
// busiest core or link, or that of the graph's critical cycle if that is more. Then its latency
// counts, and last its traffic.
#ifndef DSP_PLACEMENT_OBJECTIVE_H
#define DSP_PLACEMENT_OBJECTIVE_H

#include "lib/placement/problem.h"

typedef enum { USE_MEMORY, USE_INPUTS, USE_OUTPUTS, USE_CONFIGURATIONS, USE_COUNT } Use;

typedef struct {
  double of[USE_COUNT];
  int actors;
} CoreUse;

// The critical cycles that a search knows of. Each is loaded like a core: by the cycles of every
// actor, times its weight.
enum { MAX_LOOPS = 4 };

typedef struct {
  const double *weights[MAX_LOOPS];
  int count;
} Loops;

// What follows a change at once, and can be copied to take it back.
typedef struct {
  double excess; // 1 for an actor without a core, and up to 1 for a limit that is passed
  double peak;   // the highest that a load has been
  double power;  // the sum of (load / scale)^8, which stands in smoothly for the highest
  double cycles, traffic;
} Totals;

// A placement in the making.
typedef struct {
  const Problem *problem;
  Loops loops;
  double scale;          // of loads
  const Option **chosen; // NULL for an actor that has no core yet
  CoreUse *uses;
  double *loads; // of the cores, then of their ways into and out of the mesh, the links, the loops
  int load_count;
  Totals totals;
  double *finishes, *free_from; // for `latency_of`
} Tally;

Tally empty_tally(Arena *arena, const Problem *problem, Loops loops);
// Whether none of its members has a core.
bool is_open(const Tally *tally, const Option *option);
void take_option(Tally *tally, const Option *option);
void drop_option(Tally *tally, const Option *option);
// Makes it hold just this placement, or with NULL nothing.
void set_placement(Tally *tally, const Option *const *placement);
// Works out the totals anew: the peak falls to the highest load, and rounding errors go.
void recount(Tally *tally);

double limit_of(const PlatformCore *core, Use use);
// Such as "core 'dsp0'".
const char *load_name(Arena *arena, const Problem *problem, int load);

// Of one iteration by itself, if each actor makes all its firings at once.
double latency_of(const Tally *tally);

typedef struct {
  double excess, period, latency;
  double traffic; // bytes times hops
} Score;

bool is_less(double a, double b); // by more than rounding
bool is_better(Score a, Score b);

// critical.c

typedef struct {
  double period; // a proven lower bound, unless it `is_exact`
  bool is_exact;
  FlowCycle cycle;
} CriticalCycle;

// Of the graph with the times that its actors take on their cores. One that has no core yet takes
// no longer than it could.
CriticalCycle critical_cycle(Arena *arena, const Problem *problem, const Option *const *placement,
                             int64_t work);
// The weights of a loop whose load, in this placement, is the cycle's period.
const double *loop_weights(Arena *arena, const Problem *problem, const Option *const *placement,
                           const CriticalCycle *critical);

#endif
