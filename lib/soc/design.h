// A compiled graph on its platform: what is settled before any configuration. Throughout this
// folder, actors and channels are those of the fused graph. A design lives in an arena.
#ifndef DSP_SOC_DESIGN_H
#define DSP_SOC_DESIGN_H

#include "lib/flow/outline.h"
#include "lib/flow/platform.h"
#include "lib/flow/product.h"

// A site is a core of the platform, or else a port of the graph. Those follow the cores, and each
// has a controller and a memory of its own beside the core `io`.
typedef struct {
  const char *name;
  const PlatformCore *core; // of a port, the one that it is beside
  int port;                 // the actor that it is, or DSP_NONE
  int64_t memory, state_bytes;
} Site;

// The cycles of a firing are `fixed`, plus `weight` times the sum of the terms.
typedef struct {
  double fixed, weight;
  FlowSequence *terms;
  int term_count;
} Timing;

typedef struct {
  Arena *arena;
  const Platform *platform;
  const CompiledGraph *compiled;
  FlowGraph graph; // without its implicit channels
  FlowAnalysis analysis;
  const int64_t *largest; // for each parameter
  Site *sites;
  int site_count;
  int *site_of, *unit_of; // for each actor; the latter is the runtime's
  int *queue_of;          // for each channel, the runtime's
  Timing *timings;        // for each actor
} Design;

const Design *make_design(Arena *arena, const Platform *platform, const CompiledGraph *compiled);

// Sets of parameters: those that an actor sets, those that it follows, and those among the latter
// that its code, its rates or its time need.
uint32_t parameters_set_by(const Design *design, int actor);
uint32_t parameters_used_by(const Design *design, int actor);
uint32_t parameters_needed_by(const Design *design, int actor);

// The value of a rate or a time in one firing.
int64_t sequence_at(const FlowSequence *sequence, int64_t firing, const int64_t *values);

// timing.c
Timing timing_of(const Design *design, int actor);
double firing_time(const Timing *timing, int64_t firing, const int64_t *values);

static inline const FlowEnd *end_of(const FlowChannel *channel, PortDirection direction) {
  return direction == INPUTS ? &channel->to : &channel->from;
}

static inline bool crosses(const Design *design, int channel) {
  const FlowChannel *c = &design->graph.channels[channel];
  return design->site_of[c->from.actor] != design->site_of[c->to.actor];
}

#endif
