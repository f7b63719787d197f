// Runs a configuration on a model of the chip. The engine lends it the actors' code and state, and
// takes over what is left when an input ends.
#ifndef DSP_SOC_SIMULATOR_H
#define DSP_SOC_SIMULATOR_H

#include "lib/runtime/engine.h"
#include "lib/soc/config.h"

typedef struct {
  ChipConfig config;
  const char *report, *trace; // paths, or NULL
} Simulator;

// A DspBackEnd, whose context is a Simulator.
bool simulate(void *context, DspEngine *engine);

#endif
