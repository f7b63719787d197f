// The cores that a graph is mapped onto, the mesh between them, and their controllers. A platform
// lives in an arena. Times are in cycles of its clock, and a limit that is not given is UNLIMITED.
#ifndef DSP_FLOW_PLATFORM_H
#define DSP_FLOW_PLATFORM_H

#include "dialect/dsp/settings.h"
#include "lib/flow/graph.h"

#define UNLIMITED INT64_MAX
// In hertz: what turns times that are measured on this machine into cycles.
#define HOST_CLOCK 3e9

typedef enum {
  CORE_CONTROLLER,  // the central one; it can also run any actor
  CORE_DSP,         // runs any actor
  CORE_ACCELERATOR, // runs only its chains
  CORE_MEMORY,      // the same, for chains that only move data
} CoreKind;

// Operations that a core performs as one, each on the output of the one before. A firing of the
// actors that match it takes `per_firing`, plus `per_token` for each token that the first consumes
// (or produces, if it has no input).
typedef struct {
  const char *const *operations;
  int length;
  double per_firing, per_token;
} PlatformChain;

// Of the controller that each core has to itself.
typedef struct {
  int64_t inputs, outputs;          // FIFOs for channels from and to other cores
  int64_t configurations;           // that it stores
  int64_t inner_count, outer_count; // the most rounds of its two levels of loops
  int64_t program_length;           // in instructions
} CoreLimits;

#define NO_LIMITS ((CoreLimits){UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED})

typedef struct {
  const char *name;
  CoreKind kind;
  int x, y;
  double speed;   // of a programmable core: an actor's time is divided by it
  int64_t memory; // in bytes
  const PlatformChain *chains;
  int chain_count;
  CoreLimits limits;
} PlatformCore;

// Packets go along x, then along y. Each direction of a link carries one flit at a time.
typedef struct {
  int width, height;
  double per_hop;  // the delay of a router
  double per_flit; // for which a flit holds a link
  int64_t flit_bytes;
  int64_t packet_flits; // the most data in a packet
  int64_t header_flits; // that each packet has besides
} PlatformMesh;

// What the central controller spends.
typedef struct {
  double configure; // on loading one configuration into a core
  double start;     // on starting a core
  double interrupt; // on learning that a core is done
  double parameter; // on fetching a parameter's value from a core, or handing it to one
} ControlCosts;

typedef struct {
  const char *name;
  double clock; // in hertz
  const PlatformCore *cores;
  int core_count;
  int controller; // the central one's place among the cores, or DSP_NONE
  int io;         // the core where the graph's inputs and outputs attach
  PlatformMesh mesh;
  ControlCosts control;
  // With --cores there is no mesh: both ends spend `per_byte` on what crosses between them, and
  // `per_handover` whenever a cycle makes one wait for the other. The graph's ports are beside
  // whoever uses them.
  bool is_shared_memory;
  double per_byte, per_handover;
} Platform;

// NULL after reporting what is wrong with the file.
const Platform *read_platform(Arena *arena, MlirContext context, GivenFile given);
// That of --platform, or else equal cores of this machine. NULL after an error.
const Platform *platform_of(Arena *arena, MlirContext context, const Settings *settings);

static inline bool is_programmable(const PlatformCore *core) {
  return core->kind == CORE_CONTROLLER || core->kind == CORE_DSP;
}

// By its name or its number. DSP_NONE if there is none.
int core_named(const Platform *platform, const char *name);
// The core's chain of just these operations, or NULL.
const PlatformChain *find_chain(const PlatformCore *core, const char *const *operations, int count);
int hops_between(const Platform *platform, int from, int to);
// With the headers of their packets.
double flits_of(const PlatformMesh *mesh, double bytes);

#endif
